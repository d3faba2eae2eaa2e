//! `padlink netcheck` behind each kind of router.

use serde_json::{Value, json};

use super::gateway::Protocol::{
    NatPmp, Pcp, PermanentUpnp, SlowUpnp, TaciturnNatPmp, UnicastUpnp, Upnp,
};
use super::gateway::{self, GRANTED};
use super::servers::Relay;
use super::topology::{Nat, Topology};

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn netcheck_tells_the_networks_apart() {
    let topology = Topology::new(Relay::Plain);
    for (number, nat, class, outlook) in
        [(1, Nat::Cone, "cone", "direct"), (2, Nat::Symmetric, "random", "mixed")]
    {
        let site = topology.site(number, nat);
        let den = topology.computer("den", &site, 2);
        let found = den.json(&["netcheck"]);
        assert!(found["public"].as_str().unwrap().starts_with(&site.public), "{found}");
        // One time in 250, two random ports are close enough to look sequential.
        assert!(found["nat"]["class"] == class || found["nat"]["step"].is_number(), "{found}");
        assert_eq!(found["outlook"], outlook);
        assert_eq!([&found["relays"][0]["ok"], &found["dht"]["ok"]], [true, true], "{found}");
        assert_eq!(found["mapping"]["address"], Value::Null);
    }
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn netcheck_notices_that_udp_is_blocked() {
    let topology = Topology::new(Relay::Plain);
    let site = topology.site(1, Nat::Cone);
    site.router.run("nft add rule ip router pass meta l4proto udp drop");
    let found = topology.computer("den", &site, 2).json(&["netcheck"]);
    assert_eq!((&found["outlook"], &found["public"]), (&json!("relay"), &Value::Null));
    assert_eq!(found["dht"]["error"], "no node answered");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_port_is_mapped_by_each_protocol_unless_the_settings_forbid_it() {
    let protocols = [Pcp, NatPmp, TaciturnNatPmp, Upnp, SlowUpnp, UnicastUpnp, PermanentUpnp];
    for protocol in protocols {
        let topology = Topology::new(Relay::Plain);
        let site = topology.site(1, Nat::Symmetric);
        gateway::serve(&site, protocol);
        let den = topology.computer("den", &site, 2);
        let found = den.json(&["netcheck"]);
        let own_port = found["local"][0].as_str().unwrap().split_once(':').unwrap().1;
        let port = if protocol.is_upnp() { own_port.parse().unwrap() } else { GRANTED };
        let expected = format!("{}:{port}", site.public);
        assert_eq!(found["mapping"]["address"], expected, "{protocol:?}: {found}");
        assert_eq!(found["outlook"], "direct");
        let is_still_forwarded =
            site.router.run("nft list chain ip router arrive").contains("dnat");
        assert_eq!(
            is_still_forwarded,
            protocol != PermanentUpnp,
            "only that one would never expire"
        );

        den.write_settings(&(topology.servers.settings() + "port_mapping = false"));
        assert_eq!(den.json(&["netcheck"])["mapping"]["error"], "asking is turned off");
    }
}
