//! TOML files that people edit: one table, with a `version`.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

const VERSION: i64 = 1;

/// Calls `set` with each entry but the version, in the file's order.
///
/// Errors name the line. A syntax error ends with `example`. An error from `set` is printed after
/// the key, so it should read like "must be a number".
pub(crate) fn read(
    text: &str,
    example: &str,
    mut set: impl FnMut(&str, Value) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let line = |offset| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let entries: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        anyhow!("line {}: {}. {example}", line(offset), error.message())
    })?;
    // The version comes first, since it explains keys that only a later padlink knows.
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(key, _)| (key.get_ref() != "version", key.span().start));

    entries.into_iter().try_for_each(|(key, value)| {
        let name = key.get_ref();
        let result = if name == "version" { check_version(value) } else { set(name, value) };
        result.map_err(|error| anyhow!("line {}: `{name}` {error:#}", line(key.span().start)))
    })
}

/// The value as a `T`, or an error that says what it must be.
pub(crate) fn take<T: DeserializeOwned>(value: Value, allowed: &str) -> anyhow::Result<T> {
    value.try_into().ok().with_context(|| format!("must be {allowed}"))
}

fn check_version(value: Value) -> anyhow::Result<()> {
    ensure!(
        take::<i64>(value, "a whole number, without quotes")? == VERSION,
        "must be {VERSION} for this padlink. For a later format, upgrade padlink"
    );
    Ok(())
}
