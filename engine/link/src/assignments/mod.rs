//! An owner asks a consumer which player its device is, or changes that. Requests travel as
//! datagrams, so the owner repeats them and the consumer remembers what it replied.

mod replies;
mod requests;

pub(crate) use replies::{Cached, ReplyCache};
pub(crate) use requests::PendingRequests;

use crate::limits::ASSIGN_ATTEMPTS;
use crate::player::Player;
use crate::request_error::RequestError;
use crate::wire::assignments::{Body, Reply, Status};

/// Makes a device `player` and no other, or none. `ask` sends one request and gives its reply.
///
/// Each change names the revision of the table that it is based on, so it starts over if someone
/// else changes the table meanwhile.
pub(crate) async fn assign<F>(
    ask: impl Fn(Body) -> F,
    player: Option<Player>,
) -> Result<Reply, RequestError>
where
    F: Future<Output = Result<Reply, RequestError>>,
{
    let mut attempts_left = ASSIGN_ATTEMPTS;
    loop {
        attempts_left -= 1;
        match try_assign(&ask, player).await {
            Err(RequestError::Refused(Status::Stale)) if attempts_left > 0 => {}
            result => return result,
        }
    }
}

async fn try_assign<F>(
    ask: &impl Fn(Body) -> F,
    player: Option<Player>,
) -> Result<Reply, RequestError>
where
    F: Future<Output = Result<Reply, RequestError>>,
{
    let wanted = player.map(|player| player.number() - 1);
    let mut table = ask(Body::Query).await?;
    if let Some(slot) = wanted {
        table = ask(Body::Set { revision: table.revision, slot, assigned: true }).await?;
    }
    // On PadForge a device can feed several players, so joining one does not leave the others.
    for other in table.slots.clone() {
        if other.assigned && Some(other.index) != wanted {
            table = ask(Body::Set { revision: table.revision, slot: other.index, assigned: false })
                .await?;
        }
    }
    Ok(table)
}
