//! Carries effects from the node to the thread that drives the device.

use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::ports::Actuator;
use padlink_link::render::EffectQueue;
use padlink_link::wire::output::Effect;

use crate::wakeup::Wakeup;

#[derive(Clone)]
pub(crate) struct Mailbox {
    queue: Arc<Mutex<EffectQueue>>,
    wakeup: Arc<Wakeup>,
}

impl Mailbox {
    pub(crate) fn new(wakeup: Arc<Wakeup>) -> Self {
        Self { queue: Arc::default(), wakeup }
    }

    pub(crate) fn take(&self) -> Vec<Effect> {
        self.queue.lock().take()
    }
}

impl Actuator for Mailbox {
    fn apply(&mut self, effect: &Effect) {
        self.queue.lock().push(effect);
        self.wakeup.wake();
    }
}
