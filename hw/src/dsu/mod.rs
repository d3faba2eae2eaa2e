//! A DSU (cemuhook) server, from which emulators read pads and their motion with no driver.

mod packet;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use packet::{Pad, Request, SLOTS};

/// A client gets data for this long after it last asked, as the protocol has it.
const SUBSCRIPTION: Duration = Duration::from_secs(5);
/// Clients of one slot. Beyond this many, the longest silent gives way.
const MAX_SUBSCRIPTIONS: usize = 16;

/// Serves players 1 to 4 on loopback, until it is dropped.
pub struct DsuServer {
    shared: Arc<Shared>,
    address: SocketAddr,
}

struct Shared {
    socket: UdpSocket,
    started: Instant,
    slots: Mutex<[Slot; SLOTS]>,
}

#[derive(Default)]
struct Slot {
    pad: Option<Pad>,
    packets: u32,
    /// With when each last asked, oldest first.
    clients: Vec<(SocketAddr, Instant)>,
}

impl DsuServer {
    /// Listens on `port` of 127.0.0.1, or with 0 on a free one. Emulators try 26760.
    pub fn bind(port: u16) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
        let (address, inbox) = (socket.local_addr()?, socket.try_clone()?);
        let shared = Arc::new(Shared { socket, started: Instant::now(), slots: Mutex::default() });
        let server = Arc::downgrade(&shared);
        std::thread::Builder::new().name("dsu".into()).spawn(move || listen(&inbox, &server))?;
        Ok(Self { shared, address })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    fn edit(&self, player: Player, edit: impl FnOnce(&mut Option<Pad>)) {
        if let Some(slot) = self.shared.slots.lock().get_mut(player.index()) {
            edit(&mut slot.pad);
            slot.publish(player.number() - 1, &self.shared.socket);
        }
    }
}

impl VirtualPads for DsuServer {
    fn create(&mut self, player: Player, device: &DeviceInfo, _: Arc<dyn PadFeedback>) {
        let new = Pad { has_gyro: device.gyro, state: InputState::default(), timestamp_us: 0 };
        self.edit(player, |pad| *pad = device.has_gamepad_layout().then_some(new));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let now_us = self.shared.started.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        self.edit(player, |pad| {
            let Some(pad) = pad else { return };
            // A release has no sample. Another clock's time would read as a long turn.
            let unsampled = if state.gyro.is_some() { now_us } else { pad.timestamp_us };
            pad.timestamp_us = state.sensor_us.unwrap_or(unsampled);
            pad.state.clone_from(state);
        });
    }

    fn destroy(&mut self, player: Player) {
        self.edit(player, |pad| *pad = None);
    }
}

impl Drop for DsuServer {
    fn drop(&mut self) {
        // The listener ends on an empty datagram from the server itself.
        self.shared.socket.send_to(&[], self.address).ok();
    }
}

fn listen(inbox: &UdpSocket, server: &Weak<Shared>) {
    let mut buffer = [0; 128];
    loop {
        // Windows reports here that an earlier datagram found its client gone.
        let Ok((length, client)) = inbox.recv_from(&mut buffer) else { continue };
        let ours = inbox.local_addr().is_ok_and(|address| address == client);
        let Some(server) = server.upgrade().filter(|_| !ours) else { return };
        if let Some(request) = Request::decode(&buffer[..length]) {
            server.answer(client, &request);
        }
    }
}

impl Shared {
    fn answer(&self, client: SocketAddr, request: &Request) {
        let (Request::Info(wanted) | Request::Data(wanted)) = request else {
            return drop(self.socket.send_to(&packet::version(), client));
        };
        let mut slots = self.slots.lock();
        for ((index, slot), _) in (0..).zip(&mut *slots).zip(wanted).filter(|(_, wanted)| **wanted)
        {
            if matches!(request, Request::Info(_)) {
                self.socket.send_to(&packet::info(index, slot.pad.as_ref()), client).ok();
                continue;
            }
            slot.clients.retain(|(other, _)| *other != client);
            slot.clients.drain(..slot.clients.len().saturating_sub(MAX_SUBSCRIPTIONS - 1));
            slot.clients.push((client, Instant::now()));
            // A pad that lies still sends nothing, and the client must not think it gone.
            slot.publish(index, &self.socket);
        }
    }
}

impl Slot {
    fn publish(&mut self, index: u8, socket: &UdpSocket) {
        self.clients.retain(|(_, asked)| asked.elapsed() < SUBSCRIPTION);
        let Some(pad) = self.pad.as_ref().filter(|_| !self.clients.is_empty()) else { return };
        self.packets = self.packets.wrapping_add(1);
        let packet = packet::data(index, pad, self.packets);
        for (client, _) in &self.clients {
            socket.send_to(&packet, client).ok();
        }
    }
}
