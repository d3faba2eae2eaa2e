//! Skills, spells and the character's status.

use std::time::Duration;

use super::content::HEALING_SPELL;
use super::inventory::{entry_in, slot_updates};
use super::{Result, SimulatedGame};
use crate::model::*;

const COOLDOWN_MS: u32 = 1000;
const MANA_PER_CAST: u32 = 30;
const MANA_PER_SECOND: u32 = 5;
pub(super) const HEAL_AMOUNT: u32 = 25;

impl SimulatedGame {
    pub(super) fn use_skill(&mut self, slot: u8) -> Result {
        let skill =
            entry_in(&self.character().skillbook, slot).ok_or(CommandFailure::InvalidSkill)?;
        if skill.cooldown.active {
            return Err(CommandFailure::Rejected);
        }
        self.emit(StateUpdate::Ability { update: AbilityUpdate::SkillUsed { slot } });
        self.set_cooldown(
            slot,
            CooldownStatus { active: true, cooldown_ms: Some(COOLDOWN_MS), remaining_ms: None },
        );
        self.cooldowns.push((slot, self.now + Duration::from_millis(COOLDOWN_MS.into())));
        self.attack();
        Ok(())
    }

    pub(super) fn end_cooldowns(&mut self) {
        let ended: Vec<_> =
            self.cooldowns.extract_if(.., |(_, until)| self.now >= *until).collect();
        for (slot, _) in ended {
            self.set_cooldown(slot, CooldownStatus::default());
        }
    }

    fn set_cooldown(&mut self, slot: u8, cooldown: CooldownStatus) {
        let Some(skill) = entry_in(&self.character().skillbook, slot) else { return };
        let change = (slot, Some(skill.clone()), Some(Skill { cooldown, ..skill }));
        for update in slot_updates(CollectionChange::Changed, vec![change]) {
            self.emit(StateUpdate::Skillbook(update));
        }
    }

    /// Hits any creature that the character faces.
    pub(super) fn attack(&mut self) {
        let ahead = self.position().neighbour(self.facing);
        let is_hit = |object: &&WorldObject| {
            object.position() == ahead && matches!(object, WorldObject::Creature { .. })
        };
        let victim = self.objects().find(is_hit).cloned();
        self.emit(StateUpdate::Audio { update: AudioUpdate::SoundPlayed { effect: 1 } });
        if let Some(victim) = victim {
            self.damage(victim);
        }
    }

    fn damage(&mut self, entity: WorldObject) {
        self.emit(StateUpdate::Entity {
            update: EntityUpdate::Damaged { entity, health_percent: 80 }.into(),
        });
    }

    pub(super) fn cast(&mut self, slot: u8, arguments: &SpellArguments) -> Result {
        let spell =
            entry_in(&self.character().spellbook, slot).ok_or(CommandFailure::InvalidSpell)?;
        let target = match (spell.target_type, arguments) {
            (SpellTargetType::None, SpellArguments::None) => None,
            (SpellTargetType::Target, SpellArguments::ObjectTarget { id }) => {
                Some(self.object(*id)?)
            }
            _ => return Err(CommandFailure::InvalidArguments),
        };
        let mana = self
            .character()
            .vitals
            .mana
            .checked_sub(MANA_PER_CAST)
            .ok_or(CommandFailure::InsufficientMana)?;
        let arguments = target.as_ref().map_or(SpellCastArguments::None, |target| {
            let TilePosition { x, y } = target.position();
            SpellCastArguments::Target { id: Some(target.id()), x, y }
        });
        self.emit(StateUpdate::Ability { update: AbilityUpdate::SpellCast { arguments, slot } });
        self.heal(if spell.icon == HEALING_SPELL.into() { HEAL_AMOUNT } else { 0 }, mana);
        if let Some(target) = target {
            self.damage(target);
        }
        Ok(())
    }

    pub(super) fn regenerate_mana(&mut self) {
        self.heal(0, self.character().vitals.mana + MANA_PER_SECOND);
    }

    /// Adds to the health and sets the mana, each up to its maximum.
    pub(super) fn heal(&mut self, by: u32, mana: u32) {
        let old = &self.character().vitals;
        let new = CurrentVitals {
            health: (old.health + by).min(old.max_health),
            mana: mana.min(old.max_mana),
        };
        if (new.health, new.mana) != (old.health, old.mana) {
            self.emit(StateUpdate::Status(StatusUpdate {
                vitals: Some(new),
                ..StatusUpdate::default()
            }));
        }
    }

    pub(super) fn add_stat(&mut self, stat: StatFlag) -> Result {
        let CharacterSnapshot { mut stats, progression, vitals, weight, max_weight, .. } =
            self.character().clone();
        stats.stat_points = stats.stat_points.checked_sub(1).ok_or(CommandFailure::InvalidState)?;
        let attribute = match stat {
            StatFlag::Strength => &mut stats.strength,
            StatFlag::Dexterity => &mut stats.dexterity,
            StatFlag::Intelligence => &mut stats.intelligence,
            StatFlag::Wisdom => &mut stats.wisdom,
            StatFlag::Constitution => &mut stats.constitution,
        };
        *attribute += 1;
        let CharacterProgression { level, ability_level, .. } = progression;
        let CharacterVitals { max_health, max_mana, .. } = vitals;
        let core = Some(CoreStatus {
            level,
            ability_level,
            max_health,
            max_mana,
            weight,
            max_weight,
            stats,
        });
        self.emit(StateUpdate::Status(StatusUpdate { core, ..StatusUpdate::default() }));
        Ok(())
    }
}
