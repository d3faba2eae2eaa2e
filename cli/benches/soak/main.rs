//! Real binaries through plugging, restarts and loss, to see whether they grow. `ci/soak` runs it.

#![allow(clippy::unwrap_used, reason = "a failure here should fail the soak")]

#[cfg(target_os = "linux")]
mod holdings;
#[cfg(target_os = "linux")]
mod household;
#[cfg(target_os = "linux")]
#[path = "../../tests/support/mod.rs"]
mod support;

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    use std::time::{Duration, Instant};

    use clap::Parser;

    #[derive(Parser)]
    struct Args {
        binary: std::path::PathBuf,
        minutes: u64,
    }

    // It drops packets, so it runs only as the first process of the namespaces that are made for it.
    if std::process::id() != 1 {
        println!("For the soak, run ci/soak.");
        return std::process::ExitCode::SUCCESS;
    }
    let Args { binary, minutes } = Args::parse();
    let (mut household, began) = (household::Household::start(binary), Instant::now());
    let mut samples = Vec::new();
    while began.elapsed() < Duration::from_mins(minutes) {
        household.round(samples.len());
        let sample = household.stayers().map(holdings::Holdings::of);
        eprintln!("{:5} s {sample:?}", began.elapsed().as_secs());
        samples.push(sample);
    }
    println!("{} rounds, {} presses.", samples.len(), household.presses);
    let flat = holdings::judge(["Owner", "Consumer"], &samples);
    u8::from(!flat).into()
}
