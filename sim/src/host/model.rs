//! What differs when a computer runs a model of PadForge in place of a node.

use std::rc::Rc;

use futures_util::future::Either;
use padlink_link::ports::DeviceHub;

use super::Host;
use crate::padforge::{Generation, PadForge};
use crate::trace::Happening;

impl Host {
    /// Starts whichever program is installed, and returns its process.
    pub(crate) fn launch(self: Rc<Self>) -> impl Future<Output = turmoil::Result> {
        match self.generation {
            Some(generation) => Either::Left(self.boot_padforge(generation)),
            None => Either::Right(self.boot()),
        }
    }

    /// The model, while its process runs.
    pub(crate) fn padforge(&self) -> Option<PadForge> {
        self.padforge.borrow().clone()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.node.borrow().is_some() || self.padforge.borrow().is_some()
    }

    /// Where pads are plugged in, while either program runs.
    pub(crate) fn hub(&self) -> Option<Box<dyn DeviceHub>> {
        match self.node() {
            Some(node) => Some(Box::new(node)),
            None => Some(Box::new(self.padforge()?)),
        }
    }

    fn boot_padforge(
        self: Rc<Self>,
        generation: Generation,
    ) -> impl Future<Output = turmoil::Result> {
        self.recorder.record(Happening::Started);
        let (padforge, process) = PadForge::start(generation, self.clone());
        for pad in self.real_pads.borrow_mut().iter_mut().filter(|pad| pad.plugged) {
            pad.offer_to(&padforge, &self.recorder);
        }
        self.padforge.replace(Some(padforge));
        self.activity.set_runnable(true);
        async move {
            self.activity.watch(process).await;
            self.recorder.record(Happening::Exited);
            self.reap();
            Ok(())
        }
    }
}
