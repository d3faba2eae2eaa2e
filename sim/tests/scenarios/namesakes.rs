//! Two computers with one name, as every Steam Deck has.

use padlink_link::Destination;
use padlink_sim::{HostId, ProblemKind, seconds};

use crate::fixture::Fixture;

/// Adds a second computer that is called "den", with pairing open at both.
fn with_namesake(fixture: &mut Fixture) -> HostId {
    let namesake = fixture.world.add_host("attic");
    fixture.world.restart_with(namesake, |setup| setup.config.name = "den".into());
    for host in [fixture.den, fixture.office, namesake] {
        fixture.world.restart_with(host, |setup| setup.beacons = true);
    }
    fixture.world.plug(namesake, "pad");
    fixture.world.open_pairing(namesake);
    fixture.world.open_pairing(fixture.den);
    fixture.world.run_for(seconds(10));
    namesake
}

#[test]
fn a_name_that_two_strangers_have_is_not_dialled_and_both_addresses_are_given() {
    let mut fixture = Fixture::unpaired(1);
    let namesake = with_namesake(&mut fixture);
    fixture.world.dial(fixture.office, fixture.den);
    fixture.world.run_for(seconds(10));
    fixture.world.stop(namesake);
    fixture.world.run_for(seconds(60));

    assert_eq!(fixture.prompts(), [0, 0]);
    let addresses = [fixture.den, namesake].map(|host| fixture.world.address(host).to_string());
    let expected = ProblemKind::Other(format!("Namesakes({addresses:?})"));
    assert_eq!(fixture.problems(fixture.office), [expected]);
}

#[test]
fn two_paired_namesakes_have_labels_and_players_of_their_own() {
    let mut fixture = Fixture::linked(1);
    let namesake = with_namesake(&mut fixture);
    let node = fixture.world.node(fixture.office);
    let name: Destination = "den".parse().unwrap();
    let strangers = node.status().strangers_named(&name);
    assert_eq!(strangers, [fixture.world.address(namesake)]);
    node.connect(strangers[0].into());
    fixture.world.run_for(seconds(10));

    fixture.assert_seats(fixture.office, &[("pad", 1), ("pad", 2)]);
    let pairings = node.pairings();
    assert_eq!(pairings.matching("den").len(), 2);
    for (peer, label) in pairings.distinct_labels() {
        assert_eq!(label, format!("den ({})", peer.short()));
        assert_eq!(pairings.matching(&peer.short()), [peer]);
    }
}
