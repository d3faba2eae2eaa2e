//! The figures as Markdown, for the terminal and for the docs.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::delay::{Delays, Link, Score, Transport};
use crate::{busy, chart, frame, host, idle, kernel, load, radio};

const BEGIN: &str = "<!-- ci/bench writes from here -->\n";
const END: &str = "<!-- to here -->";

/// The results of the parts that were run.
#[derive(Default)]
pub struct Figures {
    pub delays: Vec<Delays>,
    pub busy: Option<busy::Loads>,
    pub kernel: Option<kernel::Delays>,
    pub usb: Option<kernel::UsbDelays>,
    pub radio: Option<radio::Delays>,
    pub frame: Option<frame::Cost>,
    pub idle: Option<idle::Cost>,
    pub load: Option<load::Costs>,
}

pub fn tables(figures: &Figures) -> Result<String> {
    let mut text = format!("Measured on {}.\n\n", host::describe()?);
    if !figures.delays.is_empty() {
        text += "| Link | Carried by | p50 | p99 | Presses lost |\n|---|---|--:|--:|--:|\n";
        text.extend(figures.delays.iter().map(delay_rows));
        text += "\n";
    }
    text.extend(figures.busy.as_ref().map(busy_table));
    text += "| Measure | Figure | Target | Result |\n|---|---|---|---|\n";
    text.extend(figures.delays.iter().map(delay_targets));
    text.extend(figures.busy.as_ref().map(busy_targets));
    text.extend(figures.kernel.as_ref().map(kernel_targets));
    text.extend(figures.usb.as_ref().map(usb_row));
    text.extend(figures.radio.as_ref().map(radio_target));
    text.extend(figures.frame.as_ref().map(frame_targets));
    text.extend(figures.idle.as_ref().map(idle_targets));
    text.extend(figures.load.as_ref().map(load_targets));
    Ok(text)
}

pub fn update_docs(figures: &Figures) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    fs::write(root.join("docs/latency.svg"), chart::draw(&figures.delays, busiest(figures)?))?;
    fill_in(&root.join("docs/performance.md"), &tables(figures)?)?;
    fill_in(&root.join("README.md"), &headline(figures).context("a link was not measured")?)?;
    eprintln!("Updated README.md, docs/performance.md and docs/latency.svg.");
    Ok(())
}

fn busiest(figures: &Figures) -> Result<&busy::Load> {
    figures.busy.as_ref().and_then(|it| it.loads.last()).context("no load was measured")
}

/// A delay to about three significant figures, in µs or ms.
pub fn format_delay(delay: Duration) -> String {
    match delay.as_secs_f64() * 1e3 {
        ms @ ..1.0 => format!("{:.0} µs", ms * 1e3),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms => format!("{ms:.0} ms"),
    }
}

/// Replaces what `page` has between [`BEGIN`] and [`END`].
fn fill_in(page: &Path, figures: &str) -> Result<()> {
    let text = fs::read_to_string(page)?;
    let no_markers = || format!("{} has lost its markers", page.display());
    let (before, _) = text.split_once(BEGIN).with_context(no_markers)?;
    let (_, after) = text.split_once(END).with_context(no_markers)?;
    Ok(fs::write(page, format!("{before}{BEGIN}\n{figures}\n{END}{after}"))?)
}

/// The README's summary. It needs every link, and the busy computer.
fn headline(figures: &Figures) -> Option<String> {
    use Transport::{Enet, Padlink, Tcp};
    let busy = busiest(figures).ok()?;
    let lossy = figures.delays.iter().find(|delays| delays.link == Link::Lossy)?;
    let busy_processes = busy.busy_processes;
    let [padlink, bare_udp] = [busy.padlink, busy.bare_udp].map(|it| format_delay(it.p99));
    let [ours, enet, tcp] = [Padlink, Enet, Tcp].map(|it| format_delay(lossy.score(it).p99));
    let scores = || figures.delays.iter().map(|delays| delays.score(Padlink));
    let lost: usize = scores().map(|score| score.lost).sum();
    let presses: usize = scores().map(|score| score.presses).sum();
    Some(format!(
        "With {busy_processes} busy processes on two cores, 99% of presses cross loopback within {padlink}, where bare UDP\n\
         takes {bare_udp}. With 5% loss and 15 ms each way, 99% arrive within {ours}, against {enet} over ENet and\n\
         {tcp} over TCP. On the four links below, padlink lost {lost} of {presses} presses.\n"
    ))
}

fn busy_table(busy::Loads { priorities: [kept, dropped], loads }: &busy::Loads) -> String {
    let mut text = format!(
        "From `--feed` to `--print`, as p50 and p99. padlink had {kept}. Without the privilege it had {dropped}.\n\n\
         | Busy processes | padlink | padlink, unprivileged | Bare UDP |\n|--:|--:|--:|--:|\n"
    );
    for load in loads {
        let cell = |it: Score| format!("{}, {}", format_delay(it.p50), format_delay(it.p99));
        let cells = [load.padlink, load.unprivileged, load.bare_udp].map(cell).join(" | ");
        text += &format!("| {} | {cells} |\n", load.busy_processes);
    }
    text + "\n"
}

fn busy_targets(busy: &busy::Loads) -> String {
    let Some((idle, loads)) = busy.loads.split_first() else { return String::new() };
    let p50 = idle.padlink.p50.div_duration_f64(idle.bare_udp.p50);
    let mut rows = at_most("Feed to print, idle: p50 against bare UDP", p50, 1.25, " times");
    for load in loads {
        let row = |what: &str, ours: Score, theirs: Score, limit| {
            let measure = format!("With {} busy processes: p99 {what}", load.busy_processes);
            at_most(&measure, ours.p99.div_duration_f64(theirs.p99), limit, " times")
        };
        rows += &row("against bare UDP", load.padlink, load.bare_udp, 0.2);
        rows += &row("against our own when idle", load.padlink, idle.padlink, 2.0);
        rows += &row("unprivileged, against bare UDP", load.unprivileged, load.bare_udp, 1.0);
    }
    rows
}

fn kernel_targets(delays: &kernel::Delays) -> String {
    let row = |floor_name, floor: Score| {
        let measure = format!("Kernel pad to kernel pad: p50 against {floor_name}");
        at_most(&measure, delays.padlink.p50.div_duration_f64(floor.p50), 1.5, " times")
    };
    row("the floor", delays.ordinary_floor) + &row("the floor at our own priority", delays.floor)
}

fn usb_row(kernel::UsbDelays { uinput, usb }: &kernel::UsbDelays) -> String {
    let ratio = usb.p50.div_duration_f64(uinput.p50);
    format!("| Kernel pad to kernel pad with `--usb`: p50 against uinput | {ratio:.2} times | | |\n")
}

fn radio_target(delays: &radio::Delays) -> String {
    let bare_udp = format_delay(delays.bare_udp.p99);
    let measure = format!("Linux's Wi-Fi stack: the slowest first press (bare UDP: {bare_udp})");
    at_most(&measure, delays.padlink.p99.as_secs_f64() * 1e3, 10.0, " ms")
}

fn delay_rows(delays: &Delays) -> String {
    let mut link = match delays.link {
        Link::Clean | Link::Wifi => delays.link.name().into(),
        link => format!("{} ({:.1}% dropped)", link.name(), delays.dropped * 100.0),
    };
    let row = |transport: Transport| {
        let Score { p50, p99, presses, lost } = *delays.score(transport);
        // Only the first row names the link.
        let link = std::mem::take(&mut link);
        let name = transport.name();
        format!(
            "| {link} | {name} | {} | {} | {lost} of {presses} |\n",
            format_delay(p50),
            format_delay(p99)
        )
    };
    Transport::ALL.map(row).concat()
}

fn delay_targets(delays: &Delays) -> String {
    use Transport::{BareUdp, Enet, Padlink, Tcp, Tick};
    let ours = delays.score(Padlink);
    let bare_udp = delays.score(BareUdp);
    match delays.link {
        Link::Clean => {
            let p50 = ours.p50.div_duration_f64(bare_udp.p50);
            let p99 = ours.p99.div_duration_f64(bare_udp.p99);
            at_most("Clean link: p50 against bare UDP", p50, 1.25, " times")
                + &at_most("Clean link: p99 against bare UDP", p99, 1.5, " times")
        }
        Link::Lossy => {
            let over_ms = (ours.p99 - delays.link.one_way()).as_secs_f64() * 1e3;
            let best = [Enet, Tcp, Tick].map(|it| delays.score(it).p99).into_iter().min();
            let lead = ours.p99.div_duration_f64(best.unwrap_or_default());
            let lateness = format_delay(delays.lateness.unwrap_or_default());
            let over = format!("5% loss: p99 over the one-way delay, with the emulator's own {lateness}");
            at_most(&over, over_ms, 4.0, " ms")
                + &under(
                    "5% loss: p99 against the best of ENet, TCP and the tick",
                    lead,
                    1.0,
                    " times",
                )
        }
        Link::Wifi => {
            let slowest_ms = ours.p99.as_secs_f64() * 1e3;
            at_most("Wi-Fi: the slowest first press after a pause", slowest_ms, 10.0, " ms")
        }
        Link::Bursts => zero("Bursts: presses lost", ours.lost as u64, ours.presses as u64),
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

fn idle_targets(cost: &idle::Cost) -> String {
    at_most(
        "Pad at rest: datagrams, both ways together",
        cost.datagrams_per_second,
        5.0,
        " a second",
    ) + &under("Pad at rest: processor, at the busier end", cost.core_share * 100.0, 0.5, "%")
        + &under("Pad at rest: resident memory, at the larger end", cost.resident_mb, 20.0, " MB")
        + &at_most("The release binary", cost.binary_mb, 15.0, " MB")
}

fn load_targets(load::Costs { many_peers: many, one_peer: one }: &load::Costs) -> String {
    let rate = f64::from(many.sent) / many.played.as_secs_f64();
    let dropped = format!("64 pads from 16 peers, {rate:.0} frames a second: frames dropped");
    let cores = many.cpu_time.div_duration_f64(many.played);
    let many_us = many.frame_us();
    let one_us = one.frame_us();
    let cost =
        format!("The same: cost of a frame ({many_us:.1} µs) against one peer's ({one_us:.1} µs)");
    zero(&dropped, (many.sent - many.shown).into(), many.sent.into())
        + &under("The same: the consumer's processor", cores * 100.0, 100.0, "%")
        + &at_most(&cost, many_us / one_us, 1.2, " times")
}

// Each of these makes one row of the table of targets.

fn at_most(measure: &str, figure: f64, limit: f64, unit: &str) -> String {
    row(measure, &format!("{figure:.2}{unit}"), &format!("at most {limit}{unit}"), figure <= limit)
}

fn under(measure: &str, figure: f64, limit: f64, unit: &str) -> String {
    row(measure, &format!("{figure:.2}{unit}"), &format!("under {limit}{unit}"), figure < limit)
}

fn zero(measure: &str, count: u64, total: u64) -> String {
    row(measure, &format!("{count} of {total}"), "none", count == 0)
}

fn row(measure: &str, figure: &str, target: &str, met: bool) -> String {
    format!("| {measure} | {figure} | {target} | {} |\n", if met { "met" } else { "**missed**" })
}
