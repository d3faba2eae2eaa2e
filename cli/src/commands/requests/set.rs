//! `padlink set`: shows or changes the running node's settings.

use std::path;

use anyhow::Context;
use serde_json::Value;

use crate::control::Request;
use crate::home::{SettingValues, Settings};
use crate::output::{Format, printable};

#[derive(Debug, clap::Args)]
pub(in crate::commands) struct Args {
    /// A setting, as in settings.toml, such as role, devices or players [default: show them all]
    key: Option<String>,
    /// Its new value. A list takes several [default: only show it]
    #[arg(requires = "key")]
    value: Vec<String>,
    /// Give it its default value
    #[arg(long, requires = "key", conflicts_with = "value")]
    default: bool,
    #[command(flatten)]
    pub(super) format: Format,
}

impl Args {
    pub(super) fn request(&self) -> Result<Request, &'static str> {
        let Some(key) = self.key().filter(|_| self.is_change()) else {
            return Ok(Request::Configure { settings: SettingValues::new() });
        };
        let mut words = self.value.clone();
        // The node has a working directory of its own.
        if key == "feeds" || key == "sound_file" {
            for word in words.iter_mut().filter(|word| !word.is_empty()) {
                *word =
                    path::absolute(&word).map_err(|_| "give the whole path")?.display().to_string();
            }
        }
        // The default shows which type the setting has. The node names a key that it does not know.
        let value = match (Settings::default().values().remove(&key), &words[..]) {
            (Some(default), []) => default,
            (Some(Value::Array(_)), _) => words.into(),
            (Some(Value::Bool(_) | Value::Number(_)), [word]) => parse_flag_or_number(word),
            _ => words.join(" ").into(),
        };
        Ok(Request::Configure { settings: [(key, value)].into() })
    }

    /// The settings that it asks to see, as the file would have them. `None` if it changes one.
    pub(super) fn listing(&self, settings: &SettingValues) -> anyhow::Result<Option<String>> {
        let line = |(key, value): (&String, &Value)| printable(&format!("{key} = {value}"));
        Ok(match self.key() {
            _ if self.is_change() => None,
            None => Some(Vec::from_iter(settings.iter().map(line)).join("\n")),
            Some(key) => Some(line(settings.get_key_value(&key).with_context(|| {
                format!("`{key}` is not a setting. `padlink set` lists them, and `padlink set KEY VALUE` changes one")
            })?)),
        })
    }

    /// As the file spells it, though it be typed as its flag is.
    fn key(&self) -> Option<String> {
        self.key.as_ref().map(|key| key.to_lowercase().replace('-', "_"))
    }

    fn is_change(&self) -> bool {
        self.default || !self.value.is_empty()
    }
}

fn parse_flag_or_number(word: &str) -> Value {
    match word.to_lowercase().as_str() {
        "true" | "on" | "yes" => true.into(),
        "false" | "off" | "no" => false.into(),
        other => other.parse::<i64>().map_or_else(|_| word.into(), Value::from),
    }
}
