//! What can be seen on the map.

use super::*;

unions! {
    /// Something on the map. A `z_index` of 0 is the lowest item on its tile.
    enum WorldObject {
        1 => Player {
            id: u32,
            x: i32,
            y: i32,
            direction: Direction,
            is_hidden: bool,
            visual: Option<PlayerVisual>,
            name: Option<Text> as Opt<Utf8<u16, 0, 63>>,
        },
        2 => Creature {
            id: u32,
            x: i32,
            y: i32,
            direction: Direction,
            kind: CreatureKind,
            sprite: Option<u16>,
            name: Option<Text> as Opt<Utf8<u16, 0, 63>>,
        },
        3 => Item { id: u32, x: i32, y: i32, sprite: u16, dye_color: u8, z_index: u16 },
    };

    /// How another player looks.
    enum PlayerVisual {
        1 => Human {
            gender: Gender,
            head_sprite: u16,
            body_sprite: u16,
            arms_sprite: u16,
            boots_sprite: u16,
            pants_sprite: u16,
            armor_sprite: u16,
            weapon_sprite: u16,
            shield_sprite: u16,
            overcoat_sprite: u16,
            accessory1_sprite: u16,
            accessory2_sprite: u16,
            accessory3_sprite: u16,
            hair_color: u8,
            skin_color: u8,
            boots_color: u8,
            pants_color: u8,
            overcoat_color: u8,
            accessory1_color: u8,
            accessory2_color: u8,
            accessory3_color: u8,
            rest_position: u8,
            face_shape: u8,
            is_translucent: bool,
        },
        2 => Creature { sprite: u16, color: u8, boots_color: u8, pants_color: u8 },
    };
}

records! {
    /// A player's nation, title and guild.
    struct PlayerIdentity {
        nation: Nation,
        title: Text as Utf8<u16, 0, 255>,
        guild_rank: Text as Utf8<u16, 0, 255>,
        display_class: Text as Utf8<u16, 0, 255>,
        guild: Text as Utf8<u16, 0, 255>,
    };

    /// What inspecting a player shows.
    struct PlayerProfile {
        identity: PlayerIdentity,
        user_state: UserState,
        is_group_open: bool,
        equipment: Vec<PlayerEquipmentItem> as Unique<List<u8, 0, 18>>,
        legend: Vec<LegendMark> as List<u8, 0, 255>,
        inspected_tick_ms: u32,
    };

    /// Something that an inspected player wears.
    struct PlayerEquipmentItem {
        slot: EquipmentSlot,
        sprite: u16,
        dye_color: u8,
    };

    /// One line of a character's history.
    struct LegendMark {
        icon: LegendIcon,
        color: u8,
        tag: Text as Utf8<u16, 0, 255>,
        text: Text as Utf8<u16, 0, 255>,
    };
}

enumerations! {
    /// A way to face or walk.
    enum Direction: u8 {
        0 => North, 1 => East, 2 => South, 3 => West,
    };

    /// What a creature is. Only a passable monster can be walked through.
    enum CreatureKind: u8 {
        1 => Monster, 2 => Npc, 3 => PassableMonster,
    };

    /// A player's home town.
    enum Nation: u8 {
        0 => None, 1 => Suomi, 2 => Unknown1, 3 => Loures, 4 => Mileth, 5 => Tagor, 6 => Rucesion,
        7 => Noes, 8 => Unknown2, 9 => Piet, 10 => Unknown3, 11 => Abel, 12 => Undine,
        13 => Unknown4,
    };

    /// The status that a player shows to others.
    enum UserState: u8 {
        0 => Awake, 1 => DoNotDisturb, 2 => Daydreaming, 3 => NeedGroup, 4 => Grouped,
        5 => LoneHunter, 6 => GroupHunting, 7 => NeedHelp,
    } or Other;

    /// The picture beside a legend mark.
    enum LegendIcon: u8 {
        0 => Aisling, 1 => Warrior, 2 => Rogue, 3 => Wizard, 4 => Priest, 5 => Monk, 6 => Heart,
        7 => Victory, 8 => None,
    } or Other;
}
