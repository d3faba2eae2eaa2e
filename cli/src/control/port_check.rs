//! Whether a node can have its TCP and UDP port.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::time::Duration;

use padlink_hw::checks::Check;
use padlink_net::{BindError, Sockets};

use super::Client;
use crate::home::Home;
use crate::output::bind_remedy;

const NAME: &str = "ports";
const BEACONS: &str = "and UDP port 27501 for finding computers by name";
/// A node that has been suspended takes the connection and never answers.
const NODE_TIMEOUT: Duration = Duration::from_secs(3);

/// Checks the `requested` port, or else the running node's, or else the `configured` one. On
/// Windows, a second check says whether the firewall lets it in.
pub(super) async fn check(
    home: &Home,
    bind: Option<IpAddr>,
    requested: Option<u16>,
    configured: u16,
) -> Vec<Check> {
    let node_port = tokio::time::timeout(NODE_TIMEOUT, running_port(home)).await.ok().flatten();
    let port = requested.or(node_port).unwrap_or(configured);
    vec![
        try_to_bind(bind, port, node_port),
        #[cfg(windows)]
        padlink_hw::checks::firewall(port),
    ]
}

/// `node_port` is the port of the running node, if there is one.
fn try_to_bind(bind: Option<IpAddr>, port: u16, node_port: Option<u16>) -> Check {
    match Sockets::bind(bind, port) {
        Ok(Sockets { port, .. }) if node_port != Some(port) => Check::ok(
            NAME,
            format!("TCP and UDP port {port} are free. A firewall must let both in, {BEACONS}"),
        ),
        Err(error) if node_port != Some(port) || error.error.kind() != ErrorKind::AddrInUse => {
            explain(&error)
        }
        _ => Check::ok(
            NAME,
            format!(
                "The running padlink has TCP and UDP port {port}. A firewall must let both in, {BEACONS}"
            ),
        ),
    }
}

async fn running_port(home: &Home) -> Option<u16> {
    let mut client = Client::find(home).await.ok()??;
    Some(client.status().await.ok()?.port)
}

fn explain(failure @ BindError { protocol, port, error, .. }: &BindError) -> Check {
    let remedy = bind_remedy(failure).to_owned();
    let cause = match error.kind() {
        ErrorKind::AddrInUse => {
            let detail = format!("Another program has {protocol} port {port}");
            let search = format!("Find it with: {}", find_holder(protocol, *port));
            return Check::failed(NAME, "in_use", detail).with_fix([search, remedy]);
        }
        ErrorKind::AddrNotAvailable => "bad_address",
        ErrorKind::PermissionDenied => "no_permission",
        _ => "error",
    };
    Check::failed(NAME, cause, format!("{protocol} port {port}: {error}")).with_fix([remedy])
}

fn find_holder(protocol: &str, port: u16) -> String {
    if cfg!(windows) {
        format!("netstat -ano | findstr :{port}")
    } else if cfg!(target_os = "linux") {
        format!("sudo ss -lnp --{} sport = :{port}", protocol.to_lowercase())
    } else {
        format!("sudo lsof -nP -i {protocol}:{port}")
    }
}
