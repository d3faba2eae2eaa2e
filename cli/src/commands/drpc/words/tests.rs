//! What words mean in the simulated game.

use std::collections::BTreeSet;

use padlink_drpc::{Game, SimulatedGame};
use serde_json::{Value, json};

use super::*;

/// The simulated game's first state, with a second rat and every kind of window open.
fn busy_state() -> ClientSnapshot {
    let mut state = json!(SimulatedGame::default().snapshot().unwrap());
    let mut near_rat = state["objects"][1].clone();
    near_rat["id"] = json!(30);
    near_rat["x"] = json!(11);
    state["objects"].as_array_mut().unwrap().push(near_rat);
    state["character"]["inventory"][2]["name"] = json!("Wolf's Fur");
    state["character"]["equipment"] = json!([
        {"slot": "left_ring", "sprite": 1, "dye_color": 0, "name": "Opal Ring", "durability": 1, "max_durability": 1}
    ]);
    state["group"]["invitations"] = json!([{"id": 8, "inviter": "Corvin"}]);
    state["message_dialogs"] = json!({"revision": 4, "dialogs": [{"id": 6, "truncated": false}]});
    state["dialog"] = json!({
        "revision": 2, "kind": "merchant", "target_id": 2, "response_pending": false,
        "speaker": {"sprite": 1, "sprite_type": "creature", "color": 0, "show_graphic": true},
        "navigation": {"previous": true, "next": true, "close": true},
        "interaction": {"type": "choices", "rows": [{"index": 0, "text": "Buy"}, {"index": 5, "text": "Just looking"}]},
    });
    state["active_field_map"] = json!({"revision": 3, "field_name": "World", "destinations": [
        {"index": 0, "screen_x": 0, "screen_y": 0, "name": "Mileth", "checksum": 0, "map_id": 5, "map_x": 1, "map_y": 1}
    ]});
    state["active_bulletin"] = json!({"revision": 9, "can_go_back": false, "can_go_forward": false, "view": {
        "type": "sections", "heading": "", "truncated": false, "viewport": {"position": 0, "maximum": 0},
        "sections": [{"id": 7, "kind": "board", "source": "global", "name": "Notices"}],
    }});
    serde_json::from_value(state).unwrap()
}

fn meaning_in(state: &ClientSnapshot, line: &str) -> Result<Value, String> {
    let command = parse(line).and_then(|words| words.command(Some(state)));
    command.map(|command| json!(command)).map_err(|error| format!("{error:#}"))
}

#[test]
fn names_stand_for_slots_ids_and_revisions() {
    let state = busy_state();
    let on = |id| json!({"type": "object_target", "id": id});
    let here = json!({"x": 10, "y": 10});
    for (line, pointer, expected) in [
        ("skill SHOVE", "/slot", json!(2)),
        ("Use red  potion", "/slot", json!(1)),
        ("item wolf's fur", "/slot", json!(3)),
        ("spell Spark --on rat", "/arguments", on(30)),
        ("spell 2 --on nearest", "/arguments", on(30)),
        ("spell Mend --on self", "/arguments", on(1)),
        ("spell Mend --on Tamsin", "/arguments", on(1)),
        ("spell 2 --input \"two words\"", "/arguments/input", json!("two words")),
        ("give \"Red potion\" corvin 3", "/target/id", json!(4)),
        ("drop Apple", "/target/position", here.clone()),
        ("drop 1 4 5 6", "/quantity", json!(6)),
        ("pickup", "/position", here.clone()),
        ("unequip opal ring", "/slot", json!("left_ring")),
        ("unequip Left Ring", "/slot", json!("left_ring")),
        (
            "swap spells Spark 9",
            "/swap",
            json!({"type": "spellbook", "source": 2, "destination": 9}),
        ),
        ("sell apple --all", "/text", json!("buy my all Apple")),
        ("deposit 1", "/text", json!("i will deposit Red potion")),
        ("repair", "/text", json!("repair all")),
        ("emote wave", "/code", json!(13)),
        ("inspect corvin", "/id", json!(4)),
        ("group accept", "/command/invitation_id", json!(8)),
        ("say \"so\" it's 5\" long", "/command/content", json!("\"so\" it's 5\" long")),
        ("route north east", "/target/tiles", json!([here, {"x": 10, "y": 9}, {"x": 11, "y": 9}])),
        ("dialog select just looking", "/action/index", json!(5)),
        ("dialog next", "/revision", json!(2)),
        ("travel mileth", "/revision", json!(3)),
        ("dismiss", "", json!({"type": "dismiss_message_dialog", "revision": 4, "id": 6})),
        ("bulletin board notices", "/action", json!({"type": "open_section", "section_id": 7})),
        ("bulletin close", "/revision", json!(9)),
        (r#"json {"type": "turn", "direction": "west"}"#, "/direction", json!("west")),
        ("raw server 0a 01ff", "/payload", json!("01ff")),
    ] {
        let command = meaning_in(&state, line).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(command.pointer(pointer), Some(&expected), "{line}");
    }
}

#[test]
fn a_name_that_is_unknown_partial_or_ambiguous_is_refused_with_the_choices() {
    let state = busy_state();
    for (line, cause) in [
        ("skill Assail", "no skill is called `Assail`. Choose from Kick, Shove"),
        ("item potion", "Choose from Red potion, Apple"),
        ("skill 300", "no skill has the number `300`"),
        ("give Apple Rat", "Use an id, of [30, 3]"),
        ("inspect Merchant", "no player in sight is called `Merchant`. Choose from Corvin"),
        ("unequip hat", "Choose from Opal Ring. Nor is it a place"),
        ("give \"Red potion Corvin", "a quotation mark is not closed"),
        ("sell 40", "slot 40 holds no item"),
        ("raw client 0x", "not hex"),
    ] {
        let error = meaning_in(&state, line).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn a_name_of_digits_cannot_stand_in_for_a_number() {
    let mut state = json!(busy_state());
    state["objects"][3]["name"] = json!("2");
    let state = serde_json::from_value(state).unwrap();
    assert_eq!(meaning_in(&state, "give-gold 5 2").unwrap()["target"]["id"], 2);
}

#[test]
fn a_window_that_is_closed_or_waiting_may_yet_be_answered() {
    let mut waiting = busy_state();
    waiting.dialog.as_mut().unwrap().response_pending = true;
    let closed = SimulatedGame::default().snapshot().unwrap();
    for state in [waiting, closed] {
        assert!(parse("dialog next").unwrap().command(Some(&state)).unwrap_err().is::<NotYet>());
    }
}

#[test]
fn the_examples_have_words_for_every_command_and_every_action_on_a_board() {
    let state = busy_state();
    let examples = include_str!("../../help/examples.txt").lines();
    let lines = examples.filter_map(|line| line.strip_prefix("padlink drpc command "));
    let lines =
        lines.filter(|line| !line.starts_with("json")).map(|line| line.replace("--no-wait", ""));
    let rarer = [
        "bulletin open 1 2",
        "bulletin board 7 --select",
        "bulletin read 1 --select",
        "bulletin write a b",
    ];
    let commands =
        lines.chain(rarer.map(String::from)).filter_map(|line| meaning_in(&state, &line).ok());
    let commands = Vec::from_iter(commands);

    let page = include_str!("../../../../../docs/drpc-json.md");
    for (name, pointer) in [("CommandKind\n", "/type"), ("BulletinAction\n", "/action/type")] {
        let section = page.split("\n## ").find(|it| it.starts_with(name)).unwrap();
        let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        let documented = BTreeSet::from_iter(rows.skip(1));
        let worded =
            BTreeSet::from_iter(commands.iter().filter_map(|it| it.pointer(pointer)?.as_str()));
        assert!(documented.len() > 15);
        assert_eq!(&documented - &worded, BTreeSet::new());
    }
}

#[test]
fn a_name_cannot_add_a_line_to_an_error() {
    let mut state = json!(busy_state());
    state["objects"][3]["name"] = json!("x\nCommand 7: executed.");
    let error = meaning_in(&serde_json::from_value(state).unwrap(), "inspect Odo").unwrap_err();
    assert!(error.ends_with(r"Choose from x\nCommand 7: executed."), "{error}");
}
