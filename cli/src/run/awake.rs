//! Keeps the computer awake while another plays with its devices. Systems do not count a gamepad
//! as activity, so they would go to sleep in mid-game.

const REASON: &str = "Another computer is using this one's controllers";

/// Gives a switch that holds off sleep while it is on.
pub(super) fn switch() -> impl FnMut(bool) {
    let mut hold = None;
    move |on| {
        if on != hold.is_some() {
            hold = on.then(platform::hold);
        }
    }
}

#[cfg(windows)]
mod platform {
    use padlink_hw::system::StayAwake;

    pub(super) fn hold() -> Option<StayAwake> {
        let request = StayAwake::request(super::REASON);
        request.inspect_err(|error| tracing::debug!("cannot keep the computer awake: {error}")).ok()
    }
}

/// The system's own tool holds off sleep for as long as a `cat` runs. That ends when its input
/// does, so the hold cannot outlive this process, however it ends.
#[cfg(unix)]
mod platform {
    use std::process::{Child, Command, Stdio};

    pub(super) struct Inhibitor(Option<Child>);

    pub(super) fn hold() -> Vec<Inhibitor> {
        if cfg!(target_os = "macos") {
            return vec![Inhibitor::start("caffeinate", &["-i"])];
        }
        // Desktops heed `sleep`, which a remote login is refused. Anyone may have `idle`.
        let inhibit = |what| {
            let args = ["--what", what, "--who", "padlink", "--why", super::REASON];
            Inhibitor::start("systemd-inhibit", &args)
        };
        ["sleep", "idle"].map(inhibit).into()
    }

    impl Inhibitor {
        fn start(tool: &str, args: &[&str]) -> Self {
            let mut command = Command::new(tool);
            command.args(args).arg("cat");
            let child =
                command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
            let log =
                |error: &_| tracing::debug!("cannot keep the computer awake: {tool}: {error}");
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
}
