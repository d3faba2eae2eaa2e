//! A run as one HTML page: a timeline with a section for each node.

mod sections;

use std::fmt::{self, Display};
use std::time::Duration;

use sections::{Mark, Section};

use crate::plan::Plan;
use crate::run::Outcome;

/// The most labels on the time axis.
const MOST_TICKS: u64 = 16;
/// A label further right would not fit.
const LAST_TICK_PERCENT: f64 = 96.0;

/// The page for one run. `command` is what replays it.
pub fn timeline(command: &str, plan: &Plan, outcome: &Outcome) -> String {
    Page { command, plan, outcome }.to_string()
}

struct Page<'a> {
    command: &'a str,
    plan: &'a Plan,
    outcome: &'a Outcome,
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = escape(self.command);
        let violation = &self.outcome.violation;
        let (class, verdict) = match violation {
            Some(violation) => ("broken", escape(&violation.to_string())),
            None => ("kept", "Every promise was kept".to_owned()),
        };
        writeln!(out, "<!doctype html><html lang=en><meta charset=utf-8><title>{command}</title>")?;
        writeln!(out, "<style>{}</style>", include_str!("style.css"))?;
        writeln!(out, "<h1 class={class}>{verdict}</h1><p><code>{command}</code></p>")?;
        writeln!(out, "{}<main><div id=chart>", include_str!("legend.html"))?;
        self.axis(out)?;
        sections::of(self.plan, self.outcome)
            .iter()
            .try_for_each(|section| self.section(out, section))?;
        let plan = escape(&self.plan.summary(&self.outcome.skipped()));
        writeln!(out, "</div></main><pre>{plan}</pre></html>")
    }
}

impl Page<'_> {
    fn axis(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = self.outcome.length.as_secs() / MOST_TICKS + 1;
        write!(out, "<div class='row axis'><b></b><div>")?;
        let ticks = (0..).map(|tick| Duration::from_secs(tick * step));
        for at in ticks.take_while(|&at| self.percent(at) < LAST_TICK_PERCENT) {
            write!(out, "<span style='left:{:.3}%'>{} s</span>", self.percent(at), at.as_secs())?;
        }
        writeln!(out, "</div></div>")
    }

    fn section(&self, out: &mut fmt::Formatter<'_>, section: &Section) -> fmt::Result {
        writeln!(out, "<section><h2><span>{}</span></h2>", escape(&section.title))?;
        for (label, marks) in &section.rows {
            write!(out, "<div class=row><b>{}</b><div>", escape(label))?;
            for Mark { class, start, end, note } in marks {
                let left = self.percent(*start);
                let width = self.percent(end.saturating_sub(*start));
                let title = escape(&format!("{:.3} s: {note}", start.as_secs_f64()));
                write!(out, "<i class={class} style='left:{left:.3}%;width:{width:.3}%'")?;
                write!(out, " title=\"{title}\"></i>")?;
            }
            if let Some(violation) = &self.outcome.violation {
                write!(out, "<u style='left:{:.3}%'></u>", self.percent(violation.at))?;
            }
            writeln!(out, "</div></div>")?;
        }
        writeln!(out, "</section>")
    }

    fn percent(&self, span: Duration) -> f64 {
        100.0 * span.div_duration_f64(self.outcome.length.max(Duration::from_millis(1)))
    }
}

/// For text, and for attributes in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
