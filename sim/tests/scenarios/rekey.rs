//! A link that runs out of slots or sequence numbers gets new keys, and the game never knows.

use padlink_link::testing::Kind;
use padlink_link::wire::device_list::DeviceList;
use padlink_sim::{Conditions, Happening, HostId, millis, seconds};

use crate::stage::{STRENGTH, Stage, keyboard, list_of, press};

/// A node asks for new keys with 2²⁴ numbers left, so this is 150 messages before that.
const NEARLY_WORN: u32 = u32::MAX - (1 << 24) - 150;

/// Runs `wear` with a button held and a motor running, with each side as the one that wears its link
/// out, in each role, and with or without a firewall that keeps it from dialling.
fn assert_seamless(first_sequence: u32, wear: impl Fn(&mut Stage, HostId)) {
    for case in 0..16 {
        let [owner, dialled, walled] = [1, 2, 4].map(|bit| case & bit != 0);
        let mut stage = Stage::strangers(case);
        let worn = if owner { stage.den } else { stage.office };
        let other = stage.other(worn);
        stage.world.restart_with(worn, |setup| setup.config.first_sequence = first_sequence);
        let (caller, callee) = if dialled { (worn, other) } else { (other, worn) };
        stage.world.pair(caller, callee);
        stage
            .world
            .set_conditions(Conditions { jitter: millis(case / 8 * 20), ..Conditions::WIRED });
        stage.world.play(stage.pad, press);
        stage.wait_until_in_step(millis(100));
        stage.start_rumble(None);
        if walled {
            stage.world.firewall(other);
        }
        wear(&mut stage, worn);
        stage.world.run_for(seconds(12));

        let sequence =
            |bytes: &[u8]| u32::from_le_bytes(*bytes[2..].first_chunk().expect("a header"));
        assert!(!stage.sent(other).is_sorted_by_key(|it| sequence(&it.bytes)), "{case}: no rekey");
        assert_eq!(stage.shown().len(), 1, "case {case}");
        assert_eq!(stage.levels(stage.pad), [STRENGTH], "case {case}");
        let unplugged =
            |it: &Happening| matches!(it, Happening::DeviceRemoved { id, .. } if id == "pad");
        assert_eq!(stage.count(stage.office, unplugged), 0, "case {case}");
        for host in [worn, other] {
            assert_eq!(stage.links_made_and_ended(host), (1, 0), "case {case}");
            assert_eq!(stage.troubles(host), [], "case {case}");
        }
        stage.sweep_stick(1);
        stage.wait_until_in_step(millis(100));
    }
}

#[test]
fn running_out_of_sequence_numbers_is_not_noticed() {
    assert_seamless(NEARLY_WORN, |_, _| ());
}

#[test]
fn running_out_of_slots_is_not_noticed_and_the_device_that_needed_one_gets_it() {
    assert_seamless(0, |stage, worn| {
        for number in usize::from(worn == stage.den)..256 {
            let visitor = stage.world.plug_device(worn, keyboard(&format!("{number}")));
            stage.world.unplug(visitor);
        }
        stage.world.plug(worn, "last");
        stage.world.run_for(seconds(1));
        assert!(stage.seats(stage.other(worn)).iter().any(|(id, _)| id == "last"));
    });
}

#[test]
fn a_slot_stays_with_its_id_for_the_whole_link() {
    let mut stage = Stage::linked(1);
    let mut raw = stage.add_raw_peer_of(stage.den, &list_of(&[]));
    stage.world.unplug(stage.pad);
    stage.world.plug(stage.den, "newcomer");
    stage.world.replug(stage.pad);

    let list = raw.hear(&stage.world).into_iter().rfind(|it| it.kind == Kind::DEVICE_LIST).unwrap();
    let devices = DeviceList::decode(&list.payload).unwrap().devices;
    let slots: Vec<_> = devices.iter().map(|it| (it.id.as_str(), it.slot)).collect();
    assert_eq!(slots, [("newcomer", 1), ("pad", 0)]);
}
