//! What a user is told when a device cannot be opened.

use std::os::unix::fs::chown;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::nodes::Nodes;
use crate::support::{Node, failure, node_command};
use crate::xbox::Xbox;

const NOBODY: u32 = 65534;

const AS_NOBODY: &[&str] = &["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--"];

const WITH_EMPTY_DEV: &[&str] =
    &["unshare", "--mount", "sh", "-c", r#"mount -t tmpfs tmpfs /dev && exec "$@""#, "sh"];

/// A node that runs under `wrapper`, from a copy of the binary that any user can reach.
fn wrapped_node(wrapper: &[&str], subcommand: &str, directory: &Path) -> Command {
    let node = node_command(&directory.join("home"), &[subcommand]);
    let binary = directory.join("padlink");
    std::fs::copy(node.get_program(), &binary).unwrap();
    chown(directory, Some(NOBODY), Some(NOBODY)).unwrap();

    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(binary).args(node.get_args());
    command
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn an_unusable_uinput_gets_one_message_with_its_fix() {
    let fixes = ["sudo modprobe uinput", "/etc/udev/rules.d/60-padlink.rules", "--print"];
    for (wrapper, expected) in [(WITH_EMPTY_DEV, [1, 0, 1]), (AS_NOBODY, [0, 1, 1])] {
        let directory = TempDir::new().unwrap();
        let message = failure(&mut wrapped_node(wrapper, "use", directory.path()));
        assert_eq!(fixes.map(|fix| message.matches(fix).count()), expected, "{message}");
        assert!(message.contains("Run `padlink doctor --fix`"), "{message}");
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_pad_that_may_not_be_opened_is_reported() {
    let (_pad, directory) = (Xbox::plug(), TempDir::new().unwrap());
    let node = Node::spawn(wrapped_node(AS_NOBODY, "share", directory.path()));
    let warning = node.message("X-Box 360 pad");
    assert!(warning.contains("usermod -aG input"), "{warning}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn with_no_pad_both_ends_say_to_plug_one_in_and_that_is_enough() {
    let nodes = Nodes::link(&["share"], &["use", "--print"]);
    nodes.owner.message("No gamepad yet. Plug one in");
    nodes.consumer.message("has one plugged in");
    let _pad = Xbox::plug();
    nodes.consumer.next("device_added");
}
