//! `share`, `use` and `up`: this computer's node, in the foreground.

mod args;
mod awake;
mod commands;
mod cues;
mod dsu;
mod shelf;
mod signals;
mod sinks;
mod sound;
mod sources;
mod stdin;
mod watcher;

use std::io::{self, IsTerminal};
use std::net::IpAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use clap::error::ErrorKind;
use padlink_link::wire::beacon;
use padlink_link::{Config, DEFAULT_PORT, Destination, Node};
use padlink_net::{BindError, Sockets, beacon_socket, run_node};

pub(crate) use args::Args;
pub(crate) use cues::Cues;
pub(crate) use signals::termination;
use sinks::Sinks;
pub(crate) use sound::WithSpeakers;
use sources::Sources;
use watcher::{Purpose, Watcher};

use crate::control::Server;
use crate::home::Home;
use crate::present::{Console, Narrator, Presenter, no_discovery};
use crate::text::printable;
use crate::{internet, peer_words};

/// Off a terminal nobody is there to give up, so an unpaired computer is tried only this long.
const SCRIPT_PATIENCE: Duration = Duration::from_secs(5);

/// Which way devices go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Owner,
    Consumer,
    Both,
}

impl Role {
    /// The command that suits the other computer.
    fn counterpart(self) -> &'static str {
        match self {
            Self::Owner => "use",
            Self::Consumer => "share",
            Self::Both => "up",
        }
    }
}

pub(crate) async fn run(home: &Home, role: Role, args: &Args) -> anyhow::Result<ExitCode> {
    if role == Role::Consumer && args.sources.are_given() {
        let advice =
            "`padlink use` shares nothing. For --feed, --device or --exclusive, run `padlink up`\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, advice).exit();
    }
    let peer = peer_words::destination(&args.peer);
    if args.internet || peer.as_ref().is_some_and(|peer| peer.code().is_some()) {
        internet::require()?;
    }
    serve(home, role, peer, args, &Console::open(args.json)?).await
}

async fn serve(
    home: &Home,
    role: Role,
    peer: Option<Destination>,
    args: &Args,
    console: &Console,
) -> anyhow::Result<ExitCode> {
    let lock = home.lock()?;
    lock.offer_settings();
    let settings = home.settings()?;
    let store = lock.pairings_file();
    let pairings = store.load()?;
    let identity = crate::identity::load(home, &args.password, args.json)?;
    // Only now, so that a signal still ends a password prompt.
    let signalled = termination()?;
    args.sources.check()?;
    let sinks = if role == Role::Owner { Sinks::default() } else { open_sinks(args, console)? };
    let sound = sound::Sender::open(&args.sound)?;
    let bind = args.bind.or(settings.bind);
    let sockets = Sockets::bind(bind, args.port.unwrap_or(settings.port)).map_err(explain_bind)?;
    let (port, inbox) = (sockets.port, sockets.inbox.clone());
    let internet = internet::open(home, &settings, &sockets)?;
    let control = Server::listen(home)?;

    let attended = io::stdin().is_terminal() && !args.service;
    let impatient = !(attended || args.service);
    let impatient_with = peer.as_ref().filter(|_| impatient).map(ToString::to_string);
    let cues = Arc::new(Cues::new());
    let presenter =
        Presenter::new(console.clone(), Narrator::new(impatient_with), args.sinks.print);
    let purpose = match &peer {
        Some(peer) => Purpose::Reach(peer.to_string()),
        None if role == Role::Owner || args.json || args.internet => Purpose::None,
        None => Purpose::Browse { menu: attended },
    };
    let watcher = Watcher::new(presenter, console.clone(), cues.clone(), purpose, role);
    let mut ports = sockets.into_ports(Box::new(store), Box::new(watcher));
    match settings.discovery.then(|| beacon_socket(bind, beacon::PORT)) {
        Some(Ok(Some(socket))) => ports = ports.with_beacons(socket, port),
        Some(Err(error)) => console.warn(&no_discovery(&error)),
        _ => {}
    }
    if let Some(internet) = internet {
        ports = ports.with_internet(internet);
    }
    if let Some(pads) = sinks.pads {
        ports = ports.with_pads(pads);
    }
    if let Some(desktop) = sinks.desktop {
        ports = ports.with_desktop(desktop);
    }
    let name = args.name.clone().or(settings.name).unwrap_or_else(host_name);
    let mut config = Config::new(&name);
    config.consume = role != Role::Owner;
    config.auto_reconnect = settings.auto_reconnect;
    let open_pairing = args.pair || attended || (pairings.peers.is_empty() && !args.service);
    let node = Node::new(identity, pairings, config, ports);
    tracing::debug!(home = ?home.path(), ?bind, port, open_pairing, "listening");
    console.ready(port, node.fingerprint());

    let share = |hub| Sources::start(&args.sources, settings.devices, hub, console, &cues);
    let (hub, chosen) = (Arc::new(cues.tap.before(node.clone())), args.sound.speaker.clone());
    let hub = Arc::new(WithSpeakers { hub, chosen, console: console.clone() });
    let sources = (role != Role::Consumer).then(|| share(hub)).transpose()?;
    sound.map(|sound| sound.start(node.clone(), console.clone())).transpose()?;
    let claims = sources.as_ref().map(Sources::claims).unwrap_or_default();
    if open_pairing {
        node.open_pairing();
    }
    if args.internet {
        node.allow_internet();
    }
    match peer {
        Some(peer) => {
            console.say(&match peer.code() {
                Some(_) => "Calling the computer that made that code.".to_owned(),
                None => printable(&format!("Looking for {peer}.")),
            });
            node.connect(peer);
        }
        None if args.internet => console.say("Making a code."),
        None => console.say(&invitation(role, &name, bind, port)),
    }

    let mut stay_awake = awake::switch();
    let follow_use = |in_use| {
        stay_awake(in_use);
        sources.iter().for_each(|sources| sources.set_in_use(in_use));
    };
    let mut status = ExitCode::SUCCESS;
    let supervise = async {
        tokio::select! {
            () = signalled => {}
            () = console.out.closed() => {}
            () = cues.failure(&node, impatient.then_some(SCRIPT_PATIENCE)) => status = ExitCode::FAILURE,
            () = control.serve(node.clone(), cues.clone(), claims, name.clone(), port) => {}
            () = cues.follow_use(&node, follow_use) => {}
            () = stdin::relay(&node, console, &cues) => {}
        }
        node.stop();
        std::future::pending().await
    };
    tokio::select! {
        result = run_node(&node, &inbox) => result?,
        () = supervise => {}
    }
    // Last, so that the stops that ending the links gave to the motors are played.
    drop(sources);
    Ok(status)
}

fn open_sinks(args: &Args, console: &Console) -> anyhow::Result<Sinks> {
    let opened = Sinks::open(&args.sinks);
    let Some(port) = args.dsu else { return Ok(opened?) };
    let mut sinks = opened.unwrap_or_else(|_| {
        console.warn("No virtual gamepads can be made, so only DSU serves. See `padlink doctor`.");
        Sinks::default()
    });
    sinks.pads = Some(dsu::serve(port, sinks.pads, console)?);
    Ok(sinks)
}

fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// The command to run on the other computer.
fn invitation(role: Role, name: &str, bind: Option<IpAddr>, port: u16) -> String {
    let verb = role.counterpart();
    let place = match bind.filter(|address| !address.is_unspecified()) {
        Some(address) => Destination::from(std::net::SocketAddr::new(address, port)).to_string(),
        None if port == DEFAULT_PORT => printable(name),
        None => format!("{}:{port}", printable(name)),
    };
    let place = shlex::try_quote(&place).unwrap_or_default();
    format!("On the other computer, run: padlink {verb} {place}")
}

pub(crate) fn explain_bind(error: BindError) -> anyhow::Error {
    let remedy = match error.error.kind() {
        io::ErrorKind::AddrInUse => "Stop the program that has it, or choose another with --port",
        io::ErrorKind::AddrNotAvailable => "Give --bind one of this computer's own addresses",
        io::ErrorKind::PermissionDenied => "Choose a --port of 1024 or above",
        _ => "Check --bind and --port",
    };
    anyhow!("{error}. {remedy}")
}
