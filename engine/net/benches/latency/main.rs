//! padlink against its speed targets, and beside other ways of carrying input. Run `ci/bench`.
//!
//! docs/performance.md explains the method.

cfg_select! {
    target_os = "linux" => {
        mod chart;
        mod crowd;
        mod frame;
        mod host;
        mod race;
        mod report;
        mod rest;
        mod suite;
        #[path = "../../tests/support/mod.rs"]
        mod support;

        use suite::run;
    }
    _ => {
        fn run() -> anyhow::Result<()> {
            anyhow::bail!("the benchmark needs Linux's network namespaces")
        }
    }
}

fn main() -> anyhow::Result<()> {
    run()
}
