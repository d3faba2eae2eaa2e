//! Groups and trades.

use super::*;

records! {
    /// The character's group, and its open invitations.
    struct GroupState {
        members: Vec<GroupMember> as List<u8, 0, 64>,
        invitations: Vec<GroupInvitation> as List<u8, 0, 8>,
        is_group_open: Option<bool> as TriState,
        auto_accept: Option<bool> as TriState,
    };

    /// One member.
    struct GroupMember {
        name: Text as Utf8<u8, 1, 64>,
        is_leader: bool,
    };

    /// An invitation that awaits an answer.
    struct GroupInvitation {
        id: u32,
        inviter: Text as Utf8<u8, 1, 64>,
        received_tick_ms: Option<u32>,
    };

    /// An open trade.
    struct ExchangeState {
        id: u32,
        partner: Text as Utf8<u16, 0, 255>,
        local: ExchangeOffer,
        other: ExchangeOffer,
    };

    /// What one side puts up.
    struct ExchangeOffer {
        items: Vec<ExchangeItem> as List<u8, 0, 8>,
        gold: u32,
        accepted: bool,
    };

    /// One item in an offer.
    struct ExchangeItem {
        index: u8 as In<0, 7>,
        sprite: u16,
        dye_color: u8,
        quantity: Option<u8>,
        name: Text as Utf8<u16, 0, 255>,
    };
}

unions! {
    /// A change to the group.
    enum GroupUpdate {
        1 => InvitationSent { target: Text as Utf8<u8, 1, 64> },
        2 => InvitationReceived { invitation: GroupInvitation, state: GroupState },
        3 => InvitationClosed {
            invitation: GroupInvitation,
            reason: GroupInvitationCloseReason,
            state: GroupState,
        },
        4 => Joined { state: GroupState },
        5 => MemberJoined { member: GroupMember, state: GroupState },
        6 => MemberLeft { member: GroupMember, state: GroupState },
        7 => Disbanded { state: GroupState },
        8 => SettingsChanged { state: GroupState },
    };

    /// Something to do about groups.
    enum GroupCommand {
        1 => Invite { target: Text as Ascii<u8, 1, 28> },
        2 => Accept { invitation_id: u32 },
        3 => Decline { invitation_id: u32 },
        4 => Toggle,
    };

    /// A change to the trade.
    enum ExchangeUpdate {
        1 => Opened { state: ExchangeState },
        2 => ItemAdded { state: ExchangeState, party: ExchangeParty, item: ExchangeItem },
        3 => GoldChanged { state: ExchangeState, party: ExchangeParty, gold: u32 },
        4 => Accepted {
            state: ExchangeState,
            party: ExchangeParty,
            message: Text as Utf8<u16, 0, 255>,
        },
        5 => Completed { state: ExchangeState, message: Text as Utf8<u16, 0, 255> },
        6 => Cancelled { state: ExchangeState, message: Text as Utf8<u16, 0, 255> },
    };

    /// Something to do in the trade.
    enum ExchangeCommand {
        1 => AddItem { slot: u8 as In<1, 59>, quantity: u8 },
        2 => SetGold { amount: u32 },
        3 => Accept,
        4 => Cancel,
    };
}

enumerations! {
    /// Why an invitation is gone.
    enum GroupInvitationCloseReason: u8 {
        1 => AcceptRequested, 2 => Declined, 3 => Dismissed,
    };

    /// Which side.
    enum ExchangeParty: u8 {
        0 => Local, 1 => Other,
    };
}
