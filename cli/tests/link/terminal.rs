//! A terminal for the commands that behave otherwise for a person.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::Command;

use crate::TestDir;
use crate::support::eventually;

/// A shell in a terminal of 80 by 24, on a tmux server of its own.
pub struct Terminal {
    socket: PathBuf,
    last_seen: RefCell<String>,
}

impl Terminal {
    pub fn open(dir: &TestDir, home: &str) -> Self {
        let terminal = Self { socket: dir.path("tmux"), last_seen: RefCell::default() };
        let home = format!("PADLINK_HOME={}", dir.path(home).display());
        let binary = concat!("PADLINK=", env!("CARGO_BIN_EXE_padlink"));
        let shell = ["env", "-u", "NO_COLOR", "HISTFILE=", &home, binary, "bash", "--norc"];
        terminal.tmux(&[&["new-session", "-d", "-x", "80", "-y", "24"][..], &shell].concat());
        terminal
    }

    pub fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        let output = tmux
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(&self.socket)
            .args(args)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_for(|screen| screen.contains(text));
    }

    #[track_caller]
    pub fn wait_for(&self, holds: impl Fn(&str) -> bool) {
        eventually(|| {
            self.last_seen.replace(self.tmux(&["capture-pane", "-p"]));
            holds(&self.last_seen.borrow())
        });
    }

    pub fn has_colour(&self) -> bool {
        self.tmux(&["capture-pane", "-pe"]).contains("\x1b[38;5;")
    }

    /// The shell is back on the main screen, with its cursor and the modes that it had.
    #[track_caller]
    pub fn assert_restored(&self) {
        self.wait_for_text("restored");
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        self.press(&["clear; echo $((6 * 7))", "Enter"]);
        self.wait_for_text("42\n");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        eprintln!("Last seen:\n{}", self.last_seen.borrow());
        self.tmux(&["kill-server"]);
    }
}
