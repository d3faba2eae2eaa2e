//! What follows from a dial that has ended, and what the user hears of it.

use super::Dialling;
use crate::discovery::{Destination, Setback, Target};
use crate::event::{ConnectError, Problem};
use crate::handshake::HandshakeError;
use crate::limits::{CODE_NOTICE, NAME_PATIENCE};
use crate::node::context::Context;
use crate::trust::Fingerprint;

impl Dialling {
    /// Notes how a dial ended. `reached` is whoever proved a key, whatever came of it.
    /// There is no `error` if that peer got in, by this connection or another.
    pub(in crate::node) fn dial_ended(
        &mut self,
        context: &mut Context,
        target: &Target,
        reached: Option<Fingerprint>,
        error: Option<&ConnectError>,
    ) {
        let abroad = matches!(target, Target::Peer(peer) if self.may_go_abroad(context, *peer));
        let age = self.dials.age(context.now, target);
        let error = match error {
            Some(error) if abroad && setback(error) == Some(Setback::Unreachable) => {
                (age >= CODE_NOTICE).then_some(&ConnectError::NobodyAnswers)
            }
            Some(ConnectError::NotFound) if age < NAME_PATIENCE => None,
            error => error,
        };
        let news = self.dials.ended(context.now, target, error.and_then(setback));

        let paired = reached.filter(|peer| context.pairings.peers.contains_key(peer));
        let (name, paired, retrying) = match target {
            Target::Peer(peer) if self.awaited.contains(peer) => (context.label(*peer), true, true),
            Target::Peer(peer) | Target::Abroad(peer) if reached.is_some() => {
                (context.label(*peer), true, true)
            }
            // A peer that nobody is waiting for is allowed to be switched off.
            Target::Peer(_) | Target::Abroad(_) => return,
            Target::Named(typed) if typed.code().is_some() && reached.is_none() => {
                let hopeless = error.is_some_and(ends_a_code);
                if hopeless {
                    self.give_up(typed.clone());
                }
                if self.has_identified(typed) {
                    return;
                }
                (typed.to_string(), false, !hopeless)
            }
            Target::Named(destination) => {
                if let Some(peer) = reached {
                    // Asking a stranger again would only put the same question to both people.
                    self.identify(context, destination.clone(), peer);
                    if context.links.get(peer).is_none() {
                        self.redial(context, peer);
                    }
                }
                let was_here = |address| destination.is(address);
                let mut addresses =
                    context.pairings.peers.values().filter_map(|it| it.last_address);
                let paired = paired.is_some() || (reached.is_none() && addresses.any(was_here));
                (destination.to_string(), paired, paired || reached.is_none())
            }
        };
        if let Some(error) = error.filter(|_| news) {
            context.report(Problem::DialFailed { name: &name, paired, retrying, error });
        }
    }

    /// Tells the user, once, why a call to a code that is still going on has come to nothing so far.
    pub(in crate::node) fn code_is_unanswered(
        &mut self,
        context: &mut Context,
        typed: &Destination,
        error: &ConnectError,
    ) {
        let target = Target::Named(typed.clone());
        if !self.has_identified(typed) && self.dials.is_news(&target, Setback::Unreachable) {
            let name = &typed.to_string();
            context.report(Problem::DialFailed { name, paired: false, retrying: true, error });
        }
    }
}

fn setback(error: &ConnectError) -> Option<Setback> {
    use ConnectError::{Handshake, NoRelay, NobodyAnswers, NotFound, Unreachable, WrongIdentity};
    match error {
        NotFound | Unreachable(_) | NobodyAnswers | NoRelay => Some(Setback::Unreachable),
        Handshake(_) | WrongIdentity(_) => Some(Setback::WrongAnswer),
        ConnectError::Superseded => None,
        _ => Some(Setback::TurnedAway),
    }
}

/// Whether calling the same code again could only end the same way.
fn ends_a_code(error: &ConnectError) -> bool {
    use ConnectError::{CodeExpired, Handshake, NoInternet, WrongIdentity};
    matches!(
        error,
        CodeExpired | NoInternet | WrongIdentity(_) | Handshake(HandshakeError::OwnIdentity)
    )
}
