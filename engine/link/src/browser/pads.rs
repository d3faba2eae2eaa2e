//! The pads of a browser that has been let in, kept in line with their venue.

use padlink_core::Instant;

use super::host::Host;
use super::message::{Dismissal, Input, ListedPad, PadNews};
use super::pad::Pad;
use super::venue::{Venue, venue_for};
use crate::limits::browsers::MAX_PADS;
use crate::pacing::earliest;
use crate::trust::Fingerprint;

pub(super) struct Pads {
    browser: Fingerprint,
    pads: Vec<Pad>,
    venue: Box<dyn Venue>,
    /// The role of the node for which the venue was chosen.
    host_consumes: bool,
}

/// What has to follow a page's message.
pub(crate) enum Handled {
    /// It was input. Nothing else has changed, except that this deadline may be new.
    Input { deadline: Instant },
    /// The router must settle.
    Other,
}

impl Pads {
    pub(super) fn new(host: &Host, browser: Fingerprint) -> Self {
        let venue = venue_for(host, browser);
        Self { browser, pads: Vec::new(), venue, host_consumes: host.consumes }
    }

    pub(super) fn handle_list(
        &mut self,
        host: &mut Host,
        list: &[ListedPad],
    ) -> Result<(), Dismissal> {
        let mut numbers: Vec<_> = list.iter().map(|listed| listed.pad).collect();
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.len() < list.len() || numbers.last() >= Some(&MAX_PADS) {
            return Err(Dismissal::bad_message("pads are numbered from 0 to 7, each once"));
        }

        let mut unlisted = std::mem::take(&mut self.pads);
        for listed in list {
            let known = unlisted.extract_if(.., |pad| pad.number() == listed.pad).next();
            let mut pad = known.unwrap_or_else(|| Pad::new(host.now, self.browser, listed.pad));
            pad.describe(listed);
            self.pads.push(pad);
        }
        self.venue.list(host, &self.pads);
        for pad in unlisted {
            self.venue.withdraw(host, pad.id());
        }
        Ok(())
    }

    pub(super) fn handle_input(
        &mut self,
        host: &mut Host,
        input: &Input,
    ) -> Result<Handled, Dismissal> {
        let index = self.pads.iter().position(|pad| pad.number() == input.pad);
        let index = index.ok_or_else(|| Dismissal::bad_message("that pad was not listed"))?;
        let pad = &mut self.pads[index];
        let was_online = pad.is_online();
        pad.handle_input(host.now, input);
        if pad.is_online() != was_online {
            // Its state is shown at the next poll, once the venue has it back.
            self.venue.list(host, &self.pads);
            return Ok(Handled::Other);
        }
        let deadline = show_due(&mut *self.venue, host, pad);
        Ok(Handled::Input { deadline: deadline.min(pad.deadline()) })
    }

    /// Follows the node's role and rules, acts on silences, and shows the states that are due.
    pub(super) fn poll(&mut self, host: &mut Host) {
        let mut must_list = self.host_consumes != host.consumes;
        if must_list {
            self.venue.close(host, &self.pads, true);
            self.venue = venue_for(host, self.browser);
            self.host_consumes = host.consumes;
        }
        self.venue.follow_access(host, &self.pads);
        for pad in &mut self.pads {
            let was_online = pad.is_online();
            pad.check_silence(host.now);
            must_list |= pad.is_online() != was_online;
            show_due(&mut *self.venue, host, pad);
        }
        if must_list {
            self.venue.list(host, &self.pads);
        }
    }

    pub(super) fn news<'a>(&'a self, host: &'a Host) -> impl Iterator<Item = PadNews> + Clone {
        self.pads.iter().map(|pad| self.venue.news_of(host, pad))
    }

    pub(super) fn close(mut self, host: &mut Host, for_good: bool) {
        self.venue.close(host, &self.pads, for_good);
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.pads.iter().map(Pad::deadline))
    }
}

/// Shows each of a pad's states that is due. Returns the deadline that this creates at the venue.
fn show_due(venue: &mut dyn Venue, host: &mut Host, pad: &mut Pad) -> Instant {
    let mut deadline = Instant::NEVER;
    while let Some(controls) = pad.next_controls(host.now) {
        deadline = deadline.min(venue.show(host, pad, &controls.to_state()));
    }
    deadline
}
