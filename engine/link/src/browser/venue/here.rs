//! A browser's pads as players at this computer.

use padlink_core::Instant;

use super::{Host, Pad, PadNews, Venue, rumble_of};
use crate::player::Player;
use crate::session::{Message, MessageKind, Opened};
use crate::trust::Fingerprint;
use crate::wire::input::InputState;

/// The consumer takes lists and frames from the browser, as it does from a linked owner.
pub(super) struct Here {
    browser: Fingerprint,
    sequence: u32,
    /// Reused for every frame.
    frame: Vec<u8>,
}

impl Here {
    pub(super) fn new(browser: Fingerprint) -> Self {
        Self { browser, sequence: 0, frame: Vec::new() }
    }
}

impl Venue for Here {
    fn list(&mut self, host: &mut Host, pads: &[Pad]) {
        let listed = pads.iter().map(Pad::info).collect();
        host.with_consumer(|consumer, outbox, peers| {
            consumer.attach(outbox, peers, self.browser, listed)
        });
    }

    fn withdraw(&mut self, host: &mut Host, id: &str) {
        host.with_consumer(|consumer, outbox, peers| {
            consumer.handle_withdrawal(outbox, peers, self.browser, id.as_bytes())
        });
    }

    fn show(&mut self, host: &mut Host, pad: &Pad, state: &InputState) -> Instant {
        // At a real page's rate, the sequences last for months on one connection.
        self.sequence = self.sequence.saturating_add(1);
        self.frame.clear();
        state.encode(&mut self.frame);
        let kind = MessageKind::INPUT;
        let message = Message { kind, slot: pad.number(), timestamp_us: 0, payload: &self.frame };
        let frame = Opened { sequence: self.sequence, message };
        let shown = host.with_consumer(|consumer, outbox, peers| {
            consumer.handle_input(outbox, peers, self.browser, &frame)
        });
        // The consumer has no such device while the browser is kept out.
        shown.unwrap_or(Instant::NEVER)
    }

    fn news_of(&self, host: &Host, pad: &Pad) -> PadNews {
        let device = host.consumer.snapshot_of(self.browser, pad.id());
        PadNews {
            pad: pad.number(),
            player: device.as_ref().and_then(|it| it.placement.player()).map(Player::number),
            at: None,
            access: host.consumer.access_rules().access(self.browser, Some(pad.id())),
            rumble: device.map(|it| rumble_of(it.playing)).unwrap_or_default(),
        }
    }

    fn close(&mut self, host: &mut Host, _: &[Pad], for_good: bool) {
        host.with_consumer(|consumer, outbox, peers| {
            consumer.detach(outbox, peers, self.browser, for_good)
        });
    }
}
