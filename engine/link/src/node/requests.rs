//! What a user can ask of a running node.

use std::io;

use super::core::Core;
use super::{Cleanup, Feedback, Node};
use crate::limits::{ASSIGN_ATTEMPTS, IDENTIFY_PULSE, IDENTIFY_PULSES};
use crate::ports::Player;
use crate::trust::{Fingerprint, Peer};
use crate::wire::assignments::{Body, MAX_TEXT_BYTES, Message, Reply, Status};
use crate::wire::output::{Effect, Vibration};

/// Why a request was not carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The fingerprint is not a paired peer's.
    #[error("that computer is not paired")]
    NotPaired,
    /// No device has that id.
    #[error("there is no such device")]
    NoSuchDevice,
    /// Only gamepads, joysticks and wheels can be players.
    #[error("only a gamepad, joystick or wheel can be a player")]
    NotAGamepad,
    /// A consumer holds the device's lease.
    #[error("a game has used its motors in the last three seconds")]
    Leased,
    /// The id does not fit an assignment request.
    #[error("its id is longer than the 128 bytes that a request can carry")]
    IdTooLong,
    /// The peer did not reply in five seconds.
    #[error("the other computer did not answer")]
    NoAnswer,
    /// The peer replied with a status other than ok.
    #[error("the other computer refused")]
    Refused(Status),
    /// The change holds for this run, and the node keeps trying to store it.
    #[error("the change is in force but not saved yet: {0}")]
    NotSaved(#[from] io::Error),
}

impl Node {
    /// Changes a peer's name or what it is allowed, with effect at once. Its key cannot change.
    ///
    /// `edit` runs with the node's lock held, so it must not call the node.
    pub async fn edit_peer(
        &self,
        peer: Fingerprint,
        edit: impl FnOnce(&mut Peer),
    ) -> Result<(), RequestError> {
        self.update(|core| {
            let key = core.context.pairings.peers.get(&peer)?.public_key;
            core.context.edit_peer(peer, |record| {
                edit(record);
                record.public_key = key;
            });
            core.apply_policy(peer);
            Some(())
        })
        .ok_or(RequestError::NotPaired)?;
        Ok(self.save_now().await?)
    }

    /// Stops trusting a peer, and cuts its link at once.
    pub async fn revoke(&self, peer: Fingerprint) -> Result<(), RequestError> {
        self.update(|core| core.revoke(peer)).ok_or(RequestError::NotPaired)?;
        Ok(self.save_now().await?)
    }

    /// Makes one of `owner`'s devices a player here, beside any other on that player, or none.
    pub async fn assign(
        &self,
        owner: Fingerprint,
        id: &str,
        player: Option<Player>,
    ) -> Result<(), RequestError> {
        self.with(|core| core.consumer.assign(&mut core.context, (owner, id), player))?;
        Ok(self.save_now().await?)
    }

    /// Sends an effect, sound or a demand to one of `owner`'s devices.
    pub fn feed_back(
        &self,
        owner: Fingerprint,
        id: &str,
        feedback: Feedback<'_>,
    ) -> Result<(), RequestError> {
        self.with(|core| core.consumer.feed_back(&mut core.context, (owner, id), feedback))
            .ok_or(RequestError::NoSuchDevice)
    }

    /// Buzzes a device a few times, so that a person can tell which it is. For one of ours,
    /// `owner` is [`Node::fingerprint`].
    pub async fn identify(&self, owner: Fingerprint, id: &str) -> Result<(), RequestError> {
        let buzz = Effect::Vibration(Vibration::rumble(u16::MAX, u16::MAX));
        let ours = owner == self.fingerprint();
        let set = |core: &mut Core, on: bool| match ours {
            true => core.owner.play_own(&mut core.context, (owner, id), on.then_some(&buzz)),
            false => (core.consumer.buzz(&mut core.context, (owner, id), on))
                .ok_or(RequestError::NoSuchDevice),
        };
        for _ in 0..IDENTIFY_PULSES {
            self.with(|core| set(core, true))?;
            // A force is repeated until it is stopped, so the stop must outlive a cancelled call.
            let stop = Cleanup(self, |core| drop(set(core, false)));
            self.sleep(IDENTIFY_PULSE).await;
            drop(stop);
            self.sleep(IDENTIFY_PULSE).await;
        }
        Ok(())
    }

    /// Asks `consumer` which of its players one of our devices feeds.
    pub async fn assignments_at(
        &self,
        consumer: Fingerprint,
        id: &str,
    ) -> Result<Reply, RequestError> {
        self.ask_peer(consumer, id, Body::Query).await
    }

    /// Asks `consumer` to make one of our devices `player` and no other, or none.
    pub async fn assign_at(
        &self,
        consumer: Fingerprint,
        id: &str,
        player: Option<Player>,
    ) -> Result<Reply, RequestError> {
        let mut result = self.try_assign_at(consumer, id, player).await;
        for _ in 1..ASSIGN_ATTEMPTS {
            if !matches!(result, Err(RequestError::Refused(Status::Stale))) {
                break;
            }
            result = self.try_assign_at(consumer, id, player).await;
        }
        result
    }

    async fn try_assign_at(
        &self,
        consumer: Fingerprint,
        id: &str,
        player: Option<Player>,
    ) -> Result<Reply, RequestError> {
        let set = |table: &Reply, slot, assigned| {
            self.ask_peer(consumer, id, Body::Set { revision: table.revision, slot, assigned })
        };
        let wanted = player.map(|player| player.number() - 1);
        let mut table = self.assignments_at(consumer, id).await?;
        if let Some(slot) = wanted {
            table = set(&table, slot, true).await?;
        }
        // On PadForge a device can feed several players, so joining one does not leave the others.
        for other in table.slots.clone().iter().filter(|it| it.assigned && Some(it.index) != wanted)
        {
            table = set(&table, other.index, false).await?;
        }
        Ok(table)
    }

    async fn ask_peer(
        &self,
        peer: Fingerprint,
        id: &str,
        body: Body,
    ) -> Result<Reply, RequestError> {
        if id.len() > MAX_TEXT_BYTES {
            return Err(RequestError::IdTooLong);
        }
        let mut request_id = [0; 16];
        self.0.entropy.fill(&mut request_id);
        let request = Message { request_id, device_id: id.to_owned(), body };
        let answer = self.with(|core| core.asker.ask(core.context.now, peer, request));
        let answer = answer.ok_or(RequestError::Refused(Status::Busy))?;
        match answer.await.map_err(|_| RequestError::NoAnswer)? {
            reply @ Reply { status: Status::Ok, .. } => Ok(reply),
            Reply { status, .. } => Err(RequestError::Refused(status)),
        }
    }
}
