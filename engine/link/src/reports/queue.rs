//! Which input reports may be dropped when a virtual pad's driver is slow.

use std::collections::VecDeque;

use crate::limits::MAX_QUEUED_REPORTS;

/// An input report that can wait in a [`ReportQueue`].
pub trait QueuedReport {
    /// Whether a game that saw only one of the two would miss no press, release or touch.
    fn has_same_buttons(&self, other: &Self) -> bool;
}

/// The input reports that wait for a busy driver.
///
/// A source can be faster than the pad that is imitated, and must not build up a delay. So of the
/// reports between two button changes, only the latest is kept. Every press and release is kept in
/// order, up to 32 of them. Beyond that the oldest is dropped. Only [`Default::default`] allocates.
///
/// The input path calls [`push`](Self::push). The driver's thread calls [`pop`](Self::pop), and
/// [`put_back`](Self::put_back) if the driver does not take the report.
#[derive(Debug)]
pub struct ReportQueue<R> {
    /// The report that the driver did not take. It is older than all that are waiting.
    refused: Option<R>,
    waiting: VecDeque<R>,
}

impl<R> Default for ReportQueue<R> {
    fn default() -> Self {
        Self { refused: None, waiting: VecDeque::with_capacity(MAX_QUEUED_REPORTS) }
    }
}

impl<R: QueuedReport> ReportQueue<R> {
    /// Adds the pad's latest report.
    pub fn push(&mut self, report: R) {
        self.waiting.pop_back_if(|previous| previous.has_same_buttons(&report));
        if self.waiting.len() == MAX_QUEUED_REPORTS {
            self.waiting.pop_front();
        }
        self.waiting.push_back(report);
    }

    /// Takes the next report for the driver.
    pub fn pop(&mut self) -> Option<R> {
        let Some(refused) = self.refused.take() else { return self.waiting.pop_front() };
        let replacement = self.waiting.pop_front_if(|next| next.has_same_buttons(&refused));
        Some(replacement.unwrap_or(refused))
    }

    /// Returns the report from the last [`pop`](Self::pop), which the driver did not take.
    pub fn put_back(&mut self, report: R) {
        self.refused = Some(report);
    }

    /// Drops all but the latest report. Call it once a pad has been plugged in: that can take
    /// seconds, and what was pressed meanwhile is too old to play.
    pub fn skip_to_latest(&mut self) {
        if let Some(latest) = self.waiting.pop_back() {
            self.clear();
            self.waiting.push_back(latest);
        }
    }

    /// Drops every report.
    pub fn clear(&mut self) {
        self.refused = None;
        self.waiting.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a button is down, and a stick's position.
    type Report = (bool, u8);

    impl QueuedReport for Report {
        fn has_same_buttons(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    fn queue_of(reports: impl IntoIterator<Item = Report>) -> ReportQueue<Report> {
        let mut queue = ReportQueue::default();
        reports.into_iter().for_each(|report| queue.push(report));
        queue
    }

    fn drain(queue: &mut ReportQueue<Report>) -> Vec<Report> {
        std::iter::from_fn(|| queue.pop()).collect()
    }

    #[test]
    fn every_press_is_kept_with_the_latest_position() {
        let mut queue = queue_of([(true, 1), (true, 2), (false, 3), (true, 4), (true, 5)]);
        assert_eq!(drain(&mut queue), [(true, 2), (false, 3), (true, 5)]);
    }

    #[test]
    fn a_full_queue_drops_its_oldest_reports_and_does_not_grow() {
        let taps = |positions: std::ops::Range<u8>| positions.map(|it| (it % 2 == 1, it));
        let mut queue = queue_of(taps(0..40));
        assert_eq!(queue.waiting.capacity(), queue_of([]).waiting.capacity());
        assert_eq!(drain(&mut queue), Vec::from_iter(taps(8..40)));
    }

    #[test]
    fn a_refused_report_comes_first_unless_the_next_has_the_same_buttons() {
        let mut queue = queue_of([(false, 2)]);
        queue.put_back((true, 1));
        assert_eq!(drain(&mut queue), [(true, 1), (false, 2)]);

        let mut queue = queue_of([(true, 2), (false, 3)]);
        queue.put_back((true, 1));
        assert_eq!(drain(&mut queue), [(true, 2), (false, 3)]);
    }

    #[test]
    fn skipping_keeps_the_latest_report_even_if_it_was_refused() {
        let mut queue = queue_of([(false, 2), (true, 3)]);
        queue.put_back((true, 1));
        queue.skip_to_latest();
        assert_eq!(drain(&mut queue), [(true, 3)]);

        queue.put_back((true, 3));
        queue.skip_to_latest();
        assert_eq!(drain(&mut queue), [(true, 3)]);
    }
}
