//! Whether a node can have its TCP and UDP port.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::time::Duration;

use padlink_hw::checks::Check;
use padlink_net::{BindError, Sockets};

use crate::control::{Client, Request, Response};
use crate::home::Home;
use crate::present::bind_remedy;

const NAME: &str = "ports";
/// A node that has been suspended takes the connection and never answers.
const NODE_PATIENCE: Duration = Duration::from_secs(3);

/// Checks the port that was `asked` for, or else the running node's, or else the `usual` one.
/// On Windows, a second check says whether the firewall lets it in.
pub(super) async fn check(
    home: &Home,
    bind: Option<IpAddr>,
    asked: Option<u16>,
    usual: u16,
) -> Vec<Check> {
    let ours = tokio::time::timeout(NODE_PATIENCE, running_port(home)).await.ok().flatten();
    let port = asked.or(ours).unwrap_or(usual);
    vec![
        try_to_bind(bind, port, ours),
        #[cfg(windows)]
        padlink_hw::checks::firewall(port),
    ]
}

/// `ours` is the port of the running node, if there is one.
fn try_to_bind(bind: Option<IpAddr>, port: u16, ours: Option<u16>) -> Check {
    match Sockets::bind(bind, port) {
        Ok(Sockets { port, .. }) if ours != Some(port) => Check::ok(
            NAME,
            format!("TCP and UDP port {port} are free. A firewall must let both in"),
        ),
        Err(error) if ours != Some(port) || error.error.kind() != ErrorKind::AddrInUse => {
            explain(&error)
        }
        _ => Check::ok(NAME, format!("The running padlink has TCP and UDP port {port}")),
    }
}

async fn running_port(home: &Home) -> Option<u16> {
    match Client::find(home).await.ok()??.ask(&Request::Status).await {
        Ok(Response::Status(report)) => Some(report.port),
        _ => None,
    }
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
