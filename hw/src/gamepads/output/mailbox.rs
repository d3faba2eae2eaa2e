//! Effects on their way from the node to a pad.

use std::mem;
use std::sync::Arc;

use padlink_link::ports::Actuator;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

use super::sony;
use crate::gamepads::Control;

/// Far more than the kinds of effect and the sets of flags that a game uses between two pumps.
const MAX_PENDING: usize = 64;

/// The effects that wait for the reader, oldest first, without those that a later one undoes.
#[derive(Clone)]
pub(crate) struct Mailbox {
    pending: Arc<Mutex<Vec<Effect>>>,
    control: Arc<Control>,
}

impl Mailbox {
    pub(crate) fn new(control: Arc<Control>) -> Self {
        Self { pending: Arc::default(), control }
    }

    pub(crate) fn take(&self) -> Vec<Effect> {
        mem::take(&mut self.pending.lock())
    }
}

impl Actuator for Mailbox {
    fn apply(&mut self, effect: &Effect) {
        let mut pending = self.pending.lock();
        pending.retain(|older| !replaces(effect, older));
        if pending.len() == MAX_PENDING {
            // Only Sony reports can pile up.
            let oldest = pending.iter().position(|it| matches!(it, Effect::SonyEffect(_)));
            pending.remove(oldest.unwrap_or(0));
        }
        pending.push(effect.clone());
        drop(pending);
        self.control.wakeup.ring();
    }
}

fn replaces(newer: &Effect, older: &Effect) -> bool {
    match (newer, older) {
        (Effect::SonyEffect(newer), Effect::SonyEffect(older)) => {
            sony::set_same_parts(newer, older)
        }
        // The range that the older one set would stand.
        (Effect::Wheel(newer), Effect::Wheel(older)) => older.keep_range || !newer.keep_range,
        _ => newer.kind() == older.kind(),
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::output::Vibration;

    use super::*;

    #[test]
    fn the_latest_effect_of_each_kind_waits_in_order() {
        let mut mailbox = Mailbox::new(Arc::new(Control::new().unwrap()));
        let rumble = |level| Effect::Vibration(Vibration::rumble(level, 0));
        for effect in [rumble(9), Effect::PlayerIndex(2), rumble(0)] {
            mailbox.apply(&effect);
        }
        assert_eq!(mailbox.take(), [Effect::PlayerIndex(2), rumble(0)]);
        assert_eq!(mailbox.take(), []);
    }

    #[test]
    fn a_sony_report_replaces_only_one_that_set_the_same_parts() {
        let mut mailbox = Mailbox::new(Arc::new(Control::new().unwrap()));
        let report = |flags, level| Effect::SonyEffect(vec![flags, 0, level]);
        for effect in [report(0x03, 1), report(0x04, 0), report(0x03, 2)] {
            mailbox.apply(&effect);
        }
        assert_eq!(mailbox.take(), [report(0x04, 0), report(0x03, 2)]);

        mailbox.apply(&Effect::PlayerIndex(1));
        (0..=255).for_each(|flags| mailbox.apply(&report(flags, 0)));
        let pending = mailbox.take();
        assert_eq!((pending.len(), &pending[0]), (MAX_PENDING, &Effect::PlayerIndex(1)));
    }
}
