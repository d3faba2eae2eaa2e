//! The limits that reach across fields or items. Each is checked in both directions.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::*;
use crate::codec::{Form, Plain, Rule, Ruled, Verdict, Wire, require};

const OBJECTS_IN_1_7: usize = 512;
/// The game reads these as the names of channels.
const NOT_RECIPIENTS: [&str; 5] = ["!", "!!", "#", "@", "$"];

pub(super) type Unique<F> = Ruled<NoRepeats<F>>;
pub(super) type Objects = Ruled<ObjectLimit>;
pub(super) type OnlyPlayer = Ruled<IsPlayer>;
pub(super) type Recipient = Ruled<IsName>;

/// An item that its list knows by a slot, icon or id.
pub(crate) trait Keyed: Wire {
    fn key(&self) -> u32;
}

macro_rules! keyed {
    ($($type:ty: $item:ident => $key:expr,)+) => {$(
        impl Keyed for $type {
            fn key(&self) -> u32 {
                let $item = self;
                $key
            }
        }
    )+};
}

keyed! {
    InventoryItem: it => it.slot.into(),
    Spell: it => it.slot.into(),
    Skill: it => it.slot.into(),
    EquipmentItem: it => it.slot.number().into(),
    PlayerEquipmentItem: it => it.slot.number().into(),
    Effect: it => it.icon.into(),
    WorldObject: it => it.id(),
    ProfileEntry: it => it.id,
}

pub(super) struct NoRepeats<F>(PhantomData<F>);

impl<T: Keyed, F: Form<Vec<T>>> Rule<Vec<T>> for NoRepeats<F> {
    type Base = F;

    fn check(items: &Vec<T>, _: Version) -> Verdict {
        if items.is_sorted_by(|one, next| one.key() < next.key()) {
            return Ok(());
        }
        let mut keys: Vec<_> = items.iter().map(T::key).collect();
        keys.sort_unstable();
        let repeat = keys.array_windows().find(|[one, next]| one == next);
        repeat
            .map_or(Ok(()), |[key, _]| Err(format!("two entries have the slot, icon or id {key}")))
    }
}

pub(super) struct ObjectLimit;

impl Rule<Vec<WorldObject>> for ObjectLimit {
    type Base = Unique<List<u16, 0, 1024>>;

    fn check(objects: &Vec<WorldObject>, version: Version) -> Verdict {
        require(version.has(8) || objects.len() <= OBJECTS_IN_1_7, "version 1.7 allows 512 objects")
    }
}

pub(super) struct IsPlayer;

impl Rule<WorldObject> for IsPlayer {
    type Base = Plain;

    fn check(object: &WorldObject, _: Version) -> Verdict {
        require(object.is_player(), "must be a player")
    }
}

pub(super) struct IsName;

impl Rule<Text> for IsName {
    type Base = Ascii<u8, 1, 15>;

    fn check(name: &Text, _: Version) -> Verdict {
        require(!name.bytes().any(|byte| byte.is_ascii_whitespace()), "must have no white space")?;
        require(!NOT_RECIPIENTS.contains(&&**name), "names a channel, and not a player")
    }
}

pub(super) fn version_range(hello: &Hello) -> Verdict {
    require(hello.protocol_min > Version { major: 0, minor: 0 }, "`protocol_min` must not be 0")?;
    require(hello.protocol_min <= hello.protocol_max, "`protocol_min` is above `protocol_max`")
}

pub(super) fn profiles_name_players(snapshot: &ClientSnapshot) -> Verdict {
    if profiles_are_in_order(snapshot) {
        return Ok(());
    }
    let places = places_of_players(snapshot);
    let stray = snapshot.profiles.iter().find(|entry| !places.contains_key(&entry.id));
    stray.map_or(Ok(()), |entry| {
        Err(format!("`profiles` has the id {}, which no player has", entry.id))
    })
}

/// Gives equal states equal values: profiles follow their players, and go when those do.
pub(crate) fn tidy_snapshot(mut snapshot: ClientSnapshot) -> ClientSnapshot {
    snapshot.identity.take_if(|_| snapshot.character.is_none());
    tidy_profiles(&mut snapshot);
    snapshot
}

pub(crate) fn tidy_profiles(snapshot: &mut ClientSnapshot) {
    if !profiles_are_in_order(snapshot) {
        let places = places_of_players(snapshot);
        snapshot.profiles.retain(|entry| places.contains_key(&entry.id));
        snapshot.profiles.sort_by_key(|entry| places[&entry.id]);
    }
}

fn player_ids(snapshot: &ClientSnapshot) -> impl Iterator<Item = u32> {
    snapshot.objects.iter().flatten().filter(|it| it.is_player()).map(WorldObject::id)
}

fn profiles_are_in_order(snapshot: &ClientSnapshot) -> bool {
    let mut players = player_ids(snapshot);
    snapshot.profiles.iter().all(|entry| players.any(|id| id == entry.id))
}

fn places_of_players(snapshot: &ClientSnapshot) -> BTreeMap<u32, usize> {
    player_ids(snapshot).zip(0..).collect()
}

pub(super) fn field_map_indexes(map: &FieldMapState) -> Verdict {
    let in_place = map.destinations.iter().enumerate().all(|(at, it)| usize::from(it.index) == at);
    require(in_place, "a destination's `index` is not its position")?;
    let mut chosen = map.current_node_index.into_iter().chain(map.selection);
    require(
        chosen.all(|it| usize::from(it) < map.destinations.len()),
        "an index names no destination",
    )
}

pub(super) fn arrival_needs_destination(update: &MovementUpdate) -> Verdict {
    let MovementUpdate::Stopped { destination, reached_destination, .. } = update else {
        return Ok(());
    };
    let together = destination.is_some() == reached_destination.is_some();
    require(together, "`reached_destination` must be present exactly when `destination` is")
}

pub(super) fn chant_line(update: &AbilityUpdate) -> Verdict {
    let beyond =
        matches!(update, AbilityUpdate::SpellChant { line, total_lines, .. } if line > total_lines);
    require(!beyond, "`line` is beyond `total_lines`")
}

pub(super) fn slot_update<T: Keyed>(update: &SlotUpdate<T>) -> Verdict {
    require(update.batch_index < update.batch_count, "`batch_index` is beyond `batch_count`")?;
    let mut entries = update.entry.before.iter().chain(&update.entry.after);
    require(entries.all(|entry| entry.key() == update.slot.into()), "an entry has another slot")
}
