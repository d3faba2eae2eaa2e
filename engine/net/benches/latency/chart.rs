//! The README's chart: a panel for each link, with a bar for each transport.

use std::time::Duration;

use crate::delay::{Delays, Score, Transport};
use crate::report::format_delay;

// Sizes are in pixels.
const WIDTH: f64 = 820.0;
const ROW_HEIGHT: f64 = 22.0;
/// A title, five bars and a gap.
const PANEL_HEIGHT: f64 = ROW_HEIGHT * 6.6;
const TOP: f64 = 56.0;
const BARS_LEFT: f64 = 230.0;
const BARS_WIDTH: f64 = 340.0;
/// The right edges of the columns of figures.
const COLUMNS: [f64; 3] = [650.0, 725.0, 804.0];

/// Returns the chart as SVG.
pub fn draw(links: &[Delays]) -> String {
    let height = TOP + PANEL_HEIGHT * links.len() as f64 - ROW_HEIGHT / 2.0;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="13">
<rect width="100%" height="100%" rx="6" fill="white"/>
<text x="16" y="26" font-size="16" font-weight="bold">Delay of a press</text>
<text x="{BARS_LEFT}" y="26" fill="dimgray">Dark: p50. Light: p99. Each link has its own linear scale.</text>
"#
    );
    for (index, delays) in links.iter().enumerate() {
        svg += &panel(delays, TOP + PANEL_HEIGHT * index as f64);
    }
    svg + "</svg>\n"
}

fn panel(delays: &Delays, top: f64) -> String {
    let longest = delays.scores.iter().map(|score| score.p99).max().unwrap_or_default();
    let headings = ["p50", "p99", "lost"].map(String::from);
    let mut svg = text_row(top, r#"font-weight="bold""#, delays.link.name(), headings);
    for transport in Transport::ALL {
        let Score { p50, p99, presses, lost } = *delays.score(transport);
        let y = top + ROW_HEIGHT * f64::from(transport as u8 + 1);
        let (style, colour) = match transport {
            Transport::Padlink => (r##"fill="#0b62c4" font-weight="bold""##, "#0b62c4"),
            _ => (r##"fill="#333""##, "#666"),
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
        svg += &text_row(y, style, transport.name(), [format_delay(p50), format_delay(p99), lost]);
    }
    svg
}

fn text_row(y: f64, style: &str, label: &str, figures: [String; 3]) -> String {
    let cell =
        |(x, figure)| format!(r#"<text x="{x}" y="{y:.0}" text-anchor="end">{figure}</text>"#);
    let cells: String = COLUMNS.into_iter().zip(figures).map(cell).collect();
    format!("<g {style}><text x=\"16\" y=\"{y:.0}\">{label}</text>{cells}</g>\n")
}
