//! A browser's pads as devices that this computer shares.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::Instant;

use super::{Host, Pad, PadNews, Venue, rumble_of};
use crate::access::Access;
use crate::actions::SharedActuator;
use crate::browser::pad::usable_name;
use crate::event::OwnedEvent;
use crate::ports::{DeviceKey, NoActuator};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// The owner has each pad plugged in while it is online, as one of this computer's own.
pub(super) struct AtPeers {
    browser: Fingerprint,
    /// What our own user allows it. Each consumer has its say too.
    access: Access,
    /// By the pad's number.
    plugged: BTreeMap<u8, (DeviceKey, Arc<DeviceInfo>)>,
}

impl AtPeers {
    pub(super) fn new(host: &Host, browser: Fingerprint) -> Self {
        Self { browser, access: access_of(host, browser), plugged: BTreeMap::new() }
    }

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
        let online = pads.iter().filter(|pad| pad.is_online() && !self.access.is_kept_out());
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
        let state = if self.access == Access::Muted { &InputState::default() } else { state };
        let deadline = host.with_owner(|owner, outbox| owner.input(outbox, *key, state));
        let input = host.actions.share(state);
        let peer = self.browser;
        host.actions.emit(OwnedEvent::BrowserPadInput { peer, device: device.clone(), input });
        deadline
    }

    fn news_of(&self, host: &Host, pad: &Pad) -> PadNews {
        let unused = PadNews { pad: pad.number(), access: self.access, ..PadNews::default() };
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
            access: if access == Access::Allowed { self.access } else { access },
            rumble: rumble_of(device.playing),
            ..unused
        }
    }

    fn follow_access(&mut self, host: &mut Host, pads: &[Pad]) {
        let access = access_of(host, self.browser);
        if std::mem::replace(&mut self.access, access) == access {
            return;
        }
        if access.is_kept_out() {
            return self.close(host, pads, true);
        }
        self.list(host, pads);
        // What is held comes back with the page's next repeat, unless it is muted.
        for pad in pads {
            self.show(host, pad, &InputState::default());
        }
    }

    fn close(&mut self, host: &mut Host, pads: &[Pad], for_good: bool) {
        self.unplug_unless(host, |_| false);
        if for_good {
            pads.iter().for_each(|pad| self.withdraw(host, pad.id()));
        }
    }
}

/// At a node that only shares. Choosing one computer to play with is no concern of such a node.
fn access_of(host: &Host, browser: Fingerprint) -> Access {
    match host.consumer.access_rules().access(browser, None) {
        Access::NotChosen => Access::Allowed,
        access => access,
    }
}
