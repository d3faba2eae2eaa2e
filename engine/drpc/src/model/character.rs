//! The player's own character.

use super::*;

records! {
    /// The player's own character. It has a `movement_source` exactly while it walks.
    struct CharacterSnapshot {
        id: Option<u32>,
        name: Option<Text> as Opt<Utf8<u16, 0, 15>>,
        appearance: Option<CharacterAppearance>,
        class: CharacterClass,
        is_hidden: bool,
        is_action_restricted: bool,
        is_blinded: bool,
        is_casting: bool,
        movement_source: Option<ActionSource> as Opt<Since<8>>,
        gold: u32,
        weight: u32,
        max_weight: u32,
        progression: CharacterProgression,
        stats: CharacterStats,
        vitals: CharacterVitals,
        modifiers: Option<CharacterModifiers>,
        location: Option<MapLocation>,
        inventory: Option<Vec<InventoryItem>> as Opt<Unique<List<u8, 0, 60>>>,
        equipment: Option<Vec<EquipmentItem>> as Opt<Unique<List<u8, 0, 18>>>,
        spellbook: Option<Vec<Spell>> as Opt<Unique<List<u8, 0, 90>>>,
        skillbook: Option<Vec<Skill>> as Opt<Unique<List<u8, 0, 90>>>,
        effects: Option<Vec<Effect>> as Opt<Unique<List<u8, 0, 10>>>,
    };

    /// How it looks.
    struct CharacterAppearance {
        gender: Gender,
        hair_style: u16,
        hair_color: u8,
        body_sprite: u16,
    };

    /// Its levels and experience.
    struct CharacterProgression {
        level: u8,
        ability_level: u8,
        experience: u32,
        detail: Option<ProgressionDetail>,
    };

    /// How far its next levels are.
    struct ProgressionDetail {
        ability_points: u32,
        experience_to_next_level: u32,
        ability_to_next_level: u32,
    };

    /// Its attributes.
    #[derive(Default)]
    struct CharacterStats {
        stat_points: u8,
        strength: u16,
        intelligence: u16,
        wisdom: u16,
        constitution: u16,
        dexterity: u16,
    };

    /// Its health and mana.
    struct CharacterVitals {
        health: u32,
        max_health: u32,
        mana: u32,
        max_mana: u32,
    };

    /// What its equipment adds. `magic_resistance` is a percentage.
    struct CharacterModifiers {
        armor_class: i8,
        damage: u8,
        hit: u8,
        magic_resistance: u16,
        attack_element: Element,
        defense_element: Element,
    };

    /// The map that it is on, and where.
    struct MapLocation {
        id: u32,
        name: Option<Text> as Opt<Utf8<u16, 0, 255>>,
        position: Option<TilePosition>,
        width: i32,
        height: i32,
    };

    /// A tile, counted from the north-west corner.
    #[derive(Copy)]
    struct TilePosition {
        x: i32,
        y: i32,
    };

    /// Something that it carries.
    struct InventoryItem {
        slot: u8 as In<1, 60>,
        sprite: u16,
        dye_color: u8,
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        quantity: u32,
        can_stack: bool,
        durability: u32,
        max_durability: u32,
    };

    /// Something that it wears.
    struct EquipmentItem {
        slot: EquipmentSlot,
        sprite: u16,
        dye_color: u8,
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        durability: u32,
        max_durability: u32,
    };

    /// A spell that it knows. `lines` is the length of the chant.
    struct Spell {
        slot: u8 as In<1, 90>,
        icon: u16,
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        level: u8,
        max_level: u8,
        lines: u8,
        target_type: SpellTargetType,
        prompt: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        cooldown: CooldownStatus,
    };

    /// A skill that it knows.
    struct Skill {
        slot: u8 as In<1, 90>,
        icon: u16,
        name: Option<Text> as Opt<Utf8<u16, 0, 127>>,
        level: u8,
        max_level: u8,
        cooldown: CooldownStatus,
    };

    /// Whether an ability must rest, and for how long.
    #[derive(Default)]
    struct CooldownStatus {
        active: bool,
        cooldown_ms: Option<u32>,
        remaining_ms: Option<u32>,
    };

    /// Something that is acting on it.
    struct Effect {
        icon: u16,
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
