//! What each subcommand does. None uses `println!`, which panics at a closed pipe.

pub(crate) mod drpc;
pub(crate) mod run;
pub(crate) mod sweep;

use std::error::Error;
use std::io::{Write, stdout};
use std::ops::Range;

use padlink_sim::{Matrix, NatTable};

/// Whether every promise was kept, or why that could not be found out.
pub(crate) type Passed = Result<bool, Box<dyn Error>>;

pub(crate) fn seeds_from(first: u64, count: u64) -> Result<Range<u64>, Box<dyn Error>> {
    Ok(first..first.checked_add(count).ok_or("seeds end at 2^64")?)
}

pub(crate) fn matrix(json: bool) -> Passed {
    let matrix = Matrix::measure();
    if json {
        writeln!(stdout(), "{}", serde_json::to_string(&matrix)?)?;
    } else {
        write!(stdout(), "{matrix}")?;
    }
    Ok(matrix.is_ok())
}

/// Plays each seed of a simulation that is named for its `subject`.
pub(crate) fn play_each<T>(
    subject: &str,
    play: fn(u64) -> Result<T, String>,
    seeds: Range<u64>,
) -> Passed {
    let count = seeds.end - seeds.start;
    let mut failures = 0;
    for seed in seeds {
        if let Err(broken) = play(seed) {
            writeln!(stdout(), "Seed {seed}: {broken}")?;
            failures += 1;
        }
    }
    writeln!(stdout(), "{} of {count} {subject} seeds kept every promise.", count - failures)?;
    Ok(failures == 0)
}

pub(crate) fn nat() -> Passed {
    let table = NatTable::measure();
    write!(stdout(), "{table}")?;
    Ok(table.is_ok())
}

pub(crate) fn drpc_json() -> Passed {
    write!(stdout(), "{}", padlink_drpc::model::json_reference())?;
    Ok(true)
}

pub(crate) fn speed() -> Passed {
    for (portable, place) in [(false, "on Linux"), (true, "elsewhere")] {
        let speed = padlink_sim::speed(portable);
        writeln!(stdout(), "{speed:.0} simulated seconds per second, with nodes as {place}")?;
    }
    Ok(true)
}
