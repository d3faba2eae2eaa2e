//! The node's observer: prints each event, updates the [`RunState`] and wakes the supervisor.
//!
//! It runs on the input path, so it must not block or do slow work.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use padlink_link::internet::Code;
use padlink_link::{ConnectError, Event, Fingerprint, Nearby, Observer, Problem, UnlinkReason};

use super::Notifications;
use crate::control::{Notice, PairingEvent, RunState};
use crate::home::Role;
use crate::output::{Console, EventPrinter, Invitation, printable};

/// More than anyone would choose from. `padlink status` lists them all.
const MAX_LISTED: usize = 20;

pub(super) struct NodeObserver {
    printer: EventPrinter,
    console: Console,
    state: Arc<RunState>,
    notifications: Arc<Notifications>,
    goal: Goal,
    role: Role,
    listed: Vec<Fingerprint>,
    just_paired: Option<Fingerprint>,
    /// The last browser to arrive. Its link is not the one that the user is waiting for.
    latest_browser: Option<Fingerprint>,
    /// Peers from which no datagram arrives. Each is redialled repeatedly, but reported only once.
    udp_blocked: BTreeSet<Fingerprint>,
}

/// What the user is waiting for, until the first link.
#[derive(Clone, PartialEq)]
pub(super) enum Goal {
    /// The PEER on the command line.
    Dial(String),
    /// A list of nearby computers. With `menu`, the user can choose one by its number.
    Browse {
        menu: bool,
    },
    None,
}

impl NodeObserver {
    pub(super) fn new(
        printer: EventPrinter,
        console: Console,
        state: Arc<RunState>,
        notifications: Arc<Notifications>,
        goal: Goal,
        role: Role,
    ) -> Self {
        Self {
            printer,
            console,
            state,
            notifications,
            goal,
            role,
            listed: Vec::new(),
            just_paired: None,
            latest_browser: None,
            udp_blocked: BTreeSet::new(),
        }
    }

    fn list_nearby(&mut self, nearby: &Nearby) {
        let Goal::Browse { menu } = self.goal else { return };
        let is_prompting = self.state.open_prompt().is_some();
        if is_prompting || self.listed.len() == MAX_LISTED || self.listed.contains(&nearby.peer) {
            return;
        }
        if self.listed.is_empty() {
            self.console.say(if menu {
                "Or choose a nearby computer, by typing its number and Enter:"
            } else {
                "Nearby computers:"
            });
        }
        self.listed.push(nearby.peer);
        let mut line = format!("{} ({})", printable(&nearby.name), nearby.address);
        if menu {
            self.state.prompts.send_modify(|prompts| prompts.menu.push(nearby.address));
            line = format!("{}  {line}", self.listed.len());
        }
        self.console.say(&format!("  {line}"));
    }

    fn announce_code(&self, code: &Code) {
        let mut latest = self.state.invitation.lock();
        let invitation = Invitation::new(code, self.role.counterpart(), latest.is_some());
        self.console.print_invitation(&invitation);
        *latest = Some(invitation.clone());
        self.state.pairing_events.publish(PairingEvent::Code(invitation));
    }

    fn dial_failed(&self, name: &str, retrying: bool, error: &ConnectError) {
        let is_goal = matches!(&self.goal, Goal::Dial(peer) if peer == name);
        match error {
            _ if !is_goal => {}
            ConnectError::Declined => self.notifications.declined.notify_one(),
            _ if retrying => self.notifications.unreachable.notify_one(),
            _ => self.notifications.refused.notify_one(),
        }
    }

    /// Keeps the sentence for a problem, so that `status` and `watch` can show it.
    fn update_notice(&mut self, event: Event<'_>) {
        let until_heard = match event {
            Event::Problem(Problem::NoDatagrams { peer, .. })
            | Event::Unlinked { peer, reason: UnlinkReason::Unpaired } => Some(peer),
            Event::Problem(_) | Event::AwaitingApproval(_) | Event::KeptOut { .. } => None,
            Event::Confirm(_) | Event::Linked { .. } => {
                *self.state.notice.lock() = None;
                return;
            }
            _ => return,
        };
        let notice = |text| Notice { text, posted_at: Instant::now(), until_heard };
        *self.state.notice.lock() = self.printer.sentence(event).map(notice);
    }

    /// What to tell `padlink pair` about an event, if anything.
    fn pairing_event(&mut self, event: Event<'_>) -> Option<PairingEvent> {
        let fatal = match event {
            Event::Confirm(prompt) => return Some(PairingEvent::confirm(prompt)),
            Event::ConfirmWithdrawn(prompt) => {
                return Some(PairingEvent::ConfirmWithdrawn {
                    sas: prompt.sas.clone(),
                    peer: prompt.peer,
                });
            }
            Event::AwaitingApproval(prompt) => {
                let sas = prompt.sas.clone();
                let peer = prompt.peer;
                let name = prompt.name.clone();
                return Some(PairingEvent::AwaitingApproval { sas, peer, name });
            }
            Event::Linked { peer, name, .. } if self.just_paired == Some(peer) => {
                self.just_paired = None;
                return Some(PairingEvent::Linked { peer, name: name.to_owned(), dialled: None });
            }
            Event::Reached { destination, peer, name } => {
                let dialled = Some(destination.to_string());
                return Some(PairingEvent::Linked { peer, name: name.to_owned(), dialled });
            }
            Event::Problem(Problem::DialFailed { retrying, .. }) => !retrying,
            Event::Problem(Problem::PairingFailed { .. }) => true,
            Event::Problem(Problem::NoDatagrams { .. } | Problem::HandshakesAbandoned { .. }) => {
                false
            }
            _ => return None,
        };
        let dialled = match event {
            Event::Problem(Problem::DialFailed { name, .. }) => Some(name.to_owned()),
            _ => None,
        };
        Some(PairingEvent::Failed { message: self.printer.sentence(event)?, fatal, dialled })
    }
}

impl Observer for NodeObserver {
    fn event(&mut self, event: Event<'_>) {
        if let Event::Input { .. } = event {
            self.printer.print(event);
            return self.state.tap.observe(event);
        }
        if let Event::BrowserPadInput { .. } = event {
            return self.state.tap.observe(event);
        }
        if !matches!(event, Event::Audio { .. } | Event::Haptics { .. } | Event::Code(_)) {
            tracing::debug!("{}", printable(&format!("{event:?}")));
        }
        let prompts = &self.state.prompts;
        match event {
            Event::Confirm(prompt) => {
                prompts.send_modify(|prompts| prompts.open = Some(prompt.clone()))
            }
            Event::ConfirmWithdrawn(_) => prompts.send_modify(|prompts| {
                prompts.open = None;
                prompts.withdrawn += 1;
            }),
            Event::Paired { peer, .. } => self.just_paired = Some(peer),
            Event::BrowserArrived { peer } => self.latest_browser = Some(peer),
            Event::Linked { peer, .. } if self.latest_browser != Some(peer) => {
                self.udp_blocked.remove(&peer);
                self.goal = Goal::None;
                self.notifications.ever_linked.set(()).ok();
                self.notifications.linked.notify_one();
            }
            Event::Serving { .. } => {
                self.notifications.first_served.set(Instant::now()).ok();
            }
            Event::ConsumersChanged { device, consumers } => {
                self.notifications.devices_in_use.send_if_modified(|ids| match consumers {
                    [] => ids.remove(&device.id),
                    _ => ids.insert(device.id.clone()),
                });
            }
            Event::Switched { .. } => self.notifications.devices_in_use.send_modify(|_| {}),
            Event::Code(code) => self.announce_code(code),
            Event::Nearby(nearby) => self.list_nearby(nearby),
            Event::Problem(Problem::DialFailed { name, paired: false, retrying, error }) => {
                self.dial_failed(name, retrying, error);
            }
            _ => {}
        }
        match event {
            Event::Problem(Problem::NoDatagrams { peer, .. }) if !self.udp_blocked.insert(peer) => {
            }
            _ => self.printer.print(event),
        }
        self.state.tap.observe(event);
        self.update_notice(event);
        if let Some(pairing_event) = self.pairing_event(event) {
            self.state.pairing_events.publish(pairing_event);
        }
    }
}
