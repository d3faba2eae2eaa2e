//! Linking by code through each kind of NAT.

use super::gateway::{self, Protocol};
use super::servers::Relay;
use super::session::TwoSites;
use super::topology::Nat::{Cone, Symmetric};

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn cone_to_cone_ends_direct() {
    let sites = TwoSites::new(Cone, Cone, Relay::Plain);
    let mut session = sites.pair();
    session.wait_for_path("direct");
    session.play(1);
    let peer = &sites.office.json(&["status"])["peers"][0];
    assert_eq!((&peer["path"], &peer["internet"]), (&"direct".into(), &true.into()));
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn symmetric_to_symmetric_plays_over_the_relay_and_says_goodbye_there() {
    let sites = TwoSites::new(Symmetric, Symmetric, Relay::Plain);
    let mut session = sites.pair();
    (1..20).for_each(|button| session.play(button));
    assert_eq!(session.path, "relay");
    session.owner.terminate();
    assert_eq!(session.consumer.next("unlinked")["reason"], "goodbye");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn with_the_relay_down_the_call_in_the_dht_connects() {
    assert_eq!(TwoSites::new(Cone, Cone, Relay::Down).pair().path, "direct");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_relay_over_tls_is_used_only_once_its_authority_is_trusted() {
    let sites = TwoSites::new(Symmetric, Symmetric, Relay::Tls);
    let servers = &sites.topology.servers;
    let untrusted = &sites.den.json(&["netcheck"])["relays"][0];
    assert!(untrusted["error"].as_str().unwrap().contains("certificate"), "{untrusted}");

    for computer in [&sites.den, &sites.office] {
        computer.write_settings(&(servers.settings() + &servers.trust()));
    }
    assert_eq!(sites.pair().path, "relay");
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_forwarded_port_takes_symmetric_to_symmetric_direct() {
    let sites = TwoSites::new(Symmetric, Symmetric, Relay::Plain);
    gateway::serve(&sites.home, Protocol::Pcp);
    let mut session = sites.pair();
    session.wait_for_path("direct");
    session.play(1);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_port_collision_takes_symmetric_to_cone_direct() {
    let sites = TwoSites::new(Symmetric, Cone, Relay::Plain);
    let mut session = sites.pair();
    session.wait_for_path("direct");
    session.play(1);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn running_nodes_pair_by_a_code_but_not_by_their_own() {
    let TwoSites { den, office, .. } = &TwoSites::new(Cone, Cone, Relay::Plain);
    let mut owner = den.start(&["share"]);
    let mut consumer = office.start(&["use"]);
    let shown = den.json(&["pair", "--internet"]);
    assert_eq!(shown["code"], den.json(&["status"])["code"]);
    let code = shown["code"].as_str().unwrap();

    den.json(&["pair", code]);
    owner.message("this computer's own code");
    office.json(&["pair", code]);
    owner.pair_with(&mut consumer);
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn a_relay_s_rate_limit_is_told_to_the_user_and_play_goes_on() {
    let sites = TwoSites::new(Symmetric, Symmetric, Relay::RateLimited);
    let mut session = sites.pair();
    session.play(1);
    let sound = serde_json::json!({"id": "pad", "pcm": "00".repeat(60_000)});
    session.consumer.write_line(sound);
    session.consumer.message("is limiting how much this computer sends");
    session.play(2);
}
