//! One open keyboard, mouse or the like.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use evdev::Device;
use padlink_link::grab::InputKind;
use padlink_link::ports::DeviceKey;
use padlink_link::wire::input::InputState;

use super::decoder::Decoder;
use super::probe::Kind;

/// An evdev node that is grabbed for as long as its input goes to another computer.
pub(super) struct GrabbedDevice {
    device: Device,
    pub(super) node: PathBuf,
    pub(super) functions: Vec<Function>,
    /// The user has been told that another program holds it.
    has_warned: bool,
}

/// The keyboard or the mouse, say, in a node. Each is shared as a device of its own.
pub(super) struct Function {
    pub(super) id: String,
    pub(super) key: DeviceKey,
    pub(super) decoder: Decoder,
}

impl GrabbedDevice {
    /// Opens it without grabbing it.
    pub(super) fn open(node: &Path) -> io::Result<Self> {
        let device = Device::open(node)?;
        device.set_nonblocking(true)?;
        Ok(Self { device, node: node.to_owned(), functions: Vec::new(), has_warned: false })
    }

    pub(super) fn add_function(&mut self, kind: Kind, id: String, key: DeviceKey) {
        self.functions.push(Function { id, key, decoder: Decoder::new(kind, &self.device) });
    }

    /// A device that cannot be asked counts as having a key down.
    pub(super) fn is_key_down(&self) -> bool {
        !self.device.get_key_state().is_ok_and(|keys| keys.iter().next().is_none())
    }

    /// Takes it from this computer's programs, and returns whether that worked.
    pub(super) fn grab(&mut self) -> bool {
        let outcome = self.device.grab();
        if let Err(error) = &outcome
            && !self.has_warned
        {
            let name = self.device.name().unwrap_or_default();
            tracing::warn!("{name:?} stays here, as another program holds it: {error}");
        }
        self.has_warned = outcome.is_err();
        outcome.is_ok()
    }

    pub(super) fn release(&mut self) {
        // It fails only for a device that is gone.
        let _ = self.device.ungrab();
    }

    /// Gives `on_report` each whole report that is waiting. An error means that it has gone.
    pub(super) fn read(
        &mut self,
        mut on_report: impl FnMut(DeviceKey, InputKind, &InputState),
    ) -> io::Result<()> {
        let events = match self.device.fetch_events() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(()),
            events => events?,
        };
        for event in events {
            for Function { key, decoder, .. } in &mut self.functions {
                let kind = decoder.input_kind();
                if let Some(state) = decoder.handle_event(event) {
                    on_report(*key, kind, state);
                }
            }
        }
        Ok(())
    }
}

impl AsFd for GrabbedDevice {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.device.as_fd()
    }
}
