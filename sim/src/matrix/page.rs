//! The matrix as a page of Markdown.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use padlink_drpc::Version;

use super::versions::CONTROLLERS;
use super::{Cell, Matrix, Outcome, Software, Topic, Verdict};

const TOPICS: [(Topic, &str); 4] = [
    (Topic::Link, "Link"),
    (Topic::Input, "Input"),
    (Topic::DeviceList, "Device list"),
    (Topic::Output, "Feedback"),
];

impl Display for Matrix {
    fn fmt(&self, page: &mut Formatter<'_>) -> fmt::Result {
        page.write_str(include_str!("preface.md"))?;
        let owners = self.cells.iter().filter(|cell| cell.consumer == Software::Padlink);
        writeln!(page, "\n## The peer has the pad, and padlink runs the game")?;
        write_tables(page, &owners.map(|cell| (cell.owner, cell)).collect::<Vec<_>>())?;
        let consumers = self.cells.iter().filter(|cell| cell.owner == Software::Padlink);
        writeln!(page, "\n## padlink has the pad, and the peer runs the game")?;
        write_tables(page, &consumers.map(|cell| (cell.consumer, cell)).collect::<Vec<_>>())?;

        writeln!(page, "\n{}", include_str!("versions.md"))?;
        let controllers = CONTROLLERS.iter().map(|it| format!("Controller {}", span(it)));
        write_row(page, "Endpoint offers", controllers)?;
        writeln!(page, "|{}", "---|".repeat(CONTROLLERS.len() + 1))?;
        self.drpc.iter().try_for_each(|it| write_row(page, &span(&it.endpoint), it.outcomes.iter()))
    }
}

fn span(versions: &RangeInclusive<Version>) -> String {
    match (versions.start(), versions.end()) {
        (oldest, newest) if oldest == newest => oldest.to_string(),
        (oldest, newest) => format!("{oldest} to {newest}"),
    }
}

fn write_tables(page: &mut Formatter<'_>, columns: &[(Software, &Cell)]) -> fmt::Result {
    let outcomes = |row: usize| columns.iter().map(move |(_, cell)| &cell.findings[row].outcome);
    let probes = &columns[0].1.findings;
    for (topic, title) in TOPICS {
        writeln!(page)?;
        write_row(page, title, columns.iter().map(|(peer, _)| peer))?;
        writeln!(page, "|{}", "---|".repeat(columns.len() + 1))?;
        let rows: Vec<_> = (0..probes.len()).filter(|&row| probes[row].topic == topic).collect();
        // Features that fare alike share a row.
        let alike = |&a: &usize, &b: &usize| topic != Topic::Link && outcomes(a).eq(outcomes(b));
        for group in rows.chunk_by(alike) {
            let names: Vec<_> = group.iter().map(|&row| probes[row].probe).collect();
            write_row(page, &names.join("; "), outcomes(group[0]))?;
        }
    }
    Ok(())
}

fn write_row(
    page: &mut Formatter<'_>,
    title: &str,
    mut cells: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    write!(page, "| {title} |")?;
    cells.try_for_each(|cell| write!(page, " {cell} |"))?;
    writeln!(page)
}

impl Display for Outcome {
    fn fmt(&self, page: &mut Formatter<'_>) -> fmt::Result {
        match self.verdict {
            Verdict::Works => page.write_str(&self.seen),
            Verdict::Degrades => write!(page, "*{}*", self.seen),
            Verdict::Fails => write!(page, "**FAILS: {}**", self.seen),
        }
    }
}
