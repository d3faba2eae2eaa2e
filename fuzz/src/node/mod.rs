//! A real node, paired with two scripted peers that hold real keys.
//!
//! The fuzzer writes the [`script`]. Each [`connection`] judges what the node sends, and the
//! [`ledger`] what it shows. With `FUZZ_TRACE` set, each step is printed.

mod connection;
mod ledger;
mod machine;
mod script;
mod stage;
mod steps;

use std::fmt::Debug;
use std::sync::LazyLock;

use arbitrary::Unstructured;

use script::Step;
use stage::Stage;

static TRACE: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_TRACE").is_some());

pub(crate) fn check(choices: &[u8]) {
    let source = &mut Unstructured::new(choices);
    let Ok(opening) = source.arbitrary().inspect(trace) else { return };
    let mut stage = Stage::open(opening);
    while !source.is_empty()
        && !stage.has_run_long()
        && let Ok(step) = Step::choose(source).inspect(trace)
    {
        stage.perform(step);
    }
    stage.close();
}

fn trace(part: &impl Debug) {
    if *TRACE {
        eprintln!("{part:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::script::{Few, Oddity, Opening, Payload, Sending, Who};
    use super::*;

    #[test]
    fn an_effect_down_the_control_connection_is_not_played() {
        let mut opening: Opening = Unstructured::new(&[]).arbitrary().unwrap();
        opening.hello.capabilities.recovery = true;
        let mut stage = Stage::open(opening);
        let forces = [Some(Oddity::OverControl), None].map(|oddity| {
            let payload = Payload::SonySum(vec![3; 47]);
            stage.perform(Step::Send(Sending {
                connection: Few(0),
                slot: Few(0),
                oddity,
                payload,
            }));
            stage.ledger.lock().peer(Who(false).fingerprint()).forces.len()
        });
        assert_eq!(forces, [0, 1]);
    }
}
