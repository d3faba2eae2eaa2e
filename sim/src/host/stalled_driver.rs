//! A virtual pad's driver that takes no input for a while, as ViGEmBus can when Windows is busy.

use padlink_link::reports::{QueuedReport, ReportQueue, xbox360};
use padlink_link::wire::input::InputState;

/// The states that wait for the driver, thinned out by the engine's [`ReportQueue`].
#[derive(Default)]
pub(super) struct StalledDriver(ReportQueue<QueuedState>);

/// A state that counts as the Xbox 360 report that it would become.
struct QueuedState(InputState);

impl StalledDriver {
    pub(super) fn push(&mut self, state: &InputState) {
        self.0.push(QueuedState(state.clone()));
    }

    /// The states that the driver gets once it is free again.
    pub(super) fn resume(mut self) -> impl Iterator<Item = InputState> {
        std::iter::from_fn(move || self.0.pop().map(|QueuedState(state)| state))
    }
}

impl QueuedReport for QueuedState {
    fn has_same_buttons(&self, other: &Self) -> bool {
        let report = xbox360::InputReport::encode;
        report(&self.0).has_same_buttons(&report(&other.0))
    }
}
