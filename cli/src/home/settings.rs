//! `settings.toml`: the user's standing choices. padlink writes it once and then only reads it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use padlink_link::internet::{DEFAULT_DHT_ROUTERS, DEFAULT_RELAYS, DEFAULT_STUN_SERVERS};
use padlink_link::map::PadModel;
use padlink_link::ports::Player;
use padlink_link::{DEFAULT_PORT, Destination};
use serde::Deserialize;
use serde_json::json;
use toml::Value;

use super::server_address::{check_relay_name, host_and_port};
use super::toml_table::{self, take};
use super::{ClassRule, Home, Lock, Role, files};

const FILE: &str = "settings.toml";
const TEMPLATE: &str = include_str!("settings.toml");
const BOOLEAN: &str = "true or false, without quotes";

/// Settings by their keys, as the control socket carries them.
pub(crate) type SettingValues = BTreeMap<String, serde_json::Value>;

/// What the file says, with defaults for what it leaves out. `docs/settings.md` describes each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) role: Role,
    pub(crate) name: Option<String>,
    pub(crate) peer: Option<Destination>,
    pub(crate) only: bool,
    pub(crate) internet: bool,
    pub(crate) bind: Option<IpAddr>,
    pub(crate) port: u16,
    pub(crate) auto_reconnect: bool,
    pub(crate) discovery: bool,
    pub(crate) real_time: bool,
    pub(crate) web: Option<u16>,

    pub(crate) devices: Vec<String>,
    pub(crate) classes: Vec<ClassRule>,
    pub(crate) feeds: Vec<PathBuf>,
    pub(crate) exclusive: bool,
    pub(crate) chord: bool,
    pub(crate) speaker: Option<String>,

    pub(crate) print: bool,
    pub(crate) model: PadModel,
    pub(crate) players: u8,
    pub(crate) match_players: bool,
    pub(crate) number_pads: bool,
    pub(crate) usb: bool,
    pub(crate) haptics: bool,
    pub(crate) dsu: Option<u16>,
    pub(crate) sound_file: Option<PathBuf>,
    pub(crate) sound_from: Option<String>,
    pub(crate) sound_to: Player,

    pub(crate) stun_servers: Vec<(String, u16)>,
    pub(crate) relays: Vec<String>,
    /// Relative to the home.
    pub(crate) relay_ca: Option<PathBuf>,
    pub(crate) dht_routers: Vec<(String, u16)>,
    pub(crate) port_mapping: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            role: Role::Both,
            name: None,
            peer: None,
            only: false,
            internet: false,
            bind: None,
            port: DEFAULT_PORT,
            auto_reconnect: true,
            discovery: true,
            real_time: true,
            web: None,
            devices: vec![],
            classes: vec![],
            feeds: vec![],
            exclusive: false,
            chord: true,
            speaker: None,
            print: false,
            model: PadModel::Auto,
            players: 0,
            match_players: true,
            number_pads: true,
            usb: false,
            haptics: false,
            dsu: None,
            sound_file: None,
            sound_from: None,
            sound_to: Player::from_number(1).expect("there is a player 1"),
            stun_servers: DEFAULT_STUN_SERVERS.into_iter().filter_map(host_and_port).collect(),
            relays: DEFAULT_RELAYS.map(String::from).into(),
            relay_ca: None,
            dht_routers: DEFAULT_DHT_ROUTERS.into_iter().filter_map(host_and_port).collect(),
            port_mapping: true,
        }
    }
}

impl Home {
    pub(crate) fn settings(&self) -> anyhow::Result<Settings> {
        let path = self.path().join(FILE);
        let Some(text) = files::read_text(&path)? else { return Ok(Settings::default()) };
        let mut settings =
            Settings::parse(&text).map_err(|error| anyhow!("{}, {error}", path.display()))?;
        for file in settings.feeds.iter_mut().chain(&mut settings.sound_file) {
            *file = self.path().join(&file);
        }
        Ok(settings)
    }
}

impl Lock {
    /// Writes a commented settings file for the user to edit, unless there is one.
    pub(crate) fn write_settings_template(&self) {
        let path = self.home.path().join(FILE);
        // A dangling symbolic link counts as a file, and is not replaced.
        if path.symlink_metadata().is_err()
            && let Err(error) = files::replace(&path, TEMPLATE.as_bytes())
        {
            tracing::warn!("{error}");
        }
    }
}

impl Settings {
    /// The usual port of DSU, which emulators look for.
    pub(crate) const DSU_PORT: u16 = 26760;
    /// The usual port of the pad page.
    pub(crate) const WEB_PORT: u16 = 27580;

    /// Every setting as the file would have it, where `""` or `false` stands for none.
    pub(crate) fn values(&self) -> SettingValues {
        fn text(value: Option<impl ToString>) -> serde_json::Value {
            value.map(|value| value.to_string()).unwrap_or_default().into()
        }
        let path = |path: &Option<PathBuf>| text(path.as_deref().map(Path::display));
        let servers = |servers: &[(String, u16)]| {
            servers.iter().map(|(host, port)| format!("{host}:{port}")).collect()
        };
        let values = [
            ("role", json!(self.role)),
            ("name", text(self.name.as_ref())),
            ("peer", text(self.peer.as_ref())),
            ("only", self.only.into()),
            ("internet", self.internet.into()),
            ("bind", text(self.bind)),
            ("port", self.port.into()),
            ("auto_reconnect", self.auto_reconnect.into()),
            ("discovery", self.discovery.into()),
            ("real_time", self.real_time.into()),
            ("web", self.web.map_or(false.into(), Into::into)),
            ("devices", self.devices.clone().into()),
            ("classes", self.classes.iter().map(ToString::to_string).collect()),
            ("feeds", self.feeds.iter().map(|feed| feed.display().to_string()).collect()),
            ("exclusive", self.exclusive.into()),
            ("chord", self.chord.into()),
            ("speaker", text(self.speaker.as_ref())),
            ("print", self.print.into()),
            ("as", json!(self.model)),
            ("players", self.players.into()),
            ("match_players", self.match_players.into()),
            ("number_pads", self.number_pads.into()),
            ("usb", self.usb.into()),
            ("haptics", self.haptics.into()),
            ("dsu", self.dsu.map_or(false.into(), Into::into)),
            ("sound_file", path(&self.sound_file)),
            ("sound_from", text(self.sound_from.as_ref())),
            ("sound_to", self.sound_to.number().into()),
            ("stun_servers", servers(&self.stun_servers)),
            ("relays", self.relays.clone().into()),
            ("relay_ca", path(&self.relay_ca)),
            ("dht_routers", servers(&self.dht_routers)),
            ("port_mapping", self.port_mapping.into()),
        ];
        values.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Those of its values that `other` does not have.
    pub(crate) fn differences_from(&self, other: &Self) -> SettingValues {
        let theirs = other.values();
        self.values().into_iter().filter(|(key, value)| theirs[key] != *value).collect()
    }

    /// The same settings, with these in place of their own.
    pub(crate) fn with(&self, changes: &SettingValues) -> anyhow::Result<Self> {
        let mut settings = self.clone();
        for (key, value) in changes {
            let value = Value::deserialize(value).context("must not be null");
            let set = value.and_then(|value| settings.set(key, value));
            set.map_err(|error| anyhow!("`{key}` {error:#}"))?;
        }
        settings.check()?;
        Ok(settings)
    }

    /// Fails if two settings contradict each other.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        ensure!(!self.only || self.peer.is_some(), "`only` needs `peer` to name a computer");
        ensure!(
            self.sound_file.is_none() || self.sound_from.is_none(),
            "only one of `sound_file` and `sound_from` can be set"
        );
        Ok(())
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let mut settings = Self::default();
        let example = "Settings look like `name = \"den\"` or `port = 27500`";
        toml_table::read(text, example, |key, value| settings.set(key, value))?;
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: Value) -> anyhow::Result<()> {
        const TEXT: &str = "text in quotes";
        const PATH: &str = "the path of a file, in quotes";
        const MODELS: &str = r#""auto", "xbox", "dualsense" or "dualsense-bluetooth""#;
        match key {
            "role" => self.role = take(value, r#""share", "use" or "up""#)?,
            "name" => self.name = take_optional(value, TEXT)?,
            "peer" => self.peer = take_peer(value)?,
            "only" => self.only = take(value, BOOLEAN)?,
            "internet" => self.internet = take(value, BOOLEAN)?,
            "bind" => self.bind = take_optional(value, "an IP address in quotes, with no port")?,
            "port" => self.port = take(value, "a number from 0 to 65535, without quotes")?,
            "auto_reconnect" => self.auto_reconnect = take(value, BOOLEAN)?,
            "discovery" => self.discovery = take(value, BOOLEAN)?,
            "real_time" => self.real_time = take(value, BOOLEAN)?,
            "web" => self.web = take_optional_port(value, Self::WEB_PORT)?,
            "devices" => self.devices = take(value, "a list such as [\"DualSense\"]")?,
            "classes" => self.classes = take_classes(value)?,
            "feeds" => self.feeds = take(value, "a list such as [\"pad.jsonl\"]")?,
            "exclusive" => self.exclusive = take(value, BOOLEAN)?,
            "chord" => self.chord = take(value, BOOLEAN)?,
            "speaker" => self.speaker = take_optional(value, TEXT)?,
            "print" => self.print = take(value, BOOLEAN)?,
            "as" => self.model = take(value, MODELS)?,
            "players" => self.players = take_players(value)?,
            "match_players" => self.match_players = take(value, BOOLEAN)?,
            "number_pads" => self.number_pads = take(value, BOOLEAN)?,
            "usb" => self.usb = take(value, BOOLEAN)?,
            "haptics" => self.haptics = take(value, BOOLEAN)?,
            "dsu" => self.dsu = take_optional_port(value, Self::DSU_PORT)?,
            "sound_file" => self.sound_file = take_optional(value, PATH)?,
            "sound_from" => self.sound_from = take_optional(value, TEXT)?,
            "sound_to" => self.sound_to = take(value, "a number from 1 to 16, without quotes")?,
            "stun_servers" => self.stun_servers = take_servers(value, "stun.example.org:3478")?,
            "relays" => self.relays = take_relays(value)?,
            "relay_ca" => {
                self.relay_ca = take_optional(value, "the path of a PEM file, in quotes")?
            }
            "dht_routers" => self.dht_routers = take_servers(value, "dht.example.org:6881")?,
            "port_mapping" => self.port_mapping = take(value, BOOLEAN)?,
            _ => {
                let keys = Vec::from_iter(self.values().into_keys()).join(", ");
                anyhow::bail!("is not a setting. The settings are {keys} and version")
            }
        }
        Ok(())
    }
}

/// `""` is none.
fn take_optional<T: serde::de::DeserializeOwned>(
    value: Value,
    allowed: &str,
) -> anyhow::Result<Option<T>> {
    if value.as_str() == Some("") { Ok(None) } else { take(value, allowed).map(Some) }
}

fn take_peer(value: Value) -> anyhow::Result<Option<Destination>> {
    let text = take_optional::<String>(value, "a computer's name or address, in quotes")?;
    text.map(|text| text.parse().context("has a mistake")).transpose()
}

fn take_players(value: Value) -> anyhow::Result<u8> {
    const ALLOWED: &str = "a number from 0 to 16, without quotes";
    let count = take(value, ALLOWED)?;
    ensure!(count <= Player::COUNT, "must be {ALLOWED}");
    Ok(count)
}

/// `true` is the `usual` port, and `false` none.
fn take_optional_port(value: Value, usual: u16) -> anyhow::Result<Option<u16>> {
    match value {
        Value::Boolean(is_on) => Ok(is_on.then_some(usual)),
        port => take(port, "true, false or the number of a port, without quotes").map(Some),
    }
}

fn take_list(value: Value, example: &str) -> anyhow::Result<Vec<String>> {
    take(value, &format!("a list such as [\"{example}\"], or [] for none"))
}

fn take_classes(value: Value) -> anyhow::Result<Vec<ClassRule>> {
    let rule = |text: &String| text.parse().with_context(|| format!("has a mistake in {text:?}"));
    take_list(value, "8BitDo=gamepad")?.iter().map(rule).collect()
}

fn take_servers(value: Value, example: &str) -> anyhow::Result<Vec<(String, u16)>> {
    let server = |text: &String| {
        host_and_port(text)
            .with_context(|| format!("has {text:?}, which is not a host and port like {example:?}"))
    };
    take_list(value, example)?.iter().map(server).collect()
}

fn take_relays(value: Value) -> anyhow::Result<Vec<String>> {
    let relay = |text: &String| match check_relay_name(text.trim()) {
        Ok(()) => Ok(text.trim().to_owned()),
        Err(error) => Err(anyhow!("has a mistake: {error}")),
    };
    take_list(value, "relay.example.org")?.iter().map(relay).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_changes_nothing_and_has_a_valid_example_of_every_key() {
        assert_eq!(Settings::parse(TEMPLATE).unwrap(), Settings::default());

        let settings = TEMPLATE.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
        let examples: Vec<_> = settings.map(|line| line.trim_start_matches('#')).collect();
        Settings::parse(&examples.join("\n")).unwrap();
        for key in Settings::default().values().keys() {
            assert!(examples.iter().any(|line| line.starts_with(&format!("{key} ="))), "{key}");
        }
    }

    #[test]
    fn every_value_that_is_shown_can_be_given_back() {
        let examples =
            TEMPLATE.lines().filter(|line| !line.starts_with("# ") && !line.contains("sound_from"));
        let examples = Vec::from_iter(examples.map(|line| line.trim_start_matches('#')));
        let changed = Settings::parse(&examples.join("\n")).unwrap();
        assert_eq!(Settings::default().with(&changed.values()).unwrap(), changed);
        assert_eq!(changed.with(&Settings::default().values()).unwrap(), Settings::default());
    }
}
