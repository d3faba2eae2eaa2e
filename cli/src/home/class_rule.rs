//! `DEVICE=CLASS`, as given to `--class` or in the `classes` setting.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail, ensure};
use padlink_hw::Class;

const CLASSES: &str = "gamepad, controller or none";

/// Overrides the detected class of the devices that `selector` matches.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClassRule {
    pub(crate) selector: String,
    pub(crate) class: Class,
}

impl fmt::Display for ClassRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = match self.class {
            Class::Gamepad => "gamepad",
            Class::None => "none",
            _ => "controller",
        };
        write!(out, "{}={class}", self.selector)
    }
}

impl FromStr for ClassRule {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (selector, class) = text
            .rsplit_once('=')
            .with_context(|| format!("it needs a device, `=`, and then {CLASSES}"))?;
        ensure!(!selector.trim().is_empty(), "it needs part of a name, or VID:PID, before the `=`");
        let class = match class.trim().to_lowercase().as_str() {
            "gamepad" => Class::Gamepad,
            "controller" => Class::Controller,
            "none" => Class::None,
            other => bail!("{other:?} is not a class. Choose {CLASSES}"),
        };
        Ok(Self { selector: selector.into(), class })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parse_error_says_what_is_wrong() {
        let error = |text: &str| text.parse::<ClassRule>().unwrap_err().to_string();
        assert_eq!(error("wheel"), "it needs a device, `=`, and then gamepad, controller or none");
        assert_eq!(error(" =none"), "it needs part of a name, or VID:PID, before the `=`");
        assert_eq!(
            error("g29=wheel"),
            "\"wheel\" is not a class. Choose gamepad, controller or none"
        );
    }
}
