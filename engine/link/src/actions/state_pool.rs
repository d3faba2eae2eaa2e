//! Copies of input states for queued callbacks, made without allocating.

use std::sync::Arc;

use crate::limits::POOLED_STATES;
use crate::wire::input::InputState;

/// A state is reused once every callback that held it has been made.
#[derive(Default)]
pub(super) struct StatePool(Vec<Arc<InputState>>);

impl StatePool {
    pub(super) fn share(&mut self, state: &InputState) -> Arc<InputState> {
        let copy = self.copy_of(state);
        self.keep(copy.clone());
        copy
    }

    /// As [`Arc::make_mut`]. A state that no callback holds is changed in place, which is usual.
    pub(super) fn make_mut<'a>(&mut self, state: &'a mut Arc<InputState>) -> &'a mut InputState {
        if Arc::strong_count(state) > 1 {
            let copy = self.copy_of(state);
            self.keep(std::mem::replace(state, copy));
        }
        Arc::make_mut(state)
    }

    fn copy_of(&mut self, state: &InputState) -> Arc<InputState> {
        let unused = self.0.iter().position(|pooled| Arc::strong_count(pooled) == 1);
        let mut copy = unused.map(|index| self.0.remove(index)).unwrap_or_default();
        Arc::make_mut(&mut copy).clone_from(state);
        copy
    }

    fn keep(&mut self, state: Arc<InputState>) {
        // A user who keeps events must not leave the pool with no state to reuse.
        if self.0.len() == POOLED_STATES {
            self.0.remove(0);
        }
        self.0.push(state);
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

    #[test]
    fn changing_a_state_leaves_a_queued_callback_s_copy_alone() {
        let mut pool = StatePool::default();
        let mut state = Arc::<InputState>::default();
        let queued = state.clone();

        pool.make_mut(&mut state).buttons.set(0, true);

        assert!(state.buttons.contains(0) && !queued.buttons.contains(0));
    }
}
