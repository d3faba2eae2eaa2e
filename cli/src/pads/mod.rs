//! The devices that a command other than the node reads: the running node's, or else this
//! computer's own.

mod tap;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::ensure;
use padlink_hw::Gamepads;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::device_list::device_type::{KEYBOARD, MOUSE};
use parking_lot::Mutex;

use tap::Follower;
pub(crate) use tap::{Source, Tap, Traffic};

use crate::classes::ClassRules;
use crate::control::{Client, Request, Response, out_of_step};
use crate::feed::{self, Feed};
use crate::home::Home;
use crate::present::Console;
use crate::selector::is_named;

/// The flags that choose them.
#[derive(Debug, clap::Args)]
#[group(id = "pads")]
#[command(next_help_heading = "Devices")]
pub(crate) struct Args {
    /// Only this device: part of its name, its id, or VID:PID. Repeatable
    #[arg(long)]
    device: Vec<String>,
    /// Read this computer's gamepads, even if padlink is running [default: the running padlink's devices, its peers' included]
    #[arg(long)]
    local: bool,
    /// Read the device that this JSON Lines file or FIFO describes
    #[arg(long, value_name = "FILE", conflicts_with = "local")]
    feed: Option<PathBuf>,
}

pub(crate) struct Pads {
    origin: Origin,
    wanted: Vec<String>,
    admitted: BTreeSet<Source>,
}

enum Origin {
    Node(Client),
    Gamepads { traffic: Follower, _reader: Gamepads },
    Feed { traffic: Follower, failed: Arc<OnceLock<()>> },
}

impl Pads {
    pub(crate) async fn open(home: &Home, args: &Args, console: &Console) -> anyhow::Result<Self> {
        let node =
            if args.local || args.feed.is_some() { None } else { Client::find(home).await? };
        let origin = match node {
            Some(mut client) => match client.ask(&Request::Follow).await? {
                Response::Following => Origin::Node(client),
                _ => return out_of_step(),
            },
            None => Origin::here(home, args.feed.clone(), console)?,
        };
        Ok(Self { origin, wanted: args.device.clone(), admitted: BTreeSet::new() })
    }

    /// What a chosen device does next, or `None` at the end of a feed. Each arrival is reported
    /// once. Cancelling loses nothing.
    pub(crate) async fn next(&mut self) -> anyhow::Result<Option<Traffic>> {
        while let Some(traffic) = self.origin.next().await? {
            let chosen = match &traffic {
                Traffic::Device { source, device } => {
                    self.wants(device) && self.admitted.insert(source.clone())
                }
                Traffic::Input { source, .. } => self.admitted.contains(source),
                Traffic::Gone { source } => self.admitted.remove(source),
                Traffic::Overflow { .. } => true,
            };
            if chosen {
                return Ok(Some(traffic));
            }
        }
        Ok(None)
    }

    /// What is typed is private, so a keyboard has to be named.
    fn wants(&self, device: &DeviceInfo) -> bool {
        match self.wanted.is_empty() {
            true => !matches!(device.device_type, KEYBOARD | MOUSE),
            false => self.wanted.iter().any(|text| is_named(device, text)),
        }
    }
}

impl Origin {
    fn here(home: &Home, feed: Option<PathBuf>, console: &Console) -> anyhow::Result<Self> {
        let tap = Tap::default();
        let (traffic, hub) = (tap.follow(), Arc::new(tap.before(Rack::default())));
        let Some(path) = feed else {
            let options =
                ClassRules::new(&home.settings()?.classes, &[], &[]).into_options(console);
            return Ok(Self::Gamepads { traffic, _reader: Gamepads::start_with(hub, options)? });
        };
        feed::check(&path)?;
        let (origin, failed) = (Arc::new(Instant::now().into()), Arc::<OnceLock<()>>::default());
        let failure = failed.clone();
        Feed { path, hub, console: console.clone(), origin }.start(move || _ = failure.set(()))?;
        Ok(Self::Feed { traffic, failed })
    }

    async fn next(&mut self) -> anyhow::Result<Option<Traffic>> {
        match self {
            Self::Node(client) => match client.receive().await? {
                Response::Traffic(traffic) => Ok(Some(traffic)),
                _ => out_of_step(),
            },
            Self::Gamepads { traffic, .. } => Ok(traffic.next().await),
            Self::Feed { traffic, failed } => {
                let next = traffic.next().await;
                ensure!(failed.get().is_none(), "the feed has no device to read");
                Ok(next)
            }
        }
    }
}

/// Stands in for a node: it holds the devices, and plays nothing on them.
#[derive(Default)]
struct Rack {
    last_key: AtomicU64,
    actuators: Mutex<BTreeMap<DeviceKey, Box<dyn Actuator>>>,
}

impl DeviceHub for Rack {
    fn plug(&self, _: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let key = DeviceKey(self.last_key.fetch_add(1, Ordering::Relaxed));
        self.actuators.lock().insert(key, actuator);
        Ok(key)
    }

    fn input(&self, _: DeviceKey, _: &padlink_link::wire::input::InputState) {}

    fn unplug(&self, device: DeviceKey) {
        self.actuators.lock().remove(&device);
    }
}
