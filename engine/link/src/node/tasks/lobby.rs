use std::net::IpAddr;

use tokio::sync::oneshot;

use crate::limits::{MAX_UNPROVEN, MAX_UNPROVEN_PER_SOURCE};

/// The callers that have not yet proved an identity.
///
/// A newcomer is never refused, or idle sockets could keep a paired peer out. Instead, when the
/// lobby is full, the busiest address loses a place: one that has said nothing, if it has any, and
/// its oldest.
#[derive(Default)]
pub(in crate::node) struct Lobby {
    callers: Vec<Caller>,
    entered: u64,
}

struct Caller {
    number: u64,
    /// All that come through relays count as one source, since a relay address costs nothing.
    source: Option<IpAddr>,
    spoke: bool,
    evict: oneshot::Sender<()>,
}

impl Lobby {
    /// A place, held until the receiver is dropped. The receiver completes on eviction.
    pub(super) fn enter(&mut self, source: Option<IpAddr>) -> (u64, oneshot::Receiver<()>) {
        self.callers.retain(|caller| !caller.evict.is_closed());
        let count = |source| self.callers.iter().filter(|caller| caller.source == source).count();
        let crowded = if count(source) >= MAX_UNPROVEN_PER_SOURCE {
            Some(source)
        } else if self.callers.len() >= MAX_UNPROVEN {
            self.callers
                .iter()
                .rev()
                .map(|caller| caller.source)
                .max_by_key(|&source| count(source))
        } else {
            None
        };
        let rivals = self.callers.iter().enumerate().filter(|(_, it)| Some(it.source) == crowded);
        if let Some((place, _)) = rivals.min_by_key(|(_, caller)| caller.spoke) {
            self.callers.remove(place);
        }
        let (evict, evicted) = oneshot::channel();
        self.entered += 1;
        self.callers.push(Caller { number: self.entered, source, spoke: false, evict });
        (self.entered, evicted)
    }

    /// Notes that a caller has sent a well-formed first message.
    pub(super) fn spoke(&mut self, number: u64) {
        self.callers.iter_mut().filter(|it| it.number == number).for_each(|it| it.spoke = true);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot::error::TryRecvError;

    use super::*;

    #[test]
    fn idle_sockets_push_each_other_out_and_not_a_caller_that_is_talking() {
        let mut lobby = Lobby::default();
        let (number, mut talking) = lobby.enter(Some([10, 0, 0, 1].into()));
        lobby.spoke(number);
        let (_, mut lone) = lobby.enter(Some([10, 0, 0, 200].into()));
        let flood: Vec<_> = (0..=255)
            .cycle()
            .take(2000)
            .map(|n: u8| lobby.enter(Some([10, 0, 0, n % 8].into())))
            .collect();

        assert_eq!([talking.try_recv(), lone.try_recv()], [const { Err(TryRecvError::Empty) }; 2]);
        assert_eq!((lobby.callers.len(), flood.len()), (MAX_UNPROVEN, 2000));
    }
}
