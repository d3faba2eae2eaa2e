//! A link that runs out of slots or sequence numbers gets new keys, and the game never knows.

use padlink_link::testing::MessageKind;
use padlink_link::wire::device_list::DeviceList;
use padlink_sim::{Conditions, HostId, TraceEvent, millis, seconds};

use crate::fixture::{Fixture, STRENGTH, keyboard, list_of, press};

/// A node asks for new keys with 2²⁴ numbers left, so this is 150 messages before that.
const NEAR_REKEY: u32 = u32::MAX - (1 << 24) - 150;

/// Runs `force_rekey` with a button held and a motor running. The side that needs new keys is tried
/// in each role, as caller and callee, and with and without a firewall that keeps it from dialling.
fn assert_seamless(first_sequence: u32, force_rekey: impl Fn(&mut Fixture, HostId)) {
    for case in 0..16 {
        let [owner, dialled, firewalled] = [1, 2, 4].map(|bit| case & bit != 0);
        let mut fixture = Fixture::unpaired(case);
        let rekeying = if owner { fixture.den } else { fixture.office };
        let other = fixture.other(rekeying);
        fixture.world.restart_with(rekeying, |setup| setup.config.first_sequence = first_sequence);
        let (caller, callee) = if dialled { (rekeying, other) } else { (other, rekeying) };
        fixture.world.pair(caller, callee);
        fixture
            .world
            .set_conditions(Conditions { jitter: millis(case / 8 * 20), ..Conditions::WIRED });
        fixture.world.set_input(fixture.pad, press);
        fixture.wait_for_state(millis(100));
        fixture.start_rumble(None);
        if firewalled {
            fixture.world.firewall(other);
        }
        force_rekey(&mut fixture, rekeying);
        fixture.world.run_for(seconds(12));

        let sequence =
            |bytes: &[u8]| u32::from_le_bytes(*bytes[2..].first_chunk().expect("a header"));
        assert!(
            !fixture.sent(other).is_sorted_by_key(|it| sequence(&it.bytes)),
            "{case}: no rekey"
        );
        assert_eq!(fixture.shown().len(), 1, "case {case}");
        assert_eq!(fixture.levels(fixture.pad), [STRENGTH], "case {case}");
        let unplugged =
            |it: &TraceEvent| matches!(it, TraceEvent::DeviceRemoved { id, .. } if id == "pad");
        assert_eq!(fixture.count(fixture.office, unplugged), 0, "case {case}");
        for host in [rekeying, other] {
            assert_eq!(fixture.links_made_and_ended(host), (1, 0), "case {case}");
            assert_eq!(fixture.problems(host), [], "case {case}");
        }
        fixture.sweep_stick(1);
        fixture.wait_for_state(millis(100));
    }
}

#[test]
fn running_out_of_sequence_numbers_is_not_noticed() {
    assert_seamless(NEAR_REKEY, |_, _| ());
}

#[test]
fn running_out_of_slots_is_not_noticed_and_the_device_that_needed_one_gets_it() {
    assert_seamless(0, |fixture, rekeying| {
        for number in usize::from(rekeying == fixture.den)..256 {
            let device = fixture.world.plug_device(rekeying, keyboard(&format!("{number}")));
            fixture.world.unplug(device);
        }
        fixture.world.plug(rekeying, "last");
        fixture.world.run_for(seconds(1));
        assert!(fixture.seats(fixture.other(rekeying)).iter().any(|(id, _)| id == "last"));
    });
}

#[test]
fn a_slot_stays_with_its_id_for_the_whole_link() {
    let mut fixture = Fixture::linked(1);
    let mut raw = fixture.add_raw_peer_of(fixture.den, &list_of(&[]));
    fixture.world.unplug(fixture.pad);
    fixture.world.plug(fixture.den, "newcomer");
    fixture.world.replug(fixture.pad);

    let list = raw
        .new_messages(&fixture.world)
        .into_iter()
        .rfind(|it| it.kind == MessageKind::DEVICE_LIST)
        .unwrap();
    let devices = DeviceList::decode(&list.payload).unwrap().devices;
    let slots: Vec<_> = devices.iter().map(|it| (it.id.as_str(), it.slot)).collect();
    assert_eq!(slots, [("newcomer", 1), ("pad", 0)]);
}
