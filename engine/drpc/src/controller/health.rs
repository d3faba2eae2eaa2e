use padlink_core::{Clock, Instant};

use crate::limits::{FIRST_WITH_DIAGNOSTICS, HEALTH_GAP, HEALTHY_TICK_RATE, SLOW_SAMPLES};
use crate::model::{Diagnostics, DiagnosticsOperation, Hello};
use crate::{Client, SessionError};

/// How the game has run since the sample before.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Health {
    /// Whether its main loop is hooked.
    pub installed: bool,
    /// How often that loop ran.
    pub ticks_per_second: f64,
    /// This sample and the two before it were under 60 ticks a second.
    pub degraded: bool,
    /// The hooks' timing, unless the DLL is too old to have any.
    pub diagnostics: Option<Box<Diagnostics>>,
}

pub(super) struct Pulse {
    due: Instant,
    last: Option<(Instant, u32)>,
    slow_samples: u32,
}

impl Pulse {
    pub(super) fn new(now: Instant) -> Self {
        Self { due: now, last: None, slow_samples: 0 }
    }

    pub(super) fn is_due(&self, now: Instant) -> bool {
        now >= self.due
    }

    /// The first sample gives no rate, and so nothing.
    pub(super) async fn sample(
        &mut self,
        client: &mut Client,
        clock: &dyn Clock,
    ) -> Result<Option<Health>, SessionError> {
        let (health, now) = (client.tick_health().await?, clock.now());
        let Hello { major, minor, patch, .. } = *client.hello();
        let diagnostics = match [major, minor, patch] >= FIRST_WITH_DIAGNOSTICS {
            true => Some(client.diagnostics(DiagnosticsOperation::Query).await?),
            false => None,
        };
        self.due = clock.now() + HEALTH_GAP;
        let Some((then, count)) = self.last.replace((now, health.tick_count)) else {
            return Ok(None);
        };
        let ticks_per_second =
            f64::from(health.tick_count.wrapping_sub(count)) / (now - then).as_secs_f64();
        self.slow_samples = if ticks_per_second < HEALTHY_TICK_RATE {
            self.slow_samples.saturating_add(1)
        } else {
            0
        };
        let degraded = self.slow_samples >= SLOW_SAMPLES;
        Ok(Some(Health { installed: health.installed, ticks_per_second, degraded, diagnostics }))
    }
}
