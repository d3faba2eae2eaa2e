//! Looks for leaks, by running real binaries through plugging, restarts and loss. Run `ci/soak`.

#![allow(clippy::unwrap_used, reason = "a failure here should fail the soak")]

#[cfg(target_os = "linux")]
mod cluster;
#[cfg(target_os = "linux")]
#[path = "../../tests/support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod usage;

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

    // It adds firewall rules, so it must run in the namespaces that ci/soak makes. There it has PID 1.
    if std::process::id() != 1 {
        println!("For the soak, run ci/soak.");
        return std::process::ExitCode::SUCCESS;
    }
    let Args { binary, minutes } = Args::parse();
    let mut cluster = cluster::Cluster::start(binary);
    let began = Instant::now();
    let mut samples = Vec::new();
    while began.elapsed() < Duration::from_mins(minutes) {
        cluster.round(samples.len());
        let sample = cluster.long_lived_pids().map(usage::Usage::of);
        eprintln!("{:5} s {sample:?}", began.elapsed().as_secs());
        samples.push(sample);
    }
    println!("{} rounds, {} presses.", samples.len(), cluster.presses);
    let flat = usage::report_growth(["Owner", "Consumer"], &samples);
    if flat { std::process::ExitCode::SUCCESS } else { std::process::ExitCode::FAILURE }
}
