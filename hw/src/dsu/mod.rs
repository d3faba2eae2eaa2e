//! A DSU (cemuhook) server, from which emulators read pads and their motion with no driver.

mod packet;
mod slot;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use padlink_core::sync::Mutex;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::mapping::Mapping;
use crate::wakeup::Wakeup;
use packet::{Pad, Request, SLOTS};
use slot::{Slot, Subscription};

/// Serves players 1 to 4 on loopback, until it is dropped.
pub struct DsuServer {
    shared: Arc<Shared>,
    address: SocketAddr,
}

struct Shared {
    socket: UdpSocket,
    started: Instant,
    state: Mutex<State>,
    /// Woken when a client subscribes or the server closes, and never by input.
    keep_alive_changed: Wakeup,
}

struct State {
    slots: [Slot; SLOTS],
    closed: bool,
}

impl DsuServer {
    /// Listens on `port` of 127.0.0.1, or with 0 on a free one. Emulators try 26760.
    pub fn bind(port: u16) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = socket.local_addr()?;
        let inbox = socket.try_clone()?;
        let state = State { slots: [0, 1, 2, 3].map(Slot::new), closed: false };
        let shared = Arc::new(Shared {
            socket,
            started: Instant::now(),
            state: state.into(),
            keep_alive_changed: Wakeup::new()?,
        });
        let listener = shared.clone();
        let keeper = shared.clone();
        // Made first, so that if one thread cannot start, dropping it ends the other.
        let server = Self { shared, address };
        thread::Builder::new().name("dsu".into()).spawn(move || listener.listen(&inbox))?;
        thread::Builder::new().name("dsu keep-alive".into()).spawn(move || keeper.keep_alive())?;
        Ok(server)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    fn set_pad(&self, player: Player, pad: Option<Pad>) {
        if let Some(slot) = self.shared.state.lock().slots.get_mut(player.index()) {
            slot.set_pad(Instant::now(), pad, &mut self.shared.sender());
        }
    }
}

impl VirtualPads for DsuServer {
    fn create(&mut self, player: Player, device: &DeviceInfo, _: Arc<dyn PadFeedback>) {
        let mapping = Mapping::of_unlisted_gamepad(device);
        let is_gamepad = device.has_gamepad_layout() || mapping.is_some();
        let pad = Pad { has_gyro: device.gyro, mapping, ..Pad::default() };
        self.set_pad(player, is_gamepad.then_some(pad));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let now = Instant::now();
        let now_us = (now - self.shared.started).as_micros().try_into().unwrap_or(u64::MAX);
        let show = |pad: &mut Pad| {
            // A neutral state has no sensor time. Using our own clock for it would make a client
            // integrate the gyro over the gap between the two clocks.
            let unsampled = if state.gyro.is_some() { now_us } else { pad.timestamp_us };
            pad.timestamp_us = state.sensor_us.unwrap_or(unsampled);
            match &pad.mapping {
                Some(mapping) => pad.state = mapping.apply(state),
                None => pad.state.clone_from(state),
            }
        };
        if let Some(slot) = self.shared.state.lock().slots.get_mut(player.index()) {
            slot.change_pad(now, show, &mut self.shared.sender());
        }
    }

    fn destroy(&mut self, player: Player) {
        self.set_pad(player, None);
    }
}

impl Drop for DsuServer {
    fn drop(&mut self) {
        self.shared.state.lock().closed = true;
        self.shared.keep_alive_changed.wake();
        // Only a datagram wakes the listener.
        self.shared.socket.send_to(&[], self.address).ok();
    }
}

impl Shared {
    fn listen(&self, inbox: &UdpSocket) {
        let mut buffer = [0; 128];
        while !self.state.lock().closed {
            // Windows reports here that an earlier datagram found its client gone.
            let Ok((length, client)) = inbox.recv_from(&mut buffer) else { continue };
            if let Some(request) = Request::decode(&buffer[..length]) {
                self.answer(client, &request);
            }
        }
    }

    fn answer(&self, client: SocketAddr, request: &Request) {
        let mut send = self.sender();
        match *request {
            Request::Version => send(client, &packet::version()),
            Request::Info(wanted) => {
                let mut state = self.state.lock();
                state.slots_in(wanted).for_each(|slot| send(client, &slot.info()));
            }
            Request::Data(wanted) => self.subscribe(client, wanted, Subscription::ForThisSlot),
            Request::AllData => self.subscribe(client, [true; SLOTS], Subscription::ForAllPads),
        }
    }

    fn subscribe(&self, client: SocketAddr, wanted: [bool; SLOTS], asked: Subscription) {
        let mut state = self.state.lock();
        for slot in state.slots_in(wanted) {
            if !slot.has_clients() {
                self.keep_alive_changed.wake();
            }
            slot.subscribe(Instant::now(), client, asked, &mut self.sender());
        }
    }

    /// Repeats the state of quiet slots. It sleeps with no timeout while there are no clients.
    fn keep_alive(&self) {
        loop {
            let mut state = self.state.lock();
            if state.closed {
                return;
            }
            for slot in &mut state.slots {
                slot.handle_timeout(Instant::now(), &mut self.sender());
            }
            let deadline = state.slots.iter().filter_map(Slot::deadline).min();
            drop(state);
            let timeout = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            self.keep_alive_changed.wait(timeout);
        }
    }

    /// A packet that cannot be sent is lost like any other.
    fn sender(&self) -> impl FnMut(SocketAddr, &[u8]) {
        |client, packet| _ = self.socket.send_to(packet, client)
    }
}

impl State {
    fn slots_in(&mut self, wanted: [bool; SLOTS]) -> impl Iterator<Item = &mut Slot> {
        self.slots.iter_mut().zip(wanted).filter_map(|(slot, wanted)| wanted.then_some(slot))
    }
}
