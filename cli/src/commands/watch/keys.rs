//! What each key asks of the node, for the peer or device that is selected.

use std::num::NonZeroU64;

use padlink_link::Access;
use padlink_link::ports::Player;

use super::view::Item;
use crate::control::{DeviceReport, IfTaken, Request, SwitchTo};

const GUEST_FOR_S: Option<NonZeroU64> = NonZeroU64::new(3 * 60 * 60);

pub(super) const HELP: &str = "\
↑ ↓   Select a computer or a device
m     Mute or unmute it
x     Kick its computer, or let that back
1-9   Make it that player, in exchange for whoever is
i     Buzz it
s     Switch our pads to that computer, or one of ours to the next
b     Take our pads back
p     Open pairing
g     Open pairing for guests of three hours
c     Close pairing
l     Show the log
:     Type a command, such as `map 2 --dead-zone 15` or `set players 4`
q     Quit, and leave padlink running";

/// `None` for a key that asks nothing. An error says what to select first.
pub(super) fn request(
    key: char,
    selected: Option<Item<'_>>,
) -> Option<Result<Request, &'static str>> {
    let pair = |guest_for_s| Request::Pair {
        dial: None,
        internet: false,
        guest_for_s,
        prefer_paired: false,
        keep_guest_time: false,
    };
    let request = match (key, selected) {
        ('p', _) => pair(None),
        ('g', _) => pair(GUEST_FOR_S),
        ('c', _) => Request::ClosePairing,
        ('b', _) => Request::Switch { to: SwitchTo::Here, device: None },
        ('m', Some(Item::Peer(peer))) => Request::Mute {
            who: peer.peer.to_string(),
            peer: None,
            muted: peer.access != Access::Muted,
        },
        ('x', Some(Item::Peer(peer))) => {
            Request::Kick { peer: peer.peer.to_string(), kicked: peer.access != Access::Kicked }
        }
        ('s', Some(Item::Peer(peer))) => {
            Request::Switch { to: SwitchTo::Peer(peer.peer.to_string()), device: None }
        }
        (_, Some(Item::Device(device))) => return device_request(key, device),
        ('m' | 'x' | 's' | 'i' | '1'..='9', _) => {
            return Some(Err("Select a device first, with ↑ and ↓."));
        }
        _ => return None,
    };
    Some(Ok(request))
}

fn device_request(key: char, device: &DeviceReport) -> Option<Result<Request, &'static str>> {
    // By its whole id and its owner's whole fingerprint, so that no name can stand in for them.
    let id = device.id.clone();
    let owner = device.peer.map(|peer| peer.to_string());
    let request = match (key, owner) {
        ('i', peer) => Request::Identify { device: Some(id), peer },
        ('s', None) => Request::Switch { to: SwitchTo::Next, device: Some(id) },
        ('s', Some(_)) => {
            return Some(Err("Only the computer that it is plugged into can switch it."));
        }
        ('m', peer @ Some(_)) => Request::Mute { who: id, peer, muted: !device.muted },
        ('x', Some(peer)) => Request::Kick { peer, kicked: true },
        ('m' | 'x', None) => {
            return Some(Err("That is one of this computer's own. b takes it back."));
        }
        (_, peer) => {
            let player = Player::from_number(u8::try_from(key.to_digit(10)?).ok()?)?;
            let if_taken = if peer.is_some() { IfTaken::Swap } else { IfTaken::Merge };
            Request::Assign { device: id, peer, player: Some(player), also: Vec::new(), if_taken }
        }
    };
    Some(Ok(request))
}
