//! The simulated game's fixed content: its map, characters, items and windows.

use crate::model::*;

pub(super) const MAP_ID: u32 = 1;
pub(super) const MAP_SIZE: u8 = 20;
pub(super) const CHARACTER_NAME: &str = "Tamsin";
pub(super) const MERCHANT_ID: u32 = 2;
pub(super) const RAT_ID: u32 = 3;
pub(super) const LAST_ID: u32 = 5;
pub(super) const GOLD_SPRITE: u16 = 138;
pub(super) const HEALING_SPELL: u8 = 1;
pub(super) const POTION_SPRITE: u16 = 55;
const OTHER_PLAYER_NAME: &str = "Corvin";
const ITEMS: [(u16, &str); 3] = [(POTION_SPRITE, "Red potion"), (40, "Apple"), (87, "Stick")];

pub(super) fn initial_state() -> ClientSnapshot {
    let creature = |id, (x, y), kind, name: &str| WorldObject::Creature {
        id,
        x,
        y,
        direction: Direction::South,
        kind,
        sprite: Some(30),
        name: Some(name.into()),
    };
    let name = Some(OTHER_PLAYER_NAME.into());
    let direction = Direction::West;
    let objects = vec![
        creature(MERCHANT_ID, (4, 3), CreatureKind::Npc, "Merchant"),
        creature(RAT_ID, (15, 6), CreatureKind::Monster, "Rat"),
        WorldObject::Item { id: 5, x: 11, y: 10, sprite: 40, dye_color: 0, z_index: 0 },
        WorldObject::Player { id: 4, x: 6, y: 14, direction, is_hidden: false, visual: None, name },
    ];
    ClientSnapshot {
        lifecycle: ClientLifecycle::InGame,
        character: Some(character()),
        objects: Some(objects),
        group: Some(GroupState {
            members: Vec::new(),
            invitations: Vec::new(),
            is_group_open: Some(true),
            auto_accept: Some(false),
        }),
        legend: Some(legend()),
        identity: Some(identity("Priest")),
        ..ClientSnapshot::default()
    }
}

fn character() -> CharacterSnapshot {
    let cooldown = CooldownStatus::default;
    let spell = |slot: u8, name: &str, target_type| Spell {
        slot,
        icon: slot.into(),
        name: Some(name.into()),
        level: 1,
        max_level: 100,
        lines: 0,
        target_type,
        prompt: None,
        cooldown: cooldown(),
    };
    let skill = |slot: u8, name: &str| Skill {
        slot,
        icon: slot.into(),
        name: Some(name.into()),
        level: 1,
        max_level: 100,
        cooldown: cooldown(),
    };
    CharacterSnapshot {
        id: Some(1),
        name: Some(CHARACTER_NAME.into()),
        appearance: None,
        class: CharacterClass::Priest,
        is_hidden: false,
        is_action_restricted: false,
        is_blinded: false,
        is_casting: false,
        movement_source: None,
        gold: 500,
        weight: 12,
        max_weight: 60,
        progression: CharacterProgression {
            level: 11,
            ability_level: 0,
            experience: 9000,
            detail: None,
        },
        stats: CharacterStats {
            stat_points: 4,
            strength: 5,
            intelligence: 9,
            wisdom: 14,
            constitution: 6,
            dexterity: 5,
        },
        vitals: CharacterVitals { health: 150, max_health: 200, mana: 100, max_mana: 100 },
        modifiers: None,
        location: Some(MapLocation {
            id: MAP_ID,
            name: Some("Village".into()),
            position: Some(TilePosition { x: 10, y: 10 }),
            width: MAP_SIZE.into(),
            height: MAP_SIZE.into(),
        }),
        inventory: Some(
            (1..)
                .zip(ITEMS)
                .zip([20, 5, 1])
                .map(|((slot, (sprite, _)), count)| item(slot, sprite, count))
                .collect(),
        ),
        equipment: Some(Vec::new()),
        spellbook: Some(vec![
            spell(HEALING_SPELL, "Mend", SpellTargetType::None),
            spell(2, "Spark", SpellTargetType::Target),
        ]),
        skillbook: Some(vec![skill(1, "Kick"), skill(2, "Shove")]),
        effects: Some(Vec::new()),
    }
}

pub(super) fn item(slot: u8, sprite: u16, quantity: u32) -> InventoryItem {
    let name = ITEMS.iter().find(|(known, _)| *known == sprite).map(|(_, name)| (*name).into());
    InventoryItem {
        slot,
        sprite,
        dye_color: 0,
        name,
        quantity,
        can_stack: true,
        durability: 0,
        max_durability: 0,
    }
}

fn identity(class: &str) -> PlayerIdentity {
    PlayerIdentity {
        nation: Nation::Mileth,
        title: Text::default(),
        guild_rank: Text::default(),
        display_class: class.into(),
        guild: Text::default(),
    }
}

pub(super) fn legend() -> Vec<LegendMark> {
    vec![LegendMark {
        icon: LegendIcon::Aisling,
        color: 1,
        tag: "born".into(),
        text: "Woke in the village".into(),
    }]
}

pub(super) fn other_player_profile() -> PlayerProfile {
    PlayerProfile {
        identity: identity("Warrior"),
        user_state: UserState::Awake,
        is_group_open: true,
        equipment: vec![PlayerEquipmentItem {
            slot: EquipmentSlot::Weapon,
            sprite: 87,
            dye_color: 0,
        }],
        legend: legend(),
        inspected_tick_ms: 0,
    }
}

pub(super) fn who() -> WhoList {
    let players =
        [(CHARACTER_NAME, CharacterClass::Priest), (OTHER_PLAYER_NAME, CharacterClass::Warrior)]
            .map(|(name, class)| WhoPlayer {
                name: name.into(),
                title: Text::default(),
                class,
                state: UserState::Awake,
                color: 0,
                is_master: false,
                is_guildmate: false,
            });
    WhoList { world_count: 2, country_count: 2, players: players.into() }
}

pub(super) fn merchant_dialog(revision: u32) -> DialogState {
    let rows = (0..)
        .zip(["A potion, please", "Just looking"])
        .map(|(index, text)| DialogChoice { index, text: text.into() });
    DialogState {
        revision,
        kind: DialogKind::Merchant,
        target_id: MERCHANT_ID,
        speaker: DialogSpeaker {
            name: Some("Merchant".into()),
            sprite: 30,
            sprite_type: DialogSpriteType::Creature,
            color: 0,
            show_graphic: true,
        },
        content: Some("Potions, ten gold each.".into()),
        response_pending: false,
        navigation: DialogNavigation { previous: false, next: false, close: true },
        interaction: DialogInteraction::Choices { rows: rows.collect() },
    }
}

pub(super) fn bulletin_board(revision: u32) -> BulletinState {
    let view = BulletinView::Sections {
        heading: "Boards".into(),
        sections: vec![BulletinSection {
            id: 1,
            kind: BulletinSectionKind::Board,
            source: BulletinSource::Global,
            name: "Notices".into(),
        }],
        selected_section_id: None,
        viewport: BulletinViewport { position: 0, maximum: 0 },
        truncated: false,
    };
    BulletinState {
        revision,
        pending: None,
        last_operation_result: None,
        can_go_back: false,
        can_go_forward: false,
        view,
    }
}
