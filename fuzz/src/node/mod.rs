//! A real node, paired with two scripted peers that hold real keys.
//!
//! The fuzzer writes the [`script`]. Each [`connection`] checks what the node sends, and the
//! [`checker`] checks its events and virtual pads. With `FUZZ_TRACE` set, each step is printed.

mod checker;
mod connection;
mod harness;
pub(crate) mod pages;
mod ports;
mod script;
mod steps;

use std::fmt::Debug;
use std::sync::LazyLock;

use arbitrary::Unstructured;

use harness::Harness;
use script::Step;

static TRACE: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_TRACE").is_some());

pub(crate) fn check(choices: &[u8]) {
    let source = &mut Unstructured::new(choices);
    let Ok(setup) = source.arbitrary().inspect(trace) else { return };
    let mut harness = Harness::open(setup);
    while !source.is_empty()
        && !harness.has_run_too_long()
        && let Ok(step) = Step::choose(source).inspect(trace)
    {
        harness.perform(step);
    }
    harness.close();
}

fn trace(part: &impl Debug) {
    if *TRACE {
        eprintln!("{part:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::script::{Payload, PeerIndex, SendFault, SendStep, Setup, SmallIndex};
    use super::*;

    #[test]
    fn an_effect_down_the_control_connection_is_not_played() {
        let mut setup: Setup = Unstructured::new(&[]).arbitrary().unwrap();
        setup.offer.capabilities.recovery = true;
        let mut harness = Harness::open(setup);
        let forces = [Some(SendFault::OverControl), None].map(|fault| {
            let payload = Payload::SonySum(vec![3; 47]);
            harness.perform(Step::Send(SendStep {
                connection: SmallIndex(0),
                slot: SmallIndex(0),
                fault,
                payload,
            }));
            harness.checker.lock().peer(PeerIndex(false).fingerprint()).forces.len()
        });
        assert_eq!(forces, [0, 1]);
    }
}
