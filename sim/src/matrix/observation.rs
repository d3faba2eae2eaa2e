//! The result of one experiment.

use std::time::Duration;

use serde::Serialize;

/// What an experiment saw, and whether that is acceptable.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(super) struct Observation {
    pub(super) verdict: Verdict,
    pub(super) seen: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Works,
    /// It falls short, in a way that is allowed for this pair.
    Degrades,
    /// It must work, and does not.
    Fails,
}

impl Observation {
    pub(super) fn yes() -> Self {
        Self::works("yes")
    }

    pub(super) fn works(seen: impl Into<String>) -> Self {
        Self { verdict: Verdict::Works, seen: seen.into() }
    }

    pub(super) fn fails(seen: impl Into<String>) -> Self {
        Self { verdict: Verdict::Fails, seen: seen.into() }
    }

    pub(super) fn from_success(success: bool) -> Self {
        if success { Self::yes() } else { Self::fails("no") }
    }

    /// It works if it happened within `promise`.
    pub(super) fn from_delay(delay: Option<Duration>, promise: Duration) -> Self {
        let Some(delay) = delay else { return Self::fails("never") };
        let seen = match delay.as_millis() {
            ..10 => "at once".into(),
            millis @ ..995 => format!("{} ms", (millis + 5) / 10 * 10),
            _ => format!("{:.0} s", delay.as_secs_f32()),
        };
        if delay <= promise { Self::works(seen) } else { Self::fails(seen) }
    }

    pub(super) fn from_count(count: usize, wanted: usize) -> Self {
        if count == wanted { Self::yes() } else { Self::fails(format!("{count} of {wanted}")) }
    }

    /// Turns [`Verdict::Fails`] into [`Verdict::Degrades`], if `excused`.
    pub(super) fn excused_if(mut self, excused: bool) -> Self {
        if excused && self.verdict == Verdict::Fails {
            self.verdict = Verdict::Degrades;
        }
        self
    }
}
