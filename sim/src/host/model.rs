//! What differs when a computer runs a model of PadForge, or another program, in place of a node.

use std::rc::Rc;

use futures_util::FutureExt;
use padlink_link::ports::DeviceHub;

use super::Host;
use crate::padforge::{Generation, PadForge};
use crate::trace::Happening;

impl Host {
    /// Starts whichever program is installed, and returns its process.
    pub(crate) fn launch(self: Rc<Self>) -> impl Future<Output = turmoil::Result> {
        match (self.generation, &self.program) {
            (Some(generation), _) => {
                self.supervise(move |host| host.boot_padforge(generation)).boxed_local()
            }
            (None, Some((program, running))) => {
                running.set(true);
                let process = program(&self);
                self.supervise(|_| process).boxed_local()
            }
            (None, None) => self.boot().boxed_local(),
        }
    }

    /// The model, while its process runs.
    pub(crate) fn padforge(&self) -> Option<PadForge> {
        self.padforge.borrow().clone()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.node.borrow().is_some()
            || self.padforge.borrow().is_some()
            || self.program.as_ref().is_some_and(|(_, running)| running.get())
    }

    /// Where pads are plugged in, while either program runs.
    pub(crate) fn hub(&self) -> Option<Box<dyn DeviceHub>> {
        match self.node() {
            Some(node) => Some(Box::new(node)),
            None => Some(Box::new(self.padforge()?)),
        }
    }

    fn boot_padforge(self: Rc<Self>, generation: Generation) -> impl Future<Output = ()> {
        let (padforge, process) = PadForge::start(generation, self.clone());
        for pad in self.real_pads.borrow_mut().iter_mut().filter(|pad| pad.plugged) {
            pad.offer_to(&padforge, &self.recorder);
        }
        self.padforge.replace(Some(padforge));
        process.map(drop)
    }

    fn supervise<F: Future>(
        self: Rc<Self>,
        start: impl FnOnce(Rc<Self>) -> F,
    ) -> impl Future<Output = turmoil::Result> {
        self.recorder.record(Happening::Started);
        let process = start(self.clone());
        self.activity.set_runnable(true);
        async move {
            self.activity.watch(process).await;
            self.recorder.record(Happening::Exited);
            self.reap();
            Ok(())
        }
    }
}
