//! The part of a device that carries its controls.

use padlink_core::Instant;
use padlink_link::wire::input::InputState;

use crate::feedback::Feedbacks;
use crate::setup::{Answer, Setup};

/// Makes input reports from a controller's states.
pub(crate) trait Controls: Send {
    /// Takes the controller's latest state. This is the input path, so it does not allocate.
    fn show(&mut self, state: &InputState, now: Instant);

    /// Appends the next input report, if there is one. It does not allocate either.
    fn next_report(&mut self, now: Instant, report: &mut Vec<u8>) -> bool;

    /// Drops every waiting report but the latest, as nobody has been reading them.
    fn skip_to_latest(&mut self);

    /// Reports what is held once more, as the host may have ignored the first reports.
    fn restate(&mut self) {}

    /// When there will be a report although no state has come.
    fn deadline(&self) -> Instant {
        Instant::NEVER
    }

    /// Sets whether touches are reported, if it has a touchpad. At first they are not.
    fn allow_touch(&mut self, _allowed: bool) {}
}

/// An interface with one interrupt endpoint in each direction.
pub(crate) trait Function: Send {
    fn controls(&mut self) -> &mut dyn Controls;

    /// The addresses of its endpoints: to the host, and from it.
    fn endpoints(&self) -> [u8; 2];

    /// Takes what the host sent to its endpoint.
    fn write(&mut self, data: &[u8], feedback: &mut Feedbacks);

    /// Answers a control request that is not one of those that every device has.
    fn control(&mut self, setup: Setup, data: &[u8], feedback: &mut Feedbacks) -> Answer;
}
