//! A guest is unpaired when its time is up by the calendar, through any restart or sleep, and
//! nobody is before that.

use std::collections::BTreeMap;
use std::time::Duration;

use super::view::ends_process;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent, UserAction};

/// The timer runs on a clock that may be slow.
const LATE_AFTER: Duration = millis(250);

#[derive(Default)]
pub(super) struct Expiry {
    /// By host and guest.
    stays: BTreeMap<(HostId, HostId), Stay>,
}

struct Stay {
    ends_at: Duration,
    is_saved: bool,
}

impl Checker for Expiry {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let here = self.stays.iter_mut().filter(|((at, _), _)| *at == host).map(|(_, stay)| stay);
        match event {
            _ if ends_process(event) => {
                self.stays.retain(|&(at, _), stay| at != host || stay.is_saved);
            }
            TraceEvent::Saved { .. } => here.for_each(|stay| stay.is_saved = true),
            // The calendar has gone back.
            TraceEvent::Fault(FaultEvent::ClockStep(jump)) => {
                here.for_each(|stay| stay.ends_at += *jump);
            }
            TraceEvent::User(UserAction::LimitedStay(guest, span)) => {
                let stay = Stay { ends_at: view.now + *span, is_saved: false };
                self.stays.insert((host, *guest), stay);
            }
            TraceEvent::Paired(peer) => _ = self.stays.remove(&(host, view.peer(peer))),
            TraceEvent::GuestExpired(guest) => {
                let guest = view.peer(guest);
                let is_due =
                    self.stays.get(&(host, guest)).is_some_and(|it| view.now >= it.ends_at);
                view.count(host, Obligation::GuestExpired);
                require!(host, is_due, "unpaired {}, whose time was not up", view.name(guest));
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (&(host, guest), stay) in self.stays.iter().filter(|(it, _)| !view.host(it.0).asleep) {
            let process = view.process(host);
            let is_late = view.now > stay.ends_at.max(process.awake_since) + LATE_AFTER;
            let is_paired = process.trusted.contains(&guest);
            require!(host, !(is_late && is_paired), "kept {} past its time", view.name(guest));
        }
        Ok(())
    }
}
