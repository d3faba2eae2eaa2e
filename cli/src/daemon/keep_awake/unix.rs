//! Inhibits sleep by running `cat` under the system's own tool. `cat` ends when its input closes,
//! so the inhibitor cannot outlive this process, even after a crash.

use std::process::{Child, Command, Stdio};

use super::game_mode;

#[derive(Default)]
pub(super) struct SleepLock {
    /// Keeps the computer from counting as idle. This needs no privilege.
    idle: Option<Inhibitor>,
    /// Blocks sleep itself. Some desktops respect only this, and a remote login may be denied it.
    sleep: Option<Inhibitor>,
}

struct Inhibitor(Option<Child>);

impl SleepLock {
    pub(super) fn set(&mut self, on: bool) {
        if cfg!(target_os = "macos") {
            return set_inhibitor(&mut self.idle, on, || Inhibitor::start("caffeinate", &["-i"]));
        }
        // Asked each time, because a service outlasts a switch from the desktop to Game Mode.
        let refuse_sleep = on && !game_mode::is_likely();
        set_inhibitor(&mut self.sleep, refuse_sleep, || Inhibitor::of_logind("sleep"));
        set_inhibitor(&mut self.idle, on, || Inhibitor::of_logind("idle"));
    }
}

fn set_inhibitor(
    inhibitor: &mut Option<Inhibitor>,
    wanted: bool,
    start: impl FnOnce() -> Inhibitor,
) {
    if wanted != inhibitor.is_some() {
        *inhibitor = wanted.then(start);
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
