//! The node's observer. It prints each event, and since it may not call the node, leaves cues.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use padlink_link::internet::Code;
use padlink_link::{ConnectError, Event, Fingerprint, Nearby, Observer, Problem, UnlinkReason};

use super::Role;
use super::cues::{Cues, Notice};
use crate::control::News;
use crate::present::{Console, Invitation, Presenter};
use crate::text::printable;

/// More than anyone would choose from. `padlink status` lists them all.
const MAX_LISTED: usize = 20;

pub(super) struct Watcher {
    presenter: Presenter,
    console: Console,
    cues: Arc<Cues>,
    purpose: Purpose,
    role: Role,
    listed: Vec<Fingerprint>,
    just_paired: Option<Fingerprint>,
    /// Peers whose UDP is blocked. Each is dialled again and again, but explained once.
    unheard: BTreeSet<Fingerprint>,
}

/// What the user is waiting for, until the first link.
#[derive(Clone, PartialEq)]
pub(super) enum Purpose {
    /// The PEER on the command line.
    Reach(String),
    /// A list of nearby computers, to pick from if `menu`.
    Browse {
        menu: bool,
    },
    None,
}

impl Watcher {
    pub(super) fn new(
        presenter: Presenter,
        console: Console,
        cues: Arc<Cues>,
        purpose: Purpose,
        role: Role,
    ) -> Self {
        let (listed, just_paired, unheard) = Default::default();
        Self { presenter, console, cues, purpose, role, listed, just_paired, unheard }
    }

    fn list(&mut self, nearby: &Nearby) {
        let Purpose::Browse { menu } = self.purpose else { return };
        let busy = self.cues.open_prompt().is_some();
        if busy || self.listed.len() == MAX_LISTED || self.listed.contains(&nearby.peer) {
            return;
        }
        if self.listed.is_empty() {
            self.console.say(match menu {
                true => "Or choose a nearby computer, by typing its number and Enter:",
                false => "Nearby computers:",
            });
        }
        self.listed.push(nearby.peer);
        let mut line = format!("{} ({})", printable(&nearby.name), nearby.address);
        if menu {
            self.cues.question.send_modify(|question| question.menu.push(nearby.address));
            line = format!("{}  {line}", self.listed.len());
        }
        self.console.say(&format!("  {line}"));
    }

    fn invite(&self, code: &Code) {
        let mut latest = self.cues.invitation.lock();
        let invitation = Invitation::new(code, self.role.counterpart(), latest.is_some());
        self.console.invite(&invitation);
        *latest = Some(invitation.clone());
        self.cues.news.0.send(News::Code(invitation)).ok();
    }

    fn dial_failed(&self, name: &str, retrying: bool, error: &ConnectError) {
        let asked_for = matches!(&self.purpose, Purpose::Reach(peer) if peer == name);
        match error {
            _ if !asked_for => {}
            ConnectError::Declined => self.cues.declined.notify_one(),
            _ if retrying => self.cues.unreachable.notify_one(),
            _ => self.cues.refused.notify_one(),
        }
    }

    fn post_notice(&mut self, event: Event<'_>) {
        let until_heard = match event {
            Event::Problem(Problem::NoDatagrams { peer, .. })
            | Event::Unlinked { peer, reason: UnlinkReason::Unpaired } => Some(peer),
            Event::Problem(_) | Event::AwaitingApproval(_) | Event::KeptOut { .. } => None,
            Event::Confirm(_) | Event::Linked { .. } => return *self.cues.notice.lock() = None,
            _ => return,
        };
        let notice = |words| Notice { words, at: Instant::now(), until_heard };
        *self.cues.notice.lock() = self.presenter.sentence(event).map(notice);
    }

    /// What `padlink pair` should hear of an event.
    fn news(&mut self, event: Event<'_>) -> Option<News> {
        let fatal = match event {
            Event::Confirm(prompt) => return Some(News::confirm(prompt)),
            Event::ConfirmWithdrawn(it) => {
                return Some(News::ConfirmWithdrawn { sas: it.sas.clone(), peer: it.peer });
            }
            Event::AwaitingApproval(prompt) => {
                let (sas, peer, name) = (prompt.sas.clone(), prompt.peer, prompt.name.clone());
                return Some(News::AwaitingApproval { sas, peer, name });
            }
            Event::Linked { peer, name, .. } => {
                self.just_paired.take_if(|paired| *paired == peer)?;
                return Some(News::Linked { peer, name: name.to_owned(), dialled: None });
            }
            Event::Reached { destination, peer, name } => {
                let dialled = Some(destination.to_string());
                return Some(News::Linked { peer, name: name.to_owned(), dialled });
            }
            Event::Problem(Problem::DialFailed { retrying, .. }) => !retrying,
            Event::Problem(Problem::PairingFailed { .. }) => true,
            Event::Problem(Problem::NoDatagrams { .. } | Problem::HandshakesAbandoned { .. }) => {
                false
            }
            _ => return None,
        };
        Some(News::Failed { message: self.presenter.sentence(event)?, fatal })
    }
}

impl Observer for Watcher {
    fn event(&mut self, event: Event<'_>) {
        if !matches!(event, Event::Input { .. } | Event::Audio { .. } | Event::Code(_)) {
            tracing::debug!("{}", printable(&format!("{event:?}")));
        }
        let question = &self.cues.question;
        match event {
            Event::Confirm(prompt) => question.send_modify(|it| it.open = Some(prompt.clone())),
            Event::ConfirmWithdrawn(_) => question.send_modify(|question| {
                question.open = None;
                question.withdrawn += 1;
            }),
            Event::Paired { peer, .. } => self.just_paired = Some(peer),
            Event::Linked { peer, .. } => {
                self.unheard.remove(&peer);
                self.purpose = Purpose::None;
                self.cues.ever_linked.set(()).ok();
                self.cues.linked.notify_one();
            }
            Event::Serving { .. } => {
                self.cues.first_served.set(Instant::now()).ok();
                self.cues.consumers_changed.notify_one();
            }
            Event::Unlinked { .. } => self.cues.consumers_changed.notify_one(),
            Event::Code(code) => self.invite(code),
            Event::Nearby(nearby) => self.list(nearby),
            Event::Problem(Problem::DialFailed { name, paired: false, retrying, error }) => {
                self.dial_failed(name, retrying, error);
            }
            _ => {}
        }
        match event {
            Event::Problem(Problem::NoDatagrams { peer, .. }) if !self.unheard.insert(peer) => {}
            _ => self.presenter.show(event),
        }
        self.cues.tap.observe(event);
        self.post_notice(event);
        if let Some(news) = self.news(event) {
            self.cues.news.0.send(news).ok();
        }
    }
}
