//! Scripting the game: names, waiting for a walk, and lines on standard input.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::Computer;

/// The exit status and the events of a `watch` that is given `script`.
fn run_script(flags: &str, script: &str) -> (Option<i32>, Vec<Value>) {
    let computer = Computer::new();
    let _game = computer.serve("");
    let path = computer.0.path().join("script");
    fs::write(&path, script).unwrap();
    let mut watch = computer.drpc(&format!("--json watch --commands {flags}"));
    let output = watch.stdin(File::open(path).unwrap()).output().unwrap();
    let events = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    (output.status.code(), events.map(Result::unwrap).collect())
}

fn named<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["event"] == name).collect()
}

#[test]
fn a_script_buys_a_potion_by_name_and_ends_with_its_input() {
    let script = "\u{feff}# Shopping\r\nwalk 9 10 --wait\r\n\r\ninteract Merchant\r\ndialog select a potion, please";
    let (status, events) = run_script("--only inventory", script);

    assert_eq!(status, Some(0), "{events:#?}");
    let commands = named(&events, "command");
    assert_eq!(commands.len(), 3);
    assert_eq!(commands[0]["walk"], json!({"type": "arrived", "position": {"x": 9, "y": 10}}));
    let [bought] = named(&events, "update")[..] else { panic!("{events:#?}") };
    assert_eq!(bought["update"]["entry"]["after"]["quantity"], 21);
    assert!(named(&events, "snapshot").is_empty());
}

#[test]
fn each_line_gets_one_answer_and_only_a_strict_script_ends_at_a_failure() {
    let (status, events) =
        run_script("--except snapshot,HEALTH,object,status", "skill Dance\nskill 9\nturn west");
    let answers = events.iter().filter_map(|event| event["event"].as_str());
    let answers = Vec::from_iter(answers.filter(|name| *name != "update"));
    assert_eq!(answers, ["connected", "command_refused", "command", "command"]);
    assert_eq!(status, Some(0));

    let (status, events) = run_script("--strict", "skill 9\nturn west");
    assert_eq!((status, named(&events, "command").len()), (Some(1), 1));
}

#[test]
fn commands_get_the_timeouts_of_the_reference() {
    let (_, events) = run_script("", "who\nlegend\ninspect Corvin\nlook\nspell Mend\nassail");
    let timeouts_ms = named(&events, "command").into_iter().map(|event| {
        let status = &event["result"]["status"];
        assert_eq!(status["state"], "executed");
        let tick_ms = |name| u32::try_from(status[name].as_u64().unwrap()).unwrap();
        tick_ms("deadline_tick_ms").wrapping_sub(tick_ms("enqueued_tick_ms"))
    });
    assert_eq!(Vec::from_iter(timeouts_ms), [3000, 3000, 3000, 3000, 1100, 1000]);
}

#[test]
fn a_walk_can_be_waited_for_and_fails_if_it_is_blocked() {
    let computer = Computer::new();
    let _game = computer.serve("");
    assert_eq!(
        computer.stdout("command walk 6 12 --wait"),
        "Command 1: executed. Arrived at 6 12.\n"
    );
    assert_eq!(
        computer.json("snapshot")["character"]["location"]["position"],
        json!({"x": 6, "y": 12})
    );
    // Corvin stands at 6 14.
    computer.assert_fails("command route south south --wait", 1, "Stopped short, at 6 13");
    computer.assert_fails("command walk north --wait --no-wait", 2, "cannot be used together");
}

#[test]
fn a_wrong_name_or_type_is_answered_with_the_right_ones() {
    let computer = Computer::new();
    let _game = computer.serve("");
    assert_eq!(computer.json("command spell spark --on Rat")["status"]["state"], "executed");
    computer.assert_fails("command skill Assail", 1, "Choose from Kick, Shove");
    computer.assert_fails("command dialog close", 1, "no conversation is open");
    computer.assert_fails("watch --only chat", 2, "message");
}

#[test]
fn losing_the_game_fails_a_walk_and_refuses_the_next_line() {
    let computer = Computer::new();
    let mut game = computer.serve("");
    let mut watch = computer.start("watch --commands --only location");
    watch.write_line("walk 0 0 --wait\nassail");
    watch.next("update");
    game.kill();

    assert_eq!(watch.next("command_failed")["command"]["type"], "walk");
    assert_eq!(watch.next("command_refused")["line"], "assail");
}
