//! The table of what each control does.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use padlink_drpc::model::{CommandKind, WalkTarget};

use super::controls::Control;
use crate::commands::drpc::words::{self, Words};
use crate::home::read_text;
use crate::home::toml_table::{self, take};

pub(super) const DEFAULT: &str = include_str!("bindings.toml");

pub(super) type Bindings = BTreeMap<Control, Binding>;

#[derive(Clone)]
pub(super) struct Binding {
    /// As it was written.
    pub(super) line: String,
    pub(super) words: Words,
    /// It is one step, which repeats while its control is held.
    pub(super) is_step: bool,
}

impl Binding {
    fn parse(line: String) -> anyhow::Result<Self> {
        let words = words::parse(&line)?;
        ensure!(!words.waits_for_arrival(), "a control cannot --wait, as the others would have to");
        let is_step = matches!(
            words.command(None),
            Ok(CommandKind::Walk { target: WalkTarget::Direction { .. } })
        );
        Ok(Self { line, words, is_step })
    }
}

pub(super) fn load(path: Option<&Path>) -> anyhow::Result<Bindings> {
    let Some(path) = path else { return parse(DEFAULT) };
    let text = read_text(path)?.with_context(|| {
        format!(
            "there is no {}. For one to edit, run `padlink drpc play --print-bindings`",
            path.display()
        )
    })?;
    let bindings = parse(&text).map_err(|error| anyhow!("{}, {error}", path.display()))?;
    ensure!(!bindings.is_empty(), "{} binds nothing. {EXAMPLE}", path.display());
    Ok(bindings)
}

const EXAMPLE: &str = "A binding looks like `south = \"skill 1\"`";

pub(super) fn parse(text: &str) -> anyhow::Result<Bindings> {
    let mut bindings = Bindings::new();
    toml_table::read(text, EXAMPLE, |key, value| {
        let wanted = key.to_lowercase().replace(['-', ' '], "_");
        let (_, control) = Control::all().find(|(name, _)| *name == wanted).with_context(|| {
            let names: Vec<_> = Control::all().map(|(name, _)| name).collect();
            format!("is not a control. The controls are {}", names.join(", "))
        })?;
        let line: String = take(value, "a command in quotes, such as \"skill 1\"")?;
        let binding = Binding::parse(line).context("has no valid command")?;
        ensure!(bindings.insert(control, binding).is_none(), "is bound twice");
        Ok(())
    })?;
    Ok(bindings)
}
