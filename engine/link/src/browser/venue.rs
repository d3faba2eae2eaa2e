//! Where a browser's pads play: at this computer, or at its peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::Instant;

use super::host::Host;
use super::message::PadNews;
use super::pad::{Pad, usable_name};
use crate::actions::SharedActuator;
use crate::effects::Playing;
use crate::event::OwnedEvent;
use crate::player::Player;
use crate::ports::{DeviceKey, NoActuator};
use crate::session::{Message, MessageKind, Opened};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// The part of the node that one browser's pads are given to.
pub(super) trait Venue: Send {
    /// Makes `pads` all that the browser has here. Those that are offline keep their places.
    fn list(&mut self, host: &mut Host, pads: &[Pad]);

    /// Says that a pad which is no longer listed will not be back, so that no game keeps it.
    fn withdraw(&mut self, host: &mut Host, id: &str);

    /// Shows a state, and returns the deadline that it creates.
    fn show(&mut self, host: &mut Host, pad: &Pad, state: &InputState) -> Instant;

    /// What the page should know of a pad now.
    fn news_of(&self, host: &Host, pad: &Pad) -> PadNews;

    /// Removes every pad. Unless that is `for_good`, games keep theirs for a while.
    fn close(&mut self, host: &mut Host, for_good: bool);
}

pub(super) fn venue_for(host: &Host, browser: Fingerprint) -> Box<dyn Venue> {
    if host.consumes {
        Box::new(Here { browser, sequence: 0, frame: Vec::new() })
    } else {
        Box::new(AtPeers { browser, plugged: BTreeMap::new() })
    }
}

/// The consumer takes lists and frames from the browser, as it does from a linked owner.
struct Here {
    browser: Fingerprint,
    sequence: u32,
    /// Reused for every frame.
    frame: Vec<u8>,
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

    fn close(&mut self, host: &mut Host, for_good: bool) {
        host.with_consumer(|consumer, outbox, peers| {
            consumer.detach(outbox, peers, self.browser, for_good)
        });
    }
}

/// The owner has each pad plugged in while it is online, as one of this computer's own.
struct AtPeers {
    browser: Fingerprint,
    /// By the pad's number.
    plugged: BTreeMap<u8, (DeviceKey, Arc<DeviceInfo>)>,
}

impl AtPeers {
    /// The peers know only this computer, so the pad's name says whose it is.
    fn info_of(&self, host: &Host, pad: &Pad) -> DeviceInfo {
        let info = pad.info();
        let name = format!("{} ({})", host.peers.label(self.browser), info.name);
        DeviceInfo { name: usable_name(&name, ""), ..info }
    }

    fn plug(&mut self, host: &mut Host, info: DeviceInfo) {
        // The page is told what its motors should do, so nothing need be called.
        let actuator = SharedActuator::new(Box::new(NoActuator));
        // If the owner has no room, the page shows that the pad has no player.
        let Ok(key) = host.owner.plug(info.clone(), actuator) else { return };
        let device = Arc::new(info);
        self.plugged.insert(device.slot, (key, device.clone()));
        host.actions.emit(OwnedEvent::BrowserPadShared { peer: self.browser, device });
        host.must_publish = true;
    }

    fn unplug_unless(&mut self, host: &mut Host, stays: impl Fn(&DeviceInfo) -> bool) {
        for (_, (key, device)) in self.plugged.extract_if(.., |_, (_, device)| !stays(device)) {
            host.with_owner(|owner, outbox| owner.unplug(outbox, key));
            host.actions.emit(OwnedEvent::BrowserPadGone { peer: self.browser, device });
            host.must_publish = true;
        }
    }
}

impl Venue for AtPeers {
    fn list(&mut self, host: &mut Host, pads: &[Pad]) {
        let online = pads.iter().filter(|pad| pad.is_online());
        let wanted: Vec<_> = online.map(|pad| self.info_of(host, pad)).collect();
        self.unplug_unless(host, |device| wanted.contains(device));
        for info in wanted {
            if !self.plugged.contains_key(&info.slot) {
                self.plug(host, info);
            }
        }
    }

    fn withdraw(&mut self, host: &mut Host, id: &str) {
        host.owner.withdraw(id);
        host.must_publish = true;
    }

    fn show(&mut self, host: &mut Host, pad: &Pad, state: &InputState) -> Instant {
        let Some((key, device)) = self.plugged.get(&pad.number()) else { return Instant::NEVER };
        let deadline = host.with_owner(|owner, outbox| owner.input(outbox, *key, state));
        let input = host.actions.share(state);
        let peer = self.browser;
        host.actions.emit(OwnedEvent::BrowserPadInput { peer, device: device.clone(), input });
        deadline
    }

    fn news_of(&self, host: &Host, pad: &Pad) -> PadNews {
        let unused = PadNews { pad: pad.number(), ..PadNews::default() };
        let plugged = self.plugged.get(&pad.number());
        let Some(device) = plugged.and_then(|&(key, _)| host.owner.snapshot_of(key)) else {
            return unused;
        };
        let access_at = |consumer| {
            let restriction = device.restrictions.iter().find(|&&(peer, _)| peer == consumer);
            restriction.map(|&(_, access)| access).unwrap_or_default()
        };
        // Of several consumers, the page is told of one where it plays.
        let is_idle =
            |&&(peer, player): &&(_, Option<u8>)| player.is_none() || access_at(peer).is_kept_out();
        let Some(&(consumer, player)) = device.consumers.iter().min_by_key(is_idle) else {
            return PadNews { rumble: rumble_of(device.playing), ..unused };
        };
        let access = access_at(consumer);
        PadNews {
            player: player.filter(|_| !access.is_kept_out()),
            at: Some(host.peers.label(consumer)),
            access,
            rumble: rumble_of(device.playing),
            ..unused
        }
    }

    fn close(&mut self, host: &mut Host, for_good: bool) {
        let ids: Vec<_> = self.plugged.values().map(|(_, device)| device.id.clone()).collect();
        self.unplug_unless(host, |_| false);
        if for_good {
            ids.iter().for_each(|id| self.withdraw(host, id));
        }
    }
}

fn rumble_of(playing: Playing) -> [u16; 4] {
    let [strong, weak] = playing.motors;
    let [left_trigger, right_trigger] = playing.trigger_motors;
    [strong, weak, left_trigger, right_trigger]
}
