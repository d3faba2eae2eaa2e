//! The README's chart: a panel for the busy computer and for each link, with a bar for each transport.

use std::time::Duration;

use crate::busy::Load;
use crate::delay::{Delays, Score, Transport};
use crate::report::format_delay;

// Sizes are in pixels.
const WIDTH: f64 = 820.0;
const ROW_HEIGHT: f64 = 22.0;
/// A title, and the gap after its panel.
const TITLE_HEIGHT: f64 = ROW_HEIGHT * 1.6;
const TOP: f64 = 56.0;
const BARS_LEFT: f64 = 230.0;
const BARS_WIDTH: f64 = 340.0;
/// The right edges of the columns of figures.
const COLUMNS: [f64; 3] = [650.0, 725.0, 804.0];

struct Panel {
    title: String,
    bars: Vec<(&'static str, Score)>,
}

/// Returns the chart as SVG.
pub fn draw(links: &[Delays], busy: &Load) -> String {
    let busy = Panel {
        title: format!("Busy computer: {} processes on 2 cores, feed to print", busy.busy_processes),
        bars: vec![
            (Transport::Padlink.name(), busy.padlink),
            ("padlink, with no priority granted", busy.unprivileged),
            (Transport::BareUdp.name(), busy.bare_udp),
        ],
    };
    let of_link = |delays: &Delays| Panel {
        title: delays.link.name().into(),
        bars: Transport::ALL.map(|it| (it.name(), *delays.score(it))).into(),
    };
    let mut top = TOP;
    let mut panels = String::new();
    for panel in [busy].into_iter().chain(links.iter().map(of_link)) {
        panels += &draw_panel(&panel, top);
        top += ROW_HEIGHT * panel.bars.len() as f64 + TITLE_HEIGHT;
    }
    let height = top - ROW_HEIGHT / 2.0;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="13">
<rect width="100%" height="100%" rx="6" fill="white"/>
<text x="16" y="26" font-size="16" font-weight="bold">Delay of a press</text>
<text x="{BARS_LEFT}" y="26" fill="dimgray">Dark: p50. Light: p99. Each panel has its own linear scale.</text>
{panels}</svg>
"#
    )
}

fn draw_panel(panel: &Panel, top: f64) -> String {
    let longest = panel.bars.iter().map(|(_, score)| score.p99).max().unwrap_or_default();
    let headings = ["p50", "p99", "lost"].map(String::from);
    let mut svg = text_row(top, r#"font-weight="bold""#, &panel.title, headings);
    for (row, &(name, Score { p50, p99, presses, lost })) in (1..).zip(&panel.bars) {
        let y = top + ROW_HEIGHT * f64::from(row);
        let (style, colour) = if name == Transport::Padlink.name() {
            (r##"fill="#0b62c4" font-weight="bold""##, "#0b62c4")
        } else {
            (r##"fill="#333""##, "#666")
        };
        let bar = |delay: Duration, opacity: f64| {
            let y = y - 12.0;
            let width = (BARS_WIDTH * delay.div_duration_f64(longest)).max(1.0);
            format!(
                r#"<rect x="{BARS_LEFT}" y="{y:.0}" width="{width:.1}" height="14" fill="{colour}" opacity="{opacity}"/>"#
            )
        };
        let lost = match lost {
            0 => "0".into(),
            _ => format!("{:.1}%", 100.0 * lost as f64 / presses as f64),
        };
        svg += &bar(p99, 0.35);
        svg += &bar(p50, 1.0);
        svg += &text_row(y, style, name, [format_delay(p50), format_delay(p99), lost]);
    }
    svg
}

fn text_row(y: f64, style: &str, label: &str, figures: [String; 3]) -> String {
    let cell =
        |(x, figure)| format!(r#"<text x="{x}" y="{y:.0}" text-anchor="end">{figure}</text>"#);
    let cells: String = COLUMNS.into_iter().zip(figures).map(cell).collect();
    format!("<g {style}><text x=\"16\" y=\"{y:.0}\">{label}</text>{cells}</g>\n")
}
