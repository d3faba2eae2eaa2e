//! Kills the process, or fails the call as a full disk would, at each system call on the home.
//!
//! A first run under `strace` lists the calls, so a new step in a save is covered automatically.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Node, node_command};
use crate::{FINGERPRINT, PASSWORD, Sandbox, fixture, fixture_path, peers, success, wrapped};

/// Each fault as `strace` injects it, and what it then prints.
const FAULTS: [(&str, &str); 2] =
    [("signal=KILL", "killed by SIGKILL"), ("error=ENOSPC", "INJECTED")];

/// The `nth` time that a thread makes `call` on the path that is the home followed by `suffix`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    call: String,
    suffix: String,
    nth: u32,
}

impl Step {
    fn inject(&self, fault: &str, sandbox: &Sandbox, command: &Command) -> Command {
        let Self { call, suffix, nth } = self;
        println!("{fault} at {self:?}");
        let path = format!("{}{suffix}", sandbox.home.display());
        let inject = format!("--inject={call}:{fault}:when={nth}");
        strace(&["-P", &path, &format!("--trace={call}"), &inject], command)
    }
}

/// With `-D` the traced program is our own child, so signals and the exit status are its own.
fn strace(options: &[&str], command: &Command) -> Command {
    let mut strace = Command::new("strace");
    strace.args(["-D", "-f", "-y", "-s0"]).args(options);
    wrapped(strace, command)
}

/// The steps of the main thread and those of the others, as `drive` runs `command`.
fn list_steps(
    sandbox: &Sandbox,
    command: &Command,
    drive: impl FnOnce(Command),
) -> [BTreeSet<Step>; 2] {
    let log = sandbox.write_outside("calls", "");
    drive(strace(&["-o", &log, "--trace=%file,%desc"], command));
    let log = fs::read_to_string(log).unwrap();
    let main_thread = log.split(' ').next().unwrap();

    let mut counts = BTreeMap::new();
    let mut steps = [BTreeSet::new(), BTreeSet::new()];
    for line in log.lines().filter(|line| !line.contains("execve") && !line.contains("resumed>")) {
        let Some((start, rest)) = line.split_once(sandbox.home.to_str().unwrap()) else { continue };
        let words: Vec<_> = start.split([' ', '(']).filter(|word| !word.is_empty()).collect();
        let thread = words[0];
        let call = words[1];
        let suffix = rest.split(['"', '>']).next().unwrap();
        let nth = *counts.entry((thread, call, suffix)).and_modify(|nth| *nth += 1).or_insert(1);
        let step = Step { call: call.into(), suffix: suffix.into(), nth };
        steps[usize::from(thread != main_thread)].insert(step);
    }
    assert!(steps.iter().flatten().any(|step| step.call == "write"), "nothing was saved");
    steps
}

/// Runs `args` in a home from `prepare` once for each step and fault, and checks what is left.
/// The command must then succeed when it is run again.
fn at_every_step(prepare: impl Fn() -> Sandbox, args: &[&str], check: impl Fn(&Sandbox)) {
    let command = |sandbox: &Sandbox| {
        let mut command = sandbox.command(args);
        command.env("PADLINK_PASSWORD", PASSWORD);
        command
    };
    let sandbox = prepare();
    let [steps, _] =
        list_steps(&sandbox, &command(&sandbox), |mut traced| drop(success(&mut traced)));
    let outcome = |sandbox: &Sandbox| (sandbox.text("identity.json"), peers(&sandbox.home));
    let finished = outcome(&sandbox);

    for step in steps {
        for (fault, marker) in FAULTS {
            let sandbox = prepare();
            let output = step.inject(fault, &sandbox, &command(&sandbox)).output().unwrap();
            let messages = String::from_utf8_lossy(&output.stderr);
            assert!(messages.contains(marker), "the fault did not happen: {messages}");
            check(&sandbox);
            if !output.status.success() {
                success(&mut command(&sandbox));
            }
            assert_eq!(outcome(&sandbox), finished);
        }
    }
}

#[test]
#[ignore = "needs strace: run ci/storage"]
fn changing_the_protection_never_loses_the_identity() {
    let whole = ["password", "open"].map(|mode| fixture(&format!("v1/identity-{mode}.json")));
    at_every_step(
        || Sandbox::with_identity("password"),
        &["identity", "protect", "open"],
        |sandbox| assert!(whole.contains(&sandbox.text("identity.json"))),
    );
}

#[test]
#[ignore = "needs strace: run ci/storage"]
fn a_first_import_always_leaves_a_usable_home() {
    at_every_step(Sandbox::new, &["import", &fixture_path("PadForge.xml")], |sandbox| {
        let identity = sandbox.json(&["identity"]);
        assert!(peers(&sandbox.home).is_empty() || identity["fingerprint"] == FINGERPRINT);
    });
}

#[test]
#[ignore = "needs strace: run ci/storage"]
fn a_replacing_import_never_loses_or_mixes_the_old_files() {
    let first = Sandbox::new();
    let old_fingerprint = first.json(&["identity"])["fingerprint"].clone();
    let old = [
        ("identity.json", first.text("identity.json")),
        ("pairings.json", fixture("v1/pairings.json")),
    ];
    let prepare = || {
        let sandbox = Sandbox::new();
        old.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    };
    at_every_step(prepare, &["import", "--replace", &fixture_path("PadForge.xml")], |sandbox| {
        let holds_old = |place: &str| {
            let read = |name| fs::read_to_string(sandbox.home.join(place).join(name));
            old.iter().all(|(name, text)| read(name).is_ok_and(|found| found == *text))
        };
        assert!(holds_old("") || holds_old("backup-1"));
        let is_old = sandbox.json(&["identity"])["fingerprint"] == old_fingerprint;
        assert!(peers(&sandbox.home).iter().all(|peer| (peer["name"] == "den") == is_old));
    });
}

#[test]
#[ignore = "needs strace: run ci/storage"]
fn saving_another_pairing_never_loses_the_earlier_ones() {
    let prepare = || {
        let sandbox = Sandbox::new();
        sandbox.json(&["import", &fixture_path("PadForge.xml")]);
        sandbox.write("settings.toml", "auto_reconnect = false");
        sandbox
    };
    let listen = |sandbox: &Sandbox| node_command(&sandbox.home, &["use", "--print", "--pair"]);
    let sandbox = prepare();
    let earlier: Vec<Value> = peers(&sandbox.home);
    let [at_start, saving] = list_steps(&sandbox, &listen(&sandbox), |traced| {
        let mut node = Node::spawn(traced);
        let newcomer = Sandbox::new();
        newcomer.caller(&node).pair_with(&mut node);
        node.terminate();
    });

    // Calls are counted per thread, so a fault for a call that start-up also makes would hit
    // start-up instead. Later saves repeat the steps of the first.
    for step in saving.difference(&at_start).filter(|step| step.nth == 1) {
        for (fault, marker) in FAULTS {
            let sandbox = prepare();
            let newcomer = Sandbox::new();
            let mut node = Node::spawn(step.inject(fault, &sandbox, &listen(&sandbox)));
            let mut caller = newcomer.caller(&node);
            for side in [&mut node, &mut caller] {
                side.next("confirm");
                side.write_line("y");
            }
            node.message(marker);
            if marker == "INJECTED" {
                node.terminate();
            }
            node.exit_code();

            let now = peers(&sandbox.home);
            assert!(earlier.iter().all(|peer| now.contains(peer)), "{now:?}");
            assert_eq!(sandbox.node().fingerprint, FINGERPRINT);
        }
    }
}
