//! The control socket, through which other `padlink` commands talk to the running node.
//!
//! A client sends each [`Request`] as a line of JSON, and reads lines of [`Response`].

mod actions;
mod backlog;
pub(crate) mod checkup;
mod client;
mod device_event;
mod framing;
mod guests;
mod liveness;
mod lookup;
mod players;
mod port_check;
mod protocol;
mod report;
mod run_state;
pub(crate) mod selector;
mod sensor_users;
mod server;
mod setup;
#[cfg_attr(unix, path = "socket/unix.rs")]
#[cfg_attr(windows, path = "socket/windows.rs")]
mod socket;
mod summary;
mod tap;

pub(crate) use client::{Client, unexpected_response};
pub(crate) use device_event::{DeviceEvent, DeviceRef};
pub(crate) use lookup::find_peer;
pub(crate) use protocol::{
    IfTaken, PairingEvent, PeerChange, Permission, Request, Response, SwitchTo,
};
pub(crate) use report::{DeviceReport, PeerReport, Report};
pub(crate) use run_state::{Notice, PromptState, RunState};
pub(crate) use server::Server;
pub(crate) use setup::{Reconfigure, Reconfigured, ServePages, Setup};
pub(crate) use socket::connect as connect_to_socket;
pub(crate) use tap::{Subscription, Tap};
