//! The README's chart: a panel for each link, with a bar for each contestant.

use std::time::Duration;

use crate::race::{Contestant, Race, Score};
use crate::report::delay;

const WIDTH: f64 = 820.0;
const ROW: f64 = 22.0;
/// A title, five bars and a gap.
const PANEL: f64 = ROW * 6.6;
const TOP: f64 = 56.0;
const BARS_LEFT: f64 = 230.0;
const BARS_WIDTH: f64 = 340.0;
/// The right edges of the columns of figures.
const COLUMNS: [f64; 3] = [650.0, 725.0, 804.0];

pub fn draw(races: &[Race]) -> String {
    let height = TOP + PANEL * races.len() as f64 - ROW / 2.0;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="13">
<rect width="100%" height="100%" rx="6" fill="white"/>
<text x="16" y="26" font-size="16" font-weight="bold">Delay of a press</text>
<text x="{BARS_LEFT}" y="26" fill="dimgray">Dark: p50. Light: p99. Each link has its own linear scale.</text>
"#
    );
    for (index, race) in races.iter().enumerate() {
        svg += &panel(race, TOP + PANEL * index as f64);
    }
    svg + "</svg>\n"
}

fn panel(race: &Race, top: f64) -> String {
    let longest = race.scores.iter().map(|score| score.p99).max().unwrap_or_default();
    let headings = ["p50", "p99", "lost"].map(String::from);
    let mut svg = line(top, r#"font-weight="bold""#, race.link.name(), headings);
    for contestant in Contestant::ALL {
        let Score { p50, p99, presses, lost } = *race.score(contestant);
        let y = top + ROW * f64::from(contestant as u8 + 1);
        let (style, colour) = match contestant {
            Contestant::Padlink => (r##"fill="#0b62c4" font-weight="bold""##, "#0b62c4"),
            _ => (r##"fill="#333""##, "#666"),
        };
        let bar = |delay: Duration, opacity: f64| {
            let (y, width) = (y - 12.0, (BARS_WIDTH * delay.div_duration_f64(longest)).max(1.0));
            format!(
                r#"<rect x="{BARS_LEFT}" y="{y:.0}" width="{width:.1}" height="14" fill="{colour}" opacity="{opacity}"/>"#
            )
        };
        let lost = match lost {
            0 => "0".into(),
            _ => format!("{:.1}%", 100.0 * lost as f64 / presses as f64),
        };
        svg += &(bar(p99, 0.35) + &bar(p50, 1.0));
        svg += &line(y, style, contestant.name(), [delay(p50), delay(p99), lost]);
    }
    svg
}

fn line(y: f64, style: &str, label: &str, figures: [String; 3]) -> String {
    let cell =
        |(x, figure)| format!(r#"<text x="{x}" y="{y:.0}" text-anchor="end">{figure}</text>"#);
    let cells: String = COLUMNS.into_iter().zip(figures).map(cell).collect();
    format!("<g {style}><text x=\"16\" y=\"{y:.0}\">{label}</text>{cells}</g>\n")
}
