//! Device events for `record` and `drpc play`: from the running node, this computer's gamepads or a
//! feed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::ensure;
use padlink_core::sync::Mutex;
use padlink_hw::Gamepads;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::device_list::device_type::{KEYBOARD, MOUSE};

use crate::control::{
    Client, DeviceEvent, DeviceRef, Request, Response, Subscription, Tap, selector,
    unexpected_response,
};
use crate::daemon::ClassRules;
use crate::daemon::feed::{self, Feed};
use crate::home::Home;
use crate::output::Console;

/// The flags that select the devices.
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

pub(crate) struct DeviceStream {
    origin: Origin,
    selectors: Vec<String>,
    selected: BTreeSet<DeviceRef>,
}

enum Origin {
    Node(Client),
    Gamepads { events: Subscription, _reader: Gamepads },
    Feed { events: Subscription, failed: Arc<OnceLock<()>> },
}

impl DeviceStream {
    pub(crate) async fn open(home: &Home, args: &Args, console: &Console) -> anyhow::Result<Self> {
        let node =
            if args.local || args.feed.is_some() { None } else { Client::find(home).await? };
        let origin = match node {
            Some(mut client) => match client.request(&Request::Follow).await? {
                Response::Following => Origin::Node(client),
                _ => return unexpected_response(),
            },
            None => Origin::local(home, args.feed.clone(), console)?,
        };
        Ok(Self { origin, selectors: args.device.clone(), selected: BTreeSet::new() })
    }

    /// The next event of a selected device, or `None` at the end of a feed. Each device's arrival
    /// is reported once. Cancel safe.
    pub(crate) async fn next(&mut self) -> anyhow::Result<Option<DeviceEvent>> {
        while let Some(events) = self.origin.next().await? {
            let is_selected = match &events {
                DeviceEvent::Device { source, device } => {
                    self.is_selected(device) && self.selected.insert(source.clone())
                }
                DeviceEvent::Input { source, .. } => self.selected.contains(source),
                DeviceEvent::Gone { source } => self.selected.remove(source),
                DeviceEvent::Overflow { .. } => true,
            };
            if is_selected {
                return Ok(Some(events));
            }
        }
        Ok(None)
    }

    /// Keystrokes are private, so a keyboard or mouse is read only if `--device` names it.
    fn is_selected(&self, device: &DeviceInfo) -> bool {
        if self.selectors.is_empty() {
            !matches!(device.device_type, KEYBOARD | MOUSE)
        } else {
            selector::matches_any(device, &self.selectors)
        }
    }
}

impl Origin {
    fn local(home: &Home, feed: Option<PathBuf>, console: &Console) -> anyhow::Result<Self> {
        let tap = Tap::default();
        let events = tap.subscribe();
        let hub = Arc::new(tap.wrap(NullHub::default()));
        let Some(path) = feed else {
            let options =
                ClassRules::new(&home.settings()?.classes, &[], &[]).into_options(console);
            return Ok(Self::Gamepads { events, _reader: Gamepads::start_with(hub, options)? });
        };
        feed::check(&path)?;
        let origin = Arc::new(Instant::now().into());
        let failed = Arc::<OnceLock<()>>::default();
        let failure = failed.clone();
        Feed { path, hub, console: console.clone(), origin }.start(move || _ = failure.set(()))?;
        Ok(Self::Feed { events, failed })
    }

    async fn next(&mut self) -> anyhow::Result<Option<DeviceEvent>> {
        match self {
            Self::Node(client) => match client.receive().await? {
                Response::Traffic(events) => Ok(Some(events)),
                _ => unexpected_response(),
            },
            Self::Gamepads { events, .. } => Ok(events.next().await),
            Self::Feed { events, failed } => {
                let next = events.next().await;
                ensure!(failed.get().is_none(), "the feed has no device to read");
                Ok(next)
            }
        }
    }
}

/// Stands in for a node: it holds the devices, and plays nothing on them.
#[derive(Default)]
struct NullHub {
    last_key: AtomicU64,
    actuators: Mutex<BTreeMap<DeviceKey, Box<dyn Actuator>>>,
}

impl DeviceHub for NullHub {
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
