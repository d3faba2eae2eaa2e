//! `share`, `use` and `up`: this computer's node, in the foreground.

mod args;
mod awake;
mod commands;
mod cues;
mod dsu;
mod role;
mod shelf;
mod sinks;
mod sound;
mod sources;
mod stdin;
mod vigil;
mod watcher;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use padlink_link::wire::beacon;
use padlink_link::{Config, Destination, Node};
use padlink_net::{Sockets, beacon_socket, run_node};

pub(crate) use args::Args;
pub(crate) use cues::Cues;
pub(crate) use role::Role;
use sinks::Sinks;
pub(crate) use sound::WithSpeakers;
use sources::Sources;
use vigil::Audience;
use watcher::{Purpose, Watcher};

use crate::control::Server;
use crate::home::Home;
use crate::present::{Console, Narrator, Presenter, explain_bind, no_discovery};
use crate::signals::termination;
use crate::text::printable;
use crate::{internet, peer_words};

pub(crate) async fn run(home: &Home, role: Role, args: &Args) -> anyhow::Result<ExitCode> {
    args.check_role(role);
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
    let sinks =
        if role == Role::Owner { Sinks::default() } else { Sinks::open(&args.sinks, console)? };
    let sound = sound::Sender::open(&args.sound)?;
    let bind = args.bind.or(settings.bind);
    let sockets = Sockets::bind(bind, args.port.unwrap_or(settings.port)).map_err(explain_bind)?;
    let (port, inbox) = (sockets.port, sockets.inbox.clone());
    let internet = internet::open(home, &settings, &sockets)?;
    let control = Server::listen(home)?;

    let audience = match args.service {
        true => Audience::Nobody,
        false if io::stdin().is_terminal() => Audience::Person,
        false => Audience::Script,
    };
    let attended = audience == Audience::Person;
    let impatient_with =
        peer.as_ref().filter(|_| audience == Audience::Script).map(ToString::to_string);
    let cues = Arc::new(Cues::default());
    let presenter =
        Presenter::new(console.clone(), Narrator::new(port, impatient_with), args.sinks.print);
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
    let name = args.name.clone().or(settings.name.clone()).filter(|name| !name.trim().is_empty());
    let name = name.unwrap_or_else(host_name);
    let mut config = Config::new(&name);
    config.consume = role != Role::Owner;
    config.auto_reconnect = settings.auto_reconnect;
    let open_pairing = args.pair || attended || (pairings.peers.is_empty() && !args.service);
    let node = Node::new(identity, pairings, config, ports);
    tracing::debug!(home = ?home.path(), ?bind, port, open_pairing, "listening");
    console.ready(port, node.fingerprint());

    let share = |hub| Sources::start(&args.sources, &settings, hub, console, &cues);
    let activity = awake::Activity::default();
    let hub = Arc::new(activity.before(cues.tap.before(node.clone())));
    let chosen = args.sound.speaker.clone();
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
        None => console.say(&role.invitation(&name, bind, port)),
    }

    let mut stay_awake = awake::follow(activity);
    let follow_use = |in_use| {
        stay_awake(in_use);
        sources.iter().for_each(|sources| sources.set_in_use(in_use));
    };
    let mut status = ExitCode::SUCCESS;
    let supervise = async {
        tokio::select! {
            () = signalled => {}
            () = console.out.closed() => {}
            () = vigil::failure(&node, &cues, audience) => status = ExitCode::FAILURE,
            () = control.serve(node.clone(), cues.clone(), claims, name.clone(), port) => {}
            () = vigil::follow_use(&node, &cues, follow_use) => {}
            () = vigil::explain_idle_links(&node, &cues, console), if role == Role::Consumer => {}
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

fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
