//! The table of what each control does.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use padlink_drpc::model::CommandKind;

use super::controls::Control;
use crate::commands::drpc::parser;
use crate::home::read_text;
use crate::home::toml_table::{self, take};

pub(super) const DEFAULT: &str = include_str!("bindings.toml");

pub(super) type Bindings = BTreeMap<Control, CommandKind>;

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
        let command = parser::parse(&line).context("has no valid command")?;
        ensure!(bindings.insert(control, command).is_none(), "is bound twice");
        Ok(())
    })?;
    Ok(bindings)
}
