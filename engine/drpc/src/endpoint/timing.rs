//! The timing of each hook, which a request for diagnostics reports.

use std::time::Duration;

use crate::limits::{STAGE_BUDGET_US, TICK_BUDGET_US};
use crate::model::HookStage::{self, Commands, Event, Movement, Player, Snapshot, State, Tick};
use crate::model::{Diagnostics, DiagnosticsMode, DiagnosticsOperation, HookTiming};

impl Diagnostics {
    pub(super) fn zeroed(mode: DiagnosticsMode) -> Self {
        let hook_timings =
            [Tick, Movement, Commands, Player, State, Snapshot, Event].map(|stage| HookTiming {
                stage,
                budget_us: if stage == Tick { TICK_BUDGET_US } else { STAGE_BUDGET_US },
                call_count: 0,
                total_duration_us: 0,
                maximum_duration_us: 0,
                over_budget_count: 0,
                last_duration_us: 0,
            });
        Self { mode, hook_timings }
    }

    pub(super) fn operate(&mut self, operation: DiagnosticsOperation) {
        match operation {
            DiagnosticsOperation::Query => {}
            DiagnosticsOperation::EnableHookTiming => self.mode = DiagnosticsMode::HookTiming,
            DiagnosticsOperation::Disable => self.mode = DiagnosticsMode::Disabled,
            DiagnosticsOperation::Reset => *self = Self::zeroed(self.mode),
        }
    }

    pub(super) fn record(&mut self, stage: HookStage, span: Duration) {
        if self.mode == DiagnosticsMode::HookTiming {
            let timing = &mut self.hook_timings[usize::from(stage.number())];
            let span_us = micros(span);
            timing.call_count += 1;
            timing.total_duration_us += u64::from(span_us);
            timing.maximum_duration_us = timing.maximum_duration_us.max(span_us);
            timing.over_budget_count += u64::from(span_us > timing.budget_us);
            timing.last_duration_us = span_us;
        }
    }
}

pub(super) fn micros(span: Duration) -> u32 {
    span.as_micros().try_into().unwrap_or(u32::MAX)
}
