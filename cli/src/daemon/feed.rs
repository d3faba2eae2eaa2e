//! `--feed`: a device described by JSON Lines, in place of a real one.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use padlink_hw::priority::{self, Urgency};
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::Deserialize;

use crate::lines;
use crate::output::{Console, printable};

/// The format of a recording. A feed that names none has this one.
pub(crate) const VERSION: u32 = 1;
/// Far above the JSON of the largest device that a list can carry.
const MAX_LINE_BYTES: usize = 1 << 20;
const FIRST_LINE: &str = r#"The first line must be like {"device":{"id":"pad","name":"My pad"}}"#;
const LATER_LINES: &str = r#"It was skipped. A line must be like {"input":{"buttons":[0]}}"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct Line {
    #[serde(rename = "version")]
    _version: Option<u32>,
    // Both are large, and the parser moves a line several times.
    device: Option<Box<DeviceInfo>>,
    input: Option<Box<InputState>>,
    at_us: Option<u64>,
    sensor_us: Option<u64>,
    haptics: Option<bool>,
}

/// Fails if `path` is missing or a directory. It does not open it, which would block on a FIFO.
pub(crate) fn check(path: &Path) -> anyhow::Result<()> {
    let remedy = "Give --feed a JSON Lines file or a FIFO";
    let metadata = fs::metadata(path)
        .map_err(|error| anyhow!("cannot read {}: {error}. {remedy}", path.display()))?;
    ensure!(!metadata.is_dir(), "{} is a directory. {remedy}", path.display());
    Ok(())
}

/// A feed, and where it goes.
pub(crate) struct Feed {
    pub(crate) path: PathBuf,
    pub(crate) hub: Arc<dyn DeviceHub>,
    pub(crate) console: Console,
    /// What `at_us` counts from. Timed lines wait for it to be set.
    pub(crate) origin: Arc<OnceLock<Instant>>,
}

impl Feed {
    /// Plays it on a thread of its own. If it never yields a device, that is explained and
    /// `on_failure` is called.
    pub(crate) fn start(self, on_failure: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let play = move || {
            priority::raise_this_thread(Urgency::Input);
            if let Err(error) = self.play_each_writer() {
                self.warn(&error);
                on_failure();
            }
        };
        std::thread::Builder::new().name("feed".into()).spawn(play).map(drop)
    }

    /// A file plays once. A FIFO is opened again, so that its next writer is a replug.
    fn play_each_writer(&self) -> anyhow::Result<()> {
        let mut has_worked = false;
        loop {
            let mut plugged = None;
            let result = self.play(File::open(&self.path).context("cannot open it")?, &mut plugged);
            if let Some(key) = plugged {
                self.hub.unplug(key);
                has_worked = true;
            }
            match result {
                Err(error) if has_worked => self.warn(&error),
                result => result?,
            }
            if !is_named_fifo(&self.path) {
                ensure!(plugged.is_some(), "it is empty. {FIRST_LINE}");
                return Ok(());
            }
        }
    }

    fn play(&self, file: File, plugged: &mut Option<DeviceKey>) -> anyhow::Result<()> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        for (number, bytes) in (1_u64..).zip(lines::bounded(BufReader::new(text), MAX_LINE_BYTES)) {
            let bytes = bytes.context("cannot read it")?;
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            let at_line = |error, remedy| anyhow!("line {number}: {error}. {remedy}");
            match *plugged {
                None => {
                    check_version(&bytes)?;
                    let (device, motors) =
                        parse_header(&bytes).map_err(|error| at_line(error, FIRST_LINE))?;
                    *plugged =
                        Some(self.plug(device, motors).with_context(|| format!("line {number}"))?);
                }
                Some(key) => {
                    if let Err(error) = self.apply(key, &bytes) {
                        self.warn(&at_line(error, LATER_LINES));
                    }
                }
            }
        }
        Ok(())
    }

    fn plug(&self, device: DeviceInfo, motors: NoMotors) -> anyhow::Result<DeviceKey> {
        let key = self.hub.plug(device, Box::new(motors));
        key.map_err(|error| {
            let remedy = match error {
                PlugError::EmptyId | PlugError::DuplicateId => {
                    "Each device needs an `id` of its own"
                }
                PlugError::IdTooLong => "Give it a shorter `id`",
                _ => "Share fewer devices",
            };
            anyhow!("the device cannot be shared, as {error}. {remedy}")
        })
    }

    fn apply(&self, key: DeviceKey, line: &[u8]) -> anyhow::Result<()> {
        let Line { device, input, at_us, sensor_us, haptics, .. } = parse(line)?;
        ensure!(device.is_none(), "a second device needs a --feed of its own");
        ensure!(haptics.is_none(), "`haptics` belongs in the first line");
        let mut input = input.context("it has no `input`")?;
        input.sensor_us = sensor_us;
        if let Some(at_us) = at_us {
            let played = self.origin.wait().elapsed();
            std::thread::sleep(Duration::from_micros(at_us).saturating_sub(played));
        }
        self.hub.input(key, &input);
        Ok(())
    }

    fn warn(&self, error: &anyhow::Error) {
        self.console.warn(&printable(&format!("Feed {}: {error:#}", self.path.display())));
    }
}

fn parse_header(line: &[u8]) -> anyhow::Result<(DeviceInfo, NoMotors)> {
    let Line { device, input, haptics, .. } = parse(line)?;
    let device = device.context("it describes no device")?;
    ensure!(input.is_none(), "`input` needs a line of its own");
    Ok((*device, NoMotors { wants_haptics: haptics.unwrap_or(false) }))
}

/// Runs before the first line is parsed in full, so that a newer format is reported as such, and
/// not as an unknown field.
fn check_version(line: &[u8]) -> anyhow::Result<()> {
    let header = serde_json::from_slice::<serde_json::Value>(line).unwrap_or_default();
    let found = header["version"].as_u64().unwrap_or(VERSION.into());
    ensure!(
        found == u64::from(VERSION),
        "it has format version {found}, and this padlink reads version {VERSION}. Upgrade padlink"
    );
    Ok(())
}

fn parse(line: &[u8]) -> anyhow::Result<Line> {
    if line.len() > MAX_LINE_BYTES {
        bail!("it is longer than 1 MiB");
    }
    // Each line is parsed alone, so serde's own line number would always be 1.
    serde_json::from_slice(line.trim_ascii_end())
        .map_err(|error| anyhow!(error.to_string().replace(" at line 1 column ", " at column ")))
}

/// An unnamed pipe, as from `<(...)`, has no path of its own, and cannot gain a new writer.
#[cfg(unix)]
fn is_named_fifo(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.canonicalize().and_then(fs::metadata).is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_named_fifo(_: &Path) -> bool {
    false
}

/// The program that writes a feed reads effects from the node's events instead.
struct NoMotors {
    /// It reads a game's haptics as sound, and not as rumble.
    wants_haptics: bool,
}

impl Actuator for NoMotors {
    fn apply(&mut self, _: &Effect) {}

    fn plays_haptics(&self) -> bool {
        self.wants_haptics
    }
}
