//! The pad page's server. It only carries messages between each page and the engine.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use anyhow::anyhow;
use axum::Extension;
use axum::extract::WebSocketUpgrade;
use axum::routing::get;
use padlink_hw::priority::{self, Urgency};
use padlink_link::{BrowserDoor, PageConnection, PageMessage};
use serde_json::json;

use super::files;
use super::guard::Connection;
use super::server::{Server, Site};
use super::socket::{Incoming, Socket};
use crate::output::PadLink;

/// The pad page's port, taken before anything else is changed.
pub(crate) struct PadListener(TcpListener);

impl PadListener {
    /// With no `address`, it listens on every IPv4 one.
    pub(crate) fn bind(address: Option<IpAddr>, port: u16) -> anyhow::Result<Self> {
        let address = address.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        TcpListener::bind((address, port)).map(Self).map_err(|error| {
            let remedy = match error.kind() {
                io::ErrorKind::AddrNotAvailable => "Give --bind one of this computer's addresses",
                _ => "Choose another with --web=PORT",
            };
            anyhow!("cannot serve the pad page on TCP port {port}: {error}. {remedy}")
        })
    }
}

/// Dropping it sends every page away.
pub(super) struct PadPage {
    door: BrowserDoor,
    server: Server,
}

impl PadPage {
    pub(super) fn start(listener: PadListener, door: BrowserDoor) -> io::Result<Self> {
        let socket_door = door.clone();
        let open_socket = async move |Extension(connection): Extension<Arc<Connection>>,
                                      request: WebSocketUpgrade| {
            Socket::upgrade(request, async move |mut socket| {
                let page = socket_door.connect(connection.remote, connection.local.ip());
                carry(&mut socket, page).await;
                socket.close().await;
                drop(connection);
            })
        };
        let site = Site {
            thread_name: "pad page",
            routes: files::routes("pad").route("/socket", get(open_socket)),
            // It shows a browser's input, as a pad's reader does.
            on_start: || priority::raise_this_thread(Urgency::Input),
            check_client: |_, _| Ok(()),
        };
        door.open();
        let server = Server::start(listener.0, site).inspect_err(|_| door.close())?;
        Ok(Self { door, server })
    }

    pub(super) fn port(&self) -> u16 {
        self.server.address.port()
    }

    /// It is worked out each time, since a computer's addresses change.
    pub(super) fn link(&self) -> PadLink {
        let mut addresses = match self.server.address.ip() {
            any if any.is_unspecified() => {
                padlink_net::nearby_addresses().into_iter().map(IpAddr::V4).collect()
            }
            bound => vec![bound],
        };
        if addresses.is_empty() {
            addresses.push(Ipv4Addr::LOCALHOST.into());
        }
        // The secret follows a `#`, so a browser sends it in no request and no referrer.
        let secret = self.door.secret().unwrap_or_default();
        let url_at = |&address: &IpAddr| {
            format!("http://{}/#{secret}", SocketAddr::new(address, self.port()))
        };
        PadLink {
            url: url_at(&addresses[0]),
            other_urls: addresses[1..].iter().map(url_at).collect(),
            is_loopback: addresses[0].is_loopback(),
        }
    }
}

impl Drop for PadPage {
    fn drop(&mut self) {
        self.door.close();
    }
}

/// Ends when either the page or the engine has finished.
async fn carry(socket: &mut Socket, mut page: PageConnection) {
    let mut is_readable = true;
    loop {
        tokio::select! {
            incoming = socket.receive(), if is_readable => match incoming {
                Incoming::Message(json) => pass_on(&page, &json),
                Incoming::Unreadable => {
                    is_readable = false;
                    page.handle_unreadable("a message is far too long, or is broken");
                }
                Incoming::Closed => return,
            },
            outgoing = page.next_message() => {
                let Some(message) = outgoing else { return };
                if !socket.send(json!(message).to_string()).await {
                    return;
                }
            }
        }
    }
}

fn pass_on(page: &PageConnection, json: &[u8]) {
    if json.len() > PageMessage::MAX_BYTES {
        return page.handle_unreadable("a message is longer than 4 KiB");
    }
    match serde_json::from_slice(json) {
        Ok(message) => page.handle_message(message),
        Err(error) => page.handle_unreadable(&error.to_string()),
    }
}
