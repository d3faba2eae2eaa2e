//! Groups and trades.

use super::*;

records! {
    /// The character's group, and its open invitations.
    struct GroupState {
        /// The group's members.
        members: Vec<GroupMember> as List<u8, 0, 64>,
        /// The invitations that await an answer.
        invitations: Vec<GroupInvitation> as List<u8, 0, 8>,
        /// Whether the character is open to joining a group, if known.
        is_group_open: Option<bool> as TriState,
        /// Whether invitations are accepted automatically, if known.
        auto_accept: Option<bool> as TriState,
    };

    /// One member of a group.
    struct GroupMember {
        /// The player's name.
        name: Text as Utf8<u8, 1, 64>,
        /// Whether this player leads the group.
        is_leader: bool,
    };

    /// An invitation that awaits an answer.
    struct GroupInvitation {
        /// The id to accept or decline it by. The codec allows 0.
        id: u32,
        /// The name of the player who sent it.
        inviter: Text as Utf8<u8, 1, 64>,
        /// When it arrived, if known. In milliseconds on the endpoint's wrapping clock.
        received_tick_ms: Option<u32>,
    };

    /// An open trade.
    struct ExchangeState {
        /// The game's id for the trade.
        id: u32,
        /// The other player's name.
        partner: Text as Utf8<u16, 0, 255>,
        /// What the character offers.
        local: ExchangeOffer,
        /// What the other player offers.
        other: ExchangeOffer,
    };

    /// What one side of a trade offers.
    struct ExchangeOffer {
        /// The items on offer.
        items: Vec<ExchangeItem> as List<u8, 0, 8>,
        /// The gold on offer.
        gold: u32,
        /// Whether this side has accepted.
        accepted: bool,
    };

    /// One item in an offer.
    struct ExchangeItem {
        /// Its position in the offer, counted from 0. The codec allows repeats.
        index: u8 as In<0, 7>,
        /// The game's number for its picture.
        sprite: u16,
        /// The colour that it is dyed. The palette is not specified.
        dye_color: u8,
        /// How many, if known.
        quantity: Option<u8>,
        /// Its name, as the game shows it.
        name: Text as Utf8<u16, 0, 255>,
    };
}

unions! {
    /// A change to the group.
    enum GroupUpdate {
        1 => InvitationSent {
            /// The name of the player who was invited.
            target: Text as Utf8<u8, 1, 64>,
        },
        2 => InvitationReceived {
            /// The invitation.
            invitation: GroupInvitation,
            /// The group's whole state after the change.
            state: GroupState,
        },
        3 => InvitationClosed {
            /// The invitation.
            invitation: GroupInvitation,
            /// Why the invitation is gone.
            reason: GroupInvitationCloseReason,
            /// The group's whole state after the change.
            state: GroupState,
        },
        4 => Joined {
            /// The group's whole state after the change.
            state: GroupState,
        },
        5 => MemberJoined {
            /// The player who joined or left.
            member: GroupMember,
            /// The group's whole state after the change.
            state: GroupState,
        },
        6 => MemberLeft {
            /// The player who joined or left.
            member: GroupMember,
            /// The group's whole state after the change.
            state: GroupState,
        },
        7 => Disbanded {
            /// The group's whole state after the change.
            state: GroupState,
        },
        8 => SettingsChanged {
            /// The group's whole state after the change.
            state: GroupState,
        },
    };

    /// Something to do about groups.
    enum GroupCommand {
        1 => Invite {
            /// The name of the player to invite.
            target: Text as Ascii<u8, 1, 28>,
        },
        2 => Accept {
            /// The `id` of a [`GroupInvitation`].
            invitation_id: u32,
        },
        3 => Decline {
            /// The `id` of a [`GroupInvitation`].
            invitation_id: u32,
        },
        /// Switches whether the character is open to joining a group.
        4 => Toggle,
    };

    /// A change to the trade.
    enum ExchangeUpdate {
        1 => Opened {
            /// The trade's whole state after the change.
            state: ExchangeState,
        },
        2 => ItemAdded {
            /// The trade's whole state after the change.
            state: ExchangeState,
            /// Which side did it.
            party: ExchangeParty,
            /// The item that was added.
            item: ExchangeItem,
        },
        3 => GoldChanged {
            /// The trade's whole state after the change.
            state: ExchangeState,
            /// Which side did it.
            party: ExchangeParty,
            /// The gold that this side offers.
            gold: u32,
        },
        4 => Accepted {
            /// The trade's whole state after the change.
            state: ExchangeState,
            /// Which side did it.
            party: ExchangeParty,
            /// The game's message about it.
            message: Text as Utf8<u16, 0, 255>,
        },
        5 => Completed {
            /// The trade's whole state after the change.
            state: ExchangeState,
            /// The game's message about it.
            message: Text as Utf8<u16, 0, 255>,
        },
        6 => Cancelled {
            /// The trade's whole state after the change.
            state: ExchangeState,
            /// The game's message about it.
            message: Text as Utf8<u16, 0, 255>,
        },
    };

    /// Something to do in the trade.
    enum ExchangeCommand {
        1 => AddItem {
            /// The inventory slot, counted from 1.
            slot: u8 as In<1, 59>,
            /// How many of the item.
            quantity: u8,
        },
        2 => SetGold {
            /// How much gold.
            amount: u32,
        },
        3 => Accept,
        4 => Cancel,
    };
}

enumerations! {
    /// Why an invitation is gone.
    enum GroupInvitationCloseReason: u8 {
        1 => AcceptRequested, 2 => Declined, 3 => Dismissed,
    };

    /// One side of a trade.
    enum ExchangeParty: u8 {
        0 => Local, 1 => Other,
    };
}
