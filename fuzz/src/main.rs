//! libFuzzer, running the target that `FUZZ_TARGET` names. Without one it lists the targets.
//!
//! If `FUZZ_SEEDS` names a directory, the target's seeds are written there first.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io, process};

use padlink_fuzz::{TARGETS, Target};

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| TARGET.run(input));

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let names = TARGETS.iter().map(|target| target.name).collect::<Vec<_>>().join(" ");
    let Ok(name) = env::var("FUZZ_TARGET") else {
        println!("{names}");
        process::exit(0);
    };
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("There is no target called {name}. Choose from: {names}");
        process::exit(2);
    })
});

fn prepare() {
    let target = *TARGET;
    if let Some(directory) = env::var_os("FUZZ_SEEDS")
        && let Err(error) = write_seeds(target, directory.as_ref())
    {
        eprintln!("Cannot write the seeds to {}: {error}", directory.display());
        process::exit(1);
    }
}

fn write_seeds(target: &Target, directory: &Path) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let mut seeds = target.seeds().enumerate();
    seeds.try_for_each(|(number, seed)| fs::write(directory.join(format!("seed-{number}")), seed))
}
