//! Hears from logind that the computer is about to sleep, and has it wait for us. vhci-hcd refuses
//! to sleep while a device is attached.

use std::io::{BufRead, BufReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, ChildStdout, Command, Stdio};

const SIGNAL: &str = "type='signal',sender='org.freedesktop.login1',\
    interface='org.freedesktop.login1.Manager',member='PrepareForSleep'";

/// Without systemd it hears nothing.
pub(super) struct SleepWatch {
    monitor: Option<(Tool, BufReader<ChildStdout>)>,
    /// While this runs, logind waits a few seconds before it sleeps.
    delay: Option<Tool>,
    is_sleeping: bool,
}

/// Dropping it ends it.
struct Tool(Child);

impl SleepWatch {
    pub(super) fn start() -> Self {
        let monitor = Tool::start("busctl", &["monitor", "--json=short", "--match", SIGNAL]);
        let monitor = monitor.and_then(|mut tool| {
            let output = BufReader::new(tool.0.stdout.take()?);
            Some((tool, output))
        });
        Self { monitor, delay: Tool::delay_sleep(), is_sleeping: false }
    }

    /// Is readable when there is something for [`SleepWatch::read_news`].
    pub(super) fn news(&self) -> Option<BorrowedFd<'_>> {
        self.monitor.as_ref().map(|(_, output)| output.get_ref().as_fd())
    }

    /// If the computer is about to sleep, it calls `prepare` and then lets it.
    pub(super) fn read_news(&mut self, mut prepare: impl FnMut()) {
        while let Some((_, output)) = &mut self.monitor {
            let mut line = String::new();
            if output.read_line(&mut line).unwrap_or(0) == 0 {
                *self = Self { monitor: None, delay: None, is_sleeping: false };
                return;
            }
            let has_more = !output.buffer().is_empty();
            if line.contains(r#""data":[true]"#) {
                self.is_sleeping = true;
                prepare();
                self.delay = None;
            } else if line.contains(r#""data":[false]"#) {
                self.is_sleeping = false;
                self.delay = Tool::delay_sleep();
            }
            if !has_more {
                return;
            }
        }
    }

    pub(super) fn is_sleeping(&self) -> bool {
        self.is_sleeping
    }
}

impl Tool {
    /// `cat` ends when its input closes, so the delay cannot outlive this process.
    fn delay_sleep() -> Option<Self> {
        let why = "--why=Unplugging virtual USB devices";
        Self::start(
            "systemd-inhibit",
            &["--what=sleep", "--mode=delay", "--who=padlink", why, "cat"],
        )
    }

    fn start(program: &str, arguments: &[&str]) -> Option<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.spawn().ok().map(Self)
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
