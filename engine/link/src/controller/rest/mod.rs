//! Works out a controller's [`Rest`]: where its controls are when nobody touches it.
//!
//! No driver reports that. The `estimator` makes a first estimate from a single state, and the
//! `tracker` improves on it by watching the device over time.

mod estimator;
#[cfg(test)]
mod tests;
mod tracker;

use crate::wire::description::Rest;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use estimator::RestEstimator;
pub(crate) use estimator::StateSource;
pub(crate) use tracker::RestTracker;

impl Rest {
    /// Estimates the rest of a real device that has just been opened, and was found in `state`.
    ///
    /// Put it in [`DeviceInfo::rest`] before the device is plugged. The node then goes on learning.
    pub fn of_device(device: &DeviceInfo, state: &InputState) -> Self {
        RestEstimator::new(device, StateSource::Device).estimate(state)
    }
}
