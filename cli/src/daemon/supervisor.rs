//! Tasks that run beside the node and act on its state over time, such as deciding when to exit.

use std::collections::BTreeSet;
use std::future::pending;
use std::time::Duration;

use padlink_link::{Access, Node};
use tokio::time::{sleep, timeout};

use super::Notifications;
use crate::output::{Console, SCRIPT_DIAL_TIMEOUT, explain_no_pads, printable};

/// Before it exits, the node checks this often whether a pairing in progress has ended.
const ADMISSION_POLL: Duration = Duration::from_millis(100);
/// Our own pads' input raises no event, so idleness is checked this often. That is far shorter than
/// any system's sleep timeout.
const IDLE_POLL: Duration = Duration::from_secs(10);
/// A peer that has only just started may link before it has opened its pads.
const PAD_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Who started the node, which decides when it gives up on its PEER.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RunMode {
    /// A person at a terminal. They can press Ctrl-C, so only a refusal on either side ends the
    /// run.
    Interactive,
    /// A script, which needs an exit status. It also gives up after [`SCRIPT_DIAL_TIMEOUT`].
    Script,
    /// Never gives up, since the service manager would restart it and dial again.
    Service,
}

/// Tells `follower` the ids of our devices that a linked consumer uses: at each change, and again
/// every [`IDLE_POLL`]. Never completes.
pub(super) async fn follow_use(
    notifications: &Notifications,
    mut follower: impl FnMut(&BTreeSet<String>),
) {
    let mut devices_in_use = notifications.devices_in_use.subscribe();
    loop {
        let ids = devices_in_use.borrow_and_update().clone();
        follower(&ids);
        timeout(IDLE_POLL, devices_in_use.changed()).await.ok();
    }
}

/// Tells the user, once for each peer, that it is linked but brings no pad. Never completes.
pub(super) async fn explain_idle_links(
    node: &Node,
    notifications: &Notifications,
    console: &Console,
) {
    let mut seen = BTreeSet::new();
    loop {
        notifications.linked.notified().await;
        sleep(PAD_GRACE_PERIOD).await;
        let status = node.status();
        let mut labels = node.pairings().distinct_labels();
        for entry in status.peers.iter().filter(|entry| entry.link.is_some()) {
            let peer = entry.peer.public_key.fingerprint();
            let Some(label) = labels.remove(&peer) else { continue };
            let has_no_pads = status.remote.iter().all(|device| device.peer != peer);
            if !seen.insert(peer) || entry.access == Access::Kicked {
                continue;
            }
            if entry.access == Access::NotChosen {
                console.say(&printable(&format!("{label} is kept out by --only.")));
            } else if has_no_pads && !entry.peer.is_browser {
                console.say(&explain_no_pads(&label));
            }
        }
    }
}

/// Completes when the node should exit with a failure: after a fatal error, or when it gives up on
/// PEER without ever having linked.
pub(super) async fn wait_for_failure(node: &Node, notifications: &Notifications, mode: RunMode) {
    let timed_out = async {
        notifications.unreachable.notified().await;
        sleep(SCRIPT_DIAL_TIMEOUT).await;
    };
    let peer_failed = async {
        tokio::select! {
            () = notifications.refused.notified(), if mode != RunMode::Service => {}
            () = notifications.declined.notified(), if mode == RunMode::Interactive => {}
            () = timed_out, if mode == RunMode::Script => {}
            else => pending().await,
        }
        while node.status().admitting {
            sleep(ADMISSION_POLL).await;
        }
        let peers = node.status().peers;
        let is_linked = peers.iter().any(|entry| entry.link.is_some() && !entry.peer.is_browser);
        if is_linked || notifications.ever_linked.get().is_some() {
            pending::<()>().await;
        }
    };
    tokio::select! {
        () = notifications.fatal.notified() => {}
        () = peer_failed => {}
    }
}
