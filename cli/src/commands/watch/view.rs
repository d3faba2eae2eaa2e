//! The whole screen: the node, its peers, its devices, and the keys or the prompt.

use padlink_link::{Fingerprint, Sas};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, RenderDirection, Sparkline, Wrap};

use super::history::{History, Samples};
use super::{device, keys};
use crate::commands::cells::{
    NO_DEVICES, NO_PEERS, link_problem, path, restriction, several_games, with_remark,
};
use crate::commands::log;
use crate::control::{DeviceReport, PeerReport, Report};
use crate::output::{history, pairing_question, printable, printable_lines};

/// Fits the longest notice at 80 columns.
const NOTICE_HEIGHT: u16 = 4;

#[derive(Default)]
pub(super) struct View {
    /// `None` while the node does not answer.
    report: Option<Report>,
    history: History,
    /// How many peers and devices are above the top of the screen.
    scrolled: usize,
    /// By identity, so that a key never acts on whatever has just moved into its row.
    selection: Option<ItemKey>,
    pub(super) page: Page,
    /// The command that is being typed.
    pub(super) typed: Option<String>,
    /// What came of the last key or command.
    pub(super) outcome: Option<String>,
}

/// What fills the screen. Any key goes back to the live page.
#[derive(Default)]
pub(super) enum Page {
    #[default]
    Live,
    Keys,
    Log(Vec<history::Entry>),
}

/// A peer, or a device by its owner and id.
type ItemKey = (Option<Fingerprint>, Option<String>);

impl View {
    pub(super) fn update(&mut self, report: Option<Report>) {
        if let Some(report) = &report {
            self.history.record(report);
        }
        self.report = report;
    }

    /// Moves the selection this many items down. With none yet, it selects the first.
    pub(super) fn select(&mut self, by: isize) {
        let items = self.report.as_ref().map(Item::all).unwrap_or_default();
        let index = self.selected_index(&items).map_or(0, |index| index.saturating_add_signed(by));
        self.selection = items.get(index).or(items.last()).map(|item| item.key());
    }

    pub(super) fn selected(&self) -> Option<Item<'_>> {
        let items = Item::all(self.report.as_ref()?);
        Some(items[self.selected_index(&items)?])
    }

    /// The digits that are on the screen. An answer names them, and so can never approve later ones.
    pub(super) fn shown_digits(&self) -> Option<Sas> {
        Some(self.report.as_ref()?.confirm.as_ref()?.sas.clone())
    }

    pub(super) fn render(&mut self, frame: &mut Frame<'_>) {
        let Some(report) = &self.report else {
            let text = "padlink is not running, or not answering. Waiting for it; q quits.";
            return frame.render_widget(Paragraph::new(text).wrap(Wrap::default()), frame.area());
        };
        let prompt = report.confirm.as_ref().filter(|_| self.typed.is_none());
        let footer_height = if prompt.is_some() { 4 } else { 1 };
        let text = self.outcome.clone().or(report.notice.clone()).or_else(|| several_games(report));
        let text = text.filter(|_| prompt.is_none());
        let notice_height = if text.is_some() { NOTICE_HEIGHT } else { 0 };
        let rows = [Length(2), Fill(1), Length(notice_height), Length(footer_height)];
        let [header, body, notice, footer] = Layout::vertical(rows).areas(frame.area());
        frame.render_widget(heading(report), header);
        if let Some(page) = self.page.text(frame.area().height.saturating_sub(3)) {
            frame.render_widget(Paragraph::new(page), body.union(footer));
            let last_row = Rect { y: footer.bottom().saturating_sub(1), height: 1, ..footer };
            return frame.render_widget("Any key goes back".dim(), last_row.intersection(footer));
        }
        let text = Paragraph::new(printable_lines(&text.unwrap_or_default())).yellow();
        frame.render_widget(text.wrap(Wrap::default()), notice);

        let items = Item::all(report);
        if let Some(selected) = self.selected_index(&items) {
            self.scrolled =
                self.scrolled.clamp(last_page(&items[..=selected], body.height), selected);
        }
        self.scrolled = self.scrolled.min(last_page(&items, body.height));
        let shown = self.render_items(frame, report, &items[self.scrolled..], body);
        match (&self.typed, prompt) {
            (Some(typed), _) => frame.render_widget(format!(":{}█", printable(typed)), footer),
            (None, Some(prompt)) => {
                // A long name must not push the digits off the screen.
                let name: String = printable(&prompt.name).chars().take(24).collect();
                let text =
                    Paragraph::new(pairing_question(&name, &prompt.sas, prompt.browser).bold())
                        .wrap(Wrap::default());
                let block = Block::bordered().title(" Pair? Press y only if the digits match ");
                frame.render_widget(text.block(block.yellow()), footer);
            }
            (None, None) => {
                let keys = "q quit  ? keys  ↑↓ select  m mute  x kick  1-9 player  p pair";
                let more = Some(items.len() - shown).filter(|&hidden| hidden > 0);
                let more = more.map(|hidden| format!("   ({hidden} more)")).unwrap_or_default();
                frame.render_widget(format!("{keys}{more}").dim(), footer);
            }
        }
    }

    fn selected_index(&self, items: &[Item<'_>]) -> Option<usize> {
        items.iter().position(|item| Some(item.key()) == self.selection)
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
            let is_selected = Some(item.key()) == self.selection;
            match item {
                Item::Peer(peer) => {
                    let samples = self.history.round_trips.get(&peer.peer);
                    render_peer(frame, peer, samples, is_selected, area)
                }
                Item::Device(device) => device::render(frame, report, device, is_selected, area),
            }
        }
        if let Some(area) = take_rows(2).filter(|_| report.devices.is_empty()) {
            frame.render_widget(Paragraph::new(vec![Line::default(), NO_DEVICES.into()]), area);
        }
        fitting.len()
    }
}

impl Page {
    /// As much as fits `height`. `None` for the live page.
    fn text(&self, height: u16) -> Option<String> {
        match self {
            Self::Live => None,
            Self::Keys => Some(keys::HELP.into()),
            Self::Log(entries) => {
                let latest = &entries[entries.len().saturating_sub(height.into())..];
                Some(
                    Vec::from_iter(latest.iter().map(|it| log::line(it).replace('\n', " ")))
                        .join("\n"),
                )
            }
        }
    }
}

/// Something that can be selected.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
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

    fn key(&self) -> ItemKey {
        match self {
            Self::Peer(peer) => (Some(peer.peer), None),
            Self::Device(device) => (device.peer, Some(device.id.clone())),
        }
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
        None => {
            let local = report
                .local
                .iter()
                .map(|pad| format!("player {} is {} here", pad.player, pad.name));
            printable(&Vec::from_iter(local).join(", "))
        }
    };
    Paragraph::new(vec![node, note.into()])
}

fn render_peer(
    frame: &mut Frame<'_>,
    peer: &PeerReport,
    samples: Option<&Samples>,
    is_selected: bool,
    area: Rect,
) {
    // A peer with a namesake needs room for its fingerprint.
    let width = if peer.label() == peer.name { 14 } else { 24 };
    let [names, rest] = Layout::horizontal([Length(width), Fill(1)]).spacing(1).areas(area);
    let name = device::title(peer.label(), is_selected);
    let remark = with_remark(String::new(), restriction(peer.access));
    frame.render_widget(Paragraph::new(vec![name.into(), remark.yellow().into()]), names);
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
