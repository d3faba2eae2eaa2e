//! `padlink watch` in tmux. `ci/terminal` runs these.

use std::process::Command;

use serde_json::json;

use crate::TestDir;
use crate::support::{Node, failure, padlink};
use crate::terminal::Terminal;

#[test]
fn it_needs_a_terminal() {
    assert!(failure(padlink(&TestDir::new().path("den")).arg("watch")).contains("status --json"));
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn it_pairs_in_place_and_shows_a_pad_at_any_size() {
    let dir = TestDir::new();
    let mut owner =
        Node::start(&dir.path("den"), &["share", "--name", "den\x1b[2J", "--feed", dir.fifo.arg()]);
    let mut consumer = dir.consumer(&owner);
    let terminal = Terminal::open(&dir, "office");
    terminal.press(&["$PADLINK watch", "Enter"]);
    let sas = owner.next("confirm")["sas"].as_str().unwrap().to_owned();
    terminal.wait_for_text(&format!("show {} {}? [y/N]", &sas[..3], &sas[3..]));
    terminal.press(&["y"]);
    terminal.wait_for_text(&format!("to confirm {} {}.", &sas[..3], &sas[3..]));
    owner.write_line("y");

    let mut pad = dir.fifo.plug("pad");
    consumer.next("device_added");
    pad.input(&json!({"buttons": [0, 5], "axes": {"5": 32767}, "povs": {"0": 0}, "battery": {"percent": 80}}));
    consumer.write_line(json!({"id": "pad", "effect": {"kind": "vibration", "left": 65535}}));
    for text in [
        r"den\u{1b}[2J",
        "direct",
        "loss ",
        "D-pad up, south, right shoulder",
        "██████░░░░░░  50%",
        "rumble   ████████████ 100%",
        "battery 80%",
    ] {
        terminal.wait_for_text(text);
    }
    assert!(terminal.has_colour());

    for (columns, rows, text) in
        [("1", "1", "q"), ("20", "3", "padlink"), ("40", "9", "direct"), ("120", "40", "rumble")]
    {
        terminal.tmux(&["resize-window", "-x", columns, "-y", rows]);
        terminal.wait_for_text(text);
    }
    terminal.wait_for_text(&format!("{} battery 80% ╮", "─".repeat(90)));
    owner.terminate();
    terminal.wait_for_text("not linked");
    consumer.terminate();
    terminal.wait_for_text("padlink is not running");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn scrolling_stops_at_the_last_full_screen() {
    let dir = TestDir::new();
    let (_owner, _consumer, _pad) = dir.linked_pair();
    let terminal = Terminal::open(&dir, "office");
    terminal.tmux(&["resize-window", "-x", "80", "-y", "10"]);
    terminal.press(&["$PADLINK watch", "Enter"]);
    terminal.wait_for_text("direct");
    terminal.press(&["Down", "Down", "Down"]);
    terminal.wait_for_text("rumble");
    terminal.wait_for_text("1 more");
    terminal.tmux(&["resize-window", "-x", "80", "-y", "24"]);
    terminal.wait_for_text("direct");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn every_exit_restores_the_terminal() {
    let dir = TestDir::new();
    let _node = dir.owner();
    let terminal = Terminal::open(&dir, "den");
    let pid_file = dir.path("pid");
    let watch = format!(
        "was=$(stty -g); NO_COLOR=1 sh -c 'echo $$ >{}; exec $PADLINK watch'; [ $was = $(stty -g) ] && echo resto''red",
        pid_file.display()
    );
    for exit in ["q", "C-c", "-TERM", "-INT", "-HUP", "C-z"] {
        terminal.press(&[&watch, "Enter"]);
        terminal.wait_for_text("No devices yet");
        assert!(!terminal.has_colour());
        if exit.starts_with('-') {
            let pid = std::fs::read_to_string(&pid_file).unwrap();
            assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill {exit} {pid}")])
                    .status()
                    .unwrap()
                    .success()
            );
        } else {
            terminal.press(&[exit]);
        }
        terminal.assert_restored();
    }
    terminal.press(&["fg", "Enter"]);
    terminal.wait_for_text("No devices yet");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn a_caller_who_refuses_the_code_gets_the_shell_back() {
    let dir = TestDir::new();
    let owner = dir.owner();
    let terminal = Terminal::open(&dir, "office");
    let line = format!("$PADLINK use {} --print --bind 127.0.0.1 --port 0", owner.address());
    terminal.press(&[&format!("{line}; echo status $?"), "Enter"]);
    terminal.wait_for_text("[y/N]");
    terminal.press(&["n", "Enter"]);
    terminal.wait_for_text("status 1");
}

#[test]
#[ignore = "needs tmux: run ci/terminal"]
fn the_keys_and_the_command_line_run_an_evening() {
    let dir = TestDir::new();
    let (owner, consumer, mut pad) = dir.linked_pair();
    let terminal = Terminal::open(&dir, "office");
    terminal.press(&["$PADLINK watch", "Enter"]);
    terminal.wait_for_text("Test pad");
    terminal.press(&["Down"]);
    for (key, access) in [("m", "muted"), ("m", "allowed"), ("x", "kicked"), ("x", "allowed")] {
        terminal.press(&[key]);
        assert_eq!(owner.next("access")["access"], access);
        // The next key acts on what the screen shows.
        terminal
            .wait_for(|screen| screen.contains(&format!("({access})")) == (access != "allowed"));
    }
    terminal.wait_for_text("Test pad");
    terminal.press(&["Down", "3"]);
    terminal.wait_for_text("Test pad is player 3.");

    terminal.press(&[":", "map 3 --swap south=jump", "Enter"]);
    terminal.wait_for_text("jump");
    terminal.press(&[":", "map 3 --swap south=east", "Enter"]);
    terminal.wait_for_text("south=east swapped");
    pad.input(&json!({"buttons": [0]}));
    while consumer.next("input")["input"]["buttons"] != json!([1]) {}
    terminal.press(&["l"]);
    terminal.wait_for_text("Z  ");
}
