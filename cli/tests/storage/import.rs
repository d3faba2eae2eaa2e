//! `padlink import`.

use serde_json::{Value, json};

use crate::{
    FINGERPRINT, PASSWORD, Sandbox, assert_refused, fixture, fixture_path, peers, success,
    windows_forms,
};

const XML: &str = "PadForge.xml";

fn blob_of(protection: &str) -> String {
    let stored = fixture(&format!("v1/identity-{protection}.json"));
    serde_json::from_str::<Value>(&stored).unwrap()["blob"].as_str().unwrap().to_owned()
}

fn xml_with_identity(blob: &str) -> String {
    fixture(XML).replace(&blob_of("open"), blob)
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_identity_and_every_attribute_are_taken_over() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&["import", &fixture_path(XML)]);
    assert_eq!(each(&report["added"], "gamepad_only"), json!([true, false]));
    assert_eq!(each(&report["skipped"], "name"), json!(["keyless", "unsure", "twin"]));
    assert_eq!(report["settings"], json!({"port": 27600}));
    assert_eq!(sandbox.text("identity.json"), fixture("v1/identity-open.json"));

    let stored = Value::from(peers(&sandbox.home));
    let expected = [
        ("name", json!(["", "Zoë & Max"])),
        ("host_name", json!(["attic\u{1b}[2J", "DESKTOP-05F736"])),
        ("paired_unix_s", json!([0, 1_772_600_767])),
        ("reconnect", json!([true, false])),
        ("gamepad_only", json!([false, true])),
        ("allow_assignments", json!([false, true])),
        ("rendezvous", json!([null, "5a".repeat(32)])),
    ];
    for (key, values) in expected {
        assert_eq!(each(&stored, key), values, "{key}");
    }
}

#[test]
fn a_peer_of_padforge_links_without_pairing_again() {
    let original = Sandbox::with_identity("open");
    let friend = Sandbox::new();
    let importer = Sandbox::new();
    let mut friend_node = friend.node();
    original.caller(&friend_node).pair_with(&mut friend_node);

    use base64::prelude::{BASE64_STANDARD, Engine};
    let key = hex::decode(peers(&original.home)[0]["public_key"].as_str().unwrap()).unwrap();
    let xml =
        fixture(XML).replace("Base64=\"\"", &format!("Base64=\"{}\"", BASE64_STANDARD.encode(key)));
    importer.json(&["import", &importer.write_outside(XML, xml)]);
    let events = importer.caller(&friend_node).until("linked");
    assert!(events.iter().all(|event| event["event"] != "confirm"), "{events:?}");
}

#[test]
fn the_report_names_wider_rights_and_skipped_entries_as_plain_text() {
    let text = success(&mut Sandbox::new().command(&["import", &fixture_path(XML)]));
    for part in [r"attic\u{1b}[2J: may use keyboard", "Zoë & Max: gamepads only", "4, \"unsure\""]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn importing_again_keeps_what_the_user_changed_since() {
    let sandbox = Sandbox::new();
    sandbox.json(&["import", &fixture_path(XML)]);
    sandbox.write("identity.json", fixture("v1/identity-password.json"));
    sandbox.write("pairings.json", sandbox.text("pairings.json").replace("Zoë & Max", "renamed"));
    let files = || ["identity.json", "pairings.json"].map(|name| sandbox.text(name));
    let before = files();

    let report = sandbox.json(&["import", "--replace", &fixture_path(XML)]);
    assert_eq!((&report["added"], &report["backup"]), (&json!([]), &Value::Null));
    assert_eq!(files(), before);
}

#[test]
fn a_password_is_checked_and_kept() {
    let sandbox = Sandbox::new();
    let file = sandbox.write_outside(XML, xml_with_identity(&blob_of("password")));
    let mut import = sandbox.command(&["import", &file]);
    assert_refused(&mut import, &["needs its password"]);
    assert_refused(import.env("PADLINK_PASSWORD", "slow"), &["password is wrong"]);
    success(import.env("PADLINK_PASSWORD", PASSWORD));
    assert_eq!(sandbox.text("identity.json"), fixture("v1/identity-password.json"));
}

#[test]
fn an_identity_with_pairings_gives_way_only_when_told_to_and_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.json(&["identity"]);
    sandbox.write("pairings.json", fixture("v1/pairings.json"));
    let names = ["identity.json", "pairings.json"];
    let before = names.map(|name| sandbox.text(name));

    assert_refused(&mut sandbox.command(&["import", &fixture_path(XML)]), &["den", "--replace"]);
    assert_eq!(names.map(|name| sandbox.text(name)), before);

    let report = sandbox.json(&["import", "--replace", &fixture_path(XML)]);
    assert_eq!(report["backup"], json!(sandbox.home.join("backup-1")));
    assert_eq!(names.map(|name| sandbox.text(&format!("backup-1/{name}"))), before);
    assert_eq!((sandbox.node().fingerprint.as_str(), peers(&sandbox.home).len()), (FINGERPRINT, 2));
}

#[test]
fn a_locked_identity_or_a_running_node_stops_an_import() {
    let sandbox = Sandbox::new();
    let mut import = sandbox.command(&["import", &fixture_path(XML)]);
    let mut node = sandbox.node();
    assert_refused(&mut import, &["already running"]);
    node.terminate();
    sandbox.json(&[
        "identity",
        "protect",
        "password",
        "--password-file",
        &sandbox.write_outside("p", "p"),
    ]);
    assert_refused(&mut import, &["locked", "--replace"]);
}

#[test]
fn a_file_that_cannot_be_used_gives_the_cause_and_changes_nothing() {
    let cases = [
        (xml_with_identity("AQEAAAAA"), "Portable"),
        (xml_with_identity(""), "no Remote Link identity"),
        (xml_with_identity("AQM="), "damaged"),
        (fixture(XML).replace("</RemoteLinkPeers>", "</Peers>"), "line 18"),
        (fixture(XML).split("<Peer ").next().unwrap().to_owned(), "damaged"),
        ("<Profile><Name>Racing</Name></Profile>".to_owned(), "not PadForge's"),
        (String::new(), "not PadForge's"),
        ("Dear diary".to_owned(), "it is not XML"),
    ];
    for (xml, cause) in cases {
        let sandbox = Sandbox::new();
        assert_refused(
            &mut sandbox.command(&["import", &sandbox.write_outside(XML, xml)]),
            &[XML, cause],
        );
        assert!(!sandbox.home.join("identity.json").exists());
    }
}

#[test]
fn the_file_is_read_as_windows_editors_save_it() {
    let expected = Sandbox::new().json(&["import", &fixture_path(XML)]);
    for bytes in windows_forms(&fixture(XML)) {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.json(&["import", &sandbox.write_outside(XML, bytes)]), expected);
    }
}
