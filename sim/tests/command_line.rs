//! The `padlink-sim` binary, as a person or a script uses it.

use std::process::{Command, Output};

use serde_json::Value;

fn sim(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_padlink-sim"));
    command.args(line.split(' '));
    command
}

fn output(line: &str) -> Output {
    sim(line).output().expect("the simulator starts")
}

#[test]
fn a_run_and_a_sweep_each_print_one_object() {
    let object = |line| serde_json::from_slice::<Value>(&output(line).stdout).unwrap();
    let run = object("run --seed 1 --json");
    assert_eq!((&run["ok"], run["trace_digest"].as_str().unwrap().len()), (&true.into(), 64));
    let sweep = object("sweep --seeds 3 --json");
    assert_eq!([&sweep["runs"], &sweep["drpc"]["passed"]], [3, 1]);
    assert!(sweep["ok"] == true && sweep["reached"]["game rumbled"].is_u64(), "{sweep}");
}

#[test]
fn a_saved_plan_plays_as_the_one_that_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line| sim(line).current_dir(&folder).output().unwrap();
    let saved = run("scenario laptop --seed 5 --faults 1 --json --save moved.ron");
    let played = run("run --plan moved.ron --json");
    assert!(saved.status.success() && played.status.success(), "{played:?}");
    assert_eq!(saved.stdout, played.stdout);
    let message = String::from_utf8(run("run --plan moved.ron --faults 0").stderr).unwrap();
    assert!(message.contains("no fault 0: this plan has 1, numbered [1]"), "{message}");
}

#[test]
fn a_mistake_is_named() {
    for (line, cause) in [
        ("scenario --json", "<NAME>"),
        ("scenario --seed 3", "<NAME>"),
        ("scenario rain", "no such scenario"),
        ("scenario laptop --faults 2", "no fault 2: this plan has 2, numbered from 0"),
        ("scenario clear-day --report .", "cannot write ."),
        ("run", "--seed"),
        ("run --seed 1 --plan Cargo.toml", "cannot be used with"),
        ("run --plan nowhere.ron", "cannot read nowhere.ron"),
        ("run --plan Cargo.toml", "cannot play Cargo.toml: 1:"),
        ("scenario clear-day --save .", "cannot write ."),
        ("sweep --seeds 0", "--seeds"),
    ] {
        let Output { status, stderr, .. } = output(line);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for line in ["run --seed 1", "scenario", "sweep --seeds 1", "drpc"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let Output { status, stderr, .. } = sim(line).stdout(writer).output().unwrap();
        assert_eq!((status.code(), &stderr[..]), (Some(2), &b""[..]), "{line}");
    }
}
