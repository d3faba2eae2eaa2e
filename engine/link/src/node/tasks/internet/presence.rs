//! How paired peers find each other, wherever they have gone.

use padlink_core::before;

use super::meeting::Meeting;
use crate::discovery::Target;
use crate::event::ConnectError;
use crate::internet::{Dht, Internet};
use crate::limits::{
    DHT_POLL, DHT_POLL_SLOW, DHT_TIMEOUT, PEER_SEARCH, PRESENCE_LIFE_S, PRESENCE_REFRESH,
};
use crate::node::Node;
use crate::node::admission::Proven;
use crate::node::core::Core;
use crate::traversal::{Listener, Mailbox, Nonce, Presence};
use crate::trust::Fingerprint;

impl Node {
    /// Tells `peer` where we are, and again whenever that changes.
    pub(super) async fn publish_presence(&self, internet: &Internet, peer: Fingerprint) {
        let Some(dht) = &internet.dht else { return };
        let (identity, clock) = (&self.0.identity, &*self.0.clock);
        let news = |core: &mut Core| {
            let survey = Some(&core.outreach.survey).filter(|survey| survey.done)?;
            Some((core.rendezvous(peer)?.clone(), survey.whereabouts.offer().endpoints))
        };
        let mut sequence = 0;
        loop {
            let published = self.when(news).await;
            let offer = self.with(|core| core.outreach.survey.whereabouts.offer());
            let mailbox = Mailbox::for_presence(
                &published.0,
                identity.public_key(),
                self.fingerprint() > peer,
            );
            let issued = self.unix_s();
            sequence = issued.max(sequence) + 1;
            let record = Presence::new(issued, issued + PRESENCE_LIFE_S, &offer).encode();
            let item = mailbox.seal(identity, sequence, &record, &*self.0.entropy);
            let stored = self.within(DHT_TIMEOUT, dht.put(item)).await;
            let stored =
                stored.inspect_err(|error| tracing::debug!(%error, "our presence was not stored"));
            let again = clock.now() + if stored.is_ok() { PRESENCE_REFRESH } else { DHT_POLL_SLOW };
            before(clock, again, self.when(|core| news(core).filter(|now| *now != published)))
                .await;
        }
    }

    pub(in crate::node) async fn search_for(
        &self,
        peer: Fingerprint,
    ) -> Result<Proven, ConnectError> {
        let record = self.with(|core| core.context.pairings.peers.get(&peer).cloned());
        let (Some(internet), Some(record)) = (&self.0.internet, record) else {
            return Err(ConnectError::NotFound);
        };
        let secret = record.rendezvous.as_ref();
        let meeting = Meeting {
            target: Target::Abroad(peer),
            prefix: peer.into(),
            listener: Listener::for_identity(record.public_key),
            channel: secret.map_or(0, Listener::pair_channel),
            nonce: secret.map(Nonce::for_pair),
            patience: PEER_SEARCH,
        };
        let guide = async {
            let Some(secret) = secret else { return };
            let nonce = Nonce::for_pair(secret);
            // A link that only needs new keys shows where the peer is.
            self.with(|core| {
                let address = core.context.links.get(peer)?.paths.direct()?.address()?;
                core.outreach.aim(core.context.now, nonce, &vec![address].into());
                Some(())
            });
            if let Some(dht) = &internet.dht {
                let mailbox =
                    Mailbox::for_presence(secret, record.public_key, peer > self.fingerprint());
                self.follow_presence(&**dht, &mailbox, nonce).await;
            }
        };
        self.meet(meeting, guide).await
    }

    async fn follow_presence(&self, dht: &dyn Dht, mailbox: &Mailbox, nonce: Nonce) {
        let (mut gap, mut aimed_at) = (DHT_POLL, None);
        loop {
            let record = self.read_record(dht, mailbox).await;
            if let Some(presence) = record.and_then(|record| Presence::decode(&record).ok())
                && presence.expiry_unix_s >= self.unix_s()
                && aimed_at.as_ref() != Some(&presence)
            {
                self.with(|core| core.outreach.aim(core.context.now, nonce, &presence.offer()));
                aimed_at = Some(presence);
            }
            self.sleep(gap).await;
            gap = (gap * 2).min(DHT_POLL_SLOW);
        }
    }

    pub(super) async fn read_record(&self, dht: &dyn Dht, mailbox: &Mailbox) -> Option<Vec<u8>> {
        let item = self.within(DHT_TIMEOUT, dht.get(mailbox.slot)).await;
        let item =
            item.inspect_err(|error| tracing::debug!(%error, "the DHT was not read")).ok()??;
        mailbox.open(item.sequence, &item.value)
    }
}
