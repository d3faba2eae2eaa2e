//! Measures padlink against its speed targets, and against other transports. Run `ci/bench`.
//!
//! docs/performance.md explains the method.

cfg_select! {
    target_os = "linux" => {
        mod busy;
        mod carrier;
        mod chart;
        mod delay;
        mod floor;
        mod frame;
        mod host;
        mod idle;
        mod kernel;
        mod load;
        mod process;
        mod radio;
        mod report;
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
