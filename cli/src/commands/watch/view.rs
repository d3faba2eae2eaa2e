//! The whole screen: the node, its peers, its devices, and the keys or the prompt.

use padlink_link::Sas;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, RenderDirection, Sparkline, Wrap};

use super::device;
use super::history::{History, Samples};
use crate::commands::cells::{NO_DEVICES, NO_PEERS, link_problem, path};
use crate::control::{DeviceReport, PeerReport, Report};
use crate::output::{pairing_question, printable, printable_lines};

/// Fits the longest notice at 80 columns.
const NOTICE_HEIGHT: u16 = 4;

#[derive(Default)]
pub(super) struct View {
    /// `None` while the node does not answer.
    report: Option<Report>,
    history: History,
    /// How many peers and devices are above the top of the screen.
    scrolled: usize,
}

impl View {
    pub(super) fn update(&mut self, report: Option<Report>) {
        if let Some(report) = &report {
            self.history.record(report);
        }
        self.report = report;
    }

    pub(super) fn scroll(&mut self, by: isize) {
        self.scrolled = self.scrolled.saturating_add_signed(by);
    }

    /// The code that is on the screen. An answer names it, and so can never approve a later one.
    pub(super) fn shown_code(&self) -> Option<Sas> {
        Some(self.report.as_ref()?.confirm.as_ref()?.sas.clone())
    }

    pub(super) fn render(&mut self, frame: &mut Frame<'_>) {
        let Some(report) = &self.report else {
            let text = "padlink is not running, or not answering. Waiting for it; q quits.";
            return frame.render_widget(Paragraph::new(text).wrap(Wrap::default()), frame.area());
        };
        let footer_height = if report.confirm.is_some() { 4 } else { 1 };
        let text = report.notice.as_deref().filter(|_| report.confirm.is_none());
        let notice_height = if text.is_some() { NOTICE_HEIGHT } else { 0 };
        let rows = [Length(2), Fill(1), Length(notice_height), Length(footer_height)];
        let [header, body, notice, footer] = Layout::vertical(rows).areas(frame.area());
        let text = Paragraph::new(printable_lines(text.unwrap_or_default())).yellow();
        frame.render_widget(text.wrap(Wrap::default()), notice);
        frame.render_widget(heading(report), header);
        let items = Item::all(report);
        self.scrolled = self.scrolled.min(last_page(&items, body.height));
        let shown = self.render_items(frame, report, &items[self.scrolled..], body);
        let hidden = items.len() - shown;
        match &report.confirm {
            Some(prompt) => {
                // A long name must not push the code off the screen.
                let name: String = printable(&prompt.name).chars().take(24).collect();
                let text = Paragraph::new(pairing_question(&name, &prompt.sas).bold())
                    .wrap(Wrap::default());
                let block = Block::bordered().title(" Pair? Press y only if the codes match ");
                frame.render_widget(text.block(block.yellow()), footer);
            }
            None => {
                let more =
                    if hidden > 0 { format!("   ↑↓ {hidden} more") } else { String::new() };
                frame.render_widget(format!("q quit   p open pairing{more}").dim(), footer);
            }
        }
    }

    /// Returns how many fitted.
    fn render_items(
        &self,
        frame: &mut Frame<'_>,
        report: &Report,
        items: &[Item<'_>],
        mut free: Rect,
    ) -> usize {
        let mut take_rows = |height: u16| {
            let area = Rect { height, ..free };
            let fits = free.height >= height;
            free.y += height.min(free.height);
            free.height = free.height.saturating_sub(height);
            fits.then_some(area)
        };
        let fitting: Vec<_> =
            items.iter().map_while(|item| Some((item, take_rows(item.height())?))).collect();
        for &(item, area) in &fitting {
            match item {
                Item::Peer(peer) => {
                    render_peer(frame, peer, self.history.round_trips.get(&peer.peer), area)
                }
                Item::Device(device) => device::render(frame, report, device, area),
            }
        }
        if let Some(area) = take_rows(2).filter(|_| report.devices.is_empty()) {
            frame.render_widget(Paragraph::new(vec![Line::default(), NO_DEVICES.into()]), area);
        }
        fitting.len()
    }
}

/// One step of scrolling.
enum Item<'a> {
    Peer(&'a PeerReport),
    Device(&'a DeviceReport),
}

impl<'a> Item<'a> {
    /// From the top: linked peers, other peers, devices.
    fn all(report: &'a Report) -> Vec<Self> {
        let mut peers: Vec<_> = report.peers.iter().collect();
        peers.sort_by_key(|peer| !peer.linked);
        peers.into_iter().map(Self::Peer).chain(report.devices.iter().map(Self::Device)).collect()
    }

    fn height(&self) -> u16 {
        match self {
            Self::Peer(peer) if link_problem(peer).is_none() => 2,
            Self::Peer(_) => 1,
            Self::Device(_) => device::HEIGHT,
        }
    }
}

/// The first item that is shown when the list is scrolled to its end.
fn last_page(items: &[Item<'_>], height: u16) -> usize {
    let fitting = items.iter().rev().scan(height, |free, item| {
        *free = free.checked_sub(item.height())?;
        Some(())
    });
    items.len().saturating_sub(fitting.count().max(1))
}

fn heading(report: &Report) -> Paragraph<'_> {
    let pairing = if report.pairing_open { "open".yellow() } else { "closed".into() };
    let port = format!("  port {}  pairing ", report.port);
    let node = Line::from(vec![
        "padlink  ".cyan().bold(),
        printable(&report.name).bold(),
        port.into(),
        pairing,
    ]);
    let note = match &report.code {
        Some(code) => format!("code {code}"),
        None if report.peers.is_empty() => NO_PEERS.into(),
        None => String::new(),
    };
    Paragraph::new(vec![node, note.into()])
}

fn render_peer(frame: &mut Frame<'_>, peer: &PeerReport, samples: Option<&Samples>, area: Rect) {
    let [names, rest] = Layout::horizontal([Length(14), Fill(1)]).spacing(1).areas(area);
    frame.render_widget(printable(&peer.name).bold(), names);
    let Some(link) = peer.link.as_ref().filter(|_| link_problem(peer).is_none()) else {
        return frame.render_widget(path(peer).red(), rest);
    };
    let [figures, graph] = Layout::horizontal([Length(27), Fill(1)]).spacing(1).areas(rest);
    let shown = Vec::from_iter(samples.into_iter().flatten().copied().take(graph.width.into()));
    let peak_us = shown.iter().flatten().copied().max().unwrap_or(0);
    let peak = (peak_us > 0).then(|| format!("  peak {:.1} ms", peak_us as f64 / 1e3));

    let loss = Span::from(format!("loss {:.1}%", link.loss * 100.0));
    let lines = vec![
        Line::from(vec![path(peer).green(), format!("  {:.1} ms  ", link.round_trip_ms).into()]),
        Line::from(vec![
            if link.loss > 0.0 { loss.yellow() } else { loss },
            peak.unwrap_or_default().dim(),
        ]),
    ];
    frame.render_widget(Paragraph::new(lines), figures);
    let bars = Sparkline::default().data(shown).max(peak_us + peak_us / 4);
    frame.render_widget(bars.direction(RenderDirection::RightToLeft).cyan(), graph);
}
