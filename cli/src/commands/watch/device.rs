//! One device: its sticks, triggers, buttons, battery and feedback.

use padlink_link::Playing;
use padlink_link::wire::device_list::device_type::GAMEPAD;
use padlink_link::wire::input::{InputState, axis, button, hat};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas::{Canvas, Circle, Context};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use crate::commands::cells::{battery, owner, player};
use crate::control::{DeviceReport, Report};
use crate::output::printable;

pub(super) const HEIGHT: u16 = 6;
/// Cells are twice as high as wide, so this makes a stick round.
const STICK_WIDTH: u16 = (HEIGHT - 2) * 2;
const BAR_CELLS: usize = 12;

/// A name, marked if it is the selected one.
pub(super) fn title(name: &str, is_selected: bool) -> Span<'static> {
    if is_selected {
        format!("▶{}", printable(name)).bold().reversed()
    } else {
        printable(name).bold()
    }
}

pub(super) fn render(
    frame: &mut Frame<'_>,
    report: &Report,
    device: &DeviceReport,
    is_selected: bool,
    area: Rect,
) {
    let charge = Some(battery(device))
        .filter(|level| !level.is_empty())
        .map(|level| format!(" battery {level} "));
    let place = format!(" owner: {}  player: {} ", owner(report, device), player(report, device));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
        .title(title(&format!(" {} ", device.name), is_selected))
        .title(Line::from(charge.unwrap_or_default()).right_aligned())
        .title_bottom(Line::from(printable(&place)).right_aligned());
    let columns = Layout::horizontal([Length(STICK_WIDTH), Length(STICK_WIDTH), Fill(1)]);
    let [left, right, rest] = columns.spacing(2).areas(block.inner(area));
    frame.render_widget(block, area);

    let input = &device.input;
    let playing = &device.playing;
    render_stick(frame, [axis::LEFT_X, axis::LEFT_Y].map(|index| input.axes[index]), left);
    render_stick(frame, [axis::RIGHT_X, axis::RIGHT_Y].map(|index| input.axes[index]), right);
    let triggers = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(|index| input.axes[index]);
    let rows = vec![
        row("triggers", bars(triggers, Color::Green)),
        row("buttons", vec![held(input, device.device_type == GAMEPAD).join(", ").green().bold()]),
        row("rumble", bars(playing.motors, Color::Magenta)),
        row("feedback", other_feedback(playing)),
    ];
    frame.render_widget(Paragraph::new(rows), rest);
}

fn render_stick(frame: &mut Frame<'_>, axes: [u16; 2], area: Rect) {
    let [x, y] = axes.map(|value| f64::from(value) / f64::from(axis::CENTER) - 1.0);
    let paint = |canvas: &mut Context<'_>| {
        canvas.draw(&Circle { x: 0.0, y: 0.0, radius: 1.0, color: Color::DarkGray });
        for radius in [0.0, 0.1, 0.2] {
            canvas.draw(&Circle { x: x * 0.8, y: y * -0.8, radius, color: Color::Green });
        }
    };
    frame.render_widget(
        Canvas::default().x_bounds([-1.0, 1.0]).y_bounds([-1.0, 1.0]).paint(paint),
        area,
    );
}

fn row(label: &str, mut spans: Vec<Span<'static>>) -> Line<'static> {
    spans.insert(0, format!("{label:9}").dim());
    spans.into()
}

/// A left and a right level.
fn bars(levels: [u16; 2], colour: Color) -> Vec<Span<'static>> {
    let bar = |level: u16| {
        let [filled, percent] =
            [BAR_CELLS, 100].map(|full| (usize::from(level) * full).div_ceil(65535));
        [
            "█".repeat(filled).fg(colour),
            "░".repeat(BAR_CELLS - filled).dim(),
            format!(" {percent:3}%   ").into(),
        ]
    };
    levels.into_iter().flat_map(bar).collect()
}

fn held(input: &InputState, is_gamepad: bool) -> Vec<String> {
    let directions =
        input.povs.iter().filter_map(|angle| hat::name(hat::from_dpad(hat::to_dpad(*angle))?));
    let name = |index| {
        button::name(index).filter(|_| is_gamepad).map_or_else(|| index.to_string(), Into::into)
    };
    directions
        .map(|direction| format!("D-pad {direction}"))
        .chain(input.buttons.iter().map(name))
        .collect()
}

fn other_feedback(playing: &Playing) -> Vec<Span<'static>> {
    let kinds = [
        (playing.trigger_motors != [0; 2], "trigger rumble"),
        (playing.adaptive_triggers, "adaptive triggers"),
        (playing.force, "force"),
        (playing.tone, "tone"),
    ];
    let kinds =
        kinds.into_iter().filter(|&(on, _)| on).map(|(_, kind)| format!("{kind}  ").magenta());
    let light = playing.lightbar.map(|colour @ [red, green, blue]| {
        ["● ".fg(Color::Rgb(red, green, blue)), format!("lightbar #{}", hex::encode(colour)).into()]
    });
    kinds.chain(light.into_iter().flatten()).collect()
}
