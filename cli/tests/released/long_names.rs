//! The release puts no limit on the ids and names that it offers.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::computer::{Computer, Version, next_about};
use crate::support::{Fifo, eventually};

/// Less than any one of the texts that are offered.
const SMALL_BYTES: usize = 30_000;

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn huge_ids_and_names_reach_neither_the_pairings_file_nor_the_status() {
    let den = Computer::new(Version::Released);
    let office = Computer::new(Version::Current);
    let markers = Fifo::new(den.path("marker"));
    let long_name = "n".repeat(50_000);
    let mut owner = den.start("share --feed pad --feed marker");
    let mut consumer = office.start(&format!("use {} --print", owner.address()));
    owner.pair_with(&mut consumer);

    let long_id = |digit: u8| json!({"id": digit.to_string().repeat(60_000), "name": "Long id"});
    let devices = [json!({"id": "named", "name": long_name}), long_id(1), long_id(2), long_id(3)];
    let mut plugged = Vec::new();
    for (round, device) in devices.into_iter().enumerate() {
        let offered = || den.json("devices")["devices"].as_array().unwrap().len();
        plugged.clear();
        eventually(|| offered() == 0);
        plugged.push(den.fifo.plug_device(device));
        eventually(|| offered() == 1);
        // An ordinary pad in the same list still arrives, which shows that the list has.
        let marker = format!("marker-{round}");
        plugged.push(markers.plug(&marker));
        next_about(&consumer, "device_added", &marker);
        let status_bytes = office.run("status --json").len();
        assert!(status_bytes < SMALL_BYTES, "the status has {status_bytes} bytes");
    }

    // The list is repeated meanwhile. The last marker's seat may still have to be saved.
    let file = office.path("home/pairings.json");
    let mut versions = BTreeSet::new();
    for _ in 0..20 {
        versions.insert(fs::metadata(&file).unwrap().modified().unwrap());
        std::thread::sleep(Duration::from_millis(200));
    }
    assert!(versions.len() <= 2, "the file was written {} times", versions.len() - 1);
    office.stop(&mut consumer);
    let file_bytes = fs::read(file).unwrap().len();
    assert!(file_bytes < SMALL_BYTES, "the file has {file_bytes} bytes");
}
