//! Calling the maker of a code.

use super::meeting::Meeting;
use crate::discovery::{Destination, Target};
use crate::event::ConnectError;
use crate::handshake::HandshakeError;
use crate::internet::Internet;
use crate::limits::{CODE_CALL, DHT_POLL, DHT_TIMEOUT};
use crate::node::Node;
use crate::node::admission::Proven;
use crate::traversal::{Call, Code, Listener, Mailbox, Nonce};

impl Node {
    pub(in crate::node) async fn call_code(
        &self,
        typed: &Destination,
        code: &Code,
    ) -> Result<Proven, ConnectError> {
        let internet = self.0.internet.as_ref().ok_or(ConnectError::NoInternet)?;
        let ours = self.fingerprint().into();
        if code.prefix() == ours {
            return Err(HandshakeError::OwnIdentity.into());
        }
        if self.0.clock.unix_time() > code.expiry() {
            return Err(ConnectError::CodeExpired);
        }
        let nonce = Nonce::for_code(ours, code.prefix());
        let meeting = Meeting {
            target: Target::Named(typed.clone()),
            prefix: code.prefix(),
            listener: Listener::for_code(code),
            channel: Listener::code_channel(code),
            nonce: Some(nonce),
            patience: CODE_CALL,
        };
        let guide = async {
            // Ours first: a counting router must give the very next ports to the punch.
            let offered = self.when(|core| {
                let survey = &mut core.outreach.survey;
                survey.is_fresh(&core.context).then(|| survey.whereabouts.endpoints())
            });
            let endpoints = offered.await;
            self.with(|core| core.outreach.aim(core.context.now, nonce, &code.into()));
            let call = Call { issued_unix_s: self.unix_s(), caller: ours, endpoints, relay: None };
            self.leave_call(internet, code, &call).await;
        };
        self.meet(meeting, guide).await
    }

    async fn leave_call(&self, internet: &Internet, code: &Code, call: &Call) {
        let (Some(dht), (mailbox, signer)) = (&internet.dht, Mailbox::for_calls(code)) else {
            return;
        };
        let item = mailbox.seal(&signer, call.issued_unix_s, &call.encode(), &*self.0.entropy);
        while let Err(error) = self.within(DHT_TIMEOUT, dht.put(item.clone())).await {
            tracing::debug!(%error, "a call record was not stored");
            self.sleep(DHT_POLL).await;
        }
    }
}
