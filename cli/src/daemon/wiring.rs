//! Everything around the node that its settings decide, kept in line with them as they change.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use padlink_core::sync::Mutex;
use padlink_hw::LocalPadWatcher;
use padlink_link::ports::DeviceHub;
use padlink_link::{Config, Node, Recipient};

use super::Notifications;
use super::device_filter::DeviceFilter;
use super::feed::{self, Feed};
use super::sinks::Sinks;
use super::sound::{self, Sending, WithSpeakers};
use super::sources::Sources;
use crate::control::{Reconfigure, Reconfigured, Setup};
use crate::home::{Home, SettingValues, Settings};
use crate::output::{Console, require_internet_feature};
use crate::web::{PadListener, Pages};

/// These decide the node's sockets, threads, output and drivers, which last as long as it does.
const FIXED_AT_START: [&str; 6] = ["port", "discovery", "real_time", "print", "usb", "haptics"];
/// So do these, which also decide whom it contacts once the internet is asked for.
const ROUTE_TO_INTERNET: [&str; 6] =
    ["bind", "stun_servers", "relays", "relay_ca", "dht_routers", "port_mapping"];

pub(super) struct Wiring {
    context: Context,
    running: Mutex<Running>,
    setup: Mutex<Setup>,
}

/// What stays the same for the whole run.
pub(super) struct Context {
    pub(super) home: Home,
    pub(super) node: Node,
    /// The way in to that node for devices.
    pub(super) hub: Arc<dyn DeviceHub>,
    pub(super) sinks: Sinks,
    pub(super) pages: Arc<Pages>,
    pub(super) console: Console,
    pub(super) notifications: Arc<Notifications>,
}

struct Running {
    settings: Settings,
    /// What the file said when it was last read, as far as that has been taken up.
    in_file: Settings,
    sources: Option<Sources>,
    /// A feed waits on its file, so it cannot be stopped.
    started_feeds: BTreeSet<PathBuf>,
    sound: Option<Sending>,
    local_pads: Option<LocalPadWatcher>,
}

/// What has been opened for new settings, before anything is changed.
pub(super) struct Prepared {
    sound: Option<sound::Sender>,
    /// There is one if the pad page is to be served from a new port.
    pad_listener: Option<PadListener>,
}

/// Checks the files that `settings` name, and opens what they need. If it fails, nothing changes.
pub(super) fn prepare(
    settings: &Settings,
    old: Option<&Settings>,
    started_feeds: &BTreeSet<PathBuf>,
    sinks: &Sinks,
    console: &Console,
) -> anyhow::Result<Prepared> {
    if settings.internet || dials_a_code(settings) {
        require_internet_feature()?;
    }
    if settings.role.shares() {
        let mut new_feeds = settings.feeds.iter().filter(|it| !started_feeds.contains(&whole(it)));
        new_feeds.try_for_each(|path| feed::check(path))?;
    }
    let sound = if settings.role.consumes() { sound::Sender::open(settings)? } else { None };
    let new_port = settings.web.filter(|_| old.is_none_or(|old| old.web != settings.web));
    let pad_listener = new_port.map(|port| PadListener::bind(settings.bind, port)).transpose()?;
    sinks.follow(settings, console)?;
    Ok(Prepared { sound, pad_listener })
}

fn dials_a_code(settings: &Settings) -> bool {
    settings.peer.as_ref().is_some_and(|peer| peer.code().is_some())
}

/// The one spelling of a feed's path, by which it is known to have been started.
fn whole(feed: &Path) -> PathBuf {
    path::absolute(feed).unwrap_or_else(|_| feed.to_owned())
}

/// Sets all of the engine's config that the settings decide.
pub(super) fn configure_engine(config: &mut Config, settings: &Settings, sinks: &Sinks) {
    let has_virtual_pads = sinks.has_virtual_pads();
    config.name = computer_name(settings);
    config.consume = settings.role.consumes();
    config.share = settings.role.shares();
    config.auto_reconnect = settings.auto_reconnect;
    config.switch_chord = settings.chord;
    config.decline_unused_motion = settings.dsu.is_none();
    config.make_pads = has_virtual_pads || settings.dsu.is_some();
    // On Windows, keyboards and mice need no driver.
    config.make_desktop_devices = has_virtual_pads || (cfg!(windows) && !settings.print);
    config.pad_model = Some(settings.model);
    config.players_ahead = settings.players;
    config.stand_ins = has_virtual_pads && settings.match_players;
}

pub(super) fn computer_name(settings: &Settings) -> String {
    let chosen = settings.name.clone().filter(|name| !name.trim().is_empty());
    chosen.unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned())
}

impl Wiring {
    /// Starts all that `settings` call for, around a node that was configured by them.
    pub(super) fn start(
        context: Context,
        (settings, in_file): (Settings, Settings),
        prepared: Prepared,
    ) -> anyhow::Result<Self> {
        let mut running = Running {
            settings,
            in_file,
            sources: None,
            started_feeds: BTreeSet::new(),
            sound: None,
            local_pads: None,
        };
        running.follow(&context, None, prepared)?;
        Ok(Self { setup: running.setup().into(), running: running.into(), context })
    }

    /// Tells the readers which devices a consumer uses, and which have been taken back. If they are
    /// being replaced, that ends with another notification.
    pub(super) fn set_in_use(&self, ids: &BTreeSet<String>) {
        let Some(running) = self.running.try_lock() else { return };
        let Some(sources) = &running.sources else { return };
        sources.set_in_use(ids);
        let shared = self.context.node.status().shared.into_iter();
        let taken_back = shared.filter(|device| device.recipient == Recipient::Nobody);
        sources.set_taken_back(&taken_back.map(|device| device.info.id).collect());
    }

    /// Stops the motors, and removes the virtual devices.
    pub(super) fn close(&self) {
        let mut running = self.running.lock();
        running.local_pads = None;
        running.sound = None;
        running.sources = None;
        self.context.pages.close();
        self.context.sinks.close();
    }

    fn change(
        &self,
        make: impl FnOnce(&mut Running) -> anyhow::Result<Reconfigured>,
    ) -> anyhow::Result<Reconfigured> {
        let mut running = self.running.lock();
        let result = make(&mut running);
        *self.setup.lock() = running.setup();
        drop(running);
        self.context.notifications.devices_in_use.send_modify(|_| {});
        result
    }
}

impl Reconfigure for Wiring {
    fn configure(&self, changes: &SettingValues) -> anyhow::Result<Reconfigured> {
        self.change(|running| {
            let wanted = running.settings.with(changes)?;
            let fixed = running.keys_needing_restart(&wanted);
            ensure!(
                fixed.is_empty(),
                "`{}` cannot change that way while padlink runs. Run `padlink stop`, and start it again",
                fixed.join("` and `")
            );
            running.change_to(&self.context, wanted)
        })
    }

    fn reload(&self) -> anyhow::Result<Reconfigured> {
        self.change(|running| {
            let in_file = self.context.home.settings()?;
            let mut changes = in_file.differences_from(&running.in_file);
            let awaiting_restart = running.keys_needing_restart(&running.settings.with(&changes)?);
            changes.retain(|key, _| !awaiting_restart.contains(key));
            let wanted = running.settings.with(&changes)?;
            let outcome = running.change_to(&self.context, wanted)?;
            // What awaits a restart still counts as a change, and so is reported again.
            running.in_file = running.in_file.with(&changes)?;
            Ok(Reconfigured { awaiting_restart, ..outcome })
        })
    }

    fn setup(&self) -> Setup {
        self.setup.lock().clone()
    }
}

impl Running {
    fn setup(&self) -> Setup {
        let claims = self.sources.as_ref().map(Sources::claims).unwrap_or_default();
        let Settings { role, bind, .. } = self.settings;
        Setup { name: computer_name(&self.settings), role, bind, claims }
    }

    fn keys_needing_restart(&self, wanted: &Settings) -> Vec<String> {
        let needs_restart = |key: &String| match key.as_str() {
            // Servers that have been told of us cannot be made to forget.
            "internet" => !wanted.internet,
            "feeds" => {
                !self.started_feeds.is_subset(&wanted.feeds.iter().map(|it| whole(it)).collect())
            }
            key => FIXED_AT_START.contains(&key) || ROUTE_TO_INTERNET.contains(&key),
        };
        let changed = Vec::from_iter(wanted.differences_from(&self.settings).into_keys());
        // Going online now would use the servers and the address that the same edit has replaced.
        let has_new_route = changed.iter().any(|key| ROUTE_TO_INTERNET.contains(&key.as_str()));
        let goes_online = |key: &str| key == "internet" || (key == "peer" && dials_a_code(wanted));
        let must_wait = |key: &String| needs_restart(key) || (has_new_route && goes_online(key));
        changed.into_iter().filter(must_wait).collect()
    }

    fn change_to(&mut self, context: &Context, wanted: Settings) -> anyhow::Result<Reconfigured> {
        let changed: Vec<_> = wanted.differences_from(&self.settings).into_keys().collect();
        if !changed.is_empty() {
            let Context { sinks, console, .. } = context;
            let prepared =
                prepare(&wanted, Some(&self.settings), &self.started_feeds, sinks, console)?;
            let old = std::mem::replace(&mut self.settings, wanted);
            self.follow(context, Some(&old), prepared)?;
        }
        Ok(Reconfigured { settings: self.settings.values(), changed, awaiting_restart: Vec::new() })
    }

    /// Brings everything into line with the settings, which were `old` until now.
    fn follow(
        &mut self,
        context: &Context,
        old: Option<&Settings>,
        Prepared { sound, pad_listener }: Prepared,
    ) -> anyhow::Result<()> {
        // Before all that can fail, so that a page which has been turned off is off.
        if old.and_then(|old| old.web) != self.settings.web {
            context.pages.serve_pad_page(pad_listener)?;
        }
        // Before the engine's config, so that any pads that are made ahead come after the local ones.
        self.follow_local_pads(context)?;
        context.node.reconfigure(|config| configure_engine(config, &self.settings, &context.sinks));

        let sound_of = |it: &Settings| {
            (it.role.consumes(), it.sound_file.clone(), it.sound_from.clone(), it.sound_to)
        };
        if old.map(sound_of) != Some(sound_of(&self.settings)) {
            let start =
                |sound: sound::Sender| sound.start(context.node.clone(), context.console.clone());
            self.sound = sound.map(start).transpose()?;
        }
        self.follow_sources(context, old)?;
        self.start_new_feeds(context)?;
        self.follow_peer(&context.node, old);
        Ok(())
    }

    fn follow_local_pads(&mut self, Context { node, sinks, .. }: &Context) -> anyhow::Result<()> {
        let Settings { role, match_players, .. } = self.settings;
        let is_wanted = role.consumes() && match_players && sinks.has_virtual_pads();
        if is_wanted && self.local_pads.is_none() {
            let node = node.clone();
            self.local_pads = Some(LocalPadWatcher::start(move |pads| node.set_local_pads(pads))?);
        } else if !is_wanted && self.local_pads.take().is_some() {
            node.set_local_pads(Vec::new());
        }
        Ok(())
    }

    /// A consumer keeps its pads through this, as through a replug.
    fn follow_sources(&mut self, context: &Context, old: Option<&Settings>) -> anyhow::Result<()> {
        let choice_of = |it: &Settings| {
            let reads_hardware = it.role.shares() && it.feeds.is_empty();
            reads_hardware
                .then(|| (it.devices.clone(), it.classes.clone(), it.exclusive, it.speaker.clone()))
        };
        let choice = choice_of(&self.settings);
        if old.is_some_and(|old| choice_of(old) == choice) {
            return Ok(());
        }
        let shared_ids = || context.node.status().shared.into_iter().map(|device| device.info.id);
        let before: BTreeSet<_> = shared_ids().collect();
        // A process can have only one reader of gamepads.
        self.sources = None;
        if choice.is_some() {
            let hub = self.hub_with_speakers(context);
            self.sources = Some(Sources::start(&self.settings, hub, &context.console)?);
        }
        for id in before.difference(&shared_ids().collect()) {
            context.node.withdraw(id);
        }
        Ok(())
    }

    fn start_new_feeds(&mut self, context: &Context) -> anyhow::Result<()> {
        let console = &context.console;
        for path in self.settings.feeds.iter().filter(|_| self.settings.role.shares()) {
            if !self.started_feeds.insert(whole(path)) {
                continue;
            }
            let hub = self.hub_with_speakers(context);
            let feed = Feed {
                path: path.clone(),
                hub: Arc::new(DeviceFilter::new(hub, Vec::new(), console.clone())),
                console: console.clone(),
                origin: context.notifications.first_served.clone(),
            };
            // Only a feed that the node was started for is worth ending the run over.
            let notifications = context.notifications.clone();
            let is_essential = context.notifications.is_wired.get().is_none();
            feed.start(move || {
                if is_essential {
                    notifications.fatal.notify_one()
                }
            })?;
        }
        Ok(())
    }

    fn hub_with_speakers(&self, Context { hub, console, .. }: &Context) -> Arc<dyn DeviceHub> {
        let speaker = self.settings.speaker.clone();
        Arc::new(WithSpeakers { hub: hub.clone(), speaker, console: console.clone() })
    }

    fn follow_peer(&self, node: &Node, old: Option<&Settings>) {
        let Settings { peer, only, internet, .. } = &self.settings;
        if *internet && old.is_none_or(|old| !old.internet) {
            node.allow_internet();
        }
        if old.is_some_and(|old| (&old.peer, &old.only) == (peer, only)) {
            return;
        }
        if let Some(old_peer) = old.and_then(|old| old.peer.clone()) {
            node.stop_connecting(old_peer);
        }
        if !only {
            node.admit_everyone();
        }
        match peer.clone() {
            Some(peer) if *only => node.connect_only(peer),
            Some(peer) => node.connect(peer),
            None => {}
        }
    }
}
