//! Parses hex in the forms that capture tools print.

use anyhow::{Context, bail};

/// The bytes of `line`: groups of hex digits in either case, each with an optional `0x`, parted by
/// spaces, colons, commas or dashes.
pub(super) fn bytes(line: &str) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for group in line.split(|c: char| c.is_whitespace() || matches!(c, ':' | ',' | '-')) {
        let prefixed = group.strip_prefix("0x").or_else(|| group.strip_prefix("0X"));
        let digits = prefixed.unwrap_or(group);
        if let Some(stray) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
            bail!("the line is not hex: {stray:?} is not a hex digit");
        }
        // Programs print the byte 7 as 0x7. Any other odd group has lost a digit.
        let padding = if prefixed.is_some() && digits.len() == 1 { "0" } else { "" };
        bytes.extend(hex::decode([padding, digits].concat()).context("the line is not hex")?);
    }
    Ok(bytes)
}
