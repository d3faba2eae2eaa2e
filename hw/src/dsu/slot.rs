//! One slot's clients, and when each of them is sent the pad's state.
//!
//! Cemu renews its subscription after each packet that it gets, and at no other time. So a renewal
//! must not be answered, or the two would never stop. And a slot must not fall silent, or the
//! subscription would run out.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::packet::{self, Packet, Pad};

/// A client gets data for this long after it last asked, as the protocol has it.
const SUBSCRIPTION: Duration = Duration::from_secs(5);
/// Clients of one slot. Beyond this many, the one that has been silent longest is dropped.
const MAX_SUBSCRIPTIONS: usize = 16;
/// A slot that has been quiet for this long sends its state again.
const KEEP_ALIVE: Duration = Duration::from_millis(250);

pub(super) struct Slot {
    index: u8,
    pad: Option<Pad>,
    has_had_a_pad: bool,
    packets: u32,
    /// The one that has been silent longest comes first.
    clients: Vec<Client>,
    /// Set while there are clients.
    keep_alive_at: Option<Instant>,
}

struct Client {
    address: SocketAddr,
    asked: Subscription,
    asked_at: Instant,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subscription {
    ForThisSlot,
    ForAllPads,
}

impl Slot {
    pub(super) fn new(index: u8) -> Self {
        let clients = Vec::new();
        Self { index, pad: None, has_had_a_pad: false, packets: 0, clients, keep_alive_at: None }
    }

    pub(super) fn info(&self) -> Packet {
        packet::info(self.index, self.pad.as_ref())
    }

    pub(super) fn has_clients(&self) -> bool {
        !self.clients.is_empty()
    }

    /// A new client gets the state at once. One that is only renewing gets nothing.
    pub(super) fn subscribe(
        &mut self,
        now: Instant,
        address: SocketAddr,
        asked: Subscription,
        send: &mut impl FnMut(SocketAddr, &[u8]),
    ) {
        self.drop_expired_clients(now);
        let earlier = self.clients.iter().position(|client| client.address == address);
        match earlier {
            Some(position) => _ = self.clients.remove(position),
            None if self.clients.len() == MAX_SUBSCRIPTIONS => _ = self.clients.remove(0),
            None => {}
        }
        self.clients.push(Client { address, asked, asked_at: now });
        self.keep_alive_at.get_or_insert(now + KEEP_ALIVE);
        if earlier.is_none() && self.is_shown_to(asked) {
            send(address, &self.next_packet());
        }
    }

    /// Puts a pad in the slot, or takes it out.
    pub(super) fn set_pad(
        &mut self,
        now: Instant,
        pad: Option<Pad>,
        send: &mut impl FnMut(SocketAddr, &[u8]),
    ) {
        self.has_had_a_pad |= pad.is_some();
        self.pad = pad;
        self.publish(now, send);
    }

    /// Does nothing to an empty slot.
    pub(super) fn change_pad(
        &mut self,
        now: Instant,
        change: impl FnOnce(&mut Pad),
        send: &mut impl FnMut(SocketAddr, &[u8]),
    ) {
        let Some(pad) = &mut self.pad else { return };
        change(pad);
        self.publish(now, send);
    }

    /// When to call [`Slot::handle_timeout`]. Only a first client can bring it forward.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.keep_alive_at
    }

    pub(super) fn handle_timeout(
        &mut self,
        now: Instant,
        send: &mut impl FnMut(SocketAddr, &[u8]),
    ) {
        if self.keep_alive_at.is_some_and(|deadline| deadline <= now) {
            self.publish(now, send);
        }
    }

    fn publish(&mut self, now: Instant, send: &mut impl FnMut(SocketAddr, &[u8])) {
        self.drop_expired_clients(now);
        if !self.has_clients() {
            self.keep_alive_at = None;
            return;
        }
        self.keep_alive_at = Some(now + KEEP_ALIVE);
        let packet = self.next_packet();
        for client in self.clients.iter().filter(|client| self.is_shown_to(client.asked)) {
            send(client.address, &packet);
        }
    }

    /// yuzu and its forks ask for all pads, and take any slot that sends data for a pad. They would
    /// always list four.
    fn is_shown_to(&self, asked: Subscription) -> bool {
        self.has_had_a_pad || asked == Subscription::ForThisSlot
    }

    fn next_packet(&mut self) -> Packet {
        self.packets = self.packets.wrapping_add(1);
        packet::data(self.index, self.pad.as_ref(), self.packets)
    }

    fn drop_expired_clients(&mut self, now: Instant) {
        self.clients.retain(|client| now < client.asked_at + SUBSCRIPTION);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A slot on a clock that counts milliseconds. Each call gives the ports that were sent to.
    struct Fixture {
        slot: Slot,
        start: Instant,
    }

    impl Fixture {
        fn empty() -> Self {
            Self { slot: Slot::new(0), start: Instant::now() }
        }

        fn with_pad() -> Self {
            let mut fixture = Self::empty();
            fixture.set_pad(0, Some(Pad::default()));
            fixture
        }

        fn at(&self, ms: u64) -> Instant {
            self.start + Duration::from_millis(ms)
        }

        fn ask(&mut self, ms: u64, port: u16, asked: Subscription) -> Vec<u16> {
            let mut sent = Vec::new();
            let client = ([127, 0, 0, 1], port).into();
            self.slot.subscribe(self.at(ms), client, asked, &mut |to, _| sent.push(to.port()));
            sent
        }

        fn set_pad(&mut self, ms: u64, pad: Option<Pad>) -> Vec<u16> {
            let mut sent = Vec::new();
            self.slot.set_pad(self.at(ms), pad, &mut |to, _| sent.push(to.port()));
            sent
        }

        fn input(&mut self, ms: u64) -> Vec<u16> {
            let mut sent = Vec::new();
            self.slot.change_pad(self.at(ms), |_| {}, &mut |to, _| sent.push(to.port()));
            sent
        }

        fn wake(&mut self, ms: u64) -> Vec<u16> {
            let mut sent = Vec::new();
            self.slot.handle_timeout(self.at(ms), &mut |to, _| sent.push(to.port()));
            sent
        }
    }

    const NOBODY: [u16; 0] = [];

    #[test]
    fn only_a_new_client_is_answered_and_the_others_do_not_hear_it() {
        let mut fixture = Fixture::with_pad();
        assert_eq!(fixture.ask(0, 1, Subscription::ForThisSlot), [1]);
        assert_eq!(fixture.ask(1, 1, Subscription::ForThisSlot), NOBODY);
        assert_eq!(fixture.ask(2, 2, Subscription::ForAllPads), [2]);
        assert_eq!(fixture.ask(5001, 1, Subscription::ForThisSlot), [1], "it had run out");
    }

    #[test]
    fn input_puts_the_keep_alive_off_and_a_renewal_does_not() {
        let mut fixture = Fixture::with_pad();
        fixture.ask(0, 1, Subscription::ForThisSlot);
        assert_eq!(fixture.input(100), [1]);
        fixture.ask(200, 1, Subscription::ForThisSlot);
        assert_eq!(fixture.wake(349), NOBODY);
        assert_eq!(fixture.wake(350), [1]);
        assert_eq!(fixture.slot.deadline(), Some(fixture.at(600)));
    }

    #[test]
    fn the_keep_alive_ends_with_the_last_subscription() {
        let mut fixture = Fixture::with_pad();
        assert_eq!(fixture.slot.deadline(), None);
        fixture.ask(0, 1, Subscription::ForThisSlot);
        assert_eq!(fixture.wake(4750), [1]);
        assert_eq!(fixture.wake(5000), NOBODY);
        assert_eq!(fixture.slot.deadline(), None);
    }

    #[test]
    fn a_slot_that_never_had_a_pad_is_shown_only_to_a_client_that_names_it() {
        let mut fixture = Fixture::empty();
        assert_eq!(fixture.ask(0, 1, Subscription::ForThisSlot), [1]);
        assert_eq!(fixture.ask(0, 2, Subscription::ForAllPads), NOBODY);
        assert_eq!(fixture.input(10), NOBODY, "a wheel's input is not for DSU");
        assert_eq!(fixture.wake(250), [1]);
        assert_eq!(fixture.set_pad(300, Some(Pad::default())), [1, 2]);
        assert_eq!(fixture.set_pad(400, None), [1, 2]);
        assert_eq!(fixture.wake(650), [1, 2]);
    }

    #[test]
    fn the_longest_silent_client_gives_way_to_one_too_many() {
        let mut fixture = Fixture::with_pad();
        for port in (1..=16).chain([1, 17]) {
            fixture.ask(0, port, Subscription::ForThisSlot);
        }
        assert_eq!(fixture.input(1), Vec::from_iter((3..=16).chain([1, 17])));
    }
}
