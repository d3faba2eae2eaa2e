//! A disk that is really full, and other computers' ids, in private mount namespaces.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::support::{Node, node_command};
use crate::{FINGERPRINT, Sandbox, assert_refused, fixture, fixture_path, success, wrapped};

/// The id that `identity-computer.json` is bound to.
const MACHINE_ID: &str = "0123456789abcdef0123456789abcdef\n";

/// Runs `script` in a namespace of its own, with `$0` set to `path`.
fn unshared(script: &str, path: &std::path::Path) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-ec", script]).arg(path);
    command
}

/// `command`, as run on a computer with this id.
fn on_computer(id: &str, sandbox: &Sandbox, command: &Command) -> Command {
    sandbox.write_outside("machine-id", id);
    wrapped(unshared(r#"mount --bind "$0" /etc; exec "$@""#, sandbox.directory.path()), command)
}

#[test]
#[ignore = "needs user namespaces: run ci/storage"]
fn a_bound_identity_opens_on_its_own_computer_alone() {
    let sandbox = Sandbox::with_identity("computer");
    let node = |id| on_computer(id, &sandbox, &sandbox.node_command());
    let protect =
        |id, mode| on_computer(id, &sandbox, &sandbox.command(&["identity", "protect", mode]));
    let other = &"7".repeat(32);
    assert_eq!(Node::spawn(node(MACHINE_ID)).fingerprint, FINGERPRINT);
    assert_refused(&mut node(other), &["another computer"]);

    success(&mut protect(MACHINE_ID, "open"));
    for unset in ["", "uninitialized\n"] {
        assert_refused(&mut protect(unset, "computer"), &["no id in /etc/machine-id"]);
    }
    success(&mut protect(other, "computer"));
    assert_eq!(Node::spawn(node(other)).fingerprint, FINGERPRINT);
    assert_refused(&mut node(MACHINE_ID), &["another computer"]);
}

#[test]
#[ignore = "needs user namespaces: run ci/storage"]
fn a_full_disk_is_reported_and_loses_nothing() {
    let mut sandbox = Sandbox::new();
    fs::create_dir(&sandbox.home).unwrap();
    // The namespace lasts until its standard input closes, and is reached through /proc.
    let mut holder = unshared(r#"mount -t tmpfs -o size=256k none "$0"; echo; cat"#, &sandbox.home);
    let mut holder = holder.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(holder.stdout.take().unwrap()).skip_until(b'\n').unwrap(), 1);
    sandbox.home = PathBuf::from(format!("/proc/{}/root{}", holder.id(), sandbox.home.display()));

    let fingerprint = sandbox.json(&["identity"])["fingerprint"].clone();
    sandbox
        .write("pairings.json", fixture("v1/pairings.json").replace("\"192.0.2.7:27500\"", "null"));
    let files = || ["identity.json", "pairings.json"].map(|name| sandbox.text(name));
    let before = files();
    let filler = sandbox.home.join("filler");
    assert!(fs::write(&filler, vec![1; 1 << 20]).is_err());

    let import = ["import", "--replace", &fixture_path("PadForge.xml")];
    assert_refused(&mut sandbox.command(&import), &["No space left"]);
    assert_refused(&mut sandbox.command(&["identity", "protect", "open"]), &["No space left"]);

    let mut node = Node::spawn(node_command(&sandbox.home, &["use", "--print", "--pair"]));
    assert_eq!(fingerprint, node.fingerprint);
    let newcomer = Sandbox::new();
    let mut caller = newcomer.caller(&node);
    for side in [&mut node, &mut caller] {
        side.next("confirm");
        side.write_line("y");
    }
    node.message("could not be saved");
    node.terminate();
    assert_eq!(files(), before);

    fs::remove_file(filler).unwrap();
    assert_eq!(sandbox.json(&import)["fingerprint"], FINGERPRINT);
    holder.wait().unwrap();
}
