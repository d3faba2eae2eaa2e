//! The state of a Sony pad after a series of output reports.
//!
//! A report changes only the fields that its flags name. What a pad is doing therefore depends on
//! every report so far, and repeating the last one would not make up for a lost one.

use crate::models::Fact;
use crate::reports::dualsense::{
    TriggerMode, is_trigger_active, is_trigger_vibration, trigger_vibration,
};
use crate::reports::{Field, OutputLayout, SonyModel, dualshock4};
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::Effect;

/// Every field that a series of reports has set, as one report. It is empty before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SonyState(Vec<u8>);

impl SonyState {
    pub(super) fn note(&mut self, body: &[u8]) {
        let layout = SonyModel::of_output(body).layout();
        if self.0.len() != layout.length {
            self.0 = layout.blank();
        }
        layout.merge(body, &mut self.0);
    }

    /// This state, after one more report.
    pub(super) fn after(&self, body: &[u8]) -> Self {
        let mut after = self.clone();
        after.note(body);
        after
    }

    /// A report that leaves playing just what `wanted` sets, on a pad that is in this state.
    ///
    /// `wanted` alone may not: one that has only a colour would let the motors run on.
    pub(super) fn replacement(&self, wanted: Vec<u8>) -> Vec<u8> {
        let Some(stop) = self.stop() else { return wanted };
        let on_this_pad = self.after(&wanted);
        let on_a_still_pad = Self::default().after(&wanted);
        let leaves_nothing_else_playing = on_this_pad.motors() == on_a_still_pad.motors()
            && on_this_pad.stop() == on_a_still_pad.stop();
        if leaves_nothing_else_playing {
            return wanted;
        }
        Self::default().after(&stop).after(&wanted).0
    }

    /// The one report that has the effect of all so far.
    pub(super) fn report(&self) -> &[u8] {
        &self.0
    }

    /// The left and right motors.
    pub(super) fn motors(&self) -> [u16; 2] {
        self.layout().motor_levels(&self.0).unwrap_or_default()
    }

    pub(super) fn lightbar(&self) -> Option<[u8; 3]> {
        self.layout().lightbar_colour(&self.0)
    }

    pub(super) fn has_active_trigger(&self) -> bool {
        self.active_triggers().next().is_some()
    }

    pub(super) fn vibrates_a_trigger(&self) -> bool {
        self.trigger_effects().into_iter().any(is_trigger_vibration)
    }

    /// How hard the left and right triggers shake, when they are pulled into these zones.
    pub(super) fn trigger_vibration(&self, zones: [u32; 2]) -> [u16; 2] {
        let effects = self.trigger_effects();
        [0, 1].map(|side| trigger_vibration(effects[side], zones[side]))
    }

    /// The report that stops the motors and frees the adaptive triggers, if any of them is on.
    pub(super) fn stop(&self) -> Option<Vec<u8>> {
        if !self.layout().runs_motors(&self.0) && !self.has_active_trigger() {
            return None;
        }
        let mut stop = SonyModel::of_output(&self.0).output(Some([0, 0]), None);
        for trigger in self.active_triggers() {
            trigger.write(&mut stop, &[TriggerMode::Off as u8]);
        }
        Some(stop)
    }

    /// The left trigger's bytes, and the right one's. A report has them the other way round.
    fn trigger_effects(&self) -> [&[u8]; 2] {
        let effect = |index: usize| self.0.get(self.layout().triggers.get(index)?.bytes.clone());
        [1, 0].map(|index| effect(index).unwrap_or_default())
    }

    fn active_triggers(&self) -> impl Iterator<Item = &'static Field> {
        let mode = |trigger: &Field| self.0.get(trigger.bytes.start).copied();
        let triggers = self.layout().triggers.iter();
        triggers.filter(move |trigger| mode(trigger).is_some_and(is_trigger_active))
    }

    fn layout(&self) -> &'static OutputLayout {
        SonyModel::of_output(&self.0).layout()
    }
}

impl Effect {
    /// The same effect, with the flags that a report for a DualShock 4 may have come without.
    pub(crate) fn in_whole_form(mut self, device: &DeviceInfo) -> Self {
        if let Self::SonyEffect(body) = &mut self
            && device.is(Fact::DualShock4)
        {
            dualshock4::restore_flags(body);
        }
        self
    }
}
