//! `padlink devices --test --save`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::device_file::DeviceFile;
use crate::dualsense::{ADDRESS, DualSense};
use crate::support::{failure, padlink};
use crate::uhid::hidraw_node;

fn saving(home: &TempDir) -> Command {
    let mut command = padlink(home.path());
    command
        .args(["devices", "--test", "--seconds=0", "--json", "--save"])
        .arg(home.path().join("pad.json"));
    command
}

fn saved(home: &TempDir) -> String {
    fs::read_to_string(home.path().join("pad.json")).unwrap()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_device_that_is_rebuilt_from_its_file_saves_as_the_same_file() {
    let home = TempDir::new().unwrap();
    let mut yoke = DeviceFile::fixture().plug();
    yoke.path();
    assert!(saving(&home).output().unwrap().status.success());
    let parsed = |text: &str| {
        let mut file: Value = serde_json::from_str(text).unwrap();
        file["source"].take();
        file
    };
    assert_eq!(parsed(&saved(&home)), parsed(include_str!("../../fixtures/v1/device.json")));
    assert!(failure(&mut saving(&home)).contains("pad.json exists"));
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_file_has_the_hid_descriptor_and_no_serial() {
    let home = TempDir::new().unwrap();
    let _pad = DualSense::plug();
    hidraw_node(ADDRESS);
    // It is saved before the effects are played, and those take a while.
    let mut child = saving(&home).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.any(|line| line.starts_with("Saved the description")));
    child.kill().unwrap();
    child.wait().unwrap();
    let text = saved(&home);
    assert!(text.contains("\"hid_descriptor\": \"0501") && text.contains("0ce6"), "{text}");
    assert!(!text.contains(ADDRESS) && !text.contains("uniq"), "{text}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_device_that_is_taken_for_no_controller_is_saved_if_it_is_named() {
    let home = TempDir::new().unwrap();
    let file = DeviceFile::usb("Odd One", [0x1d50, 9]).keys([30, 288]);
    let mut device = file.plug();
    device.path();
    assert!(failure(&mut saving(&home)).contains("name it with --device"));
    assert!(
        failure(saving(&home).arg("--device=odd")).contains("Saved the description of Odd One")
    );
    assert_eq!(serde_json::from_str::<DeviceFile>(&saved(&home)).unwrap(), file);
}
