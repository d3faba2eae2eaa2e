//! Finds this computer's MIDI devices, and reads them.

use std::collections::BTreeMap;
use std::fs;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use padlink_link::ports::{DeviceHub, DeviceKey, NoActuator};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, Midi};
use rustix::event::{PollFd, PollFlags};

use super::CLIENT_PREFIX;
use super::sequencer::{ANNOUNCEMENTS, Address, Direction, Event, Sequencer, SourcePort};
use crate::identity::Identities;
use crate::sysfs::children;
use crate::wakeup::wait_for_any;
use crate::worker::{Inbox, Worker};
use crate::{DeviceFilter, Error};

/// Keeps a [`DeviceHub`] up to date with chosen MIDI devices, from a thread of its own. This
/// computer's programs go on hearing them.
pub struct MidiInputs {
    _worker: Worker<()>,
}

impl MidiInputs {
    /// Plugs the sequencer ports that `wanted` accepts, now and as they come.
    pub fn start(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> Result<Self, Error> {
        let sequencer = Sequencer::open(CLIENT_PREFIX, "shared", Direction::Receives)?;
        sequencer.subscribe(ANNOUNCEMENTS).map_err(Error::Sequencer)?;
        let mut reader = Reader {
            hub,
            wanted,
            sequencer,
            identities: Identities::default(),
            inputs: BTreeMap::new(),
        };
        reader.scan();
        let worker =
            Worker::start("MIDI", move |(), inbox| reader.run(inbox)).map_err(Error::Watch)?;
        worker.order(());
        Ok(Self { _worker: worker })
    }

    /// Whether a sound card has a MIDI port, which shows even if the sequencer cannot be opened.
    pub fn has_hardware() -> bool {
        children(Path::new("/dev/snd")).any(|node| node.to_string_lossy().contains("/midiC"))
    }
}

/// Dropping it unplugs every device.
struct Reader {
    hub: Arc<dyn DeviceHub>,
    wanted: DeviceFilter,
    sequencer: Sequencer,
    identities: Identities,
    inputs: BTreeMap<Address, Input>,
}

struct Input {
    id: String,
    key: DeviceKey,
    state: InputState,
}

impl Reader {
    fn run(&mut self, inbox: &Inbox<()>) {
        while !inbox.is_superseded() {
            let mut fds = [self.sequencer.as_fd(), inbox.wakeup().as_fd()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            // A failed wait is only a spurious wake-up.
            let _ = wait_for_any(&mut fds, None);
            if !fds[1].revents().is_empty() {
                inbox.wakeup().clear();
            }
            self.read();
        }
    }

    fn read(&mut self) {
        let mut has_new_port = false;
        let outcome = self.sequencer.read(|event| match event {
            Event::Midi(source, message) => {
                if let Some(Input { key, state, .. }) = self.inputs.get_mut(&source) {
                    message.apply_to(state);
                    self.hub.input(*key, state);
                }
            }
            Event::PortAdded => has_new_port = true,
            Event::PortRemoved(port) => {
                if let Some(input) = self.inputs.remove(&port) {
                    self.hub.unplug(input.key);
                }
            }
        });
        if let Err(error) = &outcome {
            // What was lost may have ended a note, or announced a port.
            tracing::debug!("MIDI events were lost: {error}");
            for Input { key, state, .. } in self.inputs.values_mut() {
                state.midi.get_or_insert_default().notes = Default::default();
                state.analog_keys.clear();
                self.hub.input(*key, state);
            }
        }
        if has_new_port || outcome.is_err() {
            self.scan();
        }
    }

    fn scan(&mut self) {
        for port in self.sequencer.source_ports() {
            if !self.inputs.contains_key(&port.address)
                && !port.client_name.starts_with(CLIENT_PREFIX)
            {
                self.plug_if_wanted(&port);
            }
        }
    }

    fn plug_if_wanted(&mut self, port: &SourcePort) {
        let mut info = describe(port);
        // The ports of one device differ in nothing but their names.
        let mut model = info.clone();
        model.serial = format!("{}/{}", info.name, info.device_type);
        let is_in_use = |id: &str| self.inputs.values().any(|input| input.id == id);
        info.id = self.identities.assign(&model, &format!("{:?}", port.address), is_in_use);
        if !(self.wanted)(&info) {
            return;
        }
        let (id, name) = (info.id.clone(), info.name.clone());
        if let Err(error) = self.sequencer.subscribe(port.address) {
            return tracing::warn!(
                "{name:?} is not shared, as another program may hold it: {error}"
            );
        }
        match self.hub.plug(info, Box::new(NoActuator)) {
            Ok(key) => {
                let mut state = InputState::default();
                state.midi = Some(Midi::default());
                self.hub.input(key, &state);
                self.inputs.insert(port.address, Input { id, key, state });
            }
            Err(error) => tracing::warn!("{name:?} is not shared: {error}"),
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.inputs.values().for_each(|input| self.hub.unplug(input.key));
    }
}

fn describe(port: &SourcePort) -> DeviceInfo {
    let mut device = DeviceInfo::default();
    device.device_type = device_type::MIDI;
    device.name = if port.name.contains(&port.client_name) {
        port.name.clone()
    } else {
        format!("{} {}", port.client_name, port.name)
    };
    (device.vendor_id, device.product_id) = port.card.and_then(usb_ids).unwrap_or_default();
    device
}

fn usb_ids(card: u32) -> Option<(u16, u16)> {
    let text = fs::read_to_string(format!("/proc/asound/card{card}/usbid")).ok()?;
    let (vendor, product) = text.trim().split_once(':')?;
    u16::from_str_radix(vendor, 16).ok().zip(u16::from_str_radix(product, 16).ok())
}
