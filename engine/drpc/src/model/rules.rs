//! The limits that reach across fields or items. Each is checked in both directions.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::*;
use crate::codec::{CheckResult, Form, Plain, Rule, Ruled, Wire, require};

const OBJECTS_IN_1_7: usize = 512;
/// The game reads these as the names of channels.
const NOT_RECIPIENTS: [&str; 5] = ["!", "!!", "#", "@", "$"];

pub(super) type Unique<F> = Ruled<NoRepeats<F>>;
pub(super) type Objects = Ruled<ObjectLimit>;
pub(super) type OnlyPlayer = Ruled<IsPlayer>;
pub(super) type Recipient = Ruled<IsName>;

/// A list item that is identified by a slot, icon or id.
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
    InventoryItem: item => item.slot.into(),
    Spell: item => item.slot.into(),
    Skill: item => item.slot.into(),
    EquipmentItem: item => item.slot.number().into(),
    PlayerEquipmentItem: item => item.slot.number().into(),
    Effect: item => item.icon.into(),
    WorldObject: item => item.id(),
    ProfileEntry: item => item.id,
}

pub(super) struct NoRepeats<F>(PhantomData<F>);

impl<T: Keyed, F: Form<Vec<T>>> Rule<Vec<T>> for NoRepeats<F> {
    type Base = F;

    fn check(items: &Vec<T>, _: Version) -> CheckResult {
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

    fn check(objects: &Vec<WorldObject>, version: Version) -> CheckResult {
        require(version.has(8) || objects.len() <= OBJECTS_IN_1_7, "version 1.7 allows 512 objects")
    }
}

pub(super) struct IsPlayer;

impl Rule<WorldObject> for IsPlayer {
    type Base = Plain;

    fn check(object: &WorldObject, _: Version) -> CheckResult {
        require(object.is_player(), "must be a player")
    }
}

pub(super) struct IsName;

impl Rule<Text> for IsName {
    type Base = Ascii<u8, 1, 15>;

    fn check(name: &Text, _: Version) -> CheckResult {
        require(!name.bytes().any(|byte| byte.is_ascii_whitespace()), "must have no white space")?;
        require(!NOT_RECIPIENTS.contains(&&**name), "names a channel, and not a player")
    }
}

pub(super) fn version_range(hello: &Hello) -> CheckResult {
    require(hello.protocol_min > Version { major: 0, minor: 0 }, "`protocol_min` must not be 0")?;
    require(hello.protocol_min <= hello.protocol_max, "`protocol_min` is above `protocol_max`")
}

pub(super) fn profiles_name_players(snapshot: &ClientSnapshot) -> CheckResult {
    if profiles_are_in_order(snapshot) {
        return Ok(());
    }
    let positions = player_positions(snapshot);
    let stray = snapshot.profiles.iter().find(|entry| !positions.contains_key(&entry.id));
    stray.map_or(Ok(()), |entry| {
        Err(format!("`profiles` has the id {}, which no player has", entry.id))
    })
}

/// Makes equal states compare equal: drops an identity that has no character, and orders profiles.
pub(crate) fn normalize_snapshot(mut snapshot: ClientSnapshot) -> ClientSnapshot {
    snapshot.identity.take_if(|_| snapshot.character.is_none());
    normalize_profiles(&mut snapshot);
    snapshot
}

/// Puts the profiles in the order of their players, and drops those whose player is gone.
pub(crate) fn normalize_profiles(snapshot: &mut ClientSnapshot) {
    if !profiles_are_in_order(snapshot) {
        let positions = player_positions(snapshot);
        snapshot.profiles.retain(|entry| positions.contains_key(&entry.id));
        snapshot.profiles.sort_by_key(|entry| positions[&entry.id]);
    }
}

fn player_ids(snapshot: &ClientSnapshot) -> impl Iterator<Item = u32> {
    snapshot.objects.iter().flatten().filter(|object| object.is_player()).map(WorldObject::id)
}

fn profiles_are_in_order(snapshot: &ClientSnapshot) -> bool {
    let mut players = player_ids(snapshot);
    snapshot.profiles.iter().all(|entry| players.any(|id| id == entry.id))
}

fn player_positions(snapshot: &ClientSnapshot) -> BTreeMap<u32, usize> {
    player_ids(snapshot).zip(0..).collect()
}

pub(super) fn field_map_indexes(map: &FieldMapState) -> CheckResult {
    let indexes = map.destinations.iter().map(|destination| usize::from(destination.index));
    require(indexes.eq(0..map.destinations.len()), "a destination's `index` is not its position")?;
    let mut chosen = map.current_node_index.into_iter().chain(map.selection);
    require(
        chosen.all(|index| usize::from(index) < map.destinations.len()),
        "an index names no destination",
    )
}

pub(super) fn arrival_needs_destination(update: &MovementUpdate) -> CheckResult {
    let MovementUpdate::Stopped { destination, reached_destination, .. } = update else {
        return Ok(());
    };
    let together = destination.is_some() == reached_destination.is_some();
    require(together, "`reached_destination` must be present exactly when `destination` is")
}

pub(super) fn chant_line(update: &AbilityUpdate) -> CheckResult {
    let beyond =
        matches!(update, AbilityUpdate::SpellChant { line, total_lines, .. } if line > total_lines);
    require(!beyond, "`line` is beyond `total_lines`")
}

pub(super) fn slot_update<T: Keyed>(update: &SlotUpdate<T>) -> CheckResult {
    require(update.batch_index < update.batch_count, "`batch_index` is beyond `batch_count`")?;
    let mut entries = update.entry.before.iter().chain(&update.entry.after);
    require(entries.all(|entry| entry.key() == update.slot.into()), "an entry has another slot")
}
