//! Making codes, and answering the calls that are left for them in the DHT.

use std::net::{SocketAddr, SocketAddrV4};

use padlink_core::before;

use super::relay::Ring;
use crate::handshake::Role;
use crate::internet::Internet;
use crate::limits::{CALL_BACK_FOR, CALL_BACK_GAP, CALL_PUNCH, CODE_LIFE, DHT_POLL};
use crate::node::Node;
use crate::node::core::Core;
use crate::node::outreach::Welcome;
use crate::node::waiting::{beside, first};
use crate::traversal::{Call, Code, Frame, Mailbox, Nonce, Prefix, new_code};

impl Node {
    /// Shows a code, and another whenever it expires or this computer moves.
    pub(super) async fn mint_codes(&self) {
        let clock = &*self.0.clock;
        loop {
            let place @ (public, private) = self.when(place_in_code).await;
            let (made, made_at) = (clock.unix_time(), clock.now());
            let until = self.update(|core| {
                let public = public.map(|it| (it, core.outreach.survey.whereabouts.nat.into()));
                let code = new_code(public, private, core.outreach.prefix(), made + CODE_LIFE);
                let until = made_at + code.expiry().saturating_sub(made).max(CODE_LIFE / 2);
                core.outreach.show_code(&mut core.context, code, until);
                until
            });
            before(clock, until, self.when(|core| place_in_code(core).filter(|now| *now != place)))
                .await;
        }
    }

    /// Answers the latest call, and no other, so that a code buys one punch at a time.
    pub(super) async fn watch_for_calls(&self, internet: &Internet, code: &Code) {
        let (Some(dht), (mailbox, _)) = (&internet.dht, Mailbox::for_calls(code)) else { return };
        let mut latest: Option<Call> = None;
        loop {
            let next = async {
                loop {
                    self.when(|core| core.doorway.gate.is_open(core.context.now).then_some(()))
                        .await;
                    let record = self.read_record(&**dht, &mailbox).await;
                    let call = record.and_then(|record| Call::decode(&record).ok());
                    let new =
                        |call: &Call| latest.as_ref() != Some(call) && call.is_fresh(self.unix_s());
                    match call.filter(new) {
                        Some(call) => return call,
                        None => self.sleep(DHT_POLL).await,
                    }
                }
            };
            let answer = async {
                if let Some(call) = &latest {
                    let met = self.when(|core| has_met(core, call.caller).then_some(()));
                    first(met, self.answer_record(call)).await;
                }
            };
            let paced = async {
                self.sleep(DHT_POLL * latest.is_some().into()).await;
                next.await
            };
            latest = Some(beside(answer, paced).await);
        }
    }

    async fn answer_record(&self, call: &Call) {
        let (ours, clock) = (self.fingerprint().into(), &*self.0.clock);
        let (nonce, role) = (Nonce::for_code(ours, call.caller), Role::by_rank(ours, call.caller));
        let theirs = call.endpoints.clone().into();
        let guide = async { self.with(|core| core.outreach.aim(core.context.now, nonce, &theirs)) };
        match before(clock, clock.now() + CALL_PUNCH, self.punch(nonce, guide)).await {
            Some((id, route)) => {
                self.with(|core| core.take_caller(id, route, role, Welcome::Anyone))
            }
            None => {
                _ = before(clock, clock.now() + CALL_BACK_FOR, self.call_back(call, nonce, role))
                    .await
            }
        }
    }

    /// An older PadForge waits at a relay when its punch has failed.
    async fn call_back(&self, call: &Call, nonce: Nonce, role: Role) -> Option<()> {
        let (key, relay) = call.relay.as_ref()?;
        let Ring { channel, route, .. } = self.ring(relay, *key, nonce.channel())?;
        // A call back has no answer, so a challenge goes with it.
        let challenge =
            self.with(|core| Some(core.outreach.channels.get(channel.id())?.challenge()))?;
        let calls = async {
            loop {
                self.send_when_joined(route, &Frame::CallBack(nonce).encode()).await;
                self.send_when_joined(route, &challenge).await;
                self.sleep(CALL_BACK_GAP).await;
            }
        };
        beside(calls, channel.answered()).await;
        let id = channel.hand_over();
        self.with(|core| core.take_caller(id, route, role, Welcome::Anyone));
        Some(())
    }
}

fn place_in_code(core: &mut Core) -> Option<(Option<SocketAddrV4>, Option<SocketAddrV4>)> {
    let survey = &core.outreach.survey;
    let v4 = |address: &SocketAddr| match address {
        SocketAddr::V4(address) => Some(*address),
        SocketAddr::V6(_) => None,
    };
    let private = survey.whereabouts.local.iter().find_map(v4);
    survey.done.then(|| (survey.whereabouts.public.as_ref().and_then(v4), private))
}

/// Whether the caller is ourselves, or has got through by another lane.
fn has_met(core: &Core, caller: Prefix) -> bool {
    let mut met = core.context.links.peers().into_iter().chain(core.doorway.admitting());
    caller == core.outreach.prefix() || met.any(|peer| caller == peer.into())
}
