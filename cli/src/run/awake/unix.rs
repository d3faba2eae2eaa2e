//! Holds off sleep with the system's own tool, for as long as a `cat` runs. That ends when its
//! input does, so the hold cannot outlive this process, however it ends.

use std::process::{Child, Command, Stdio};

use super::game_mode;

#[derive(Default)]
pub(super) struct Hold {
    /// Keeps the computer from counting as idle. Anyone may have it.
    idle: Option<Inhibitor>,
    /// Refuses sleep outright. Some desktops heed only this, and a remote login may not have it.
    sleep: Option<Inhibitor>,
}

struct Inhibitor(Option<Child>);

impl Hold {
    pub(super) fn set(&mut self, on: bool) {
        if cfg!(target_os = "macos") {
            return keep(&mut self.idle, on, || Inhibitor::start("caffeinate", &["-i"]));
        }
        // Asked each time, because a service outlasts a switch from the desktop to Game Mode.
        let refuse_sleep = on && !game_mode::is_likely();
        keep(&mut self.sleep, refuse_sleep, || Inhibitor::of_logind("sleep"));
        keep(&mut self.idle, on, || Inhibitor::of_logind("idle"));
    }
}

fn keep(held: &mut Option<Inhibitor>, wanted: bool, start: impl FnOnce() -> Inhibitor) {
    if wanted != held.is_some() {
        *held = wanted.then(start);
    }
}

impl Inhibitor {
    fn of_logind(what: &str) -> Self {
        Self::start(
            "systemd-inhibit",
            &["--what", what, "--who", "padlink", "--why", super::REASON],
        )
    }

    fn start(tool: &str, args: &[&str]) -> Self {
        let mut command = Command::new(tool);
        command.args(args).arg("cat");
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let log = |error: &_| tracing::debug!("cannot keep the computer awake: {tool}: {error}");
        Self(child.inspect_err(log).ok())
    }
}

impl Drop for Inhibitor {
    fn drop(&mut self) {
        // Waiting closes its input. A tool that hangs must not hold up the node.
        if let Some(mut child) = self.0.take() {
            tokio::task::spawn_blocking(move || child.wait());
        }
    }
}
