//! Updates to what is on the map.

use super::ReduceError::Needs;
use super::{Result, need};
use crate::model::{
    ClientSnapshot, ObjectChange, PlayerProfile, ProfileEntry, TilePosition, WorldObject,
};

impl ClientSnapshot {
    pub(super) fn apply_object(&mut self, change: ObjectChange, object: &WorldObject) -> Result {
        let objects = self.objects.as_mut().ok_or(Needs("a list of objects"))?;
        let index = objects.iter().position(|held| held.id() == object.id());
        need(index.is_some() || change == ObjectChange::Appeared, "that object")?;
        let old = index.map(|index| objects.remove(index));
        if change == ObjectChange::Appeared && object.is_player() && object.name().is_some() {
            // A player who logs in again has a new id.
            objects.retain(|held| !held.is_player() || held.name() != object.name());
        }
        if change != ObjectChange::Disappeared {
            let mut new = object.clone();
            if let WorldObject::Player { name, .. } = &mut new
                && let Some(WorldObject::Player { name: known, .. }) = old
            {
                *name = name.take().or(known);
            }
            objects.push(new);
        }
        objects.sort_by_key(drawing_order);
        Ok(())
    }

    pub(super) fn apply_profile(&mut self, id: u32, profile: &PlayerProfile) -> Result {
        need(
            self.objects.iter().flatten().any(|held| held.id() == id && held.is_player()),
            "that player",
        )?;
        self.profiles.retain(|entry| entry.id != id);
        self.profiles.push(ProfileEntry { id, profile: profile.clone() });
        Ok(())
    }
}

fn drawing_order(object: &WorldObject) -> impl Ord + use<> {
    let TilePosition { x, y } = object.position();
    let layer = match *object {
        WorldObject::Player { .. } => (0, 0),
        WorldObject::Creature { .. } => (1, 0),
        WorldObject::Item { z_index, .. } => (2, z_index),
    };
    (y, x, layer, object.id())
}
