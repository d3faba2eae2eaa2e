//! Two processes that carry a button from a pipe at one end to a pipe at the other.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::fs::{CWD, Mode, mkfifoat};

use crate::floor::{self, Ends};
use crate::process::{self, Hosts, Privilege, Process};

const DEVICE: &str = r#"{"device":{"id":"pad","name":"Pad","axes":6,"buttons":22}}"#;
const PRESS: &[u8] = b"{\"input\":{\"buttons\":[0]}}\n";
const RELEASE: &[u8] = b"{\"input\":{}}\n";

pub struct Carrier {
    /// Without one, the sender reads its standard input.
    feed: Option<File>,
    sender: Process,
    receiver: Process,
    is_pressed: bool,
}

impl Carrier {
    /// `share --feed` and `use --print`.
    pub fn padlink(directory: &Path, hosts: Hosts, privilege: Privilege) -> Result<Self> {
        let path = directory.join("feed");
        mkfifoat(CWD, &path, Mode::RWXU)?;
        let [sender, mut receiver] =
            process::link(directory, hosts, ["--feed feed", "--print"], privilege)?;
        let mut feed = File::create(path)?;
        writeln!(feed, "{DEVICE}")?;
        receiver.wait_for("placed")?;
        Ok(Self { feed: Some(feed), sender, receiver, is_pressed: false })
    }

    pub fn bare_udp(hosts: Hosts) -> Result<Self> {
        let [sender, receiver] = floor::start(hosts, Ends::Pipes)?;
        Ok(Self { feed: None, sender, receiver, is_pressed: false })
    }

    /// Presses or releases the button, and returns how long that took to come out.
    pub fn toggle_button(&mut self) -> Result<Duration> {
        self.is_pressed = !self.is_pressed;
        let line = if self.is_pressed { PRESS } else { RELEASE };
        let began = Instant::now();
        match &mut self.feed {
            Some(feed) => feed.write_all(line)?,
            None => self.sender.write(line)?,
        }
        let printed = self.receiver.read_line()?;
        let delay = began.elapsed();
        let is_right = printed.contains("input") && printed.contains("buttons") == self.is_pressed;
        ensure!(is_right, "it printed {printed}");
        Ok(delay)
    }
}
