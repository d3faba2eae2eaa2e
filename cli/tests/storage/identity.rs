//! `padlink identity`, and each way of protecting the key.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Node;
use crate::{FINGERPRINT, PASSWORD, Sandbox, assert_refused, fixture, success, windows_forms};

fn node_with_password(sandbox: &Sandbox, password: &str) -> std::process::Command {
    let mut command = sandbox.node_command();
    command.env("PADLINK_PASSWORD", password);
    command
}

#[test]
fn commands_that_race_to_make_the_identity_agree_on_it() {
    let sandbox = Sandbox::new();
    let start =
        |()| sandbox.command(&["identity", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let children = [(); 6].map(start);
    let expected = json!({"fingerprint": sandbox.node().fingerprint, "protection": "open"});
    for child in children {
        let shown = child.wait_with_output().unwrap().stdout;
        assert_eq!(serde_json::from_slice::<Value>(&shown).unwrap(), expected);
    }
}

#[test]
fn every_mode_shows_its_fingerprint_without_being_unlocked() {
    for protection in ["open", "password", "computer"] {
        let sandbox = Sandbox::with_identity(protection);
        let expected = json!({"fingerprint": FINGERPRINT, "protection": protection});
        assert_eq!(sandbox.json(&["identity"]), expected);
        let text = success(&mut sandbox.command(&["identity"]));
        assert!(text.contains("F97E FD8F") && text.contains(protection), "{text}");
    }
}

#[test]
fn a_password_is_set_changed_and_removed_under_a_running_node() {
    let sandbox = Sandbox::with_identity("open");
    let first = sandbox.write_outside("first", "pässwörd 🎮\n");
    let second = sandbox.write_outside("second", " 2 ");
    let protect = |args: &[&str]| sandbox.json(&[&["identity", "protect"], args].concat());
    let mut node = sandbox.node();

    let shown = protect(&["password", "--password-file", &first]);
    assert_eq!(shown, json!({"fingerprint": FINGERPRINT, "protection": "password"}));
    let change = ["identity", "protect", "password", "--password-file", &first];
    assert_refused(&mut sandbox.command(&change), &["--new-password-file"]);
    protect(&["password", "--password-file", &first, "--new-password-file", &second]);
    node.terminate();

    assert_refused(&mut node_with_password(&sandbox, "pässwörd 🎮"), &["password is wrong"]);
    assert_eq!(Node::spawn(node_with_password(&sandbox, " 2 ")).fingerprint, FINGERPRINT);
    protect(&["open", "--password-file", &second]);
    assert_eq!(sandbox.text("identity.json"), fixture("v1/identity-open.json"));
}

#[test]
fn a_password_file_from_notepad_opens_the_identity_and_wins_over_the_environment() {
    let sandbox = Sandbox::with_identity("password");
    for bytes in windows_forms(&format!("{PASSWORD}\n")) {
        let mut command = node_with_password(&sandbox, "another");
        command.env("PADLINK_PASSWORD_FILE", sandbox.write_outside("password.txt", bytes));
        assert_eq!(Node::spawn(command).fingerprint, FINGERPRINT);
    }
}

#[test]
fn an_empty_or_absent_password_file_protects_nothing() {
    let sandbox = Sandbox::with_identity("open");
    let empty = sandbox.write_outside("empty", "\r\n");
    for (file, cause) in [(empty.clone(), "holds no password"), (empty + "~", "no password file")] {
        let args = ["identity", "protect", "password", "--password-file", &file];
        assert_refused(&mut sandbox.command(&args), &[&file, cause]);
    }
    assert_eq!(sandbox.text("identity.json"), fixture("v1/identity-open.json"));
}

#[test]
fn an_identity_that_does_not_open_gives_the_cause_and_is_left_alone() {
    let stored = |protection| fixture(&format!("v1/identity-{protection}.json"));
    let cases = [
        (stored("password"), "", "needs its password"),
        (stored("password"), "Quick", "password is wrong"),
        (stored("computer"), "", "another computer"),
        (stored("password").replace("38314056", "00000000"), PASSWORD, "damaged"),
        (stored("open").replace("38314056", "00000000"), "", "damaged"),
        (stored("open").replace("AQNQ", ""), "", "damaged"),
        (stored("open").replace("open", "computer"), "", "damaged"),
    ];
    for (text, password, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("identity.json", &text);
        for mut command in
            [sandbox.node_command(), sandbox.command(&["identity", "protect", "open"])]
        {
            assert_refused(command.env("PADLINK_PASSWORD", password), &["identity.json", cause]);
        }
        assert_eq!(sandbox.text("identity.json"), text);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_for_the_password_except_with_json() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::with_identity("password");
    let run_in_terminal = |flags: &str, answers: &[&str]| {
        let line = format!("\"$PADLINK\" identity protect password {flags}");
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        script.env("PADLINK", env!("CARGO_BIN_EXE_padlink")).env("PADLINK_HOME", &sandbox.home);
        let mut child = script.env("SHELL", "/bin/sh").spawn().unwrap();
        let mut screen = BufReader::new(child.stdout.take().unwrap());
        for answer in answers {
            screen.skip_until(b':').unwrap();
            writeln!(child.stdin.as_mut().unwrap(), "{answer}").unwrap();
        }
        let rest = std::io::read_to_string(screen).unwrap();
        child.wait().unwrap();
        rest
    };
    assert!(run_in_terminal("--json", &[]).contains("needs its password"));
    assert!(run_in_terminal("", &[PASSWORD, "typed", "typo"]).contains("differ"));
    assert!(run_in_terminal("", &[PASSWORD, "typed", "typed"]).contains("F97E FD8F"));
    assert_eq!(Node::spawn(node_with_password(&sandbox, "typed")).fingerprint, FINGERPRINT);
}
