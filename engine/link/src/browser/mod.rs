//! Browsers that act as pads, through the page that a shell serves.
//!
//! The shell carries each page's messages, and all else is decided here. A browser that holds the
//! link's secret is shown to the user like any stranger, and once approved it is a peer. A node
//! that consumes seats its pads as it would an owner's. One that only shares offers them onward.

mod controls;
mod host;
mod message;
mod pad;
mod pads;
mod page;
mod taps;
mod venue;
mod visit;

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use data_encoding::BASE32_DNSSEC;
use padlink_core::{Entropy, Instant};
use subtle::ConstantTimeEq;
use tokio::sync::mpsc;

pub(crate) use host::Host;
use message::{Dismissal, FromPage, Hello, VERSION};
pub use message::{NodeMessage, PageMessage};
pub(crate) use pad::pad_ids;
use pad::usable_name;
pub(crate) use pads::Handled;
use page::Page;
use visit::{Ending, Visit, Visitor};

use crate::handshake::Sas;
use crate::limits::browsers::{LINK_SECRET_BYTES, MAX_BROWSERS, MAX_GREETINGS};
use crate::links::Quality;
use crate::pacing::earliest;
use crate::trust::{Fingerprint, PublicKey, Secret};

/// Names one connection from a page. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VisitId(u64);

pub(crate) struct Browsers {
    entropy: Arc<dyn Entropy>,
    /// There is none while the node takes no browsers.
    link_secret: Option<String>,
    visits: BTreeMap<VisitId, Visit>,
    last_visit: VisitId,
}

impl Browsers {
    pub(crate) fn new(entropy: Arc<dyn Entropy>) -> Self {
        Self { entropy, link_secret: None, visits: BTreeMap::new(), last_visit: VisitId::default() }
    }

    pub(crate) fn link_secret(&self) -> Option<&str> {
        self.link_secret.as_deref()
    }

    /// Makes a new secret, and sends away the strangers that came with the one before.
    pub(crate) fn renew_link(&mut self) -> String {
        let mut random = [0; LINK_SECRET_BYTES];
        self.entropy.fill(&mut random);
        for visit in self.visits.values_mut().filter(|visit| visit.is_asking_user()) {
            visit.dismiss(Dismissal::WrongLink);
        }
        self.link_secret.insert(BASE32_DNSSEC.encode(&random)).clone()
    }

    /// Sends every page away, and takes no more.
    pub(crate) fn close(&mut self) {
        self.link_secret = None;
        self.visits.values_mut().for_each(|visit| visit.dismiss(Dismissal::Stopping));
    }

    /// Takes a page that has connected. Returns the messages that are to be sent to it.
    pub(crate) fn accept(
        &mut self,
        now: Instant,
        from: SocketAddr,
        at: IpAddr,
    ) -> (VisitId, mpsc::Receiver<NodeMessage>) {
        let mut greeting: Vec<_> = self.visits.values_mut().filter(|it| it.is_greeting()).collect();
        if greeting.len() >= MAX_GREETINGS {
            greeting[0].dismiss(Dismissal::Silent);
        }
        let (page, to_send) = Page::new(now, from, at);
        let mut visit = Visit::new(now, page);
        if self.link_secret.is_none() {
            visit.dismiss(Dismissal::Stopping);
        }
        self.last_visit.0 += 1;
        self.visits.insert(self.last_visit, visit);
        (self.last_visit, to_send)
    }

    pub(crate) fn handle_message(
        &mut self,
        host: &mut Host,
        id: VisitId,
        message: PageMessage,
    ) -> Handled {
        self.try_handle(host, id, message.0).unwrap_or_else(|why| {
            self.end(id, Ending::Dismissed(why));
            Handled::Other
        })
    }

    pub(crate) fn handle_unreadable(&mut self, id: VisitId, cause: &str) {
        self.end(id, Ending::Dismissed(Dismissal::bad_message(cause)));
    }

    pub(crate) fn handle_closed(&mut self, id: VisitId) {
        self.end(id, Ending::Closed);
    }

    /// Moves every visit on, and closes those that are over.
    pub(crate) fn poll(&mut self, host: &mut Host) {
        for visit in self.visits.values_mut().filter(|visit| !visit.is_over()) {
            visit.poll(host);
        }
        self.close_finished(host);
    }

    /// Tells each page what has become of its pads. Call it once all else has settled.
    pub(crate) fn send_news(&mut self, host: &Host) {
        self.visits.values_mut().for_each(|visit| visit.send_news(host));
    }

    /// Each browser that is playing, with its address and its delay.
    pub(crate) fn playing(&self) -> impl Iterator<Item = (Fingerprint, SocketAddr, Quality)> {
        let playing = self.visits.values().filter(|visit| visit.is_playing());
        playing.filter_map(|visit| Some((visit.peer()?, visit.page.address, visit.page.quality())))
    }

    pub(crate) fn deadline(&self) -> Instant {
        earliest(self.visits.values().map(Visit::deadline))
    }

    fn try_handle(
        &mut self,
        host: &mut Host,
        id: VisitId,
        message: FromPage,
    ) -> Result<Handled, Dismissal> {
        let Some(visit) = self.visits.get_mut(&id).filter(|visit| !visit.is_ending()) else {
            return Ok(Handled::Input { deadline: Instant::NEVER });
        };
        visit.page.note_message(host.now)?;
        match message {
            FromPage::Hello(hello) if visit.is_greeting() => {
                self.handle_hello(host, id, &hello).map(|()| Handled::Other)
            }
            message => visit.handle(host, message),
        }
    }

    /// A browser that is paired needs no link, so it comes back by itself after a restart.
    fn handle_hello(
        &mut self,
        host: &mut Host,
        id: VisitId,
        hello: &Hello,
    ) -> Result<(), Dismissal> {
        if hello.version != VERSION {
            return Err(Dismissal::Version);
        }
        let visitor = visitor_of(hello);
        let is_paired = host.peers.is_paired(visitor.peer);
        if !is_paired && !self.is_link_secret(&hello.link) {
            return Err(Dismissal::WrongLink);
        }

        // Its earlier page goes first, so that the two never have pads at the same time.
        for earlier in self.visits.values_mut().filter(|it| it.peer() == Some(visitor.peer)) {
            earlier.dismiss(Dismissal::Replaced);
        }
        self.close_finished(host);

        // Strangers that wait must not keep out a browser that the user has approved.
        let is_rival = |it: &&Visit| it.peer().is_some() && (it.is_playing() || !is_paired);
        if self.visits.values().filter(is_rival).count() >= MAX_BROWSERS {
            return Err(Dismissal::Full);
        }
        let Some(visit) = self.visits.get_mut(&id) else { return Ok(()) };
        visit.page.start_pinging(host.now);
        if is_paired {
            visit.admit(host, visitor);
        } else {
            visit.ask_user(host, visitor, Sas::random(&*self.entropy));
        }
        Ok(())
    }

    fn is_link_secret(&self, given: &str) -> bool {
        // It may have been typed, and on a keyboard that capitalises.
        let given = given.trim().to_ascii_lowercase();
        self.link_secret().is_some_and(|secret| secret.as_bytes().ct_eq(given.as_bytes()).into())
    }

    fn end(&mut self, id: VisitId, ending: Ending) {
        if let Some(visit) = self.visits.get_mut(&id) {
            visit.end(ending);
        }
    }

    fn close_finished(&mut self, host: &mut Host) {
        for (_, visit) in self.visits.extract_if(.., |_, visit| visit.is_over()) {
            visit.close(host);
        }
    }
}

/// A browser is stored under a hash of its key. Nobody can sign for that, so a browser's approval
/// never lets a computer link. Nor can a browser choose it, and so pass for another peer.
fn visitor_of(hello: &Hello) -> Visitor {
    let hash = Secret::derive(hello.key.expose(), None, &[b"padlink browser v1"]);
    let key = PublicKey(*hash.expose());
    Visitor { key, peer: key.fingerprint(), name: usable_name(&hello.name, "Browser") }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored pairings and seats depend on this.
    #[test]
    fn a_browser_s_key_gives_the_same_fingerprint_in_every_version() {
        let key = Secret::from_slice(&[0xab; 32]).unwrap();
        let hello = Hello { version: VERSION, link: String::new(), key, name: " ".into() };
        let Visitor { peer, name, .. } = visitor_of(&hello);
        assert_eq!((&*peer.short(), &*name), ("dff5c851", "Browser"));
    }
}
