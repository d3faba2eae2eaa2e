//! `padlink demo`: two real nodes on loopback, a scripted pad, and a game that rumbles.

mod harness;

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use padlink_link::Node;
use padlink_link::ports::{DeviceHub, DeviceKey, RumbleCommand};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, axis, button, hat};
use padlink_link::wire::output::Effect;
use padlink_net::run_node;

use crate::output::{check_written, describe_device};
use harness::{DemoNode, Harness, Observation};

/// Slow enough to follow by eye.
const STEP_INTERVAL: Duration = Duration::from_millis(200);
const RUMBLE_LENGTH: Duration = Duration::from_millis(300);
const SAMPLES: u16 = 500;

/// A change to the pad, and its name.
type Move = (&'static str, fn(&mut InputState));

const MOVES: [Move; 5] = [
    ("press A", |pad| pad.buttons.set(button::SOUTH, true)),
    ("push the left stick right", |pad| pad.axes[axis::LEFT_X] = u16::MAX),
    ("pull the right trigger", |pad| pad.axes[axis::RIGHT_TRIGGER] = u16::MAX),
    ("press up on the D-pad", |pad| pad.povs[0] = Some(hat::UP)),
    ("let go", |pad| *pad = InputState::default()),
];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Accepted so that one set of flags suits every command; the demo is always on loopback
    #[arg(long, hide = true)]
    bind: Option<std::net::IpAddr>,
}

pub(crate) async fn run(_: &Args) -> anyhow::Result<ExitCode> {
    let mut harness = Harness::new();
    let den = harness.node("den", false)?;
    let office = harness.node("office", true)?;
    let play = async {
        let result = play(&mut harness, &den, &office).await;
        den.node.stop();
        office.node.stop();
        result
    };
    let (result, den_ran, office_ran) =
        tokio::join!(play, run_node(&den.node, &den.inbox), run_node(&office.node, &office.inbox));
    den_ran.and(office_ran)?;
    if let Err(error) = result {
        check_written(Err(error.downcast::<std::io::Error>()?))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Fails with an I/O error only if standard output cannot be written.
async fn play(harness: &mut Harness, den: &DemoNode, office: &DemoNode) -> anyhow::Result<()> {
    let mut out = std::io::stdout();
    writeln!(out, "Two padlink nodes on loopback. den has the pad, and office runs the game.\n")?;
    let info = scripted_pad();
    writeln!(out, "den     Sharing {}.", describe_device(&info))?;
    let pad = den.node.plug(info, harness.motors())?;
    pair(harness, den, office).await?;
    let game =
        harness
            .wait_for(|observation| {
                if let Observation::PadCreated(game) = observation { Some(game) } else { None }
            })
            .await?;
    writeln!(out, "office  Paired, and the link is encrypted. Demo pad is player 1.\n")?;

    let mut state = InputState::default();
    for (name, change) in MOVES {
        tokio::time::sleep(STEP_INTERVAL).await;
        change(&mut state);
        let (seen, delay) = deliver(harness, &den.node, pad, &state).await?;
        let seen = serde_json::to_string(&seen)?;
        writeln!(out, "den     {name}\noffice    input after {}: {seen}", milliseconds(delay))?;
    }

    writeln!(out, "\noffice  The game plays rumble for {} ms.", RUMBLE_LENGTH.as_millis())?;
    let delay = Duration::ZERO;
    let length = Some(RUMBLE_LENGTH);
    game.rumble(RumbleCommand::Upload { id: 0, strong: 49_152, weak: 16_384, delay, length });
    let asked = Instant::now();
    game.rumble(RumbleCommand::Play { id: 0, count: 1 });
    for _start_and_stop in 0..2 {
        let (motors, at) = harness
            .wait_for(|observation| match observation {
                Observation::Effect(Effect::Vibration(motors), at) => Some((motors, at)),
                _ => None,
            })
            .await?;
        let [left, right] =
            [motors.left, motors.right].map(|level| u32::from(level) * 100 / 65_535);
        writeln!(out, "den       motors after {}: {left}% and {right}%", milliseconds(at - asked))?;
    }

    let mut delays = Vec::new();
    for position in 0..SAMPLES {
        state.axes[axis::LEFT_X] = position;
        delays.push(deliver(harness, &den.node, pad, &state).await?.1);
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    delays.sort_unstable();
    let [p50, p99] = [50, 99].map(|percent| milliseconds(delays[delays.len() * percent / 100]));
    writeln!(
        out,
        "\nDelay from pad to game over {SAMPLES} stick movements: p50 {p50}, p99 {p99}.\n"
    )?;
    writeln!(out, "For real, run one command on each computer:")?;
    writeln!(out, "  padlink share       where the pad is; it prints that computer's NAME")?;
    writeln!(out, "  padlink use NAME    where the game is")?;
    Ok(())
}

/// Plays both people, who approve only if the two codes match.
async fn pair(harness: &mut Harness, den: &DemoNode, office: &DemoNode) -> anyhow::Result<()> {
    den.node.open_pairing();
    office.node.connect(den.address.into());
    let mut prompts = Vec::new();
    for _ in 0..2 {
        prompts.push(
            harness
                .wait_for(|observation| {
                    if let Observation::Prompt(prompt) = observation { Some(prompt) } else { None }
                })
                .await?,
        );
    }
    ensure!(prompts[0].sas == prompts[1].sas, "the two nodes show different codes");
    for prompt in prompts {
        let about_den = prompt.peer == den.node.fingerprint();
        let (asked, other) = if about_den { (office, den) } else { (den, office) };
        let question = format!("Does {} show {:#}? [y/N] y", other.name, prompt.sas);
        writeln!(std::io::stdout(), "{:8}{question}", asked.name)?;
        asked.node.answer(&prompt, true);
    }
    Ok(())
}

/// Moves the pad, and returns what the game saw and how much later.
async fn deliver(
    harness: &mut Harness,
    owner: &Node,
    pad: DeviceKey,
    state: &InputState,
) -> anyhow::Result<(Box<InputState>, Duration)> {
    let sent = Instant::now();
    owner.input(pad, state);
    let arrival = |observation| match observation {
        Observation::Input(seen, at) if *seen == *state => Some((seen, at - sent)),
        _ => None,
    };
    harness.wait_for(arrival).await
}

fn scripted_pad() -> DeviceInfo {
    let mut pad = DeviceInfo::default();
    pad.id = "demo".into();
    pad.name = "Demo pad".into();
    pad.device_type = device_type::GAMEPAD;
    pad.axes = 6;
    pad.buttons = 22;
    pad.hats = 1;
    pad.rumble = true;
    pad
}

fn milliseconds(span: Duration) -> String {
    format!("{:.2} ms", span.as_secs_f64() * 1e3)
}
