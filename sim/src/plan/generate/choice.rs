//! Random choices that every part of a plan makes.

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::plan::Plan;
use crate::topology::HostId;

pub(super) trait Choose: Rng + Sized {
    /// One of `choices`, each as likely as the next.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self).expect("there is a choice")
    }

    /// Two hosts that are meant to be linked, in either order.
    fn pair(&mut self, plan: &Plan) -> (HostId, HostId) {
        let (one, other) = self.pick(&plan.pairs);
        self.pick(&[(one, other), (other, one)])
    }
}

impl<R: Rng> Choose for R {}
