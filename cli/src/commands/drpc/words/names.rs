//! Finds the slot or the id that a name stands for.
//!
//! A word of digits is always a number, so that nothing in the game can take one as its name. A name
//! must match whole, in any case.

use std::str::FromStr;

use anyhow::{anyhow, bail};
use padlink_drpc::model::{
    CharacterSnapshot, ClientSnapshot, CreatureKind, TilePosition, WorldObject,
};

use crate::output::printable;

/// The most names that an error lists.
const MAX_LISTED: usize = 20;

/// The game lacks something that it may have in a moment, such as a window that is opening.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(in crate::commands::drpc) struct NotYet(pub(super) &'static str);

#[derive(Clone, Copy)]
pub(super) struct Names<'a>(Option<&'a ClientSnapshot>);

impl<'a> Names<'a> {
    pub(super) fn new(state: Option<&'a ClientSnapshot>) -> Self {
        Self(state)
    }

    pub(super) fn state(self) -> Result<&'a ClientSnapshot, NotYet> {
        self.0.ok_or(NotYet("the game has not given its state"))
    }

    pub(super) fn character(self) -> Result<&'a CharacterSnapshot, NotYet> {
        self.state()?.character.as_ref().ok_or(NotYet("no character is playing"))
    }

    pub(super) fn position(self) -> Result<TilePosition, NotYet> {
        self.state()?.position().ok_or(NotYet("the character's tile is not known"))
    }

    pub(super) fn skill(self, word: &str) -> anyhow::Result<u8> {
        number_or_name("skill", word, || {
            let skills = self.character()?.skillbook.iter().flatten();
            Ok(skills.map(|skill| (skill.name.as_deref(), skill.slot)))
        })
    }

    pub(super) fn spell(self, word: &str) -> anyhow::Result<u8> {
        number_or_name("spell", word, || {
            let spells = self.character()?.spellbook.iter().flatten();
            Ok(spells.map(|spell| (spell.name.as_deref(), spell.slot)))
        })
    }

    pub(super) fn item(self, word: &str) -> anyhow::Result<u8> {
        number_or_name("item", word, || {
            let items = self.character()?.inventory.iter().flatten();
            Ok(items.map(|item| (item.name.as_deref(), item.slot)))
        })
    }

    /// The character itself, the nearest monster, or the nearest character of this name.
    pub(super) fn target(self, word: &str) -> anyhow::Result<u32> {
        if word.eq_ignore_ascii_case("self") {
            return Ok(self.character()?.id.ok_or(NotYet("the character's id is not known"))?);
        }
        if word.eq_ignore_ascii_case("nearest") {
            let monster = self.nearest_first()?.into_iter().find(|object| is_monster(object));
            return monster.map(WorldObject::id).ok_or_else(|| anyhow!("no monster is in sight"));
        }
        number_or_name("character in sight", word, || {
            let own = self.character()?;
            let others = self.nearest_first()?.into_iter().map(|it| (it.name(), it.id()));
            Ok(own.id.map(|id| (own.name.as_deref(), id)).into_iter().chain(others))
        })
    }

    /// The one character of this name. A gift cannot be taken back, so there is no guessing.
    pub(super) fn recipient(self, word: &str) -> anyhow::Result<u32> {
        number_or_name("character in sight", word, || {
            let objects = self.nearest_first()?;
            let namesakes = objects.iter().filter(|object| is_named(object.name(), word));
            let ids = Vec::from_iter(namesakes.map(|object| object.id()));
            if ids.len() > 1 {
                bail!("several characters in sight are called `{word}`. Use an id, of {ids:?}");
            }
            Ok(objects.into_iter().map(|object| (object.name(), object.id())))
        })
    }

    pub(super) fn player(self, word: &str) -> anyhow::Result<u32> {
        number_or_name("player in sight", word, || {
            let objects = self.nearest_first()?.into_iter();
            let players = objects.filter(|object| matches!(object, WorldObject::Player { .. }));
            Ok(players.map(|player| (player.name(), player.id())))
        })
    }

    fn nearest_first(self) -> Result<Vec<&'a WorldObject>, NotYet> {
        let here = self.position()?;
        let mut objects = Vec::from_iter(self.state()?.objects.iter().flatten());
        objects.sort_by_key(|object| {
            let there = object.position();
            there.x.abs_diff(here.x).saturating_add(there.y.abs_diff(here.y))
        });
        Ok(objects)
    }
}

/// `word` as a number, or else the value of the first of the `choices` that has it as its name.
pub(super) fn number_or_name<'a, T: FromStr, I: Iterator<Item = (Option<&'a str>, T)>>(
    what: &str,
    word: &str,
    choices: impl FnOnce() -> anyhow::Result<I>,
) -> anyhow::Result<T> {
    if word.bytes().all(|byte| byte.is_ascii_digit()) {
        return word.parse().map_err(|_| anyhow!("no {what} has the number `{word}`"));
    }
    by_name(what, word, choices()?)
}

pub(super) fn by_name<'a, T>(
    what: &str,
    word: &str,
    choices: impl Iterator<Item = (Option<&'a str>, T)>,
) -> anyhow::Result<T> {
    let mut others = Vec::new();
    for (name, value) in choices {
        if is_named(name, word) {
            return Ok(value);
        }
        others.extend(name.filter(|name| !others.contains(name)));
    }
    // Other players write some of these, and even a line break must not reach the terminal.
    let others = Vec::from_iter(others.into_iter().map(printable));
    let listed = match others.len() {
        0 => "There is none".to_owned(),
        1..=MAX_LISTED => format!("Choose from {}", others.join(", ")),
        _ => format!("Choose from {} and more", others[..MAX_LISTED].join(", ")),
    };
    bail!("no {what} is called `{word}`. {listed}")
}

fn is_named(name: Option<&str>, word: &str) -> bool {
    name.is_some_and(|name| name.trim().to_lowercase() == word.trim().to_lowercase())
}

fn is_monster(object: &WorldObject) -> bool {
    matches!(
        object,
        WorldObject::Creature { kind: CreatureKind::Monster | CreatureKind::PassableMonster, .. }
    )
}
