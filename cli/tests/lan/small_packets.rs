//! Networks that lose large datagrams and say nothing.

use serde_json::json;

use crate::computer::Switch;
use crate::dualsenses::DualSenses;
use crate::play::press;

const PLAYERS: usize = 16;

/// Both computers drop what `unwanted` matches, before they put fragments together.
fn sixteen_pads_arrive(unwanted: &str, [owner_address, consumer_address]: [&str; 2]) {
    let lan = Switch::new("lan");
    let den = lan.computer("den", owner_address);
    let office = lan.computer("office", consumer_address);
    for computer in [&den, &office] {
        computer.load_firewall(&format!(
            "table inet wall {{
                chain early {{ type filter hook prerouting priority -450; {unwanted} drop; }}
            }}"
        ));
    }
    let dualsenses = DualSenses::new(PLAYERS);
    let mut owner = dualsenses.share_on(&den);
    let mut consumer = office.start(&["use", owner_address.split_once('/').unwrap().0]);
    owner.pair_with(&mut consumer);

    let mut pads = Vec::new();
    for number in 0..PLAYERS {
        eprintln!("plugging in pad {}", number + 1);
        pads.push(dualsenses.plug(number));
        assert_eq!(consumer.next("device_added")["device"]["id"], DualSenses::id(number));
    }
    for (number, pad) in pads.iter_mut().enumerate() {
        let events = press(pad, 0, &owner, &consumer);
        assert_eq!(events.last().unwrap()["id"], json!(DualSenses::id(number)));
    }
}

#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn sixteen_pads_arrive_where_fragments_are_dropped() {
    sixteen_pads_arrive("ip frag-off & 0x3fff != 0", ["10.0.0.1/24", "10.0.0.2/24"]);
}

/// IPv6 has the longer header, and so leaves less room.
#[test]
#[ignore = "needs root for network namespaces: run ci/namespaces"]
fn sixteen_pads_arrive_through_a_black_hole_of_1280_bytes() {
    sixteen_pads_arrive("meta length > 1280", ["fd00::1/64", "fd00::2/64"]);
}
