//! The player's own character.

use super::*;

records! {
    /// The player's own character.
    struct CharacterSnapshot {
        /// The game's object id for the character, if known.
        id: Option<u32>,
        /// The character's name, if known.
        name: Option<Text> as Opt<Utf8<u16, 0, 15>>,
        /// How the character looks, if known.
        appearance: Option<CharacterAppearance>,
        /// The character's class.
        class: CharacterClass,
        /// Whether the character is hidden.
        is_hidden: bool,
        /// Whether the game restricts the character's actions. Which ones is not specified.
        is_action_restricted: bool,
        /// Whether the character is blinded.
        is_blinded: bool,
        /// Whether the character is casting a spell.
        is_casting: bool,
        /// Who started the walk in progress. `None` while the character is not walking.
        movement_source: Option<ActionSource> as Opt<Since<8>>,
        /// The gold that the character carries.
        gold: u32,
        /// The weight that the character carries. The unit is not specified.
        weight: u32,
        /// The most that it can carry, in the unit of `weight`.
        max_weight: u32,
        /// Its levels and experience.
        progression: CharacterProgression,
        /// The character's attributes.
        stats: CharacterStats,
        /// Its health and mana.
        vitals: CharacterVitals,
        /// The character's combat modifiers.
        modifiers: Option<CharacterModifiers>,
        /// The map that it is on and its tile there, if known.
        location: Option<MapLocation>,
        /// What it carries, if known. Each slot occurs once, in any order.
        inventory: Option<Vec<InventoryItem>> as Opt<Unique<List<u8, 0, 60>>>,
        /// What it wears, if known. No event updates this: only a new snapshot does.
        equipment: Option<Vec<EquipmentItem>> as Opt<Unique<List<u8, 0, 18>>>,
        /// Its spells, if known. Each slot occurs once, in any order.
        spellbook: Option<Vec<Spell>> as Opt<Unique<List<u8, 0, 90>>>,
        /// Its skills, if known. Each slot occurs once, in any order.
        skillbook: Option<Vec<Skill>> as Opt<Unique<List<u8, 0, 90>>>,
        /// The status effects on it, if known. Each icon occurs once.
        effects: Option<Vec<Effect>> as Opt<Unique<List<u8, 0, 10>>>,
    };

    /// How the character looks.
    struct CharacterAppearance {
        /// The character's gender.
        gender: Gender,
        /// The game's number for the hair style.
        hair_style: u16,
        /// The colour of the hair. The palette is not specified.
        hair_color: u8,
        /// The sprite number of the body.
        body_sprite: u16,
    };

    /// The character's levels and experience.
    struct CharacterProgression {
        /// The character's level.
        level: u8,
        /// The character's ability level.
        ability_level: u8,
        /// The character's experience points.
        experience: u32,
        /// The progress to the next levels, if known. A [`ProgressionStatus`] makes it known.
        detail: Option<ProgressionDetail>,
    };

    /// The character's progress to its next levels.
    struct ProgressionDetail {
        /// The character's ability points.
        ability_points: u32,
        /// The experience points to the next level.
        experience_to_next_level: u32,
        /// The ability points to the next ability level.
        ability_to_next_level: u32,
    };

    /// The character's attributes.
    #[derive(Default)]
    struct CharacterStats {
        /// The unspent points, for [`CommandKind::AddStat`].
        stat_points: u8,
        /// The strength attribute.
        strength: u16,
        /// The intelligence attribute.
        intelligence: u16,
        /// The wisdom attribute.
        wisdom: u16,
        /// The constitution attribute.
        constitution: u16,
        /// The dexterity attribute.
        dexterity: u16,
    };

    /// The character's health and mana.
    struct CharacterVitals {
        /// The health points that the character has.
        health: u32,
        /// The most health points that it can have.
        max_health: u32,
        /// The mana points that the character has.
        mana: u32,
        /// The most mana points that it can have.
        max_mana: u32,
    };

    /// The character's combat modifiers.
    struct CharacterModifiers {
        /// The armour class, which may be negative. The unit is not specified.
        armor_class: i8,
        /// The damage modifier. The unit is not specified.
        damage: u8,
        /// The hit modifier. The unit is not specified.
        hit: u8,
        /// The resistance to magic, in percent.
        magic_resistance: u16,
        /// The element of its attacks.
        attack_element: Element,
        /// The element of its defence.
        defense_element: Element,
    };

    /// The map that the character is on, and its tile there.
    struct MapLocation {
        /// The map's id.
        id: u32,
        /// The map's name, if known.
        name: Option<Text> as Opt<Utf8<u16, 0, 255>>,
        /// The character's tile, if known.
        position: Option<TilePosition>,
        /// The map's width in tiles.
        width: i32,
        /// The map's height in tiles.
        height: i32,
    };

    /// A tile, counted from the north-west corner.
    #[derive(Copy)]
    struct TilePosition {
        /// The tile's column, counted from the west.
        x: i32,
        /// The tile's row, counted from the north.
        y: i32,
    };

    /// An item in the inventory.
    struct InventoryItem {
        /// The inventory slot, counted from 1. Commands cannot name slot 60.
        slot: u8 as In<1, 60>,
        /// The game's number for its picture.
        sprite: u16,
        /// The colour that it is dyed. The palette is not specified.
        dye_color: u8,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        /// How many are in the slot.
        quantity: u32,
        /// Whether several can share a slot.
        can_stack: bool,
        /// The durability that is left. The unit is not specified.
        durability: u32,
        /// Its full durability, in the unit of `durability`.
        max_durability: u32,
    };

    /// An item that the character wears.
    struct EquipmentItem {
        /// Where it is worn.
        slot: EquipmentSlot,
        /// The game's number for its picture.
        sprite: u16,
        /// The colour that it is dyed. The palette is not specified.
        dye_color: u8,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        /// The durability that is left. The unit is not specified.
        durability: u32,
        /// Its full durability, in the unit of `durability`.
        max_durability: u32,
    };

    /// A spell in the spellbook.
    struct Spell {
        /// The spellbook slot, counted from 1.
        slot: u8 as In<1, 90>,
        /// The game's number for its icon.
        icon: u16,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        /// The character's level in this spell.
        level: u8,
        /// The highest level that it can reach.
        max_level: u8,
        /// How many lines its chant has. This can change without an event.
        lines: u8,
        /// What it must be cast with.
        target_type: SpellTargetType,
        /// The prompt for its text input, if it has one.
        prompt: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        /// Whether it is on cooldown.
        cooldown: CooldownStatus,
    };

    /// A skill in the skillbook.
    struct Skill {
        /// The skillbook slot, counted from 1.
        slot: u8 as In<1, 90>,
        /// The game's number for its icon.
        icon: u16,
        /// Its name, as the game shows it.
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        /// The character's level in this skill.
        level: u8,
        /// The highest level that it can reach.
        max_level: u8,
        /// Whether it is on cooldown.
        cooldown: CooldownStatus,
    };

    /// The cooldown of a skill or spell.
    #[derive(Default)]
    struct CooldownStatus {
        /// Whether the cooldown is running.
        active: bool,
        /// Its whole length in milliseconds, if known.
        cooldown_ms: Option<u32>,
        /// The time left in milliseconds, if known. This changes without an event.
        remaining_ms: Option<u32>,
    };

    /// A status effect on the character.
    struct Effect {
        /// The game's number for its icon, which also identifies the effect.
        icon: u16,
        /// Roughly how long it has left.
        duration: EffectDuration,
    };
}

enumerations! {
    /// A character's gender.
    enum Gender: u8 {
        0 => Male, 1 => Female,
    } or Other;

    /// A character's class.
    enum CharacterClass: u8 {
        0 => Peasant, 1 => Warrior, 2 => Rogue, 3 => Wizard, 4 => Priest, 5 => Monk,
    } or Other;

    /// The element of an attack or a defence.
    enum Element: u16 {
        0 => None, 1 => Fire, 2 => Water, 3 => Wind, 4 => Earth, 5 => Light, 6 => Dark, 7 => Wood,
        8 => Metal, 9 => Undead,
    } or Other;

    /// What a spell must be given.
    enum SpellTargetType: u8 {
        1 => TextInput, 2 => Target, 5 => None,
    } or Other;

    /// Where something is worn.
    enum EquipmentSlot: u8 {
        1 => Weapon, 2 => Armor, 3 => Shield, 4 => Helmet, 5 => Earrings, 6 => Necklace,
        7 => LeftRing, 8 => RightRing, 9 => LeftGauntlet, 10 => RightGauntlet, 11 => Belt,
        12 => Greaves, 13 => Boots, 14 => Accessory1, 15 => Overcoat, 16 => OverHelm,
        17 => Accessory2, 18 => Accessory3,
    };

    /// The colour of an effect's bar, from nearly over to just begun.
    enum EffectDuration: u8 {
        1 => Blue, 2 => Green, 3 => Yellow, 4 => Orange, 5 => Red, 6 => White,
    };
}
