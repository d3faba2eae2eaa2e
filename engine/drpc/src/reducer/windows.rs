//! Updates to the game's windows. Most carry the window's whole new state.

use super::ReduceError::Needs;
use super::Result;
use crate::model::{
    BulletinUpdate, ClientSnapshot, DialogUpdate, ExchangeUpdate, FieldMapChange, FieldMapState,
    GroupUpdate, LegendUpdate,
};

impl ClientSnapshot {
    pub(super) fn apply_dialog(&mut self, update: &DialogUpdate) {
        use DialogUpdate::{Changed, Closed, Opened, Submitted};
        self.dialog = match update {
            Opened { state } | Changed { state } | Submitted { state, .. } => Some(state.clone()),
            Closed { .. } => None,
        };
    }

    pub(super) fn apply_field_map(&mut self, change: FieldMapChange, state: &FieldMapState) {
        self.active_field_map = (change != FieldMapChange::Closed).then(|| state.clone());
    }

    pub(super) fn apply_group(&mut self, update: &GroupUpdate) {
        match update {
            GroupUpdate::InvitationSent { .. } => {}
            GroupUpdate::InvitationReceived { state, .. }
            | GroupUpdate::InvitationClosed { state, .. }
            | GroupUpdate::Joined { state }
            | GroupUpdate::MemberJoined { state, .. }
            | GroupUpdate::MemberLeft { state, .. }
            | GroupUpdate::Disbanded { state }
            | GroupUpdate::SettingsChanged { state } => self.group = Some(state.clone()),
        }
    }

    pub(super) fn apply_exchange(&mut self, update: &ExchangeUpdate) {
        use ExchangeUpdate::{Accepted, Cancelled, Completed, GoldChanged, ItemAdded, Opened};
        self.exchange = match update {
            Opened { state }
            | ItemAdded { state, .. }
            | GoldChanged { state, .. }
            | Accepted { state, .. } => Some(state.clone()),
            Completed { .. } | Cancelled { .. } => None,
        };
    }

    pub(super) fn apply_bulletin(&mut self, update: &BulletinUpdate) {
        use BulletinUpdate::{ActionSubmitted, Changed, Closed, Opened, OperationResult};
        self.active_bulletin = match update {
            Opened { state } | Changed { state } | OperationResult { state, .. } => {
                Some(state.clone())
            }
            ActionSubmitted { state, .. } => state.clone().or(self.active_bulletin.take()),
            Closed { .. } => None,
        };
    }

    pub(super) fn apply_legend(&mut self, update: &LegendUpdate) -> Result {
        let (old, new) = match update {
            LegendUpdate::MarkAdded { mark } => {
                self.legend.get_or_insert_default().push(mark.clone());
                return Ok(());
            }
            LegendUpdate::MarkChanged { previous, current } => (previous, Some(current.clone())),
            LegendUpdate::MarkRemoved { mark } => (mark, None),
        };
        let marks = self.legend.as_mut().ok_or(Needs("a legend"))?;
        let index = marks.iter().position(|mark| mark == old).ok_or(Needs("that mark"))?;
        marks.splice(index..=index, new);
        Ok(())
    }
}
