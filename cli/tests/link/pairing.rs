//! Pairing prompts, answers and refusals.

use crate::TestDir;
use crate::support::Node;

#[test]
fn a_known_peer_reconnects_with_no_prompt() {
    let dir = TestDir::new();
    let (mut owner, mut consumer, pad) = dir.linked_pair();
    owner.kill();
    consumer.kill();
    drop(pad);

    let returned = dir.owner();
    assert_eq!(returned.fingerprint, owner.fingerprint);
    let consumer = dir.consumer(&returned);
    for node in [&returned, &consumer] {
        assert_eq!(node.until("linked").len(), 1);
    }
}

#[test]
fn a_refusal_saves_nothing_and_ends_the_caller_with_advice() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    consumer.next("confirm");
    consumer.write_line("y");
    owner.next("confirm");
    owner.write_line("n");

    assert!(consumer.message("did not accept").contains("padlink pair"));
    assert_eq!(consumer.exit_code(), Some(1));
    owner.terminate();
    assert!(!dir.path("den/pairings.json").exists());
    assert!(!dir.path("office/pairings.json").exists());
}

#[test]
fn a_caller_s_refusal_is_not_blamed_on_closed_pairing() {
    let dir = TestDir::new();
    let owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    owner.next("confirm");
    consumer.write_line("n");
    consumer.message("the six digits were not confirmed here. To pair, try again");
    owner.message("its user said no, or it hung up. To pair, try again");
}

#[test]
fn a_refused_service_stays_up_and_its_status_says_what_to_do() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let args = ["use", &owner.address(), "--print", "--service"];
    let mut service = Node::start(&dir.path("office"), &args);
    service.write_line("y");
    service.next("awaiting_approval");
    assert!(dir.stdout("office", &["status"]).contains("to confirm"));
    owner.next("confirm");
    owner.write_line("n");
    service.message("did not accept");
    assert!(dir.stdout("office", &["status"]).contains("run `padlink pair` there"));

    dir.stdout("office", &["pair", &owner.address()]);
    owner.pair_with(&mut service);
    assert!(dir.json("office", &["status"])["notice"].is_null());
}

#[test]
fn closed_pairing_raises_no_prompt_and_both_ends_suggest_opening_it() {
    let dir = TestDir::new();
    drop(dir.linked_pair());
    let mut owner = dir.owner();
    let stranger = Node::start(&dir.path("stranger"), &["use", &owner.address(), "--print"]);
    stranger.message("padlink pair");
    owner.message("pairing is closed. To let it, run `padlink pair`");

    let _consumer = dir.consumer(&owner);
    assert_eq!(owner.until("linked").len(), 1);
    owner.terminate();
}

#[test]
fn a_late_yes_does_not_approve_the_next_caller() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let first = Node::start(&dir.path("first"), &["use", &owner.address(), "--print"]);
    owner.next("confirm");
    drop(first);
    owner.next("confirm_withdrawn");
    owner.write_line("y");
    owner.message("came too late");

    let mut second = dir.consumer(&owner);
    second.write_line("y");
    owner.next("confirm");
    owner.write_line("n");
    assert_eq!(second.exit_code(), Some(1));
}

#[test]
fn an_answer_that_names_another_code_or_is_no_answer_is_skipped() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let mut consumer = dir.consumer(&owner);
    consumer.write_line("y");
    let sas = owner.next("confirm")["sas"].as_str().unwrap().to_owned();
    owner.write_line("oops");
    owner.message("Answer a `confirm` with y or n");
    owner.write_line("n 0000000");
    owner.message("no question is waiting");
    owner.write_line(format!("y {sas}"));
    owner.next("linked");
}

#[test]
fn pair_returns_at_once_for_a_peer_that_is_linked_already() {
    let dir = TestDir::new();
    let (owner, _consumer, _pad) = dir.linked_pair();
    for peer in ["den", &owner.address()] {
        assert!(dir.stdout("office", &["pair", peer, "--wait"]).ends_with("Paired with den.\n"));
    }
}
