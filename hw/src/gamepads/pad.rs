//! One real device, while it is shared.

use std::sync::Arc;

use padlink_link::controller::Rest;
use padlink_link::ports::{DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;

use super::candidate::{BackendView, Candidate, Handle};
use super::os::{EvdevThread, Node};
use super::output::{Mailbox, Output, OutputTarget};
use super::report::Change;
use super::source::{Backend, Opened};
use super::traffic::{InputSink, Traffic};
use super::{Context, Driver};
use crate::audio::with_haptics;

/// A device that is shared until this is dropped.
pub(super) struct Pad {
    context: Context,
    handle: Handle,
    paths: Vec<String>,
    info: DeviceInfo,
    key: DeviceKey,
    reading: Reading,
    driver: Driver,
    node: Node,
}

/// Which thread reads a device and passes on its effects.
enum Reading {
    Idle,
    /// This one, which is SDL's.
    Here(Box<Traffic>),
    OwnThread(EvdevThread),
}

impl Pad {
    pub(super) fn plug(
        candidate: Candidate,
        opened: Opened,
        context: &Context,
    ) -> Result<Self, PlugError> {
        let Candidate { handle, paths, mut node, mut info, .. } = candidate;
        let Opened { mut backend, mapping, left_out } = opened;
        if !info.has_gamepad_layout() || info.extra_axes {
            let mapped = mapping.as_ref().map(|mapping| mapping.apply(backend.state()));
            info.rest = Some(Rest::of_device(&info, mapped.as_ref().unwrap_or(backend.state())));
        }
        let mailbox = Mailbox::new(match &backend {
            Backend::Sdl(..) => Arc::clone(&context.signals.wakeup),
            Backend::Evdev(device) => device.wakeup(),
        });
        let key = context.hub.plug(info.clone(), with_haptics(mailbox.clone(), &info, &paths))?;

        if let Backend::Sdl(source, _) = &mut backend {
            source.start();
        }
        let driver = Driver::of(&paths);
        driver.listen(&mut node);
        node.warn_of_lost_features(&info.name);
        if !left_out.is_empty() {
            tracing::warn!("{:?} is shared without {}", info.name, left_out.join(", or "));
        }
        let target = OutputTarget::new(&info, &driver);
        let sink = InputSink { hub: context.hub.clone(), key, mapping };
        let wakeup = Arc::clone(&context.signals.wakeup);
        let context = context.clone();
        let mut pad =
            Self { context, handle, paths, info, key, reading: Reading::Idle, driver, node };
        pad.claim();
        pad.reading = match backend {
            Backend::Sdl(source, outputs) => {
                let output = Output::new(target, outputs);
                Reading::Here(Box::new(Traffic { sink, mailbox, output, source }))
            }
            Backend::Evdev(device) => {
                Reading::OwnThread(device.start(&pad.node, target, (sink, mailbox), wakeup))
            }
        };
        Ok(pad)
    }

    pub(super) fn id(&self) -> &str {
        &self.info.id
    }

    pub(super) fn handle(&self) -> Handle {
        self.handle
    }

    pub(super) fn paths(&self) -> &[String] {
        &self.paths
    }

    pub(super) fn node(&self) -> &Node {
        &self.node
    }

    pub(super) fn view(&self) -> BackendView<'_> {
        BackendView { node: &self.node, info: &self.info }
    }

    /// A device's nodes appear, and are given to the user, one after another. This claims any that
    /// are new, and says whether the pad has gained sensors, which are found only as it is opened.
    pub(super) fn check_new_nodes(&mut self) -> bool {
        self.claim();
        let has_sensors = self.info.gyro || self.info.accel;
        self.info.has_gamepad_layout() && !has_sensors && self.driver.has_motion_node()
    }

    /// Hides it from other programs or shows it again, as the options and the user want now.
    pub(super) fn claim(&mut self) {
        if self.context.signals.taken_back.lock().contains(self.id()) {
            self.driver.release();
            self.context.claims.forget(self.id());
        } else if self.context.options.exclusive {
            self.context.claims.record(&self.info, self.driver.claim(&self.node));
        }
    }

    pub(super) fn handle_change(&mut self, timestamp_ns: u64, change: Change) {
        if let Reading::Here(traffic) = &mut self.reading {
            traffic.handle_change(timestamp_ns, change);
        }
    }

    /// Sends whatever SDL has read, and says whether the device is still there.
    pub(super) fn poll(&mut self) -> bool {
        match &mut self.reading {
            Reading::Idle => true,
            Reading::Here(traffic) => traffic.read().is_ok(),
            Reading::OwnThread(thread) => !thread.has_gone(),
        }
    }

    pub(super) fn play_effects(&mut self) {
        if let Reading::Here(traffic) = &mut self.reading {
            traffic.play_effects();
        }
    }

    /// Plays the node's last effects, and then stops the motors.
    pub(super) fn stop_motors(&mut self) {
        match &mut self.reading {
            Reading::Idle => {}
            Reading::Here(traffic) => {
                traffic.play_effects();
                traffic.output.stop();
            }
            Reading::OwnThread(thread) => thread.stop(),
        }
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        // No input may follow the unplugging.
        if let Reading::OwnThread(_) = self.reading {
            self.reading = Reading::Idle;
        }
        self.context.hub.unplug(self.key);
        self.context.claims.forget(&self.info.id);
    }
}
