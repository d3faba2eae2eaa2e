//! One real device, while it is shared.

use std::io;
use std::sync::Arc;

use padlink_link::controller::Rest;
use padlink_link::ports::{DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::candidate::{BackendView, Candidate, Handle};
use super::os::Node;
use super::output::{Mailbox, Output};
use super::report::Change;
use super::source::{Opened, Source};
use super::{Context, Driver};
use crate::mapping::Mapping;

/// A device that is shared until this is dropped.
pub(super) struct Pad {
    context: Context,
    handle: Handle,
    paths: Vec<String>,
    info: DeviceInfo,
    sink: InputSink,
    mailbox: Mailbox,
    output: Output,
    driver: Driver,
    node: Node,
    source: Box<dyn Source>,
}

/// Where a device's states go.
struct InputSink {
    hub: Arc<dyn DeviceHub>,
    key: DeviceKey,
    mapping: Option<Mapping>,
}

impl InputSink {
    fn send(&self, state: &InputState) {
        match &self.mapping {
            Some(mapping) => self.hub.input(self.key, &mapping.apply(state)),
            None => self.hub.input(self.key, state),
        }
    }
}

impl Pad {
    pub(super) fn plug(
        candidate: Candidate,
        opened: Opened,
        context: &Context,
    ) -> Result<Self, PlugError> {
        let Candidate { handle, paths, mut node, mut info, .. } = candidate;
        let Opened { mut source, mapping, outputs, left_out } = opened;
        if !info.has_gamepad_layout() || info.extra_axes {
            let mapped = mapping.as_ref().map(|mapping| mapping.apply(source.state()));
            info.rest = Some(Rest::of_device(&info, mapped.as_ref().unwrap_or(source.state())));
        }
        let mailbox = Mailbox::new(Arc::clone(&context.signals));
        let key = context.hub.plug(info.clone(), Box::new(mailbox.clone()))?;

        source.start();
        let driver = Driver::of(&paths);
        driver.listen(&mut node);
        node.warn_of_lost_features(&info.name);
        if !left_out.is_empty() {
            tracing::warn!("{:?} is shared without {}", info.name, left_out.join(", or "));
        }
        let output = Output::new(&info, &driver, outputs);
        let sink = InputSink { hub: context.hub.clone(), key, mapping };
        let context = context.clone();
        let mut pad =
            Self { context, handle, paths, info, sink, mailbox, output, driver, node, source };
        pad.claim();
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

    fn claim(&mut self) {
        if self.context.options.exclusive {
            self.context.claims.record(&self.info, self.driver.claim(&self.node));
        }
    }

    pub(super) fn handle_change(&mut self, timestamp_ns: u64, change: Change) {
        self.source.handle_change(timestamp_ns, change, &mut |state| self.sink.send(state));
    }

    /// Sends whatever is new. An error means that the device has gone.
    pub(super) fn read(&mut self) -> io::Result<()> {
        self.source.read(&mut |state| self.sink.send(state))
    }

    pub(super) fn play_effects(&mut self) {
        for effect in self.mailbox.take() {
            self.output.play(&effect);
        }
        self.output.renew();
    }

    pub(super) fn stop_motors(&mut self) {
        self.output.stop();
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        self.context.hub.unplug(self.sink.key);
        self.context.claims.forget(&self.info.id);
        self.stop_motors();
    }
}
