//! What a timeline shows of a trace.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::Fingerprint;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::network::Harm;
use crate::plan::{Episode, Mishap, Plan};
use crate::run::Outcome;
use crate::trace::{Deed, Fault, Happening};

/// The network, or one node.
pub(super) struct Lane {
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

pub(super) fn of(plan: &Plan, outcome: &Outcome) -> Vec<Lane> {
    let lane = |title| Lane { title, rows: Vec::new() };
    let mut network = lane("network".to_owned());
    let mut nodes: Vec<_> = plan.nodes.iter().map(|node| lane(node.to_string())).collect();
    let skipped = outcome.skipped();
    for &Episode { number, start, end, mishap } in &plan.faults {
        let lane = if let Mishap::At(host, _) = mishap { &mut nodes[host.0] } else { &mut network };
        let (note, end) = (plan.describe(mishap), end.min(outcome.length));
        let label = format!("{number}. {}", note.rsplit(": ").next().unwrap_or(&note));
        if start <= end && !skipped.contains(&number) {
            lane.row(label).push(Mark { class: "fault", start, end, note });
        }
    }
    let names: BTreeMap<_, _> =
        outcome.fingerprints.iter().zip(&plan.nodes).map(|(key, node)| (*key, node.name)).collect();
    for record in outcome.trace.records().iter() {
        let Some(host) = record.host else { continue };
        nodes[host.0].draw(record.at..outcome.length, &record.what, &names);
    }
    if let Some(violation) = &outcome.violation {
        let lane = violation.host.map_or(&mut network, |host| &mut nodes[host.0]);
        lane.instant("violation", "violation", violation.at, violation.to_string());
    }
    for lane in &mut nodes {
        lane.rows.sort_by_key(|(label, marks)| {
            let is_fault = marks.iter().any(|mark| mark.class == "fault");
            (!is_fault).then(|| label.clone())
        });
    }
    [network].into_iter().chain(nodes).filter(|lane| !lane.rows.is_empty()).collect()
}

/// From a record's time to the end of the run.
type Rest = std::ops::Range<Duration>;

impl Lane {
    fn draw(&mut self, rest: Rest, what: &Happening, names: &BTreeMap<Fingerprint, &str>) {
        let at = rest.start;
        match what {
            Happening::Played { id, state } => {
                self.switch(format!("hands on {id}"), rest, held(state))
            }
            Happening::PadShowed(player, state) => {
                self.switch(player.to_string(), rest, held(state))
            }
            Happening::PadDestroyed(player) => self.switch(player.to_string(), rest, None),
            Happening::Linked(peer) => {
                self.switch(format!("link to {}", names[peer]), rest, Some(("link", "up".into())));
            }
            Happening::Unlinked(peer, reason) => {
                let label = format!("link to {}", names[peer]);
                self.switch(label.clone(), rest, None);
                self.instant(&label, "event", at, format!("{reason:?}"));
            }
            Happening::Actuated { id, effect } if let Effect::Vibration(motors) = &**effect => {
                let running = (motors.left > 0).then(|| ("rumble", motors.left.to_string()));
                self.switch(format!("motors of {id}"), rest, running);
            }
            Happening::Harmed(harm @ (Harm::Lost | Harm::LostInBurst | Harm::Undeliverable)) => {
                self.instant("packets lost", "loss", at, format!("{harm:?}"));
            }
            Happening::Harmed(harm) => {
                self.instant("packets mangled", "harm", at, format!("{harm:?}"))
            }
            Happening::Exited | Happening::Fault(Fault::Killed | Fault::PowerLost) => {
                let marks = self.rows.iter_mut().filter_map(|(_, marks)| marks.last_mut());
                for mark in marks.filter(|mark| ["link", "rumble"].contains(&mark.class)) {
                    mark.end = mark.end.min(at);
                }
            }
            Happening::Deed(Deed::Answered(_, yes)) => {
                self.instant("user", "event", at, format!("confirms the code: {yes}"));
            }
            Happening::Deed(deed) => self.instant("user", "event", at, format!("{deed:?}")),
            Happening::Problem(trouble) => {
                self.instant("problems", "event", at, format!("{trouble:?}"))
            }
            _ => {}
        }
    }

    /// Ends the row's open span, and begins the next if there is one.
    fn switch(&mut self, label: String, rest: Rest, next: Option<(&'static str, String)>) {
        if next.is_none() && self.rows.iter().all(|(known, _)| *known != label) {
            return;
        }
        let row = self.row(label);
        row.last_mut().into_iter().for_each(|open| open.end = open.end.min(rest.start));
        row.extend(next.map(|(class, note)| Mark {
            class,
            start: rest.start,
            end: rest.end,
            note,
        }));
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

fn held(state: &InputState) -> Option<(&'static str, String)> {
    let (buttons, hat) = (state.buttons.iter().collect::<Vec<_>>(), state.povs[0]);
    let class = if buttons.is_empty() && hat.is_none() { "stick" } else { "press" };
    let note = format!("buttons {buttons:?}, hat {hat:?}, stick {:?}", &state.axes[..2]);
    (*state != InputState::default()).then_some((class, note))
}
