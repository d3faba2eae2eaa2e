//! Moves one USB device's bytes between its [`Attachment`] and the system's driver.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use padlink_core::Instant;
use padlink_core::sync::Mutex;
use padlink_link::ports::PadFeedback;
use padlink_link::wire::input::InputState;
use padlink_usb::{Attachment, Device, Feedback};

use crate::{Error, clock};

/// How soon to try again when the driver has not taken all that there is to send.
const RESEND_AFTER: Duration = Duration::from_millis(1);

/// `S` is a stream that never blocks.
pub(crate) struct Server<S> {
    stream: S,
    /// Shared with the input path, so never held over anything slow.
    attachment: Mutex<Attachment>,
    ring_light: Mutex<Option<u8>>,
}

impl<S> Server<S>
where
    for<'a> &'a S: Read + Write,
{
    pub(crate) fn new(stream: S, device: Device) -> Self {
        Self { stream, attachment: Attachment::new(device).into(), ring_light: Mutex::default() }
    }

    pub(crate) fn stream(&self) -> &S {
        &self.stream
    }

    /// The input path. If the driver is waiting for a report, this one has it by the time it returns.
    pub(crate) fn show(&self, state: &InputState) -> Result<(), Error> {
        let mut attachment = self.attachment.lock();
        attachment.show(clock::now(), state);
        self.send(&mut attachment)
    }

    pub(crate) fn allow_touch(&self, allowed: bool) {
        self.attachment.lock().allow_touch(allowed);
    }

    /// Answers what the driver has sent. Call it again when the stream is readable, and after the
    /// time that it returns.
    pub(crate) fn serve(&self, feedback: &dyn PadFeedback) -> Result<Option<Duration>, Error> {
        let mut buffer = [0; 8192];
        let count = match (&self.stream).read(&mut buffer) {
            Ok(0) => return Err(unplugged(ErrorKind::UnexpectedEof.into())),
            outcome => nothing_if_busy(outcome)?,
        };

        let mut attachment = self.attachment.lock();
        let now = clock::now();
        attachment
            .receive(now, &buffer[..count])
            .map_err(|violation| Error::UsbUnplugged(format!("the driver sent {violation}")))?;
        attachment.tick(now);
        self.send(&mut attachment)?;
        let has_unsent = !attachment.unsent().is_empty();
        let deadline = if has_unsent { now + RESEND_AFTER } else { attachment.deadline() };
        let written = Vec::from_iter(std::iter::from_fn(|| attachment.next_feedback()));
        drop(attachment);

        for item in written {
            self.pass_on(item, feedback);
        }
        Ok((deadline != Instant::NEVER).then(|| deadline - clock::now()))
    }

    /// Whether the system has accepted the device.
    pub(crate) fn is_configured(&self) -> bool {
        self.attachment.lock().is_configured()
    }

    /// The quarter of an Xbox pad's ring that the system has lit, from 0 to 3.
    #[cfg(windows)]
    pub(crate) fn ring_light(&self) -> Option<u8> {
        *self.ring_light.lock()
    }

    fn send(&self, attachment: &mut Attachment) -> Result<(), Error> {
        if !attachment.unsent().is_empty() {
            let count = nothing_if_busy((&self.stream).write(attachment.unsent()))?;
            attachment.mark_sent(count);
        }
        Ok(())
    }

    fn pass_on(&self, written: Feedback, feedback: &dyn PadFeedback) {
        match written {
            Feedback::Effect(effect) => feedback.effect(&effect),
            Feedback::Command(command) => feedback.rumble(command),
            Feedback::Sound(pcm) => feedback.haptics(&pcm),
            Feedback::RingLight(quarter) => *self.ring_light.lock() = Some(quarter),
            _ => {}
        }
    }
}

fn nothing_if_busy(outcome: io::Result<usize>) -> Result<usize, Error> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(0)
        }
        outcome => outcome.map_err(unplugged),
    }
}

fn unplugged(error: io::Error) -> Error {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    Error::UsbUnplugged(match error.kind() {
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => {
            "the system detached it, as it does before sleep or when padlink is paused".into()
        }
        _ => error.to_string(),
    })
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::net::UnixStream;

    use padlink_link::ports::RumbleCommand;
    use padlink_link::wire::output::Effect;
    use padlink_usb::Serial;

    use super::*;

    struct Unused;

    impl PadFeedback for Unused {
        fn rumble(&self, _: RumbleCommand) {}

        fn effect(&self, _: &Effect) {}

        fn failed(&self, _: &str) {}
    }

    fn outcome_of(act: impl FnOnce(UnixStream) -> Option<UnixStream>) -> String {
        let (ours, drivers) = UnixStream::pair().unwrap();
        ours.set_nonblocking(true).unwrap();
        let server = Server::new(ours, Device::xbox360(Serial(1)));
        assert_eq!(server.serve(&Unused).unwrap(), None);
        let _open = act(drivers);
        server.serve(&Unused).unwrap_err().to_string()
    }

    #[test]
    fn a_malformed_transfer_and_a_hang_up_each_end_it_with_their_cause() {
        let malformed = outcome_of(|mut driver| driver.write_all(&[9; 48]).ok().map(|()| driver));
        let expected = "its virtual USB device was unplugged: the driver sent a malformed message: \
                        header at byte 4: unknown command";
        assert_eq!(malformed, expected);
        let hung_up = outcome_of(|driver| driver.shutdown(std::net::Shutdown::Both).ok().and(None));
        assert!(hung_up.contains("the system detached it"), "{hung_up}");
    }
}
