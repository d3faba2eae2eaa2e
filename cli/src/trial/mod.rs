//! `padlink devices --test`: tries this computer's own devices, with no node and no network.

mod bench;
#[cfg(target_os = "linux")]
mod device_file;
mod effects;
mod findings;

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

use bench::Bench;
use findings::Outcome;

use crate::classes::{ClassRule, ClassRules};
use crate::home::Home;
use crate::outlet::Outlet;
use crate::present::{Console, Format, describe_device};
use crate::run::WithSpeakers;
use crate::text::printable;
use crate::typing;

/// Between lines of live input.
const REFRESH: Duration = Duration::from_millis(100);
/// How long each effect plays.
const EFFECT: Duration = Duration::from_millis(700);

#[derive(Debug, clap::Args)]
#[group(id = "trial")]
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
    let bench = Arc::new(Bench::new(args.device.clone()));
    let hub = WithSpeakers { hub: bench.clone(), chosen: None, console: console.clone() };
    let signalled = crate::signals::termination()?;
    let classes = ClassRules::new(&home.settings()?.classes, &args.class, &args.device);
    let gamepads = Gamepads::start_with(Arc::new(hub), classes.into_options(&console))?;
    let mut trial = Trial {
        bench: &bench,
        console: &console,
        person: io::stdin().is_terminal().then(typing::read_lines),
    };
    let outcome = tokio::select! {
        outcome = trial.conduct(args) => outcome,
        () = signalled => Ok(()),
    };
    // This stops whatever is still playing.
    drop(gamepads);
    Outlet::flush_all();
    outcome?;

    let report = bench.report();
    format.show(&report, &report.to_string())?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(target_os = "linux")]
fn save(path: &Path, bench: &Bench, wanted: &[String], console: &Console) -> anyhow::Result<()> {
    let tried: Vec<_> = bench.present().into_iter().map(|(_, device)| device).collect();
    device_file::save(path, &tried, wanted, console)
}

#[cfg(not(target_os = "linux"))]
fn save(_: &Path, _: &Bench, _: &[String], _: &Console) -> anyhow::Result<()> {
    anyhow::bail!("--save needs Linux. Without it, --test reports all that this system tells")
}

struct Trial<'a> {
    bench: &'a Bench,
    console: &'a Console,
    /// What is typed, if someone is there to say what they felt.
    person: Option<Receiver<String>>,
}

impl Trial<'_> {
    async fn conduct(&mut self, args: &Args) -> anyhow::Result<()> {
        let has_devices = !self.bench.present().is_empty();
        for (_, device) in self.bench.present() {
            self.console.say(&format!("Found {}.", describe_device(&device)));
        }
        if has_devices {
            self.show_input(args.seconds).await;
        }
        // Only now, since many devices do not say where their axes rest until they are touched.
        if let Some(path) = &args.save {
            save(path, self.bench, &args.device, self.console)?;
        }
        ensure!(
            has_devices,
            "no gamepad, joystick or wheel was found{}. Plug it in, or run `padlink doctor`",
            if self.bench.is_choosy() { " that --device names" } else { "" }
        );
        for (key, device) in self.bench.present() {
            self.console.say(&format!("Effects on {}:", printable(&device.name)));
            if device.haptic && self.person.is_some() {
                self.ask("  It may move by itself. Hold it lightly, and press Enter. ").await;
            }
            for demonstration in effects::for_device(&device) {
                let outcome = self.demonstrate(key, &demonstration).await;
                self.bench.note(key, demonstration.name, outcome);
            }
        }
        Ok(())
    }

    async fn show_input(&mut self, seconds: Option<u16>) {
        let (bench, console) = (self.bench, self.console);
        let live = async {
            let mut refresh = interval(REFRESH);
            loop {
                refresh.tick().await;
                bench.take_changes().iter().for_each(|line| console.say(line));
            }
        };
        let invitation = "Press every button, and move every stick, pedal and trigger all the way";
        match (seconds, &mut self.person) {
            (None, Some(person)) => {
                console.say(&format!("{invitation}. Then press Enter."));
                tokio::select! { _ = person.recv() => {}, () = live => {} }
            }
            _ => {
                let seconds = seconds.unwrap_or(5);
                console.say(&format!("{invitation}, in the next {seconds} s."));
                timeout(Duration::from_secs(seconds.into()), live).await.ok();
            }
        }
    }

    async fn demonstrate(&mut self, key: DeviceKey, it: &effects::Demonstration) -> Outcome {
        self.console.say(&format!("  {}", it.name));
        self.bench.actuate(key, |actuator| it.start(actuator));
        sleep(EFFECT).await;
        let present = self.bench.actuate(key, |actuator| it.stop(actuator));
        match self.ask("    Did you notice it? [y/N] ").await {
            _ if !present => Outcome::Unplugged,
            Some(line) if typing::is_yes(&line) => Outcome::Noticed,
            Some(_) => Outcome::NotNoticed,
            None => Outcome::Sent,
        }
    }

    async fn ask(&mut self, question: &str) -> Option<String> {
        let person = self.person.as_mut()?;
        self.console.prompt(question);
        person.recv().await
    }
}
