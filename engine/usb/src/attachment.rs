//! One device, attached to one host.

use padlink_core::Instant;
use padlink_link::wire::input::InputState;

use crate::descriptors::{EndpointType, IN};
use crate::device::Device;
use crate::feedback::{Feedback, Feedbacks};
use crate::limits::{MAX_UNSENT_BYTES, MAX_WAITING};
use crate::pacer::Pacer;
use crate::reads::Reads;
use crate::sound::MICROPHONE_PACKET_BYTES;
use crate::violation::Violation;
use crate::wire::{Command, Replies, Status, Transfer};

/// Room for a burst of input reports, so that the input path does not allocate.
const USUAL_UNSENT_BYTES: usize = 16 * 1024;

/// The USB/IP server for one device.
///
/// After each call, send [`Attachment::unsent`] to the host and take any
/// [feedback](Attachment::next_feedback). Call [`Attachment::tick`] at the
/// [deadline](Attachment::deadline).
pub struct Attachment {
    device: Device,
    /// The start of a message whose end has not arrived.
    received: Vec<u8>,
    replies: Replies,
    reads: Reads,
    playback: Pacer,
    microphone: Pacer,
    feedback: Feedbacks,
}

impl Attachment {
    /// Serves `device` to a host that is about to send its first transfer.
    pub fn new(device: Device) -> Self {
        Self {
            device,
            received: Vec::new(),
            replies: Replies(Vec::with_capacity(USUAL_UNSENT_BYTES)),
            reads: Reads::default(),
            playback: Pacer::default(),
            microphone: Pacer::default(),
            feedback: Feedbacks::new(),
        }
    }

    /// Takes bytes from the host, cut anywhere. After an error, close the stream.
    pub fn receive(&mut self, now: Instant, bytes: &[u8]) -> Result<(), Violation> {
        let mut received = std::mem::take(&mut self.received);
        received.extend_from_slice(bytes);
        let mut rest = &received[..];
        while let Some((command, length)) =
            Command::read(rest, &self.device.descriptors.interfaces)?
        {
            match command {
                Command::Submit(transfer) => self.submit(now, transfer),
                Command::Unlink { sequence, target } => self.unlink(sequence, target),
            }
            self.tick(now);
            self.check_limits()?;
            rest = &rest[length..];
        }
        received.drain(..received.len() - rest.len());
        self.received = received;
        Ok(())
    }

    /// Takes the controller's latest state. It does not allocate.
    pub fn show(&mut self, now: Instant, state: &InputState) {
        let controls = self.device.function.controls();
        controls.show(state, now);
        self.reads.answer(now, controls, &mut self.replies);
    }

    /// Sets whether a DualSense reports touches and clicks of its touchpad. At first it does not.
    pub fn allow_touch(&mut self, allowed: bool) {
        self.device.function.controls().allow_touch(allowed);
    }

    /// Answers the transfers that are due.
    pub fn tick(&mut self, now: Instant) {
        self.reads.answer(now, self.device.function.controls(), &mut self.replies);
        let streams =
            [(&mut self.playback, None), (&mut self.microphone, Some(MICROPHONE_PACKET_BYTES))];
        for (pacer, silence_bytes) in streams {
            while let Some(due) = pacer.take_due(now) {
                let start_frame = frame_number(due.starts_at);
                self.replies.packets(due.sequence, start_frame, &due.packets, silence_bytes);
            }
        }
    }

    /// When a transfer is next due. [`Attachment::show`] never brings it forward.
    pub fn deadline(&mut self) -> Instant {
        let report = self.reads.deadline(self.device.function.controls());
        report.min(self.playback.deadline()).min(self.microphone.deadline())
    }

    /// The bytes that are to be sent to the host.
    pub fn unsent(&self) -> &[u8] {
        &self.replies.0
    }

    /// Notes that the first `count` of [`Attachment::unsent`] have been sent.
    pub fn mark_sent(&mut self, count: usize) {
        self.replies.0.drain(..count.min(self.replies.0.len()));
    }

    /// The oldest thing that the host has written to the device, and that has not been taken.
    pub fn next_feedback(&mut self) -> Option<Feedback> {
        self.feedback.pop_front()
    }

    /// Whether the host has accepted the device, and so is looking for its drivers.
    pub fn is_configured(&self) -> bool {
        self.device.is_configured()
    }

    fn submit(&mut self, now: Instant, transfer: Transfer<'_>) {
        let Transfer { sequence, endpoint, length, data, .. } = transfer;
        let function = &mut self.device.function;
        let is_function_s = function.endpoints().contains(&endpoint);
        match (transfer.endpoint_type, endpoint & IN != 0) {
            (EndpointType::Control, _) => self.control(&transfer),
            (EndpointType::Interrupt, true) if is_function_s => {
                self.reads.add(now, sequence, length, function.controls());
            }
            (EndpointType::Interrupt, true) => self.reads.hold(sequence),
            (EndpointType::Interrupt, false) => {
                if is_function_s {
                    function.write(data, &mut self.feedback);
                }
                self.replies.ended(sequence, Status::Done, length);
            }
            (EndpointType::Isochronous, true) => {
                self.microphone.add(now, sequence, transfer.packets)
            }
            (EndpointType::Isochronous, false) => {
                // At once, and not when it is due: it has a network to cross yet.
                let pcm = self.device.sound.as_ref().map(|it| it.play(transfer.packet_data()));
                self.feedback.extend(pcm.filter(|pcm| !pcm.is_empty()).map(Feedback::Sound));
                self.playback.add(now, sequence, transfer.packets);
            }
        }
    }

    fn control(&mut self, transfer: &Transfer<'_>) {
        let &Transfer { sequence, endpoint, length, setup, data, .. } = transfer;
        match self.device.control(setup, data, &mut self.feedback) {
            None => self.replies.ended(sequence, Status::Stalled, 0),
            Some(_) if endpoint & IN == 0 => self.replies.ended(sequence, Status::Done, length),
            Some(answer) => {
                self.replies.data(sequence, length.min(setup.length.into()), |reply| {
                    reply.extend(answer);
                    true
                });
            }
        }
    }

    /// A transfer that is cancelled gets no reply of its own.
    fn unlink(&mut self, sequence: u32, target: u32) {
        let was_waiting = self.reads.cancel(target)
            || self.playback.cancel(target)
            || self.microphone.cancel(target);
        self.replies.unlinked(sequence, if was_waiting { Status::Cancelled } else { Status::Done });
    }

    fn check_limits(&self) -> Result<(), Violation> {
        if self.reads.waiting() + self.playback.waiting() + self.microphone.waiting() > MAX_WAITING
        {
            return Err(Violation::TooManyWaiting);
        }
        if self.unsent().len() > MAX_UNSENT_BYTES {
            return Err(Violation::NotReading);
        }
        Ok(())
    }
}

/// A count of milliseconds, which Windows hands to its audio driver. It wraps as a positive `i32`.
fn frame_number(time: Instant) -> u32 {
    u32::try_from(time.as_micros() / 1000 % (1 << 31)).expect("it is below 2 to the 31st")
}
