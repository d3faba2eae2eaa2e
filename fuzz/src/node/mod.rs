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
