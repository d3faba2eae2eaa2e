//! What a controller can have the game do.

use super::*;

unions! {
    /// A request about a command. The reply is held for up to `wait_ms`, until it ends.
    enum CommandOperation {
        0 => Submit {
            kind: CommandKind,
            timeout_ms: u16 as In<1, 5000>,
            wait_ms: u16 as In<0, 1000>,
        },
        1 => Query { command_id: u32 as NonZero, wait_ms: u16 as In<0, 1000> },
        2 => Cancel { command_id: u32 as NonZero },
    };

    /// Something for the game to do.
    enum CommandKind {
        0 => Diagnostic,
        1 => Turn { direction: Direction },
        2 => Walk { target: WalkTarget },
        3 => UseSkill { slot: u8 as In<1, 90> },
        4 => CastSpell { slot: u8 as In<1, 90>, arguments: SpellArguments },
        5 => UseItem { slot: u8 as In<1, 59> },
        6 => DropItem { slot: u8 as In<1, 59>, quantity: u32, target: TransferTarget },
        7 => DropGold { amount: u32, target: TransferTarget },
        8 => PickupItem { position: TilePosition },
        9 => Unequip { slot: EquipmentSlot },
        10 => Emote { code: u8 },
        11 => GiveItem { slot: u8 as In<1, 59>, quantity: u32, target: TransferTarget },
        12 => GiveGold { amount: u32, target: TransferTarget },
        13 => SwapSlots { swap: SlotSwap },
        14 => Interact { id: u32 as NonZero },
        15 => Dialog { revision: u32, action: DialogAction },
        16 => Group { command: GroupCommand },
        17 => Who,
        18 => Exchange { command: ExchangeCommand },
        19 => Chant { text: Text as Ascii<u8, 1, 255> },
        20 => Legend,
        21 => Raw {
            direction: RawDirection,
            command: u8,
            #[serde(with = "hex")] payload: Vec<u8> as List<u8, 0, 255>,
        },
        22 => Assail,
        23 => InspectPlayer { id: u32 as NonZero },
        24 => Resync,
        25 => Message { command: MessageCommand },
        29 => AddStat { stat: StatFlag },
        30 => SelectFieldMapDestination { revision: u32, destination_index: u8 },
        31 => DismissMessageDialog { revision: u32, id: u32 },
        32 => Look { target: LookTarget },
        33 => Bulletin { revision: u32, action: BulletinAction } since 9,
    };

    /// Where to walk.
    enum WalkTarget {
        0 => Direction { direction: Direction },
        1 => Destination { x: i32, y: i32 },
        2 => Route { map_id: u32, tiles: Vec<RouteTile> as List<u16, 1, 256> },
        3 => Cancel,
    };

    /// What to cast a spell with.
    enum SpellArguments {
        0 => None,
        1 => ObjectTarget { id: u32 as NonZero },
        2 => TileTarget { x: i32, y: i32 },
        3 => Input { input: Text as Ascii<u8, 1, 100> },
    };

    /// Where something goes: a tile for a drop, an object for a gift.
    enum TransferTarget {
        0 => Tile { position: TilePosition },
        1 => Object { id: u32 as NonZero },
    };

    /// Two slots to exchange.
    enum SlotSwap {
        0 => Inventory { source: u8 as In<1, 59>, destination: u8 as In<1, 59> },
        1 => Spellbook { source: u8 as In<1, 90>, destination: u8 as In<1, 90> },
        2 => Skillbook { source: u8 as In<1, 90>, destination: u8 as In<1, 90> },
    };

    /// A line of chat.
    enum MessageCommand {
        0 => Say { content: Text as Ascii<u8, 1, 100> },
        1 => Shout { content: Text as Ascii<u8, 1, 100> },
        2 => Whisper { recipient: Text as Recipient, content: Text as Ascii<u8, 1, 100> },
        3 => Guild { content: Text as Ascii<u8, 1, 100> },
        4 => Group { content: Text as Ascii<u8, 1, 100> },
    };

    /// Where to look.
    enum LookTarget {
        0 => Ahead,
        1 => Tile { x: u16, y: u16 },
    };
}

enumerations! {
    /// Who a raw packet is to seem to come from.
    enum RawDirection: u8 {
        0 => Client, 1 => Server,
    };

    /// An attribute to raise.
    enum StatFlag: u8 {
        1 => Strength, 2 => Dexterity, 4 => Intelligence, 8 => Wisdom, 16 => Constitution,
    };
}
