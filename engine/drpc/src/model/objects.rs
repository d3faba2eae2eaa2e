//! What can be seen on the map.

use super::*;

unions! {
    /// Something on the map.
    enum WorldObject {
        /// A player, who blocks the tile.
        1 => Player {
            /// The game's id for the object, unique among the snapshot's objects.
            id: u32,
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
            /// The direction that it faces.
            direction: Direction,
            /// Whether the character is hidden.
            is_hidden: bool,
            /// How the player looks, if known.
            visual: Option<PlayerVisual>,
            /// Its name, if known.
            name: Option<Text> as Opt<Utf8<u16, 0, 63>>,
        },
        /// A monster or a non-player character.
        2 => Creature {
            /// The game's id for the object, unique among the snapshot's objects.
            id: u32,
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
            /// The direction that it faces.
            direction: Direction,
            /// What kind of creature it is.
            kind: CreatureKind,
            /// The game's number for its picture.
            sprite: Option<u16>,
            /// Its name, if known.
            name: Option<Text> as Opt<Utf8<u16, 0, 63>>,
        },
        /// An item on the ground, which does not block the tile.
        3 => Item {
            /// The game's id for the object, unique among the snapshot's objects.
            id: u32,
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
            /// The game's number for its picture.
            sprite: u16,
            /// The colour that it is dyed. The palette is not specified.
            dye_color: u8,
            /// Its place in the pile on its tile. The lowest item is 0.
            z_index: u16,
        },
    };

    /// How another player looks.
    enum PlayerVisual {
        1 => Human {
            /// The character's gender.
            gender: Gender,
            /// The sprite number of the head.
            head_sprite: u16,
            /// The sprite number of the body.
            body_sprite: u16,
            /// The sprite number of the arms.
            arms_sprite: u16,
            /// The sprite number of the boots.
            boots_sprite: u16,
            /// The sprite number of the trousers.
            pants_sprite: u16,
            /// The sprite number of the armour.
            armor_sprite: u16,
            /// The sprite number of the weapon.
            weapon_sprite: u16,
            /// The sprite number of the shield.
            shield_sprite: u16,
            /// The sprite number of the overcoat.
            overcoat_sprite: u16,
            /// The sprite number of the first accessory.
            accessory1_sprite: u16,
            /// The sprite number of the second accessory.
            accessory2_sprite: u16,
            /// The sprite number of the third accessory.
            accessory3_sprite: u16,
            /// The colour of the hair. The palette is not specified.
            hair_color: u8,
            /// The colour of the skin. The palette is not specified.
            skin_color: u8,
            /// The colour of the boots. The palette is not specified.
            boots_color: u8,
            /// The colour of the trousers. The palette is not specified.
            pants_color: u8,
            /// The colour of the overcoat. The palette is not specified.
            overcoat_color: u8,
            /// The colour of the first accessory. The palette is not specified.
            accessory1_color: u8,
            /// The colour of the second accessory. The palette is not specified.
            accessory2_color: u8,
            /// The colour of the third accessory. The palette is not specified.
            accessory3_color: u8,
            /// The game's number for the resting pose. Its values are not specified.
            rest_position: u8,
            /// The game's number for the face. Its values are not specified.
            face_shape: u8,
            /// Whether the player is drawn translucent.
            is_translucent: bool,
        },
        2 => Creature {
            /// The game's number for its picture.
            sprite: u16,
            /// Its colour. The palette is not specified.
            color: u8,
            /// The colour of the boots. The palette is not specified.
            boots_color: u8,
            /// The colour of the trousers. The palette is not specified.
            pants_color: u8,
        },
    };
}

records! {
    /// A player's nation, title and guild.
    struct PlayerIdentity {
        /// The player's nation.
        nation: Nation,
        /// The player's title.
        title: Text as Utf8<u16, 0, 255>,
        /// The player's rank in the guild.
        guild_rank: Text as Utf8<u16, 0, 255>,
        /// The player's class, as the game shows it.
        display_class: Text as Utf8<u16, 0, 255>,
        /// The guild's name.
        guild: Text as Utf8<u16, 0, 255>,
    };

    /// What inspecting a player shows.
    struct PlayerProfile {
        /// The player's nation, title and guild.
        identity: PlayerIdentity,
        /// The status that the player shows to others.
        user_state: UserState,
        /// Whether the player is open to joining a group.
        is_group_open: bool,
        /// What the player wears. Each slot occurs once.
        equipment: Vec<PlayerEquipmentItem> as Unique<List<u8, 0, 18>>,
        /// The player's legend.
        legend: Vec<LegendMark> as List<u8, 0, 255>,
        /// When the player was inspected. In milliseconds on the endpoint's wrapping clock.
        inspected_tick_ms: u32,
    };

    /// Something that an inspected player wears.
    struct PlayerEquipmentItem {
        /// Where it is worn.
        slot: EquipmentSlot,
        /// The game's number for its picture.
        sprite: u16,
        /// The colour that it is dyed. The palette is not specified.
        dye_color: u8,
    };

    /// One line of a character's history.
    struct LegendMark {
        /// The picture beside it.
        icon: LegendIcon,
        /// Its colour. The palette is not specified.
        color: u8,
        /// The game's tag for it. Its values are not specified.
        tag: Text as Utf8<u16, 0, 255>,
        /// The line that is shown.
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
