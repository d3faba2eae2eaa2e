//! The public handles through which a shell lets browsers act as pads.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use tokio::sync::mpsc;

use super::core::Core;
use crate::browser::{NodeMessage, PageMessage, VisitId};

/// A node's way in for browsers, from [`Node::browser_door`](crate::Node::browser_door).
///
/// The shell serves the pad page, and makes a [`PageConnection`] for each of its WebSockets. A new
/// browser raises an [`Event::Confirm`](crate::Event::Confirm), whether or not pairing is open, if
/// it has the link's secret. Once approved it is a [`Peer`](crate::Peer), and needs no secret.
#[derive(Clone)]
pub struct BrowserDoor {
    pub(super) core: Arc<Core>,
}

impl BrowserDoor {
    /// Starts to take browsers, or renews the link. Returns the secret that new ones must bring.
    pub fn open(&self) -> String {
        self.core.update_part(|parts| parts.browsers.renew_link())
    }

    /// The link's secret, unless the door is closed.
    pub fn secret(&self) -> Option<String> {
        self.core.read(|parts| parts.browsers.link_secret().map(str::to_owned))
    }

    /// Sends every page away, and takes no more. The browsers stay paired.
    pub fn close(&self) {
        self.core.update_part(|parts| parts.browsers.close());
    }

    /// Takes a page that has connected `from` there, to our address `at`.
    pub fn connect(&self, from: SocketAddr, at: IpAddr) -> PageConnection {
        let (id, to_send) =
            self.core.update_part(|parts| parts.browsers.accept(parts.now, from, at));
        PageConnection { core: self.core.clone(), id, to_send }
    }
}

/// One page's messages, in both directions. Drop it when the connection closes.
pub struct PageConnection {
    core: Arc<Core>,
    id: VisitId,
    to_send: mpsc::Receiver<NodeMessage>,
}

impl PageConnection {
    /// Takes a message from the page. Unless it ends a very short tap, its input has been shown or
    /// sent on when this returns.
    pub fn handle_message(&self, message: PageMessage) {
        self.core.handle_page_message(self.id, message);
    }

    /// Takes the place of a message that could not be read. The page is told the `cause`,
    /// and sent away.
    pub fn handle_unreadable(&self, cause: &str) {
        self.core.update_part(|parts| parts.browsers.handle_unreadable(self.id, cause));
    }

    /// The next message for the page, or `None` when the connection is to be closed. Cancelling
    /// loses nothing.
    pub async fn next_message(&mut self) -> Option<NodeMessage> {
        self.to_send.recv().await
    }
}

impl Drop for PageConnection {
    fn drop(&mut self) {
        self.core.update_part(|parts| parts.browsers.handle_closed(self.id));
    }
}
