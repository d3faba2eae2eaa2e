//! Sampling the game's tick rate once a second.

use padlink_core::{Clock, Instant};

use crate::limits::{FIRST_DLL_WITH_DIAGNOSTICS, HEALTH_INTERVAL, HEALTHY_TICK_RATE, SLOW_SAMPLES};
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

pub(super) struct HealthSampler {
    due: Instant,
    /// The time and tick count of the previous sample.
    last: Option<(Instant, u32)>,
    slow_samples: u32,
}

impl HealthSampler {
    pub(super) fn new(now: Instant) -> Self {
        Self { due: now, last: None, slow_samples: 0 }
    }

    pub(super) fn is_due(&self, now: Instant) -> bool {
        now >= self.due
    }

    /// Returns `None` the first time, because a rate needs two samples.
    pub(super) async fn sample(
        &mut self,
        client: &mut Client,
        clock: &dyn Clock,
    ) -> Result<Option<Health>, SessionError> {
        let health = client.tick_health().await?;
        let now = clock.now();
        let Hello { major, minor, patch, .. } = *client.hello();
        let diagnostics = if [major, minor, patch] >= FIRST_DLL_WITH_DIAGNOSTICS {
            Some(client.diagnostics(DiagnosticsOperation::Query).await?)
        } else {
            None
        };
        self.due = clock.now() + HEALTH_INTERVAL;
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
