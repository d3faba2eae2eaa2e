//! `padlink record`: one device's input, as a file that `--feed` replays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use serde::Serialize;

use super::device_stream::{self, DeviceStream};
use crate::control::{DeviceEvent, DeviceRef};
use crate::daemon::feed::VERSION;
use crate::daemon::termination;
use crate::home::Home;
use crate::output::{Console, describe_device, escaped_json, printable};

/// Record a device's input in a file that --feed replays, such as for a bug report
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The file to make
    file: PathBuf,
    /// Stop after this long [default: at Ctrl-C, or when the device goes]
    #[arg(long, value_name = "N")]
    seconds: Option<u32>,
    #[command(flatten)]
    devices: device_stream::Args,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    Header {
        version: u32,
        device: &'a DeviceInfo,
    },
    State {
        input: &'a InputState,
        at_us: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        sensor_us: Option<u64>,
    },
}

struct Recorder<'a> {
    file: File,
    console: &'a Console,
    /// The device, once one has appeared.
    source: Option<DeviceRef>,
    /// When its first state came, on the tap's clock and on ours.
    origin: Option<(u64, Instant)>,
    last: Option<(u64, Box<InputState>)>,
    states: u64,
}

pub(crate) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let console = &Console::open(false)?;
    let signalled = termination()?;
    let mut devices = DeviceStream::open(home, &args.devices, console).await?;
    let shown = printable(&args.file.display().to_string());
    let mut recorder = Recorder {
        file: create_new_file(&args.file)?,
        console,
        source: None,
        origin: None,
        last: None,
        states: 0,
    };
    console.say("Waiting for a gamepad. Press Ctrl-C to stop.");

    let length = args.seconds.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds.into()));
    let ended = tokio::select! {
        ended = recorder.record(&mut devices) => ended,
        () = tokio::time::sleep(length) => Ok(()),
        () = signalled => Ok(()),
    };
    if recorder.source.is_none() {
        drop(recorder);
        fs::remove_file(&args.file).ok();
        ended?;
        bail!(
            "no gamepad appeared, so nothing was recorded. Check `padlink devices`, or try --local"
        );
    }
    let length = recorder.finish();
    let states = recorder.states;
    let length = ended
        .and(length)
        .with_context(|| format!("{shown} holds only the first {states} states"))?;
    let replay = shlex::try_quote(&shown)?;
    let noun = if states == 1 { "state" } else { "states" };
    console.say(&format!(
        "Recorded {states} {noun} in {:.1} s. To replay them, run: padlink share --feed {replay}",
        length.as_secs_f64()
    ));
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn create_new_file(path: &Path) -> anyhow::Result<File> {
    File::create_new(path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            anyhow!("{} exists. Remove it, or choose another name", path.display())
        }
        _ => anyhow!("cannot make {}: {error}", path.display()),
    })
}

impl Recorder<'_> {
    async fn record(&mut self, devices: &mut DeviceStream) -> anyhow::Result<()> {
        while let Some(event) = devices.next().await? {
            match event {
                DeviceEvent::Device { source, device } => self.on_device(source, *device)?,
                DeviceEvent::Input { source, at_us, mut input, sensor_us }
                    if self.is_recording(&source) =>
                {
                    input.sensor_us = sensor_us;
                    let (origin_us, _) = *self.origin.get_or_insert((at_us, Instant::now()));
                    self.write_state(at_us.saturating_sub(origin_us), input)?;
                    self.states += 1;
                }
                DeviceEvent::Gone { source } if self.is_recording(&source) => break,
                DeviceEvent::Overflow { dropped } => {
                    self.console.warn(&format!(
                        "The recording fell behind, and lacks up to {dropped} states."
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_recording(&self, source: &DeviceRef) -> bool {
        self.source.as_ref() == Some(source)
    }

    fn on_device(&mut self, source: DeviceRef, mut device: DeviceInfo) -> anyhow::Result<()> {
        let described = describe_device(&device);
        if self.source.is_some() {
            self.console.say(&format!("Not recording {described}. To choose it, use --device."));
            return Ok(());
        }
        // Recordings are sent to other people, so they leave out the serial number.
        device.serial.clear();
        self.write(&Line::Header { version: VERSION, device: &device })?;
        self.source = Some(source);
        self.console.say(&format!("Recording {described}."));
        Ok(())
    }

    /// Repeats the last state with the current time, because a feed unplugs its device at its last
    /// line. Returns the recording's length.
    fn finish(&mut self) -> anyhow::Result<Duration> {
        let Some((_, began)) = self.origin else { return Ok(Duration::ZERO) };
        let Some((last_us, mut input)) = self.last.take() else { return Ok(Duration::ZERO) };
        input.mouse_raw = [0; 2];
        input.mouse_wheel = [0; 2];
        input.sensor_us = None;
        let at_us = last_us.max(began.elapsed().as_micros().try_into()?);
        self.write_state(at_us, input)?;
        Ok(Duration::from_micros(at_us))
    }

    fn write_state(&mut self, at_us: u64, input: Box<InputState>) -> anyhow::Result<()> {
        self.write(&Line::State { input: &input, at_us, sensor_us: input.sensor_us })?;
        self.last = Some((at_us, input));
        Ok(())
    }

    /// Each line is written at once, so that a crash loses nothing.
    fn write(&mut self, line: &Line<'_>) -> anyhow::Result<()> {
        let text = escaped_json::to_string(line)? + "\n";
        self.file.write_all(text.as_bytes()).context("cannot write the recording")
    }
}
