//! Events applied to snapshots.

use padlink_drpc::ReduceError;
use padlink_drpc::model::{ClientSnapshot, StateEvent, StateUpdate};

use crate::Row;

fn script(family: &str, events: usize) -> (ClientSnapshot, Vec<StateEvent>, ClientSnapshot) {
    let row = |part: &str| Row::named(&format!("{family}/{part}"));
    (row("before").snapshot(), row(&format!("events-{events}")).events(), row("after").snapshot())
}

#[test]
fn each_script_reaches_the_references_state() {
    for (family, count) in [("reduce/short", 24), ("reduce/long", 192), ("v1.7/reduce/short", 24)] {
        let (before, events, after) = script(family, count);
        assert_eq!(before.reduce(&events), Ok(after), "{family}");
    }
}

#[test]
fn a_script_may_be_split_anywhere_but_inside_a_batch() {
    let (before, events, after) = script("reduce/long", 192);
    assert!(after.event_sequence < before.event_sequence && after.revision < before.revision);
    let mut broken = 0;
    for (index, event) in events.iter().enumerate() {
        let inside_a_batch = match &event.update {
            StateUpdate::Inventory(update) => update.batch_index > 0,
            StateUpdate::Spellbook(update) => update.batch_index > 0,
            StateUpdate::Skillbook(update) => update.batch_index > 0,
            _ => false,
        };
        let reduced = before.reduce(&events[..index]).and_then(|it| it.reduce(&events[index..]));
        let expected = if inside_a_batch { Err(&ReduceError::BrokenBatch) } else { Ok(&after) };
        assert_eq!(reduced.as_ref(), expected, "at {index}");
        broken += usize::from(inside_a_batch);
    }
    assert!(broken > 0, "the script has no batch");
}

#[test]
fn a_gap_in_either_counter_gives_no_state() {
    let (before, events, _) = script("reduce/short", 24);
    let skips: [fn(&mut StateEvent); 2] = [|it| it.sequence += 1, |it| it.revision += 1];
    for skip in skips {
        let mut events = events.clone();
        skip(&mut events[23]);
        assert_eq!(before.reduce(&events), Err(ReduceError::Gap(events[23].sequence)));
    }
}

/// The reference's reducer does not advance them, so the next event costs it a snapshot.
#[test]
fn an_obstruction_advances_the_counters_and_nothing_else() {
    let events = Row::named("event/movement-obstructed").events();
    let state = Row::named("snapshot/full").snapshot();
    let [first, .., last] = &events[..] else {
        panic!("the row has several events");
    };
    let before = ClientSnapshot {
        event_sequence: first.sequence - 1,
        revision: first.revision - 1,
        ..state
    };
    let after = ClientSnapshot {
        event_sequence: last.sequence,
        revision: last.revision,
        updated_tick_ms: last.tick_ms,
        ..before.clone()
    };
    assert_eq!(before.reduce(&events), Ok(after));
}
