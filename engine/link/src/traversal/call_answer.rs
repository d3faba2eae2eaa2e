//! Answers one call record: by a punch toward the caller, and failing that at the caller's relay.

use padlink_core::Instant;

use super::attempts::{Greeting, PunchAttempt, RelayAttempt};
use super::channels::OpenChannel;
use super::connectivity::Connectivity;
use crate::actions::Actions;
use crate::limits::{CALL_BACK_FOR, CALL_PUNCH_TIMEOUT};
use crate::side::Side;
use crate::signalling::{CallRecord, Nonce, Prefix};

pub(super) struct CallAnswer {
    call: CallRecord,
    nonce: Nonce,
    stage: Stage,
    stage_ends_at: Instant,
}

enum Stage {
    Punching {
        punch: PunchAttempt,
        is_aimed: bool,
    },
    /// An older PadForge waits at a relay once its punch has failed.
    CallingBack(RelayAttempt),
    Over,
}

impl CallAnswer {
    pub(super) fn new(now: Instant, call: CallRecord, connectivity: &Connectivity) -> Self {
        let nonce = Nonce::for_code(connectivity.prefix(), call.caller);
        let punch = PunchAttempt::new(nonce, call.caller, connectivity);
        let stage = Stage::Punching { punch, is_aimed: false };
        Self { call, nonce, stage, stage_ends_at: now + CALL_PUNCH_TIMEOUT }
    }

    pub(super) fn caller(&self) -> Prefix {
        self.call.caller
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over)
    }

    /// Does what is due, and returns the channel once the caller has been reached.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Option<OpenChannel> {
        if now >= self.stage_ends_at {
            self.start_next_stage(now, connectivity, actions);
        }
        match std::mem::replace(&mut self.stage, Stage::Over) {
            Stage::Punching { mut punch, mut is_aimed } => {
                if !is_aimed && punch.start(connectivity) {
                    punch.open_with_pongs(connectivity);
                    punch.aim(now, &self.call.endpoints.clone().into(), connectivity);
                    is_aimed = true;
                }
                let channel = punch.poll(now, connectivity);
                if channel.is_none() {
                    self.stage = Stage::Punching { punch, is_aimed };
                }
                channel
            }
            Stage::CallingBack(mut attempt) => {
                if !attempt.poll(now, connectivity, actions) {
                    self.stage = Stage::CallingBack(attempt);
                    return None;
                }
                // The caller keeps the side that it would have had after the punch.
                let side = Side::by_rank(connectivity.prefix(), self.call.caller);
                Some(OpenChannel { side, ..attempt.into_channel() })
            }
            Stage::Over => None,
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        match &self.stage {
            Stage::CallingBack(attempt) => attempt.deadline().min(self.stage_ends_at),
            _ => self.stage_ends_at,
        }
    }

    fn start_next_stage(
        &mut self,
        now: Instant,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) {
        let call_back = match (&self.stage, &self.call.relay) {
            (Stage::Punching { .. }, Some((key, relay))) => RelayAttempt::start(
                now,
                relay,
                *key,
                Greeting::CallBack(self.nonce),
                connectivity,
                actions,
            ),
            _ => None,
        };
        self.stage = call_back.map_or(Stage::Over, Stage::CallingBack);
        self.stage_ends_at = now + CALL_BACK_FOR;
    }
}
