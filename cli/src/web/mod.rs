//! The two pages that a node serves, each from a server of its own.
//!
//! The *pad page* makes a browser a gamepad, and is for anyone on the network who has its link. The
//! *control page* is a second door to the control socket, and is for this user alone. They share no
//! port, route or secret, so nothing that reaches the first can reach the second.

mod allowance;
mod control_page;
mod files;
mod guard;
mod occupancy;
mod pad_page;
#[cfg(target_os = "linux")]
mod same_user;
mod server;
mod socket;

use anyhow::Context;
use padlink_core::sync::Mutex;
use padlink_link::BrowserDoor;

use crate::control::ServePages;
use crate::home::Home;
use crate::output::{Console, PadLink};
use control_page::ControlPage;
pub(crate) use pad_page::PadListener;
use pad_page::PadPage;

/// Whichever of the pages have been asked for. Until then nothing listens.
pub(crate) struct Pages {
    home: Home,
    door: BrowserDoor,
    console: Console,
    pad: Mutex<Option<PadPage>>,
    control: Mutex<Option<ControlPage>>,
}

impl Pages {
    pub(crate) fn new(home: Home, door: BrowserDoor, console: Console) -> Self {
        Self { home, door, console, pad: Mutex::default(), control: Mutex::default() }
    }

    /// Serves the pad page from `listener`, with a new link, or with none stops serving it.
    pub(crate) fn serve_pad_page(&self, listener: Option<PadListener>) -> anyhow::Result<()> {
        // Dropped outside the lock, since that waits for its pages to be told.
        let replaced = self.pad.lock().take();
        drop(replaced);
        let Some(listener) = listener else { return Ok(()) };
        let page = PadPage::start(listener, self.door.clone());
        let page = page.context("cannot serve the pad page")?;
        self.console.print_pad_link(&page.link());
        *self.pad.lock() = Some(page);
        Ok(())
    }

    pub(crate) fn close(&self) {
        let servers = (self.pad.lock().take(), self.control.lock().take());
        drop(servers);
    }
}

impl ServePages for Pages {
    fn pad_port(&self) -> Option<u16> {
        self.pad.lock().as_ref().map(PadPage::port)
    }

    fn pad_link(&self, renew: bool) -> Option<PadLink> {
        let page = self.pad.lock();
        let page = page.as_ref()?;
        if renew {
            self.door.open();
            self.console.print_pad_link(&page.link());
        }
        Some(page.link())
    }

    fn control_url(&self, renew: bool) -> anyhow::Result<String> {
        let mut page = self.control.lock();
        let page = match &mut *page {
            Some(page) => page,
            None => {
                let started = ControlPage::start(self.home.clone());
                page.insert(started.context("cannot serve the control page")?)
            }
        };
        if renew {
            page.renew_secret();
        }
        Ok(page.url())
    }
}
