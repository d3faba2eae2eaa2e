//! An owner asks a consumer which player its device is, or changes that. Requests travel as
//! datagrams, so the owner repeats them and the consumer remembers what it replied.

mod replies;
mod requests;

pub(crate) use replies::{Cached, ReplyCache};
pub(crate) use requests::PendingRequests;

use crate::limits::ASSIGN_ATTEMPTS;
use crate::player::{Player, PlayerSet};
use crate::request_error::RequestError;
use crate::wire::assignments::{Body, Reply, Status};

/// Puts a device on exactly these players. `ask` sends one request and gives its reply.
///
/// Each change names the revision of the table that it is based on, so it starts over if someone
/// else changes the table meanwhile.
pub(crate) async fn assign<F>(
    ask: impl Fn(Body) -> F,
    players: PlayerSet,
) -> Result<Reply, RequestError>
where
    F: Future<Output = Result<Reply, RequestError>>,
{
    let mut attempts_left = ASSIGN_ATTEMPTS;
    loop {
        attempts_left -= 1;
        match try_assign(&ask, players).await {
            Err(RequestError::Refused(Status::Stale)) if attempts_left > 0 => {}
            result => return result,
        }
    }
}

async fn try_assign<F>(ask: &impl Fn(Body) -> F, players: PlayerSet) -> Result<Reply, RequestError>
where
    F: Future<Output = Result<Reply, RequestError>>,
{
    let mut table = ask(Body::Query).await?;
    for player in players.iter() {
        let slot = player.number() - 1;
        table = ask(Body::Set { revision: table.revision, slot, assigned: true }).await?;
    }
    // A device can feed several players, so joining one does not leave the others.
    for other in table.slots.clone() {
        let is_wanted =
            Player::all().nth(other.index.into()).is_some_and(|it| players.contains(it));
        if other.assigned && !is_wanted {
            table = ask(Body::Set { revision: table.revision, slot: other.index, assigned: false })
                .await?;
        }
    }
    Ok(table)
}
