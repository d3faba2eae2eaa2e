//! One page's stay: its hello, the user's approval, play, and the end.

use padlink_core::Instant;

use super::host::Host;
use super::message::{Dismissal, FromPage, News, ToPage};
use super::pads::{Handled, Pads};
use super::page::Page;
use crate::actions::{Job, Pending};
use crate::connect::BrowserAnswer;
use crate::event::{ConnectError, OwnedEvent, OwnedProblem, Prompt, UnlinkReason};
use crate::handshake::Sas;
use crate::limits::PROMPT_TIMEOUT;
use crate::limits::browsers::GREETING_TIMEOUT;
use crate::route::Path;
use crate::trust::{Fingerprint, Peer, PublicKey};

pub(super) struct Visit {
    pub(super) page: Page,
    stage: Stage,
    /// It is acted on at the next poll.
    ending: Option<Ending>,
}

/// Who a page has said that it is.
#[derive(Clone)]
pub(super) struct Visitor {
    pub(super) key: PublicKey,
    pub(super) peer: Fingerprint,
    pub(super) name: String,
}

enum Stage {
    Greeting { until: Instant },
    AskingUser { visitor: Visitor, prompt: Prompt, until: Instant },
    Saving { visitor: Visitor, saved: Pending<Peer> },
    Playing { peer: Fingerprint, pads: Pads, told: Option<News> },
}

pub(super) enum Ending {
    /// The connection closed without a word, as at a reload.
    Closed,
    /// The person chose to go.
    Left,
    Dismissed(Dismissal),
}

impl Visit {
    pub(super) fn new(now: Instant, page: Page) -> Self {
        Self { page, stage: Stage::Greeting { until: now + GREETING_TIMEOUT }, ending: None }
    }

    /// The browser, once it has said hello and unless it is leaving.
    pub(super) fn peer(&self) -> Option<Fingerprint> {
        match &self.stage {
            _ if self.is_ending() => None,
            Stage::Greeting { .. } => None,
            Stage::AskingUser { visitor, .. } | Stage::Saving { visitor, .. } => Some(visitor.peer),
            Stage::Playing { peer, .. } => Some(*peer),
        }
    }

    pub(super) fn is_greeting(&self) -> bool {
        matches!(self.stage, Stage::Greeting { .. }) && !self.is_ending()
    }

    pub(super) fn is_asking_user(&self) -> bool {
        matches!(self.stage, Stage::AskingUser { .. })
    }

    pub(super) fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing { .. })
    }

    pub(super) fn is_ending(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether it can be closed now. A save that is under way cannot be taken back, so it must end
    /// first.
    pub(super) fn is_over(&self) -> bool {
        self.is_ending() && !matches!(self.stage, Stage::Saving { .. })
    }

    /// The first reason stands.
    pub(super) fn end(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub(super) fn dismiss(&mut self, why: Dismissal) {
        self.end(Ending::Dismissed(why));
    }

    /// Has the user asked about a stranger, whose page shows `digits` so that they can tell which.
    pub(super) fn ask_user(&mut self, host: &mut Host, visitor: Visitor, digits: Sas) {
        self.page.send(ToPage::Waiting { host: host.name.to_owned(), digits: digits.clone() });
        let name = visitor.name.clone();
        let prompt = Prompt { peer: visitor.peer, name, sas: digits, is_browser: true };
        host.prompts.ask(prompt.clone());
        self.stage = Stage::AskingUser { visitor, prompt, until: host.now + PROMPT_TIMEOUT };
    }

    /// Lets in a browser that is paired.
    pub(super) fn admit(&mut self, host: &mut Host, Visitor { peer, name, .. }: Visitor) {
        host.peers.record_visit(peer, name, host.unix_time.as_secs());
        let round_trip = self.page.quality().round_trip;
        let name = host.peers.label(peer);
        host.actions.emit(OwnedEvent::BrowserArrived { peer });
        host.actions.emit(OwnedEvent::Linked { peer, name, path: Path::Direct, round_trip });
        self.stage = Stage::Playing { peer, pads: Pads::new(host, peer), told: None };
    }

    /// Takes any message after the hello.
    pub(super) fn handle(
        &mut self,
        host: &mut Host,
        message: FromPage,
    ) -> Result<Handled, Dismissal> {
        match (message, &mut self.stage) {
            (FromPage::Input(input), Stage::Playing { pads, .. }) => {
                return pads.handle_input(host, &input);
            }
            (FromPage::Pads(list), Stage::Playing { pads, .. }) => pads.handle_list(host, &list)?,
            (FromPage::Pong(token), _) => {
                self.page.handle_pong(host.now, token);
                return Ok(Handled::Input { deadline: Instant::NEVER });
            }
            (FromPage::Leave, _) => self.end(Ending::Left),
            (FromPage::Hello(_), _) => return Err(Dismissal::bad_message("it said hello twice")),
            _ => return Err(Dismissal::bad_message("it has not been let in yet")),
        }
        Ok(Handled::Other)
    }

    /// Goes as far as it can.
    pub(super) fn poll(&mut self, host: &mut Host) {
        if let Err(why) = self.advance(host).and_then(|()| self.page.poll(host.now)) {
            self.dismiss(why);
        }
    }

    /// Tells the page what has become of its pads, if that has changed.
    pub(super) fn send_news(&mut self, host: &Host) {
        let Stage::Playing { pads, told, .. } = &mut self.stage else { return };
        let news = pads.news(host);
        let sees_virtual_pads = host.makes_pads && self.page.is_on_this_computer;
        let is_known = told.as_ref().is_some_and(|told| {
            told.sees_virtual_pads == sees_virtual_pads
                && news.clone().eq(told.pads.iter().cloned())
        });
        if is_known {
            return;
        }
        let news = News { host: host.name.to_owned(), pads: news.collect(), sees_virtual_pads };
        if self.page.send(ToPage::Playing(news.clone())) {
            *told = Some(news);
        }
    }

    /// Takes away its prompt or its pads, and tells the page and the user why.
    pub(super) fn close(self, host: &mut Host) {
        use UnlinkReason::{Goodbye, Revoked, Stopping};
        let ending = self.ending.unwrap_or(Ending::Closed);
        if let Ending::Dismissed(why) = &ending {
            self.page.send(why.to_message());
        }
        match self.stage {
            Stage::Greeting { .. } | Stage::Saving { .. } => {}
            Stage::AskingUser { prompt, .. } => host.prompts.withdraw(&prompt),
            Stage::Playing { peer, pads, .. } => {
                let reason = ending.reason();
                pads.close(host, matches!(reason, Goodbye | Revoked | Stopping));
                host.peers.note_seen(peer, host.unix_time.as_secs());
                host.actions.emit(OwnedEvent::Unlinked { peer, reason });
            }
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let stage_deadline = match &self.stage {
            Stage::Greeting { until } | Stage::AskingUser { until, .. } => *until,
            // The end of the save wakes the router.
            Stage::Saving { .. } if self.is_ending() => return Instant::NEVER,
            Stage::Saving { .. } => Instant::NEVER,
            Stage::Playing { pads, .. } => pads.deadline(),
        };
        stage_deadline.min(self.page.deadline())
    }

    fn advance(&mut self, host: &mut Host) -> Result<(), Dismissal> {
        match &mut self.stage {
            Stage::Greeting { until } if host.now >= *until => return Err(Dismissal::Silent),
            Stage::Greeting { .. } => {}
            Stage::AskingUser { visitor, prompt, until } => {
                match host.prompts.take_answer(prompt) {
                    Some(BrowserAnswer::Approved { guest_for }) => {
                        let guest_for_s = guest_for.map(|span| span.as_secs());
                        let record = Box::new(Peer { guest_for_s, ..visitor.to_record() });
                        let saved = host.actions.start(|reply| Job::SaveNewPeer(record, reply));
                        self.stage = Stage::Saving { visitor: visitor.clone(), saved };
                    }
                    Some(BrowserAnswer::Declined) => return Err(Dismissal::Declined),
                    None if host.now >= *until => return Err(Dismissal::Unanswered),
                    None => {}
                }
            }
            Stage::Saving { visitor, saved } => {
                let Some(result) = saved.poll() else { return Ok(()) };
                let visitor = visitor.clone();
                self.stage = Stage::Greeting { until: Instant::NEVER };
                self.handle_saved(host, visitor, result)?;
            }
            Stage::Playing { peer, .. } if !host.peers.is_paired(*peer) => {
                return Err(Dismissal::Revoked);
            }
            Stage::Playing { pads, .. } => pads.poll(host),
        }
        Ok(())
    }

    fn handle_saved(
        &mut self,
        host: &mut Host,
        visitor: Visitor,
        result: std::io::Result<Peer>,
    ) -> Result<(), Dismissal> {
        let record = result.map_err(|error| {
            let error = ConnectError::NotSaved(error);
            host.actions.report(OwnedProblem::PairingFailed { name: visitor.name.clone(), error });
            Dismissal::NotSaved
        })?;
        host.actions.emit(OwnedEvent::Paired { peer: visitor.peer, name: record.label() });
        host.peers.add_saved(record);
        if !self.is_ending() {
            self.admit(host, visitor);
        }
        Ok(())
    }
}

impl Visitor {
    fn to_record(&self) -> Peer {
        let host_name = self.name.clone();
        Peer { host_name, is_browser: true, reconnect: false, ..Peer::new(self.key) }
    }
}

impl Ending {
    fn reason(&self) -> UnlinkReason {
        match self {
            Self::Left => UnlinkReason::Goodbye,
            Self::Dismissed(Dismissal::Silent) => UnlinkReason::Timeout,
            Self::Dismissed(Dismissal::Replaced) => UnlinkReason::Replaced,
            Self::Dismissed(Dismissal::Revoked) => UnlinkReason::Revoked,
            Self::Dismissed(Dismissal::Stopping) => UnlinkReason::Stopping,
            Self::Closed | Self::Dismissed(_) => UnlinkReason::Closed,
        }
    }
}
