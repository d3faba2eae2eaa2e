//! The figures as Markdown, for the terminal and for the docs.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::race::{Contestant, Link, Race, Score};
use crate::{chart, crowd, frame, host, rest};

const BEGIN: &str = "<!-- ci/bench writes from here -->\n";
const END: &str = "<!-- to here -->";

/// Whichever parts were run.
#[derive(Default)]
pub struct Figures {
    pub races: Vec<Race>,
    pub frame: Option<frame::Cost>,
    pub rest: Option<rest::Cost>,
    pub crowd: Option<crowd::Costs>,
}

pub fn tables(figures: &Figures) -> Result<String> {
    let mut text = format!("Measured on {}.\n\n", host::describe()?);
    if !figures.races.is_empty() {
        text += "| Link | Carried by | p50 | p99 | Presses lost |\n|---|---|--:|--:|--:|\n";
        text.extend(figures.races.iter().map(race_rows));
        text += "\n";
    }
    text += "| Measure | Figure | Target | Result |\n|---|---|---|---|\n";
    text.extend(figures.races.iter().map(race_targets));
    text.extend(figures.frame.as_ref().map(frame_targets));
    text.extend(figures.rest.as_ref().map(rest_targets));
    text.extend(figures.crowd.as_ref().map(crowd_targets));
    Ok(text)
}

pub fn update_docs(figures: &Figures) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    fs::write(root.join("docs/latency.svg"), chart::draw(&figures.races))?;
    fill_in(&root.join("docs/performance.md"), &tables(figures)?)?;
    fill_in(&root.join("README.md"), &headline(figures).context("a link was not measured")?)?;
    eprintln!("Updated README.md, docs/performance.md and docs/latency.svg.");
    Ok(())
}

/// To three figures or so, in the unit that suits it.
pub fn delay(delay: Duration) -> String {
    match delay.as_secs_f64() * 1e3 {
        ms @ ..1.0 => format!("{:.0} µs", ms * 1e3),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms => format!("{ms:.0} ms"),
    }
}

fn fill_in(page: &Path, figures: &str) -> Result<()> {
    let text = fs::read_to_string(page)?;
    let around = text.split_once(BEGIN).zip(text.split_once(END));
    let ((before, _), (_, after)) =
        around.with_context(|| format!("{} has lost its markers", page.display()))?;
    Ok(fs::write(page, format!("{before}{BEGIN}\n{figures}\n{END}{after}"))?)
}

fn headline(figures: &Figures) -> Option<String> {
    use Contestant::{Enet, Floor, Padlink, Tcp};
    let race = |link| figures.races.iter().find(|race| race.link == link);
    let (clean, lossy) = (race(Link::Clean)?, race(Link::Lossy)?);
    let [padlink, floor] = [Padlink, Floor].map(|it| delay(clean.score(it).p50));
    let [ours, enet, tcp] = [Padlink, Enet, Tcp].map(|it| delay(lossy.score(it).p99));
    let scores = || figures.races.iter().map(|race| race.score(Padlink));
    let lost: usize = scores().map(|score| score.lost).sum();
    let presses: usize = scores().map(|score| score.presses).sum();
    Some(format!(
        "A press crosses loopback in {padlink}, where bare UDP takes {floor}. With 5% loss and 15 ms each way,\n\
         99% of presses arrive within {ours}, against {enet} over ENet and {tcp} over TCP.\n\
         On the three links below, padlink lost {lost} of {presses} presses.\n"
    ))
}

fn race_rows(race: &Race) -> String {
    let mut link = match race.link {
        Link::Clean => race.link.name().into(),
        link => format!("{} ({:.1}% dropped)", link.name(), race.dropped * 100.0),
    };
    let row = |contestant: Contestant| {
        let Score { p50, p99, presses, lost } = *race.score(contestant);
        let (link, name) = (std::mem::take(&mut link), contestant.name());
        format!("| {link} | {name} | {} | {} | {lost} of {presses} |\n", delay(p50), delay(p99))
    };
    Contestant::ALL.map(row).concat()
}

fn race_targets(race: &Race) -> String {
    use Contestant::{Enet, Floor, Padlink, Tcp, Tick};
    let (ours, floor) = (race.score(Padlink), race.score(Floor));
    match race.link {
        Link::Clean => {
            let p50 = ours.p50.div_duration_f64(floor.p50);
            let p99 = ours.p99.div_duration_f64(floor.p99);
            at_most("Clean link: p50 against the floor", p50, 1.25, " times")
                + &at_most("Clean link: p99 against the floor", p99, 1.5, " times")
        }
        Link::Lossy => {
            let over_ms = (ours.p99 - race.link.one_way()).as_secs_f64() * 1e3;
            let best = [Enet, Tcp, Tick].map(|it| race.score(it).p99).into_iter().min();
            let lead = ours.p99.div_duration_f64(best.unwrap_or_default());
            at_most("5% loss: p99 over the one-way delay", over_ms, 4.0, " ms")
                + &under(
                    "5% loss: p99 against the best of ENet, TCP and the tick",
                    lead,
                    1.0,
                    " times",
                )
        }
        Link::Bursts => none("Bursts: presses lost", ours.lost as u64, ours.presses as u64),
    }
}

fn frame_targets(cost: &frame::Cost) -> String {
    let frame::Cost { payload_bytes, cipher_ns, codec_ns, nodes_ns, allocations } = *cost;
    let measure = format!(
        "Frame of {payload_bytes} bytes: encode, seal, open and decode ({codec_ns:.0} ns) against \
         the cipher alone ({cipher_ns:.0} ns)"
    );
    let whole = format!("Frame through two whole nodes ({nodes_ns:.0} ns): allocations");
    at_most(&measure, codec_ns / cipher_ns, 1.5, " times")
        + &row(&whole, &allocations.to_string(), "none", allocations == 0)
}

fn rest_targets(cost: &rest::Cost) -> String {
    at_most("Pad at rest: datagrams, both ways together", cost.datagrams_a_second, 5.0, " a second")
        + &under("Pad at rest: processor, at the busier end", cost.core_share * 100.0, 0.5, "%")
        + &under("Pad at rest: resident memory, at the larger end", cost.resident_mb, 20.0, " MB")
}

fn crowd_targets(crowd::Costs { many_peers: many, one_peer: one }: &crowd::Costs) -> String {
    let rate = f64::from(many.sent) / many.played.as_secs_f64();
    let dropped = format!("64 pads from 16 peers, {rate:.0} frames a second: frames dropped");
    let cores = many.cpu_time.div_duration_f64(many.played);
    let (ours, theirs) = (many.frame_us(), one.frame_us());
    let cost =
        format!("The same: cost of a frame ({ours:.1} µs) against one peer's ({theirs:.1} µs)");
    none(&dropped, (many.sent - many.shown).into(), many.sent.into())
        + &under("The same: the consumer's processor", cores * 100.0, 100.0, "%")
        + &at_most(&cost, ours / theirs, 1.2, " times")
}

fn at_most(measure: &str, figure: f64, limit: f64, unit: &str) -> String {
    row(measure, &format!("{figure:.2}{unit}"), &format!("at most {limit}{unit}"), figure <= limit)
}

fn under(measure: &str, figure: f64, limit: f64, unit: &str) -> String {
    row(measure, &format!("{figure:.2}{unit}"), &format!("under {limit}{unit}"), figure < limit)
}

fn none(measure: &str, count: u64, total: u64) -> String {
    row(measure, &format!("{count} of {total}"), "none", count == 0)
}

fn row(measure: &str, figure: &str, target: &str, met: bool) -> String {
    format!("| {measure} | {figure} | {target} | {} |\n", if met { "met" } else { "**missed**" })
}
