//! Copies of input states for queued callbacks, made without allocating.

use std::sync::Arc;

use crate::limits::POOLED_STATES;
use crate::wire::input::InputState;

/// A state is reused once every callback that held it has been made.
#[derive(Default)]
pub(super) struct StatePool(Vec<Arc<InputState>>);

impl StatePool {
    pub(super) fn share(&mut self, state: &InputState) -> Arc<InputState> {
        for pooled in &mut self.0 {
            if let Some(unused) = Arc::get_mut(pooled) {
                unused.clone_from(state);
                return pooled.clone();
            }
        }
        // A user who keeps events must not keep the pool from having any state to reuse.
        if self.0.len() == POOLED_STATES {
            self.0.remove(0);
        }
        let shared = Arc::new(state.clone());
        self.0.push(shared.clone());
        shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_reused_only_once_nobody_holds_it() {
        let mut pool = StatePool::default();
        let mut pressed = InputState::default();
        pressed.buttons.set(0, true);

        let held = pool.share(&InputState::default());
        let released = Arc::as_ptr(&pool.share(&InputState::default()));
        let next = pool.share(&pressed);

        assert_eq!(Arc::as_ptr(&next), released);
        assert_eq!(*next, pressed);
        assert_eq!(*held, InputState::default());
    }
}
