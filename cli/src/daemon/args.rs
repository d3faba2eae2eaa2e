//! The flags of `share`, `use` and `up`. Nearly every one overrules a setting.

use std::net::IpAddr;
use std::path::{self, PathBuf};

use padlink_link::map::PadModel;
use padlink_link::ports::Player;

use super::parse_peer;
use crate::home::identity::PasswordSource;
use crate::home::{ClassRule, Role, SettingValues, Settings};
use crate::output::exit_with_usage_error;

/// The flags of `share`, `use` and `up`.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The other computer: a name, host[:port] or its invitation code. Either side may name the other
    peer: Vec<String>,
    /// Show an invitation code that works from anywhere. This contacts STUN servers, relays and the DHT
    #[arg(long)]
    pub(crate) internet: bool,
    /// Show a link and a QR code with which a phone or any browser on this network becomes a pad [default port: 27580]
    #[arg(long, value_name = "PORT", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "27580")]
    pub(crate) web: Option<u16>,
    /// Keep every socket on this address [default: all addresses]
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// The TCP and UDP port; 0 picks a free one [default: 27500]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// What other computers call this one [default: its host name]
    #[arg(long)]
    name: Option<String>,
    /// Let a new computer ask to pair during the next ten minutes
    #[arg(long)]
    pub(crate) pair: bool,
    /// Write one JSON event a line, and read answers from standard input
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(crate) password: PasswordSource,
    /// Run in the background: keep pairing closed until `padlink pair`, and keep trying if PEER is away
    #[arg(long)]
    pub(super) service: bool,
    #[command(flatten)]
    sharing: Sharing,
    #[command(flatten)]
    using: Using,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sharing")]
struct Sharing {
    /// Share only this device: part of its name, its id, or VID:PID. Repeatable. A keyboard, pointer or MIDI device is shared only if this names it
    #[arg(long, conflicts_with = "feed")]
    device: Vec<String>,
    /// Overrule what a device is taken for, as in "8BitDo=gamepad". DEVICE is part of its name or VID:PID. CLASS is gamepad, controller (games see it as itself) or none. Repeatable
    #[arg(long, value_name = "DEVICE=CLASS", conflicts_with = "feed")]
    class: Vec<ClassRule>,
    /// Share the device that this JSON Lines file or FIFO describes, and no real ones. Repeatable
    #[arg(long, value_name = "FILE")]
    feed: Vec<PathBuf>,
    /// Keep this computer's programs from seeing the shared controllers. `padlink status` says whether it worked
    #[arg(long, conflicts_with = "feed")]
    exclusive: bool,
    /// Play the sound sent to our pads on this device [default: each pad's own]
    #[arg(long, value_name = "DEVICE")]
    speaker: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Using")]
struct Using {
    /// Play with PEER's pads alone. Without this, every paired computer that is sharing joins in
    #[arg(long, requires = "peer")]
    only: bool,
    /// Give this many players a pad at once, and keep those pads whoever comes and goes. Pads that are plugged in here count
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=16))]
    players: Option<u8>,
    /// Print remote input instead of making virtual devices
    #[arg(long)]
    print: bool,
    /// Show every gamepad to games as this [default: auto]
    #[arg(long = "as", value_name = "PAD", conflicts_with = "print")]
    model: Option<ModelName>,
    /// Make every virtual device a USB device. On Linux this asks for root, and on Windows it needs usbip-win2
    #[arg(long, conflicts_with = "print")]
    usb: bool,
    /// Give a DualSense its USB sound device, so that a game's haptics reach the real pad. It needs what --usb needs, and the system may make it the default output
    #[arg(long, conflicts_with = "print")]
    haptics: bool,
    /// Serve players 1 to 4 to emulators by DSU (cemuhook), on this port of 127.0.0.1
    #[arg(long, value_name = "PORT", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "26760")]
    dsu: Option<u16>,
    /// Send this WAV file to a remote pad's speaker, each time that the pad arrives
    #[arg(long, value_name = "FILE", conflicts_with = "sound_from")]
    sound_file: Option<PathBuf>,
    /// Send what this sound device records: part of its name, or "default"
    #[arg(long, value_name = "DEVICE")]
    sound_from: Option<String>,
    /// The player whose pad gets the sound [default: 1]
    #[arg(long, value_name = "PLAYER", value_parser = parse_player)]
    sound_to: Option<Player>,
}

/// A [`PadModel`] on the command line.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum ModelName {
    /// A DualSense as itself, and any other as xbox
    Auto,
    /// With motion, touchpad, adaptive triggers and lightbar. Wired, as most games expect
    Dualsense,
    /// The same on Bluetooth, for Linux games and emulators that use SDL2
    DualsenseBluetooth,
    /// An Xbox 360 pad, which every game knows
    Xbox,
}

impl From<ModelName> for PadModel {
    fn from(name: ModelName) -> Self {
        match name {
            ModelName::Auto => Self::Auto,
            ModelName::Dualsense => Self::Dualsense,
            ModelName::DualsenseBluetooth => Self::DualsenseBluetooth,
            ModelName::Xbox => Self::Xbox,
        }
    }
}

fn parse_player(text: &str) -> Result<Player, &'static str> {
    text.parse().unwrap_or(0).try_into()
}

/// Overrules settings, and notes the key of each.
struct Overruler<'a> {
    settings: &'a mut Settings,
    keys: Vec<&'static str>,
}

impl Overruler<'_> {
    fn set<T>(&mut self, key: &'static str, flag: Option<T>, set: fn(&mut Settings, T)) {
        if let Some(value) = flag {
            set(self.settings, value);
            self.keys.push(key);
        }
    }
}

impl Args {
    /// Puts the flags that were given in place of their settings. Returns the keys of those.
    pub(super) fn overrule(&self, settings: &mut Settings) -> Vec<&'static str> {
        let Self { sharing, using, .. } = self;
        let on = |flag: bool| flag.then_some(true);
        let mut flags = Overruler { settings, keys: Vec::new() };

        let peer = parse_peer(&self.peer);
        flags.set("only", peer.as_ref().map(|_| using.only), |it, only| it.only = only);
        flags.set("peer", peer, |it, peer| it.peer = Some(peer));
        flags.set("internet", on(self.internet), |it, internet| it.internet = internet);
        flags.set("web", self.web, |it, port| it.web = Some(port));
        flags.set("bind", self.bind, |it, bind| it.bind = Some(bind));
        flags.set("port", self.port, |it, port| it.port = port);
        flags.set("name", self.name.clone(), |it, name| it.name = Some(name));

        // Either of the two replaces the settings' whole choice of devices.
        let chooses = !(sharing.device.is_empty() && sharing.feed.is_empty());
        flags.set("devices", chooses.then(|| sharing.device.clone()), |it, all| it.devices = all);
        flags.set("feeds", chooses.then(|| sharing.feed.clone()), |it, all| it.feeds = all);
        let classes = Some(sharing.class.clone()).filter(|classes| !classes.is_empty());
        flags.set("classes", classes, |it, more| it.classes.extend(more));
        flags.set("exclusive", on(sharing.exclusive), |it, exclusive| it.exclusive = exclusive);
        flags.set("speaker", sharing.speaker.clone(), |it, speaker| it.speaker = Some(speaker));

        flags.set("players", using.players, |it, players| it.players = players);
        flags.set("print", on(using.print), |it, print| it.print = print);
        flags.set("as", using.model, |it, model| it.model = model.into());
        flags.set("usb", on(using.usb), |it, usb| it.usb = usb);
        flags.set("haptics", on(using.haptics), |it, haptics| it.haptics = haptics);
        flags.set("dsu", using.dsu, |it, port| it.dsu = Some(port));
        let sends = using.sends_sound();
        flags.set("sound_file", sends.then(|| using.sound_file.clone()), |it, file| {
            it.sound_file = file
        });
        flags.set("sound_from", sends.then(|| using.sound_from.clone()), |it, from| {
            it.sound_from = from
        });
        flags.set("sound_to", using.sound_to, |it, player| it.sound_to = player);
        flags.keys
    }

    /// What a node that has `settings` must change, to run as this command line asks.
    pub(crate) fn changes_to(
        &self,
        role: Role,
        mut settings: Settings,
    ) -> anyhow::Result<SettingValues> {
        settings.role = role;
        let keys = self.overrule(&mut settings);
        // That node has a working directory of its own.
        for file in settings.feeds.iter_mut().chain(&mut settings.sound_file) {
            *file = path::absolute(&file)?;
        }
        let mut values = settings.values();
        values.retain(|key, _| key == "role" || keys.contains(&key.as_str()));
        Ok(values)
    }

    /// Whether a person has typed it, who would as gladly have a running node do what it asks.
    pub(crate) fn may_be_handed_over(&self) -> bool {
        use std::io::IsTerminal;
        std::io::stdin().is_terminal() && !(self.json || self.service || self.using.print)
    }

    /// The PEER as it was typed, if there is one.
    pub(crate) fn peer(&self) -> Option<String> {
        parse_peer(&self.peer).map(|peer| peer.to_string())
    }

    /// Exits with a usage error if PEER can name no computer. Call it before anything is written.
    pub(super) fn check_peer(&self) {
        parse_peer(&self.peer);
    }

    /// Exits with a usage error if a flag would do nothing in this role.
    pub(crate) fn check_role(&self, role: Role) {
        let Self { sharing, using, .. } = self;
        let has_devices =
            !(sharing.device.is_empty() && sharing.class.is_empty() && sharing.feed.is_empty());
        let is_for_sharing = has_devices || sharing.exclusive || sharing.speaker.is_some();
        let has_pads = using.model.is_some() || using.dsu.is_some() || using.players.is_some();
        match role {
            Role::Consumer if is_for_sharing => exit_with_usage_error(
                "`padlink use` shares nothing. For --feed, --device, --class, --exclusive or \
                 --speaker, run `padlink up`",
            ),
            Role::Owner if has_pads || using.usb || using.haptics || using.sends_sound() => {
                exit_with_usage_error(
                    "`padlink share` uses no pads. Give --as, --players, --usb, --haptics, --dsu, \
                 --sound-file or --sound-from to `padlink use` on the other computer, or run \
                 `padlink up`",
                )
            }
            Role::Owner if using.only => exit_with_usage_error(
                "--only is for the computer with the game. To choose who gets this one's pads, run \
                 `padlink switch` or `padlink peers share`",
            ),
            _ => {}
        }
    }

    /// Fails for flags that make sense only once. A service would repeat them at every start.
    pub(crate) fn check_for_service(&self) -> anyhow::Result<()> {
        let has_code = parse_peer(&self.peer).is_some_and(|peer| peer.code().is_some());
        anyhow::ensure!(
            !(self.pair || has_code),
            "a service takes neither --pair nor a code. Leave that out, and once it runs, use `padlink pair`"
        );
        Ok(())
    }
}

impl Using {
    fn sends_sound(&self) -> bool {
        self.sound_file.is_some() || self.sound_from.is_some()
    }
}
