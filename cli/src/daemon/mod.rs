//! `share`, `use` and `up`: this computer's node, in the foreground.

mod args;
mod class_rules;
mod device_filter;
pub(crate) mod feed;
mod feedback_commands;
mod internet;
mod keep_awake;
mod low_latency;
mod notifications;
mod observer;
mod peer_argument;
mod signals;
mod sinks;
mod sound;
mod sources;
mod stdin_handler;
mod supervisor;
mod wiring;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use padlink_hw::priority::{self, Urgency};
use padlink_link::wire::beacon;
use padlink_link::{Config, Node};
use padlink_net::{DataThread, Sockets, beacon_socket, run_node_with};

pub(crate) use args::{Args, ModelName};
pub(crate) use class_rules::ClassRules;
pub(crate) use internet::open_internet;
use notifications::Notifications;
use observer::{Goal, NodeObserver};
pub(crate) use peer_argument::parse_peer;
pub(crate) use signals::termination;
use sinks::Sinks;
pub(crate) use sound::WithSpeakers;
use supervisor::RunMode;
use wiring::Wiring;

use crate::control::{RunState, Server};
use crate::home::{Home, Role, Settings};
use crate::output::{
    Console, EventFormatter, EventPrinter, explain_bind, explain_no_discovery, printable,
};
use crate::web::Pages;

pub(crate) async fn run(home: &Home, role: Role, args: &Args) -> anyhow::Result<ExitCode> {
    args.check_peer();
    serve(home, role, args, &Console::open(args.json)?).await
}

async fn serve(
    home: &Home,
    role: Role,
    args: &Args,
    console: &Console,
) -> anyhow::Result<ExitCode> {
    let lock = home.lock()?;
    lock.write_settings_template();
    let in_file = home.settings()?;
    let mut settings = in_file.clone();
    settings.role = role.or_setting(in_file.role);
    args.overrule(&mut settings);
    settings.check()?;
    let Settings { role, bind, ref peer, .. } = settings;
    let store = lock.pairings_file();
    let pairings = store.load()?;
    let identity = home.unlock_identity(&home.identity_or_new()?, &args.password, args.json)?;
    let sinks = Sinks::new(&settings, !args.service)?;
    // Signals are caught only from here on, so that Ctrl-C still ends a password prompt.
    let signalled = termination()?;
    if settings.real_time {
        priority::enable();
    }
    let prepared = wiring::prepare(&settings, None, &Default::default(), &sinks, console)?;
    let sockets = Sockets::bind(bind, settings.port).map_err(explain_bind)?;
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
    let state = Arc::new(RunState::new(console.open_question()));
    let notifications = Arc::new(Notifications::default());
    let printer = EventPrinter::new(
        console.clone(),
        EventFormatter::new(port, peer_with_timeout, mode == RunMode::Service),
        settings.print,
    );
    let goal = match peer {
        Some(peer) => Goal::Dial(peer.to_string()),
        None if role == Role::Owner || args.json || settings.internet => Goal::None,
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
    ports = ports.with_pads(Box::new(sinks.clone()));
    #[cfg(any(target_os = "linux", windows))]
    let ports =
        ports.with_desktop(Box::new(padlink_hw::VirtualKeyboardsAndMice::with_usb(sinks.usb())));
    let mut config = Config::new("");
    wiring::configure_engine(&mut config, &settings, &sinks);
    let knows_no_computer = pairings.peers.values().all(|peer| peer.is_browser);
    let open_pairing = args.pair || interactive || (knows_no_computer && !args.service);
    let node = Node::new(identity, pairings, config, ports);
    tracing::debug!(home = ?home.path(), ?bind, port, open_pairing, "listening");
    console.print_ready(port, node.fingerprint());

    let _printed_sensors = settings.print.then(|| state.sensor_users.add(&node));
    if open_pairing {
        node.open_pairing();
    }
    let greeting = match peer {
        Some(peer) if peer.code().is_some() => "Calling the computer that made that code.".into(),
        Some(peer) => printable(&format!("Looking for {peer}.")),
        None if settings.internet => "Making a code.".into(),
        None => role.connect_hint(&wiring::computer_name(&settings), bind, port),
    };
    let pages = Arc::new(Pages::new(home.clone(), node.browser_door(), console.clone()));
    let context = wiring::Context {
        home: home.clone(),
        node: node.clone(),
        hub: Arc::new(state.tap.wrap(node.clone())),
        sinks,
        pages: pages.clone(),
        console: console.clone(),
        notifications: notifications.clone(),
    };
    let wiring = Arc::new(Wiring::start(context, (settings, in_file), prepared)?);
    notifications.is_wired.set(()).ok();
    console.say(&greeting);

    let mut stay_awake = keep_awake::inhibitor(node.clone());
    let follow_use = |ids_in_use: &BTreeSet<String>| {
        stay_awake(!ids_in_use.is_empty());
        wiring.set_in_use(ids_in_use);
    };
    let mut status = ExitCode::SUCCESS;
    let supervise = async {
        tokio::select! {
            () = signalled => {}
            () = state.stop_requested.notified() => {}
            () = console.stdout_closed() => {}
            () = supervisor::wait_for_failure(&node, &notifications, mode) => status = ExitCode::FAILURE,
            () = control.serve(node.clone(), state.clone(), wiring.clone(), pages, port) => {}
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
    // Last, so that the motors get the stop commands that closing the links produced.
    wiring.close();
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
