//! Changes that a consumer makes to a controller before a game sees it: dead zones, swapped,
//! inverted and blocked controls, the strength of its effects, and the virtual pad's model.
//!
//! A map turns one state into one state and remembers nothing, so no press is lost or delayed.
//! Maps are stored in [`Peer::maps`](crate::Peer::maps), and changed with
//! [`Node::edit_peer`](crate::Node::edit_peer).

mod control;
mod input;
mod strength;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub use control::{Control, Invertible, MapError, Swap};

/// The changes to one controller. The default changes nothing.
///
/// Every control is named as it is on the real controller. Those that it lacks are passed over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PadMap {
    /// How far a stick or a wheel moves before the game sees it. The rest of its travel is stretched.
    pub dead_zone: Percent,
    /// The same for triggers and pedals.
    pub trigger_dead_zone: Percent,
    /// No control is in two of them.
    pub swapped: Vec<Swap>,
    /// The axes that run the other way.
    pub inverted: BTreeSet<Invertible>,
    /// The controls that the game never sees move.
    pub blocked: BTreeSet<Control>,
    /// How much of the game's rumble is played.
    pub rumble: Percent,
    /// How much of its force feedback is played.
    pub force: Percent,
    /// Overrules [`Config::pad_model`](crate::Config::pad_model).
    pub model: Option<PadModel>,
}

/// An edit of a [`PadMap`]. The default leaves it as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the other fields are described in PadMap")]
pub struct MapChange {
    /// Starts from a map that changes nothing.
    pub reset: bool,
    /// The controls that are no longer swapped, inverted or blocked.
    pub restore: Vec<Control>,
    pub dead_zone: Option<Percent>,
    pub trigger_dead_zone: Option<Percent>,
    /// Each replaces any earlier swap of either of its controls.
    pub swap: Vec<Swap>,
    pub invert: Vec<Invertible>,
    pub block: Vec<Control>,
    pub rumble: Option<Percent>,
    pub force: Option<Percent>,
    pub model: Option<PadModel>,
}

/// The maps of one peer's controllers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PeerMaps {
    /// For any controller that has none of its own.
    all: PadMap,
    /// By the controller's id.
    devices: BTreeMap<String, PadMap>,
}

/// What games take a gamepad for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PadModel {
    /// A DualSense as itself, and any other as an Xbox pad.
    Auto,
    /// An Xbox 360 pad.
    Xbox,
    /// A wired DualSense.
    Dualsense,
    /// A DualSense on Bluetooth.
    DualsenseBluetooth,
}

/// From 0 to 100. So a map can never make an effect stronger than the game asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub struct Percent(u8);

impl Default for PadMap {
    fn default() -> Self {
        Self {
            dead_zone: Percent::NONE,
            trigger_dead_zone: Percent::NONE,
            swapped: Vec::new(),
            inverted: BTreeSet::new(),
            blocked: BTreeSet::new(),
            rumble: Percent::ALL,
            force: Percent::ALL,
            model: None,
        }
    }
}

impl PadMap {
    /// Makes an edit. Making the same one again changes nothing more.
    pub fn change(&mut self, change: &MapChange) {
        if change.reset {
            *self = Self::default();
        }
        for &control in &change.restore {
            self.swapped.retain(|swap| !swap.controls().contains(&control));
            self.inverted.retain(|axis| axis.control() != control);
            self.blocked.remove(&control);
        }
        for &swap in &change.swap {
            let overlaps = |control: &Control| swap.controls().contains(control);
            self.swapped.retain(|earlier| !earlier.controls().iter().any(overlaps));
            self.swapped.push(swap);
        }
        self.inverted.extend(&change.invert);
        self.blocked.extend(&change.block);
        self.dead_zone = change.dead_zone.unwrap_or(self.dead_zone);
        self.trigger_dead_zone = change.trigger_dead_zone.unwrap_or(self.trigger_dead_zone);
        self.rumble = change.rumble.unwrap_or(self.rumble);
        self.force = change.force.unwrap_or(self.force);
        self.model = change.model.or(self.model);
    }
}

impl MapChange {
    /// Every control that it swaps, inverts or blocks.
    pub fn controls(&self) -> impl Iterator<Item = Control> {
        let swapped = self.swap.iter().flat_map(|swap| swap.controls());
        let inverted = self.invert.iter().map(|axis| axis.control());
        swapped.chain(inverted).chain(self.block.iter().copied())
    }
}

impl PeerMaps {
    /// The map of the controller with this id, or with no `id` that of one yet to come.
    pub fn get(&self, id: Option<&str>) -> &PadMap {
        id.and_then(|id| self.devices.get(id)).unwrap_or(&self.all)
    }

    /// Edits the map of one controller, or with no `id` those of all.
    pub fn change(&mut self, id: Option<&str>, change: &MapChange) {
        match id {
            Some(id) => {
                self.devices.entry(id.to_owned()).or_insert_with(|| self.all.clone()).change(change)
            }
            None => {
                self.all.change(change);
                self.devices.values_mut().for_each(|map| map.change(change));
            }
        }
        self.devices.retain(|_, map| *map != self.all);
    }

    /// Whether no controller is changed.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Percent {
    /// 0%.
    pub const NONE: Self = Self(0);
    /// 100%.
    pub const ALL: Self = Self(100);

    fn fraction(self) -> f32 {
        f32::from(self.0) / 100.0
    }

    /// This share of `value`, rounded away from zero so that a faint effect does not become a stop.
    fn of<T: Copy + Into<i64> + TryFrom<i64>>(self, value: T) -> T {
        let hundredths = value.into() * i64::from(self.0);
        let share = (hundredths + 99 * hundredths.signum()) / 100;
        T::try_from(share).unwrap_or(value)
    }
}

impl TryFrom<u8> for Percent {
    type Error = MapError;

    fn try_from(percent: u8) -> Result<Self, MapError> {
        (percent <= 100).then_some(Self(percent)).ok_or(MapError::NotAPercentage)
    }
}

impl std::str::FromStr for Percent {
    type Err = MapError;

    fn from_str(text: &str) -> Result<Self, MapError> {
        let number = text.trim().trim_end_matches('%').trim_end().parse::<u8>();
        number.map_err(|_| MapError::NotAPercentage)?.try_into()
    }
}

impl From<Percent> for u8 {
    fn from(percent: Percent) -> Self {
        percent.0
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}%", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swaps(texts: &[&str]) -> Vec<Swap> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn a_swap_replaces_any_other_of_its_controls_and_does_not_undo_itself() {
        let mut map = PadMap::default();
        let swap = swaps(&["south=east", "west=north", "south=east", "north=back"]);
        map.change(&MapChange { swap, ..MapChange::default() });
        assert_eq!(map.swapped, swaps(&["south=east", "north=back"]));

        map.change(&MapChange { restore: vec!["east".parse().unwrap()], ..MapChange::default() });
        assert_eq!(map.swapped, swaps(&["north=back"]));
    }

    #[test]
    fn a_change_for_a_peer_reaches_the_controllers_that_have_maps_of_their_own() {
        let mut maps = PeerMaps::default();
        maps.change(Some("pad"), &MapChange { dead_zone: Some(Percent(20)), ..Default::default() });
        maps.change(None, &MapChange { rumble: Some(Percent(50)), ..Default::default() });
        let both = |id| (maps.get(Some(id)).dead_zone.0, maps.get(Some(id)).rumble.0);
        assert_eq!([both("pad"), both("other")], [(20, 50), (0, 50)]);

        maps.change(None, &MapChange { reset: true, ..MapChange::default() });
        assert!(maps.is_empty());
    }

    #[test]
    fn a_share_never_exceeds_the_whole_or_rounds_to_nothing() {
        assert_eq!([0, 1, 50, 100].map(|it| Percent(it).of(i16::MIN)), [0, -328, -16384, i16::MIN]);
        assert_eq!(Percent(1).of(1_u8), 1);
        assert_eq!(
            ["101", "-1", "20 %"].map(|it| it.parse().ok()),
            [None, None, Some(Percent(20))]
        );
    }
}
