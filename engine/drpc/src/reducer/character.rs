//! Updates to the player's own character.

use super::ReduceError::Needs;
use super::{Result, need};
use crate::model::rules::Keyed;
use crate::model::{
    AbilityUpdate, CharacterSnapshot, ClientSnapshot, CooldownStatus, EffectUpdate, InventoryItem,
    MapChange, MapLocation, MovementUpdate, ProgressionDetail, Skill, SlotUpdate, Spell,
    StatusUpdate, TilePosition,
};

const MAX_EFFECTS: usize = 10;

impl ClientSnapshot {
    pub(super) fn character_mut(&mut self) -> Result<&mut CharacterSnapshot> {
        self.character.as_mut().ok_or(Needs("a character"))
    }

    pub(super) fn apply_location(&mut self, x: i32, y: i32, map: Option<&MapChange>) -> Result {
        let character = self.character_mut()?;
        let position = TilePosition { x, y };
        let Some(MapChange { id, name, width, height }) = map.cloned() else {
            return character.move_to(position);
        };
        character.location =
            Some(MapLocation { id, name, position: Some(position), width, height });
        character.movement_source = None;
        if let Some(route) = &mut self.planned_route {
            route.tiles.clear();
        }
        Ok(())
    }

    pub(super) fn apply_movement(&mut self, update: &MovementUpdate) -> Result {
        let (current, source) = match *update {
            MovementUpdate::Started { current, source, .. } => (current, Some(source)),
            MovementUpdate::Stopped { current, .. } => (current, None),
            MovementUpdate::Obstructed { .. } => return Ok(()),
        };
        let character = self.character_mut()?;
        character.move_to(current)?;
        character.movement_source = source;
        Ok(())
    }
}

impl CharacterSnapshot {
    fn move_to(&mut self, position: TilePosition) -> Result {
        let location = self.location.as_mut().ok_or(Needs("a location"))?;
        location.position = Some(position);
        Ok(())
    }

    pub(super) fn apply_status(&mut self, status: &StatusUpdate) {
        if let Some(core) = &status.core {
            self.progression.level = core.level;
            self.progression.ability_level = core.ability_level;
            self.vitals.max_health = core.max_health;
            self.vitals.max_mana = core.max_mana;
            self.weight = core.weight;
            self.max_weight = core.max_weight;
            self.stats = core.stats.clone();
        }
        if let Some(vitals) = &status.vitals {
            self.vitals.health = vitals.health;
            self.vitals.mana = vitals.mana;
        }
        if let Some(progress) = &status.progression {
            self.progression.experience = progress.experience;
            self.progression.detail = Some(ProgressionDetail {
                ability_points: progress.ability_points,
                experience_to_next_level: progress.experience_to_next_level,
                ability_to_next_level: progress.ability_to_next_level,
            });
        }
        self.modifiers = status.modifiers.clone().or(self.modifiers.take());
        self.gold = status.gold.unwrap_or(self.gold);
        self.is_blinded = status.is_blinded.unwrap_or(self.is_blinded);
        self.is_action_restricted =
            status.is_action_restricted.unwrap_or(self.is_action_restricted);
        self.is_casting = status.is_casting.unwrap_or(self.is_casting);
    }

    pub(super) fn apply_effect(&mut self, update: &EffectUpdate) -> Result {
        let effects = self.effects.as_mut().ok_or(Needs("a list of effects"))?;
        let find =
            |icon| effects.iter().position(|held| held.icon == icon).ok_or(Needs("that effect"));
        match update {
            EffectUpdate::Added { effect } => {
                need(
                    find(effect.icon).is_err() && effects.len() < MAX_EFFECTS,
                    "room for a new effect",
                )?;
                effects.push(effect.clone());
                effects.sort_by_key(|held| held.icon);
            }
            EffectUpdate::Changed { effect } => {
                let index = find(effect.icon)?;
                effects[index] = effect.clone();
            }
            EffectUpdate::Removed { icon } => _ = effects.remove(find(*icon)?),
        }
        Ok(())
    }

    pub(super) fn apply_ability(&mut self, update: &AbilityUpdate) {
        self.is_casting = match update {
            AbilityUpdate::SpellBegin { .. } => true,
            AbilityUpdate::SpellCast { .. } | AbilityUpdate::SpellCancelled { .. } => false,
            AbilityUpdate::SkillUsed { .. } | AbilityUpdate::SpellChant { .. } => self.is_casting,
        };
    }
}

/// An entry of a collection, which an update's `before` must match.
pub(super) trait Entry: Keyed + Clone + PartialEq {
    /// A copy for comparing, with the fields cleared that can change without an event.
    fn baseline(&self) -> Self;
}

impl Entry for InventoryItem {
    fn baseline(&self) -> Self {
        self.clone()
    }
}

impl Entry for Skill {
    fn baseline(&self) -> Self {
        Self { cooldown: CooldownStatus { remaining_ms: None, ..self.cooldown }, ..self.clone() }
    }
}

impl Entry for Spell {
    fn baseline(&self) -> Self {
        Self {
            cooldown: CooldownStatus { remaining_ms: None, ..self.cooldown },
            lines: 0,
            ..self.clone()
        }
    }
}

pub(super) fn apply_slot<T: Entry>(entries: &mut Option<Vec<T>>, update: &SlotUpdate<T>) -> Result {
    let entries = entries.as_mut().ok_or(Needs("its collection"))?;
    let slot = update.slot.into();
    let held = entries.iter().find(|entry| entry.key() == slot);
    let matches = held.map(T::baseline) == update.entry.before.as_ref().map(T::baseline);
    need(matches, "the slot to hold what it says was there")?;
    entries.retain(|entry| entry.key() != slot);
    if let Some(after) = &update.entry.after {
        entries.push(after.clone());
        entries.sort_by_key(T::key);
    }
    Ok(())
}
