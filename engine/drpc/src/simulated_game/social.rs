//! Chat, dialogs, groups, bulletin boards, and inspecting players and tiles.

use super::content::{self, CHARACTER_NAME, MAP_SIZE, MERCHANT_ID, POTION_SPRITE};
use super::{Result, SimulatedGame};
use crate::Outcome;
use crate::model::CommandFailure::{InvalidArguments, InvalidState, InvalidTarget};
use crate::model::*;

const POTION_PRICE: u32 = 10;
const EVERY_PART_CHANGED: u8 = 7;

impl SimulatedGame {
    pub(super) fn chant(&mut self, text: &str) {
        self.speak(MessageKind::Chant, None, text);
    }

    pub(super) fn say(&mut self, command: &MessageCommand) {
        match command {
            MessageCommand::Say { content } => self.speak(MessageKind::Say, None, content),
            MessageCommand::Shout { content } => self.speak(MessageKind::Shout, None, content),
            MessageCommand::Guild { content } => self.speak(MessageKind::Guild, None, content),
            MessageCommand::Group { content } => self.speak(MessageKind::Group, None, content),
            MessageCommand::Whisper { recipient, content } => {
                self.speak(MessageKind::Whisper, Some(recipient.clone()), content)
            }
        }
    }

    fn speak(&mut self, kind: MessageKind, recipient: Option<Text>, text: &str) {
        let line = AttributedMessage {
            kind,
            sender_id: self.character().id,
            sender_type: SenderType::Player,
            sender: Some(CHARACTER_NAME.into()),
            recipient,
            text: text.into(),
        };
        self.emit(StateUpdate::AttributedMessage(line.into()));
    }

    pub(super) fn interact(&mut self, id: u32) -> Result {
        if id != MERCHANT_ID {
            return Err(InvalidTarget);
        }
        self.last_id += 1;
        let update = DialogUpdate::Opened { state: content::merchant_dialog(self.last_id) }.into();
        self.emit(StateUpdate::Dialog { update });
        Ok(())
    }

    pub(super) fn answer_dialog(&mut self, revision: u32, action: &DialogAction) -> Result {
        let open =
            self.state.dialog.clone().filter(|it| it.revision == revision).ok_or(InvalidState)?;
        let reason = match action {
            DialogAction::Select { index: 0, .. } => {
                self.pay(POTION_PRICE)?;
                self.gain_item(POTION_SPRITE)?;
                DialogCloseReason::Server
            }
            DialogAction::Select { index: 1, .. } => DialogCloseReason::Server,
            DialogAction::Close => DialogCloseReason::Client,
            _ => return Err(InvalidArguments),
        };
        self.emit(StateUpdate::Dialog {
            update: DialogUpdate::Closed { previous: Some(open), reason }.into(),
        });
        Ok(())
    }

    pub(super) fn group(&mut self, command: &GroupCommand) -> Result {
        let mut state = self.state.group.clone().ok_or(InvalidState)?;
        let update = match command {
            GroupCommand::Invite { target } => {
                GroupUpdate::InvitationSent { target: target.clone() }
            }
            GroupCommand::Toggle => {
                state.is_group_open = state.is_group_open.map(|open| !open);
                GroupUpdate::SettingsChanged { state }
            }
            GroupCommand::Accept { .. } | GroupCommand::Decline { .. } => return Err(InvalidState),
        };
        self.emit(StateUpdate::Group { update: update.into() });
        Ok(())
    }

    pub(super) fn use_bulletin(&mut self, revision: u32, action: &BulletinAction) -> Result {
        let update = match (action, self.state.active_bulletin.clone()) {
            (BulletinAction::OpenServerList, _) => {
                self.last_id += 1;
                BulletinUpdate::Opened { state: content::bulletin_board(self.last_id) }
            }
            (BulletinAction::Close, Some(previous)) if previous.revision == revision => {
                BulletinUpdate::Closed { previous }
            }
            _ => return Err(InvalidState),
        };
        self.emit(StateUpdate::Bulletin { update: update.into() });
        Ok(())
    }

    pub(super) fn inspect(&mut self, id: u32) -> Result<Outcome> {
        let player = self.object(id).ok().filter(WorldObject::is_player).ok_or(InvalidTarget)?;
        let profile = Box::new(content::other_player_profile());
        let trigger = InspectionTrigger::Manual;
        let outcome = Outcome::Player(player.clone(), profile.clone());
        self.emit(StateUpdate::Player { player, profile, changes: EVERY_PART_CHANGED, trigger });
        Ok(outcome)
    }

    pub(super) fn look(&mut self, command_id: u32, target: &LookTarget) {
        let (target, tile) = match *target {
            LookTarget::Ahead => (LookResultKind::Ahead, self.position().neighbour(self.facing)),
            LookTarget::Tile { x, y } => {
                (LookResultKind::Tile, TilePosition { x: x.into(), y: y.into() })
            }
        };
        let seen = self.objects().find(|it| it.position() == tile);
        let text = seen.map_or("Grass", |it| it.name().unwrap_or("Something lies there")).into();
        let [x, y] = [tile.x, tile.y].map(|it| it.try_into().unwrap_or(MAP_SIZE.into()));
        self.emit(StateUpdate::Look { command_id, target, x, y, text });
    }
}
