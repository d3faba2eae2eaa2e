//! `share`, `use` and `up`: this computer's node, in the foreground.

mod args;
mod class_rules;
mod device_filter;
mod dsu;
pub(crate) mod feed;
mod feedback_commands;
mod internet;
mod keep_awake;
mod low_latency;
mod notifications;
mod observer;
mod peer_argument;
mod role;
mod signals;
mod sinks;
mod sound;
mod sources;
mod stdin_handler;
mod supervisor;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use padlink_hw::priority::{self, Urgency};
use padlink_link::wire::beacon;
use padlink_link::{Config, Destination, Node};
use padlink_net::{DataThread, Sockets, beacon_socket, run_node_with};

pub(crate) use args::Args;
pub(crate) use class_rules::ClassRules;
pub(crate) use internet::open_internet;
use notifications::Notifications;
use observer::{Goal, NodeObserver};
pub(crate) use peer_argument::parse_peer;
pub(crate) use role::Role;
pub(crate) use signals::termination;
use sinks::Sinks;
pub(crate) use sound::WithSpeakers;
use sources::Sources;
use supervisor::RunMode;

use crate::control::{RunState, Server};
use crate::home::Home;
use crate::output::{
    Console, EventFormatter, EventPrinter, explain_bind, explain_no_discovery, printable,
    require_internet_feature,
};

pub(crate) async fn run(home: &Home, role: Role, args: &Args) -> anyhow::Result<ExitCode> {
    args.check_role(role);
    let peer = parse_peer(&args.peer);
    if args.internet || peer.as_ref().is_some_and(|peer| peer.code().is_some()) {
        require_internet_feature()?;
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
    lock.write_settings_template();
    let settings = home.settings()?;
    let store = lock.pairings_file();
    let pairings = store.load()?;
    let identity = home.unlock_identity(&home.identity_or_new()?, &args.password, args.json)?;
    // Signals are caught only from here on, so that Ctrl-C still ends a password prompt.
    let signalled = termination()?;
    args.sources.check()?;
    if settings.real_time {
        priority::enable();
    }
    let sinks =
        if role == Role::Owner { Sinks::default() } else { Sinks::open(&args.sinks, console)? };
    let sound = sound::Sender::open(&args.sound)?;
    let bind = args.bind.or(settings.bind);
    let sockets = Sockets::bind(bind, args.port.unwrap_or(settings.port)).map_err(explain_bind)?;
    let port = sockets.port;
    let inbox = sockets.inbox.clone();
    let internet = open_internet(home, &settings, &sockets)?;
    let control = Server::listen(home)?;

    let mode = if args.service {
        RunMode::Service
    } else if io::stdin().is_terminal() {
        RunMode::Interactive
    } else {
        RunMode::Script
    };
    let interactive = mode == RunMode::Interactive;
    let peer_with_timeout =
        peer.as_ref().filter(|_| mode == RunMode::Script).map(ToString::to_string);
    let state = Arc::new(RunState::default());
    let notifications = Arc::new(Notifications::default());
    let printer = EventPrinter::new(
        console.clone(),
        EventFormatter::new(port, peer_with_timeout),
        args.sinks.print,
    );
    let goal = match &peer {
        Some(peer) => Goal::Dial(peer.to_string()),
        None if role == Role::Owner || args.json || args.internet => Goal::None,
        None => Goal::Browse { menu: interactive },
    };
    let observer = NodeObserver::new(
        printer,
        console.clone(),
        state.clone(),
        notifications.clone(),
        goal,
        role,
    );
    let mut ports = sockets.into_ports(Box::new(store), Box::new(observer));
    match settings.discovery.then(|| beacon_socket(bind, beacon::PORT)) {
        Some(Ok(Some(socket))) => ports = ports.with_beacons(socket, port),
        Some(Err(error)) => console.warn(&explain_no_discovery(&error)),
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
    config.decline_unused_motion = !args.sinks.serves_dsu();
    config.auto_reconnect = settings.auto_reconnect;
    let open_pairing = args.pair || interactive || (pairings.peers.is_empty() && !args.service);
    let node = Node::new(identity, pairings, config, ports);
    tracing::debug!(home = ?home.path(), ?bind, port, open_pairing, "listening");
    console.print_ready(port, node.fingerprint());

    let _printed_sensors = args.sinks.print.then(|| state.sensor_users.add(&node));

    // A device's input passes through these hubs on its way to the node.
    let hub = Arc::new(state.tap.wrap(node.clone()));
    let speaker = args.sound.speaker.clone();
    let hub = Arc::new(WithSpeakers { hub, speaker, console: console.clone() });
    let sources = match role {
        Role::Consumer => None,
        _ => Some(Sources::start(&args.sources, &settings, hub, console, &notifications)?),
    };
    if let Some(sound) = sound {
        sound.start(node.clone(), console.clone())?;
    }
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
            if args.only { node.connect_only(peer) } else { node.connect(peer) }
        }
        None if args.internet => console.say("Making a code."),
        None => console.say(&role.connect_hint(&name, bind, port)),
    }

    let mut stay_awake = keep_awake::inhibitor(node.clone());
    let follow_use = |ids_in_use: &BTreeSet<String>| {
        stay_awake(!ids_in_use.is_empty());
        sources.iter().for_each(|sources| sources.set_in_use(ids_in_use));
    };
    let mut status = ExitCode::SUCCESS;
    let supervise = async {
        tokio::select! {
            () = signalled => {}
            () = state.stop_requested.notified() => {}
            () = console.stdout_closed() => {}
            () = supervisor::wait_for_failure(&node, &notifications, mode) => status = ExitCode::FAILURE,
            () = control.serve(node.clone(), state.clone(), claims, name.clone(), port) => {}
            () = supervisor::follow_use(&notifications, follow_use) => {}
            () = supervisor::explain_idle_links(&node, &notifications, console), if role == Role::Consumer => {}
            () = low_latency::follow_links(&node, &inbox) => {}
            () = stdin_handler::run(&node, console, &state) => {}
        }
        node.stop();
        std::future::pending().await
    };
    // This thread carries the input that goes through a relay.
    priority::raise_this_thread(Urgency::Support);
    let raise = |thread| match thread {
        DataThread::Datagrams => priority::raise_this_thread(Urgency::Arrival),
        _ => priority::raise_this_thread(Urgency::Input),
    };
    tokio::select! {
        result = run_node_with(&node, &inbox, raise) => result?,
        () = supervise => {}
    }
    // Dropped last, so that the motors get the stop commands that closing the links produced.
    drop(sources);
    save_at_exit(&node).await?;
    Ok(status)
}

/// A last try at any save that has been failing.
async fn save_at_exit(node: &Node) -> anyhow::Result<()> {
    const TIMEOUT: Duration = Duration::from_secs(3);
    let saved = tokio::time::timeout(TIMEOUT, node.save())
        .await
        .unwrap_or_else(|elapsed| Err(elapsed.into()));
    saved.context("changes to the pairings are lost, so a computer that was revoked is trusted again at the next start")
}

fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
