//! Tries each third party once, for a person to read about.

use std::io;

use futures_util::future::{OptionFuture, join_all, join4};
use padlink_core::Clock;

use super::internet::InternetIo;
use crate::internet::{Check, DhtAddress, InternetReport};
use crate::limits::CHECK_LEASE;
use crate::traversal::classify;
use crate::trust::Identity;

pub(super) async fn check_internet(io: InternetIo<'_>) -> InternetReport {
    let key = Identity::generate(io.entropy);
    let stun = io.core.update_part(|parts| parts.check_stun()).wait();
    let join =
        async |name: &String| (name.clone(), timed(io.clock, io.join_relay(name, &key)).await);
    let relays = join_all(io.ports.relay_names().iter().map(join).collect::<Vec<_>>());
    let unused_address = DhtAddress { key: key.public_key(), salt: [0; 20] };
    let dht = OptionFuture::from(
        io.ports.dht.is_some().then(|| timed(io.clock, io.dht_get(unused_address))),
    );
    let (bindings, relays, dht, mapped) = join4(stun, relays, dht, io.map_port(CHECK_LEASE)).await;

    let bindings = bindings.unwrap_or_default();
    let answered: Vec<_> = bindings.iter().copied().flatten().collect();
    let names = io.ports.stun_servers.iter().map(|(host, port)| format!("{host}:{port}"));
    let public_addresses =
        bindings.into_iter().map(|binding| binding.map(|binding| binding.public));
    InternetReport {
        local: io.ports.local_network.addresses(),
        stun: names.zip(public_addresses).collect(),
        nat: classify(&answered),
        mapped: mapped.map(|lease| lease.address),
        relays,
        dht,
    }
}

async fn timed<T>(clock: &dyn Clock, work: impl Future<Output = io::Result<T>>) -> Check {
    let started = clock.now();
    work.await.map(|_| clock.now() - started)
}
