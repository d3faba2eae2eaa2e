//! Callbacks run after the node's lock is released. So they may call the node, and a slow observer
//! holds up no pad.
#![cfg(feature = "link")]

#[path = "support/nodes.rs"]
mod nodes;

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use nodes::{PadCallback, Parts, plug};
use padlink_link::ports::{DeviceHub, DeviceKey};
use padlink_link::wire::input::{InputState, button};
use padlink_link::{Event, Node, Observer};
use tokio::runtime::Runtime;

/// A deadlock fails the test after this long.
const TIMEOUT: Duration = Duration::from_secs(20);

struct OnEvent<F>(F);

impl<F: FnMut(Event<'_>) + Send> Observer for OnEvent<F> {
    fn event(&mut self, event: Event<'_>) {
        self.0(event);
    }
}

/// An owner with one pad, and a consumer that dials it.
struct Linked {
    owner: Node,
    consumer: Node,
    pad: DeviceKey,
}

/// `customise` sets the consumer's ports, and is given a cell that will hold the consumer.
fn link(customise: impl FnOnce(&mut Parts, Arc<OnceLock<Node>>)) -> Linked {
    // It is never shut down, since that would wait for a thread that a failed test has deadlocked.
    let runtime = Box::leak(Box::new(
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .expect("a runtime starts"),
    ));
    let runtime: &'static Runtime = runtime;
    let bind = || Parts::bind(runtime, Ipv4Addr::LOCALHOST.into()).expect("loopback binds");
    let mut owner = bind();
    let mut consumer = bind();
    owner.pair_with(&mut consumer);
    let cell = Arc::new(OnceLock::new());
    customise(&mut consumer, cell.clone());

    let address = owner.address;
    let [owner, consumer] = [owner, consumer].map(|parts| {
        let inbox = parts.sockets.inbox.clone();
        let node = parts.assemble();
        let running = node.clone();
        runtime.spawn(async move { padlink_net::run_node(&running, &inbox).await });
        node
    });
    cell.set(consumer.clone()).ok();
    let pad = plug(&owner, "pad").expect("it is the first");
    consumer.connect(address.into());
    std::thread::spawn(|| runtime.block_on(std::future::pending::<()>()));
    Linked { owner, consumer, pad }
}

fn pressed() -> InputState {
    let mut state = InputState::default();
    state.buttons.set(button::SOUTH, true);
    state
}

#[test]
fn an_observer_and_a_virtual_pad_may_call_the_node() {
    let (from_observer, observer_saw) = channel();
    let (from_pad, pad_saw) = channel();
    let _linked = link(|consumer, cell| {
        let node = cell.clone();
        consumer.observer = Box::new(OnEvent(move |event: Event<'_>| {
            if let Event::DeviceAdded { .. } = event {
                node.wait().open_pairing();
                from_observer.send(node.wait().status()).ok();
            }
        }));
        consumer.pads =
            Box::new(PadCallback(move |_: &InputState| _ = from_pad.send(cell.wait().status())));
    });

    assert!(observer_saw.recv_timeout(TIMEOUT).unwrap().pairing_open);
    assert_eq!(pad_saw.recv_timeout(TIMEOUT).unwrap().remote.len(), 1);
}

#[test]
fn the_closure_of_edit_peer_may_call_the_node() {
    let Linked { owner, consumer, .. } = link(|_, _| ());
    let (done, finished) = channel();
    std::thread::spawn(move || {
        let edit = consumer.edit_peer(owner.fingerprint(), |peer| {
            peer.name = format!("one of {}", consumer.status().peers.len());
        });
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(edit).unwrap();
        done.send(consumer.pairings().peers[&owner.fingerprint()].name.clone())
    });

    assert_eq!(finished.recv_timeout(TIMEOUT).unwrap(), "one of 1");
}

fn is_on_plugger() -> bool {
    std::thread::current().name() == Some("plugger")
}

#[test]
fn an_observer_that_is_stuck_on_one_thread_holds_up_no_pad_and_gives_that_thread_no_more_work() {
    let (from_observer, observer_saw) = channel();
    let (release, released) = channel::<()>();
    let (from_pad, pad_saw) = channel();
    let got_stuck = Arc::new(AtomicBool::new(false));
    let is_stuck = got_stuck.clone();
    let Linked { owner, consumer, pad } = link(|consumer, _| {
        let mut released = Some(released);
        consumer.observer = Box::new(OnEvent(move |event: Event<'_>| match event {
            Event::Placed { .. } => _ = from_observer.send("placed"),
            Event::Input { .. } if is_on_plugger() => {
                _ = from_observer.send("input, on the plugger")
            }
            Event::Input { .. } => _ = from_observer.send("input"),
            Event::ConsumersChanged { .. } if is_on_plugger() => {
                if let Some(released) = released.take() {
                    is_stuck.store(true, Ordering::Relaxed);
                    from_observer.send("stuck").ok();
                    released.recv().ok();
                }
            }
            _ => {}
        }));
        consumer.pads =
            Box::new(PadCallback(move |state: &InputState| _ = from_pad.send(state.clone())));
    });
    assert_eq!(observer_saw.recv_timeout(TIMEOUT), Ok("placed"));

    // Plugging a pad in raises an event, which another thread may happen to deliver.
    let plug_until_stuck = move || {
        for id in (0..250).take_while(|_| !got_stuck.load(Ordering::Relaxed)) {
            plug(&consumer, id).unwrap();
        }
    };
    std::thread::Builder::new().name("plugger".into()).spawn(plug_until_stuck).unwrap();
    assert_eq!(observer_saw.recv_timeout(TIMEOUT), Ok("stuck"));
    owner.input(pad, &pressed());

    while pad_saw.recv_timeout(TIMEOUT).expect("the press never came") != pressed() {}
    assert!(observer_saw.try_recv().is_err(), "the input event waits for the observer");
    drop(release);
    assert_eq!(observer_saw.recv_timeout(TIMEOUT), Ok("input"));
}
