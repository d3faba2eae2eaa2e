//! Player numbers, and where a remote device's input goes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the 16 players. In JSON it is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub struct Player(u8);

impl Player {
    /// How many players there can be.
    pub const COUNT: u8 = 16;

    /// The player that people call `number`, from 1 to 16.
    pub fn from_number(number: u8) -> Option<Self> {
        number.checked_sub(1).filter(|&index| index < Self::COUNT).map(Self)
    }

    /// Every player, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// From 1 to 16.
    pub fn number(self) -> u8 {
        self.0 + 1
    }

    /// From 0 to 15.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl From<Player> for u8 {
    fn from(player: Player) -> Self {
        player.number()
    }
}

impl TryFrom<u8> for Player {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::from_number(number).ok_or("players are numbered from 1 to 16")
    }
}

impl fmt::Display for Player {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "player {}", self.number())
    }
}

/// The players that one device feeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PlayerSet(u16);

impl PlayerSet {
    pub(crate) fn contains(self, player: Player) -> bool {
        self.0 >> player.0 & 1 == 1
    }

    /// The lowest of them.
    pub(crate) fn first(self) -> Option<Player> {
        self.iter().next()
    }

    /// The lowest first.
    pub(crate) fn iter(self) -> impl Iterator<Item = Player> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let index = u8::try_from(left.trailing_zeros()).ok().filter(|_| left != 0)?;
            left &= left - 1;
            Some(Player(index))
        })
    }

    /// The first `count` players.
    pub(crate) fn first_few(count: u8) -> Self {
        Player::all().take(count.into()).collect()
    }

    /// Those of its players that are not in `other`.
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The same set, with `player` in it or not.
    pub(crate) fn with(self, player: Player, is_member: bool) -> Self {
        Self(self.0 & !(1 << player.0) | u16::from(is_member) << player.0)
    }
}

impl FromIterator<Player> for PlayerSet {
    fn from_iter<T: IntoIterator<Item = Player>>(players: T) -> Self {
        players.into_iter().fold(Self::default(), |set, player| set.with(player, true))
    }
}

/// Where a remote device's input goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", content = "player", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Placement {
    /// To this player's pad. For a device that feeds several, it is the lowest of them.
    Seated(Player),
    /// To a virtual keyboard, mouse, touchpad, pen tablet or MIDI port.
    Desktop,
    /// Nowhere until one of the 16 players is free.
    Waiting,
    /// Nowhere: the user took it off its player.
    Unassigned,
    /// Nowhere: it is unplugged or silent.
    Offline,
    /// Nowhere: there is no virtual device of its kind.
    Unsupported,
    /// Nowhere: its virtual device could not be made, or broke. That is being tried again, and any
    /// player number is kept for it.
    Failed,
}

impl Placement {
    /// The player, if there is one.
    pub fn player(self) -> Option<Player> {
        match self {
            Self::Seated(player) => Some(player),
            _ => None,
        }
    }
}
