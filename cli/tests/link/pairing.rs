use crate::Desk;
use crate::support::Node;

#[test]
fn a_known_peer_reconnects_with_no_prompt() {
    let desk = Desk::new();
    let (mut owner, mut consumer, pad) = desk.playing();
    owner.kill();
    consumer.kill();
    drop(pad);

    let returned = desk.owner();
    assert_eq!(returned.fingerprint, owner.fingerprint);
    let consumer = desk.consumer(&returned);
    for node in [&returned, &consumer] {
        assert_eq!(node.until("linked").len(), 1);
    }
}

#[test]
fn a_refusal_saves_nothing_and_ends_the_caller_with_advice() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let mut consumer = desk.consumer(&owner);
    consumer.next("confirm");
    consumer.write_line("y");
    owner.next("confirm");
    owner.write_line("n");

    assert!(consumer.message("did not accept").contains("padlink pair"));
    assert_eq!(consumer.exit_code(), Some(1));
    owner.terminate();
    assert!(!desk.path("den/pairings.json").exists());
    assert!(!desk.path("office/pairings.json").exists());
}

#[test]
fn a_caller_s_refusal_is_not_blamed_on_closed_pairing() {
    let desk = Desk::new();
    let owner = desk.owner();
    let mut consumer = desk.consumer(&owner);
    owner.next("confirm");
    consumer.write_line("n");
    consumer.message("the code was not confirmed here. To pair, try again");
    owner.message("it refused the code, or hung up. To pair, try again");
}

#[test]
fn a_refused_service_stays_up_and_its_status_says_what_to_do() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let args = ["use", &owner.address(), "--print", "--service"];
    let mut service = Node::start(&desk.path("office"), &args);
    service.write_line("y");
    service.next("awaiting_approval");
    assert!(desk.words("office", &["status"]).contains("to confirm"));
    owner.next("confirm");
    owner.write_line("n");
    service.message("did not accept");
    assert!(desk.words("office", &["status"]).contains("run `padlink pair` there"));

    desk.words("office", &["pair", &owner.address()]);
    owner.pair_with(&mut service);
    assert!(desk.json("office", &["status"])["notice"].is_null());
}

#[test]
fn closed_pairing_raises_no_prompt_and_both_ends_suggest_opening_it() {
    let desk = Desk::new();
    drop(desk.playing());
    let mut owner = desk.owner();
    let stranger = Node::start(&desk.path("stranger"), &["use", &owner.address(), "--print"]);
    stranger.message("padlink pair");
    owner.message("pairing is closed. To let it, run `padlink pair`");

    let _consumer = desk.consumer(&owner);
    assert_eq!(owner.until("linked").len(), 1);
    owner.terminate();
}

#[test]
fn a_late_yes_does_not_approve_the_next_caller() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let first = Node::start(&desk.path("first"), &["use", &owner.address(), "--print"]);
    owner.next("confirm");
    drop(first);
    owner.next("confirm_withdrawn");
    owner.write_line("y");
    owner.message("came too late");

    let mut second = desk.consumer(&owner);
    second.write_line("y");
    owner.next("confirm");
    owner.write_line("n");
    assert_eq!(second.exit_code(), Some(1));
}

#[test]
fn an_answer_that_names_another_code_or_is_no_answer_is_skipped() {
    let desk = Desk::new();
    let mut owner = desk.owner();
    let mut consumer = desk.consumer(&owner);
    consumer.write_line("y");
    let sas = owner.next("confirm")["sas"].as_str().unwrap().to_owned();
    owner.write_line("oops");
    owner.message("Answer a `confirm` with y or n");
    owner.write_line("n 0000000");
    owner.message("no code is waiting");
    owner.write_line(format!("y {sas}"));
    owner.next("linked");
}

#[test]
fn pair_returns_at_once_for_a_peer_that_is_linked_already() {
    let desk = Desk::new();
    let (owner, _consumer, _pad) = desk.playing();
    for peer in ["den", &owner.address()] {
        assert!(desk.words("office", &["pair", peer, "--wait"]).ends_with("Paired with den.\n"));
    }
}
