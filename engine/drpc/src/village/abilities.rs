//! Skills, spells and the character's figures.

use std::time::Duration;

use super::belongings::{entry_in, slot_updates};
use super::scenery::HEALING_SPELL;
use super::walking::beside;
use super::{Attempt, Village};
use crate::model::*;

const REST_MS: u32 = 1000;
const MANA_PER_CAST: u32 = 30;
const MANA_PER_SECOND: u32 = 5;
pub(super) const HEALED: u32 = 25;

impl Village {
    pub(super) fn use_skill(&mut self, slot: u8) -> Attempt {
        let skill =
            entry_in(&self.character().skillbook, slot).ok_or(CommandFailure::InvalidSkill)?;
        (!skill.cooldown.active).then_some(()).ok_or(CommandFailure::Rejected)?;
        self.emit(StateUpdate::Ability { update: AbilityUpdate::SkillUsed { slot } });
        self.set_cooldown(
            slot,
            CooldownStatus { active: true, cooldown_ms: Some(REST_MS), remaining_ms: None },
        );
        self.resting.push((slot, self.now + Duration::from_millis(REST_MS.into())));
        self.strike();
        Ok(())
    }

    pub(super) fn end_rests(&mut self) {
        let rested: Vec<_> = self.resting.extract_if(.., |(_, until)| self.now >= *until).collect();
        rested.into_iter().for_each(|(slot, _)| self.set_cooldown(slot, CooldownStatus::default()));
    }

    fn set_cooldown(&mut self, slot: u8, cooldown: CooldownStatus) {
        let Some(skill) = entry_in(&self.character().skillbook, slot) else { return };
        let change = (slot, Some(skill.clone()), Some(Skill { cooldown, ..skill }));
        slot_updates(CollectionChange::Changed, vec![change])
            .for_each(|it| self.emit(StateUpdate::Skillbook(it)));
    }

    /// Hits any creature that the character faces.
    pub(super) fn strike(&mut self) {
        let ahead = beside(self.position(), self.facing);
        let is_hit = |it: &&WorldObject| {
            it.position() == ahead && matches!(it, WorldObject::Creature { .. })
        };
        let victim = self.objects().find(is_hit).cloned();
        self.emit(StateUpdate::Audio { update: AudioUpdate::SoundPlayed { effect: 1 } });
        victim.into_iter().for_each(|victim| self.hurt(victim));
    }

    fn hurt(&mut self, entity: WorldObject) {
        self.emit(StateUpdate::Entity {
            update: EntityUpdate::Damaged { entity, health_percent: 80 }.into(),
        });
    }

    pub(super) fn cast(&mut self, slot: u8, arguments: &SpellArguments) -> Attempt {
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
        self.heal(if spell.icon == HEALING_SPELL.into() { HEALED } else { 0 }, mana);
        target.into_iter().for_each(|target| self.hurt(target));
        Ok(())
    }

    pub(super) fn recover(&mut self) {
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

    pub(super) fn add_stat(&mut self, stat: StatFlag) -> Attempt {
        let CharacterSnapshot { mut stats, progression, vitals, weight, max_weight, .. } =
            self.character().clone();
        stats.stat_points = stats.stat_points.checked_sub(1).ok_or(CommandFailure::InvalidState)?;
        *match stat {
            StatFlag::Strength => &mut stats.strength,
            StatFlag::Dexterity => &mut stats.dexterity,
            StatFlag::Intelligence => &mut stats.intelligence,
            StatFlag::Wisdom => &mut stats.wisdom,
            StatFlag::Constitution => &mut stats.constitution,
        } += 1;
        let (
            CharacterProgression { level, ability_level, .. },
            CharacterVitals { max_health, max_mana, .. },
        ) = (progression, vitals);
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
