//! Turns a trace into the rows of a timeline.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::Fingerprint;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::conditions::Impairment;
use crate::plan::{Fault, Plan, ScheduledFault};
use crate::run::Outcome;
use crate::trace::{FaultEvent, TraceEvent, UserAction};

/// The rows for the network, or for one node.
pub(super) struct Section {
    pub(super) title: String,
    /// Each with its label: faults in order of starting, and then the rest by name.
    pub(super) rows: Vec<(String, Vec<Mark>)>,
}

/// A span or an instant.
pub(super) struct Mark {
    /// Its class in the style sheet.
    pub(super) class: &'static str,
    pub(super) start: Duration,
    pub(super) end: Duration,
    pub(super) note: String,
}

pub(super) fn of(plan: &Plan, outcome: &Outcome) -> Vec<Section> {
    let section = |title| Section { title, rows: Vec::new() };
    let mut network = section("network".to_owned());
    let mut nodes: Vec<_> = plan.nodes.iter().map(|node| section(node.to_string())).collect();
    let skipped = outcome.skipped();
    for &ScheduledFault { number, start, end, kind: fault } in &plan.faults {
        let section =
            if let Fault::Host(host, _) = fault { &mut nodes[host.0] } else { &mut network };
        let note = plan.describe(fault);
        let end = end.min(outcome.length);
        let label = format!("{number}. {}", note.rsplit(": ").next().unwrap_or(&note));
        if start <= end && !skipped.contains(&number) {
            section.row(label).push(Mark { class: "fault", start, end, note });
        }
    }
    let names: BTreeMap<_, _> =
        outcome.fingerprints.iter().zip(&plan.nodes).map(|(key, node)| (*key, node.name)).collect();
    for record in outcome.trace.records().iter() {
        let Some(host) = record.host else { continue };
        // A clone is no node of the plan, and has no section.
        let Some(section) = nodes.get_mut(host.0) else { continue };
        section.draw(record.at..outcome.length, &record.event, &names);
    }
    if let Some(violation) = &outcome.violation {
        let section = violation.host.map_or(&mut network, |host| &mut nodes[host.0]);
        section.instant("violation", "violation", violation.at, violation.to_string());
    }
    for section in &mut nodes {
        section.rows.sort_by_key(|(label, marks)| {
            let is_fault = marks.iter().any(|mark| mark.class == "fault");
            (!is_fault).then(|| label.clone())
        });
    }
    [network].into_iter().chain(nodes).filter(|section| !section.rows.is_empty()).collect()
}

/// From a record's time to the end of the run. A span lasts that long until a later record ends it.
type UntilEnd = std::ops::Range<Duration>;

impl Section {
    fn draw(
        &mut self,
        until_end: UntilEnd,
        event: &TraceEvent,
        names: &BTreeMap<Fingerprint, &str>,
    ) {
        let at = until_end.start;
        match event {
            TraceEvent::InputSet { id, state } => {
                self.switch(format!("input on {id}"), until_end, held(state))
            }
            TraceEvent::PadUpdated(player, state) => {
                self.switch(player.to_string(), until_end, held(state))
            }
            TraceEvent::PadDestroyed(player) => self.switch(player.to_string(), until_end, None),
            TraceEvent::Linked(peer) => {
                self.switch(
                    format!("link to {}", names[peer]),
                    until_end,
                    Some(("link", "up".into())),
                );
            }
            TraceEvent::Unlinked(peer, reason) => {
                let label = format!("link to {}", names[peer]);
                self.switch(label.clone(), until_end, None);
                self.instant(&label, "event", at, format!("{reason:?}"));
            }
            TraceEvent::Actuated { id, effect } if let Effect::Vibration(motors) = &**effect => {
                let running = (motors.left > 0).then(|| ("rumble", motors.left.to_string()));
                self.switch(format!("motors of {id}"), until_end, running);
            }
            TraceEvent::Impaired(
                impairment @ (Impairment::Lost
                | Impairment::LostInBurst
                | Impairment::Undeliverable),
            ) => {
                self.instant("packets lost", "loss", at, format!("{impairment:?}"));
            }
            TraceEvent::Impaired(impairment) => {
                self.instant("packets impaired", "impairment", at, format!("{impairment:?}"))
            }
            TraceEvent::Exited | TraceEvent::Fault(FaultEvent::Killed | FaultEvent::PowerLost) => {
                let marks = self.rows.iter_mut().filter_map(|(_, marks)| marks.last_mut());
                for mark in marks.filter(|mark| ["link", "rumble"].contains(&mark.class)) {
                    mark.end = mark.end.min(at);
                }
            }
            TraceEvent::User(UserAction::Answered(_, yes)) => {
                self.instant("user", "event", at, format!("confirms the code: {yes}"));
            }
            TraceEvent::User(action) => self.instant("user", "event", at, format!("{action:?}")),
            TraceEvent::Problem(problem) => {
                self.instant("problems", "event", at, format!("{problem:?}"))
            }
            _ => {}
        }
    }

    /// Ends the row's open span, and begins the next if there is one.
    fn switch(&mut self, label: String, until_end: UntilEnd, next: Option<(&'static str, String)>) {
        if next.is_none() && self.rows.iter().all(|(known, _)| *known != label) {
            return;
        }
        let row = self.row(label);
        if let Some(open) = row.last_mut() {
            open.end = open.end.min(until_end.start);
        }
        if let Some((class, note)) = next {
            row.push(Mark { class, start: until_end.start, end: until_end.end, note });
        }
    }

    fn instant(&mut self, label: &str, class: &'static str, at: Duration, note: String) {
        self.row(label.to_owned()).push(Mark { class, start: at, end: at, note });
    }

    fn row(&mut self, label: String) -> &mut Vec<Mark> {
        let index = self.rows.iter().position(|(known, _)| *known == label).unwrap_or_else(|| {
            self.rows.push((label, Vec::new()));
            self.rows.len() - 1
        });
        &mut self.rows[index].1
    }
}

/// The class and note of the span for `state`, unless that is neutral.
fn held(state: &InputState) -> Option<(&'static str, String)> {
    let buttons = state.buttons.iter().collect::<Vec<_>>();
    let hat = state.povs[0];
    let class = if buttons.is_empty() && hat.is_none() { "stick" } else { "press" };
    let note = format!("buttons {buttons:?}, hat {hat:?}, stick {:?}", &state.axes[..2]);
    (*state != InputState::default()).then_some((class, note))
}
