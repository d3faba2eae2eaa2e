//! The commands that a controller can send.

use super::*;

unions! {
    /// A request to submit, query or cancel a command.
    enum CommandOperation {
        /// Queues a command. The endpoint starts one in each tick, in order.
        0 => Submit {
            /// The command.
            kind: CommandKind,
            /// How long the command has from being queued until it times out, in milliseconds.
            timeout_ms: u16 as In<1, 5000>,
            /// How long the endpoint may hold the reply while the command is pending, in
            /// milliseconds.
            wait_ms: u16 as In<0, 1000>,
        },
        /// Asks for a command's status.
        1 => Query {
            /// The id that the endpoint gave the command.
            command_id: u32 as NonZero,
            /// How long the endpoint may hold the reply while the command is pending, in
            /// milliseconds.
            wait_ms: u16 as In<0, 1000>,
        },
        /// Cancels a command, unless it has ended.
        2 => Cancel {
            /// The id that the endpoint gave the command.
            command_id: u32 as NonZero,
        },
    };

    /// Something for the game to do.
    enum CommandKind {
        0 => Diagnostic,
        1 => Turn {
            /// The direction to face.
            direction: Direction,
        },
        2 => Walk {
            /// Where to walk.
            target: WalkTarget,
        },
        3 => UseSkill {
            /// The skillbook slot, counted from 1.
            slot: u8 as In<1, 90>,
        },
        /// Stays accepted for 500 ms after it runs, in which the game's server can make it fail.
        4 => CastSpell {
            /// The spellbook slot, counted from 1.
            slot: u8 as In<1, 90>,
            /// The target or text that the spell needs.
            arguments: SpellArguments,
        },
        5 => UseItem {
            /// The inventory slot, counted from 1.
            slot: u8 as In<1, 59>,
        },
        6 => DropItem {
            /// The inventory slot, counted from 1.
            slot: u8 as In<1, 59>,
            /// How many of the item.
            quantity: u32,
            /// Where to drop it. An object makes the command fail.
            target: TransferTarget,
        },
        7 => DropGold {
            /// How much gold.
            amount: u32,
            /// Where to drop it. An object makes the command fail.
            target: TransferTarget,
        },
        8 => PickupItem {
            /// The tile on the ground.
            position: TilePosition,
        },
        9 => Unequip {
            /// The equipment slot to empty.
            slot: EquipmentSlot,
        },
        10 => Emote {
            /// The emote's number. The game has 0 to 8 and 12 to 35, such as 0 for a smile and 13
            /// for a wave.
            code: u8,
        },
        11 => GiveItem {
            /// The inventory slot, counted from 1.
            slot: u8 as In<1, 59>,
            /// How many of the item.
            quantity: u32,
            /// Who gets it. A tile makes the command fail.
            target: TransferTarget,
        },
        12 => GiveGold {
            /// How much gold.
            amount: u32,
            /// Who gets it. A tile makes the command fail.
            target: TransferTarget,
        },
        13 => SwapSlots {
            /// The two slots.
            swap: SlotSwap,
        },
        14 => Interact {
            /// The id of the [`WorldObject`] to interact with.
            id: u32 as NonZero,
        },
        15 => Dialog {
            /// The `revision` of the [`DialogState`] that this answers.
            revision: u32,
            /// The answer.
            action: DialogAction,
        },
        16 => Group {
            /// What to do.
            command: GroupCommand,
        },
        /// Asks the game's server who is online. The answer is [`CommandResult::Who`].
        17 => Who,
        18 => Exchange {
            /// What to do.
            command: ExchangeCommand,
        },
        19 => Chant {
            /// The line to chant.
            text: Text as Ascii<u8, 1, 255>,
        },
        /// Asks for the character's legend. The answer is [`CommandResult::Legend`].
        20 => Legend,
        /// Injects a packet of the game's own protocol.
        21 => Raw {
            /// The packet's sender.
            direction: RawDirection,
            /// The packet's command byte. Its values are not specified.
            command: u8,
            /// The packet's other bytes.
            #[serde(with = "hex")]
            payload: Vec<u8> as List<u8, 0, 255>,
        },
        /// The character's basic attack.
        22 => Assail,
        /// Asks for a player's profile. The answer is [`CommandResult::Player`].
        23 => InspectPlayer {
            /// The id of the player's [`WorldObject`].
            id: u32 as NonZero,
        },
        /// Has the game refresh its screen. It is unrelated to [`EventPollResult::ResyncRequired`].
        24 => Resync,
        25 => Message {
            /// The channel and the text.
            command: MessageCommand,
        },
        29 => AddStat {
            /// The attribute to spend a point on.
            stat: StatFlag,
        },
        30 => SelectFieldMapDestination {
            /// The `revision` of the open [`FieldMapState`].
            revision: u32,
            /// The `index` of one of its destinations.
            destination_index: u8,
        },
        31 => DismissMessageDialog {
            /// The `revision` of the [`MessageDialogsState`].
            revision: u32,
            /// The `id` of one of its dialogs.
            id: u32,
        },
        /// Asks what is on a tile. The answer is the event [`StateUpdate::Look`]. From version 1.10,
        /// one that times out or is cancelled once it has started makes the game refuse every later
        /// one until it is restarted.
        32 => Look {
            /// Where to look.
            target: LookTarget,
        },
        33 => Bulletin {
            /// The `revision` of the open [`BulletinState`].
            revision: u32,
            /// What to do.
            action: BulletinAction,
        } since 9,
    };

    /// Where to walk.
    enum WalkTarget {
        /// One step.
        0 => Direction {
            /// The direction to step in.
            direction: Direction,
        },
        /// To a tile, by a route that the game finds.
        1 => Destination {
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
        },
        /// Along exactly these tiles.
        2 => Route {
            /// The id of the map that the route is on.
            map_id: u32,
            /// The route's tiles, in order.
            tiles: Vec<RouteTile> as List<u16, 1, 256>,
        },
        /// Stops the walk in progress.
        3 => Cancel,
    };

    /// What to cast a spell with.
    enum SpellArguments {
        0 => None,
        1 => ObjectTarget {
            /// The id of the [`WorldObject`] to cast it on.
            id: u32 as NonZero,
        },
        2 => TileTarget {
            /// The tile's column, counted from the west.
            x: i32,
            /// The tile's row, counted from the north.
            y: i32,
        },
        3 => Input {
            /// The text that the spell asks for.
            input: Text as Ascii<u8, 1, 100>,
        },
    };

    /// Where something goes: a tile for a drop, an object for a gift.
    enum TransferTarget {
        0 => Tile {
            /// The tile on the ground.
            position: TilePosition,
        },
        1 => Object {
            /// The id of a [`WorldObject`].
            id: u32 as NonZero,
        },
    };

    /// Two slots to exchange.
    enum SlotSwap {
        0 => Inventory {
            /// One slot, counted from 1.
            source: u8 as In<1, 59>,
            /// The other slot.
            destination: u8 as In<1, 59>,
        },
        1 => Spellbook {
            /// One slot, counted from 1.
            source: u8 as In<1, 90>,
            /// The other slot.
            destination: u8 as In<1, 90>,
        },
        2 => Skillbook {
            /// One slot, counted from 1.
            source: u8 as In<1, 90>,
            /// The other slot.
            destination: u8 as In<1, 90>,
        },
    };

    /// A line of chat.
    enum MessageCommand {
        0 => Say {
            /// The text to send.
            content: Text as Ascii<u8, 1, 100>,
        },
        1 => Shout {
            /// The text to send.
            content: Text as Ascii<u8, 1, 100>,
        },
        2 => Whisper {
            /// A player's name. It has no white space, and is not `!`, `!!`, `#`, `@` or `$`.
            recipient: Text as Recipient,
            /// The text to send.
            content: Text as Ascii<u8, 1, 100>,
        },
        3 => Guild {
            /// The text to send.
            content: Text as Ascii<u8, 1, 100>,
        },
        4 => Group {
            /// The text to send.
            content: Text as Ascii<u8, 1, 100>,
        },
    };

    /// Where to look.
    enum LookTarget {
        0 => Ahead,
        1 => Tile {
            /// The tile's column, counted from the west.
            x: u16,
            /// The tile's row, counted from the north.
            y: u16,
        },
    };
}

enumerations! {
    /// The sender of a raw packet.
    enum RawDirection: u8 {
        0 => Client, 1 => Server,
    };

    /// An attribute to raise.
    enum StatFlag: u8 {
        1 => Strength, 2 => Dexterity, 4 => Intelligence, 8 => Wisdom, 16 => Constitution,
    };
}
