//! What a running node keeps an eye on, for which one event is not enough.

use std::collections::BTreeSet;
use std::future::pending;
use std::time::Duration;

use padlink_link::Node;
use tokio::time::{sleep, timeout};

use super::cues::Cues;
use crate::present::{Console, SCRIPT_PATIENCE, no_pads};

/// How often a node that is about to give up looks whether a late pairing has ended.
const ADMISSION_POLL: Duration = Duration::from_millis(100);
/// Neither play nor a change of permissions raises an event. This is far below any system's wait
/// before it sleeps.
const USE_POLL: Duration = Duration::from_secs(10);
/// A peer that has only just started may link before it has opened its pads.
const PAD_PATIENCE: Duration = Duration::from_secs(1);

/// Who started the node, which decides when it gives up on its PEER.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    /// Can press Ctrl-C, and needs the shell back to try again.
    Person,
    /// Needs an exit status.
    Script,
    /// A service manager would only start it again, to pester the other computer.
    Nobody,
}

/// Keeps telling `follower` whether a linked consumer gets any of our devices. Never completes.
pub(super) async fn follow_use(node: &Node, cues: &Cues, mut follower: impl FnMut(bool)) {
    loop {
        follower(node.status().shared.iter().any(|device| !device.consumers.is_empty()));
        timeout(USE_POLL, cues.consumers_changed.notified()).await.ok();
    }
}

/// Says, once for each peer, that it has linked and brought no pad. Never completes.
pub(super) async fn explain_idle_links(node: &Node, cues: &Cues, console: &Console) {
    let mut seen = BTreeSet::new();
    loop {
        cues.linked.notified().await;
        sleep(PAD_PATIENCE).await;
        let status = node.status();
        for record in status.peers.iter().filter(|it| it.link.is_some()).map(|it| &it.peer) {
            let peer = record.public_key.fingerprint();
            if seen.insert(peer) && status.remote.iter().all(|device| device.peer != peer) {
                console.say(&no_pads(&record.label()));
            }
        }
    }
}

/// Completes when there is no point in running on.
pub(super) async fn failure(node: &Node, cues: &Cues, audience: Audience) {
    let gave_up = async {
        cues.unreachable.notified().await;
        sleep(SCRIPT_PATIENCE).await;
    };
    let in_vain = async {
        tokio::select! {
            () = cues.refused.notified(), if audience != Audience::Nobody => {}
            () = cues.declined.notified(), if audience == Audience::Person => {}
            () = gave_up, if audience == Audience::Script => {}
            else => pending().await,
        }
        while node.status().admitting {
            sleep(ADMISSION_POLL).await;
        }
        let is_linked = node.status().peers.iter().any(|it| it.link.is_some());
        if is_linked || cues.ever_linked.get().is_some() {
            pending::<()>().await;
        }
    };
    tokio::select! {
        () = cues.fatal.notified() => {}
        () = in_vain => {}
    }
}
