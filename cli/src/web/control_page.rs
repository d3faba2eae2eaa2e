//! The control page's server. Once a WebSocket has shown the secret, it is one connection to the
//! control socket, so the page can do all that a command can, and nothing else.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::WebSocketUpgrade;
use axum::routing::get;
use padlink_core::Entropy;
use padlink_net::OsEntropy;
use serde::Deserialize;
use serde_json::json;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;

use super::allowance::{Allowance, Rate};
use super::files;
use super::guard::Connection;
use super::server::{Server, Site};
use super::socket::{Incoming, Socket};
use crate::control::{Response, connect_to_socket};
use crate::home::Home;

const SECRET_BYTES: usize = 16;
const SECRET_TIMEOUT: Duration = Duration::from_secs(10);
/// A page has up to three.
const MAX_SOCKETS: usize = 32;
const REQUESTS: Rate = Rate { burst: 200, per_second: 200 };

const WRONG_SECRET: &str = "this link is no longer valid. Run `padlink ui` for the new one";
const TOO_MANY: &str = "too many control pages are open. Close some, and try again";
const TOO_FAST: &str = "the page sent more than 200 requests a second";
const UNREADABLE: &str = "the page sent a request that is longer than 64 KiB, or is broken";

pub(super) struct ControlPage {
    secret: watch::Sender<String>,
    server: Server,
}

/// What every socket's task needs.
struct Door {
    home: Home,
    secret: watch::Receiver<String>,
    sockets: Semaphore,
}

#[derive(Deserialize)]
struct Greeting {
    secret: String,
}

impl ControlPage {
    pub(super) fn start(home: Home) -> io::Result<Self> {
        let (secret, watched) = watch::channel(new_secret());
        let door = Arc::new(Door { home, secret: watched, sockets: Semaphore::new(MAX_SOCKETS) });
        let open_socket = async move |Extension(connection): Extension<Arc<Connection>>,
                                      request: WebSocketUpgrade| {
            Socket::upgrade(request, async move |socket| {
                door.serve(socket).await;
                drop(connection);
            })
        };
        let site = Site {
            thread_name: "control page",
            routes: files::routes("control").route("/socket", get(open_socket)),
            on_start: || (),
            check_client: cfg_select! {
                target_os = "linux" => super::same_user::check,
                // Elsewhere no other user can read the link in the browser's command line.
                _ => |_, _| Ok(()),
            },
        };
        let server = Server::start(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, site)?;
        Ok(Self { secret, server })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/#{}", self.server.address, *self.secret.borrow())
    }

    /// Every page that is open is sent away.
    pub(super) fn renew_secret(&self) {
        self.secret.send_replace(new_secret());
    }
}

fn new_secret() -> String {
    let mut random = [0; SECRET_BYTES];
    OsEntropy.fill(&mut random);
    hex::encode(random)
}

impl Door {
    async fn serve(&self, mut socket: Socket) {
        if let Err(reason) = self.admit_and_carry(&mut socket).await {
            socket.send(json!(Response::Error { message: reason.to_owned() }).to_string()).await;
        }
        socket.close().await;
    }

    /// Fails with what the page is to be told.
    async fn admit_and_carry(&self, socket: &mut Socket) -> Result<(), &'static str> {
        let Ok(Incoming::Message(greeting)) = timeout(SECRET_TIMEOUT, socket.receive()).await
        else {
            return Err("the page did not give the link's secret");
        };
        let Greeting { secret: given } = serde_json::from_slice(&greeting).or(Err(WRONG_SECRET))?;
        let mut secret = self.secret.clone();
        if !bool::from(secret.borrow_and_update().as_bytes().ct_eq(given.as_bytes())) {
            return Err(WRONG_SECRET);
        }
        let _place = self.sockets.try_acquire().or(Err(TOO_MANY))?;
        tokio::select! {
            // A renewal comes first, so that no request is carried after it.
            biased;
            Ok(()) = secret.changed() => Err(WRONG_SECRET),
            result = carry(socket, &self.home) => result,
        }
    }
}

/// Turns messages into lines and lines into messages, until either end hangs up.
async fn carry(socket: &mut Socket, home: &Home) -> Result<(), &'static str> {
    let node = connect_to_socket(home.path()).await.or(Err("padlink is stopping"))?;
    let (from_node, mut to_node) = tokio::io::split(node);
    let mut responses = BufReader::new(from_node).lines();
    let mut allowance = Allowance::new(Instant::now(), REQUESTS);
    let mut is_open = socket.send(json!({"response": "welcome"}).to_string()).await;
    while is_open {
        is_open = tokio::select! {
            incoming = socket.receive() => match incoming {
                Incoming::Message(_) if !allowance.take(Instant::now()) => return Err(TOO_FAST),
                Incoming::Message(request) => to_node.write_all(&as_line(&request)).await.is_ok(),
                Incoming::Unreadable => return Err(UNREADABLE),
                Incoming::Closed => false,
            },
            response = responses.next_line() => match response {
                Ok(Some(response)) => socket.send(response).await,
                _ => false,
            },
        };
    }
    Ok(())
}

/// In JSON a line break can only be white space, so this changes no request.
fn as_line(request: &[u8]) -> Vec<u8> {
    let on_one_line = request.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte });
    on_one_line.chain([b'\n']).collect()
}
