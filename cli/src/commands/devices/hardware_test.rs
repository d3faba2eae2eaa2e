//! `padlink devices --test`: tries this computer's own devices, with no node and no network.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use padlink_hw::Gamepads;
use padlink_link::ports::DeviceKey;
use tokio::sync::mpsc::Receiver;
use tokio::time::{interval, sleep, timeout};

#[cfg(target_os = "linux")]
use super::device_file;
use super::effects;
use super::report::Outcome;
use super::test_hub::TestHub;
use crate::daemon::{ClassRules, WithSpeakers, termination};
use crate::home::{ClassRule, Home};
use crate::output::{
    Console, Format, NonBlockingWriter, check_written, describe_device, printable,
};
use crate::stdin;

/// Between lines of live input.
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);
/// How long each effect plays.
const EFFECT_DURATION: Duration = Duration::from_millis(700);

#[derive(Debug, clap::Args)]
#[group(id = "hardware_test")]
pub(crate) struct Args {
    /// Try this computer's devices instead: show their input, play each effect, and print a report
    #[arg(long)]
    pub(crate) test: bool,
    /// Try only this device: part of its name, its id, or VID:PID. Repeatable
    #[arg(long, requires = "test")]
    device: Vec<String>,
    /// Overrule what a device is taken for, as `padlink share --class` does. Repeatable
    #[arg(long, requires = "test", value_name = "DEVICE=CLASS")]
    class: Vec<ClassRule>,
    /// Also save each device's description, without its serial, to send with a bug report. Linux only
    #[arg(long, requires = "test", value_name = "FILE")]
    save: Option<PathBuf>,
    /// How long to show input [default: until Enter on a terminal, else 5]
    #[arg(long, requires = "test", value_name = "N")]
    seconds: Option<u16>,
}

pub(crate) async fn run(home: &Home, args: &Args, format: Format) -> anyhow::Result<ExitCode> {
    let console = Console::open(format.json)?;
    let hub = Arc::new(TestHub::new(args.device.clone()));
    let with_speakers = WithSpeakers { hub: hub.clone(), speaker: None, console: console.clone() };
    let signalled = termination()?;
    let classes = ClassRules::new(&home.settings()?.classes, &args.class, &args.device);
    let gamepads = Gamepads::start_with(Arc::new(with_speakers), classes.into_options(&console))?;
    let mut test = HardwareTest {
        hub: &hub,
        console: &console,
        answers: io::stdin().is_terminal().then(stdin::read_lines),
    };
    let outcome = tokio::select! {
        outcome = test.run(args) => outcome,
        () = signalled => Ok(()),
    };
    // This stops whatever is still playing.
    drop(gamepads);
    let flushed = NonBlockingWriter::flush_all();
    outcome?;
    check_written(flushed)?;

    let report = hub.report();
    format.show(&report, &report.to_string())?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(target_os = "linux")]
fn save(path: &Path, hub: &TestHub, selectors: &[String], console: &Console) -> anyhow::Result<()> {
    let tested: Vec<_> = hub.plugged_in().into_iter().map(|(_, device)| device).collect();
    device_file::save(path, &tested, selectors, console)
}

#[cfg(not(target_os = "linux"))]
fn save(_: &Path, _: &TestHub, _: &[String], _: &Console) -> anyhow::Result<()> {
    anyhow::bail!("--save needs Linux. Without it, --test reports all that this system tells")
}

struct HardwareTest<'a> {
    hub: &'a TestHub,
    console: &'a Console,
    /// What is typed, if someone is there to say what they felt.
    answers: Option<Receiver<String>>,
}

impl HardwareTest<'_> {
    async fn run(&mut self, args: &Args) -> anyhow::Result<()> {
        let has_devices = !self.hub.plugged_in().is_empty();
        for (_, device) in self.hub.plugged_in() {
            self.console.say(&format!("Found {}.", describe_device(&device)));
        }
        if has_devices {
            self.show_input(args.seconds).await;
        }
        // Saved after the input test, since many devices report their rest positions only once
        // touched.
        if let Some(path) = &args.save {
            save(path, self.hub, &args.device, self.console)?;
        }
        ensure!(
            has_devices,
            "no gamepad, joystick or wheel was found{}. Plug it in, or run `padlink doctor`",
            if self.hub.has_selectors() { " that --device names" } else { "" }
        );
        for (key, device) in self.hub.plugged_in() {
            self.console.say(&format!("Effects on {}:", printable(&device.name)));
            if device.haptic && self.answers.is_some() {
                self.ask("  It may move by itself. Hold it lightly, and press Enter. ").await;
            }
            for demonstration in effects::for_device(&device) {
                let outcome = self.demonstrate(key, &demonstration).await;
                self.hub.record_outcome(key, demonstration.name, outcome);
            }
        }
        Ok(())
    }

    async fn show_input(&mut self, seconds: Option<u16>) {
        let hub = self.hub;
        let console = self.console;
        let live = async {
            let mut refresh = interval(REFRESH_INTERVAL);
            loop {
                refresh.tick().await;
                hub.take_changes().iter().for_each(|line| console.say(line));
            }
        };
        let instruction = "Press every button, and move every stick, pedal and trigger all the way";
        match (seconds, &mut self.answers) {
            (None, Some(answers)) => {
                console.say(&format!("{instruction}. Then press Enter."));
                tokio::select! { _ = answers.recv() => {}, () = live => {} }
            }
            _ => {
                let seconds = seconds.unwrap_or(5);
                console.say(&format!("{instruction}, in the next {seconds} s."));
                timeout(Duration::from_secs(seconds.into()), live).await.ok();
            }
        }
    }

    async fn demonstrate(
        &mut self,
        key: DeviceKey,
        demonstration: &effects::Demonstration,
    ) -> Outcome {
        self.console.say(&format!("  {}", demonstration.name));
        self.hub.actuate(key, |actuator| demonstration.start(actuator));
        sleep(EFFECT_DURATION).await;
        let plugged_in = self.hub.actuate(key, |actuator| demonstration.stop(actuator));
        match self.ask("    Did you notice it? [y/N] ").await {
            _ if !plugged_in => Outcome::Unplugged,
            Some(line) if stdin::is_yes(&line) => Outcome::Noticed,
            Some(_) => Outcome::NotNoticed,
            None => Outcome::Sent,
        }
    }

    async fn ask(&mut self, question: &str) -> Option<String> {
        let answers = self.answers.as_mut()?;
        self.console.prompt(question);
        answers.recv().await
    }
}
