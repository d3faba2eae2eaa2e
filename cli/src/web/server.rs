//! An HTTP server on a thread of its own, with limits on what a client can hold.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::{Extension, Router, middleware};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::guard::{self, Connection, Refusal};
use super::occupancy::Occupancy;

/// For a request's head, and so also for a connection that is idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 32 << 10;
/// For a connection that has not become a WebSocket, so that one which never reads is let go.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(60);
/// Connections that are being told why they are refused. Any more are just closed.
const MAX_BEING_REFUSED: usize = 32;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);
/// How long the sockets have to send their last words, when the server stops.
const FAREWELL: Duration = Duration::from_millis(100);

/// What one server serves, and to whom.
pub(super) struct Site {
    pub(super) thread_name: &'static str,
    pub(super) routes: Router,
    /// Runs first on the server's thread.
    pub(super) on_start: fn(),
    /// Given the two ends of a new connection, theirs first, it may refuse it with a reason.
    pub(super) check_client: fn(SocketAddr, SocketAddr) -> Result<(), &'static str>,
}

/// Dropping it closes every connection, and frees the port.
pub(super) struct Server {
    pub(super) address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub(super) fn start(listener: std::net::TcpListener, site: Site) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let thread =
            std::thread::Builder::new().name(site.thread_name.into()).spawn(move || {
                (site.on_start)();
                runtime.block_on(async {
                    tokio::select! {
                        () = accept_all(listener, site) => {}
                        _ = stopped => sleep(FAREWELL).await,
                    }
                });
            })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic there has been reported already.
            thread.join().ok();
        }
    }
}

async fn accept_all(listener: TcpListener, site: Site) {
    let routes = site.routes.layer(middleware::from_fn(guard::check_request));
    let mut occupancy = Occupancy::default();
    let being_refused = Arc::new(Semaphore::new(MAX_BEING_REFUSED));
    loop {
        let Ok((stream, remote, local)) = accept(&listener).await else {
            sleep(ACCEPT_RETRY_DELAY).await;
            continue;
        };
        let place = (site.check_client)(remote, local)
            .map_err(|reason| Refusal(StatusCode::FORBIDDEN, reason))
            .and_then(|()| {
                let entered = occupancy.enter(Instant::now(), remote.ip());
                entered.map_err(|reason| Refusal(StatusCode::SERVICE_UNAVAILABLE, reason))
            });
        let turn = place.is_err().then(|| being_refused.clone().try_acquire_owned());
        let Ok(turn) = turn.transpose() else { continue };
        let connection = Arc::new(Connection { remote, local, place });
        let routes = routes.clone().layer(Extension(connection));
        tokio::spawn(async move {
            serve(stream, routes).await;
            drop(turn);
        });
    }
}

/// The next connection, with its far end and its near one.
async fn accept(listener: &TcpListener) -> io::Result<(TcpStream, SocketAddr, SocketAddr)> {
    let canonical = |it: SocketAddr| SocketAddr::new(it.ip().to_canonical(), it.port());
    let (stream, remote) = listener.accept().await?;
    stream.set_nodelay(true)?;
    let local = stream.local_addr()?;
    Ok((stream, canonical(remote), canonical(local)))
}

async fn serve(stream: TcpStream, routes: Router) {
    let serving = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
        .with_upgrades();
    if let Ok(Err(error)) = timeout(CONNECTION_LIFETIME, serving).await {
        tracing::debug!(%error, "a browser's connection has ended");
    }
}
