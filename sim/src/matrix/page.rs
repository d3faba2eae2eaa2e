//! The matrix as a page of Markdown: docs/compatibility.md.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use padlink_drpc::Version;

use super::versions::CONTROLLERS;
use super::{Cell, Matrix, Observation, Software, Topic, Verdict};

const TOPICS: [(Topic, &str); 4] = [
    (Topic::Link, "Link"),
    (Topic::Input, "Input"),
    (Topic::DeviceList, "Device list"),
    (Topic::Output, "Feedback"),
];

/// The commits that `ci/released` tests against, one a line.
const RELEASES: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../ci/released.txt"));
/// The tests that it runs, each with the title of its row. A test there keeps this list exact.
const RELEASE_TESTS: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests/released/rows.txt"));

impl Display for Matrix {
    fn fmt(&self, page: &mut Formatter<'_>) -> fmt::Result {
        page.write_str(include_str!("preface.md"))?;

        writeln!(page, "\n## The peer has the pad, and padlink runs the game")?;
        let cells = self.cells.iter().filter(|cell| cell.consumer == Software::Padlink);
        let columns: Vec<_> = cells.map(|cell| (cell.owner, cell)).collect();
        write_simulated_tables(page, &columns)?;

        writeln!(page, "\n## padlink has the pad, and the peer runs the game")?;
        let cells = self.cells.iter().filter(|cell| cell.owner == Software::Padlink);
        let columns: Vec<_> = cells.map(|cell| (cell.consumer, cell)).collect();
        write_simulated_tables(page, &columns)?;

        write!(page, "\n{}", include_str!("released.md"))?;
        write_release_table(page, "Link", "link::", &[" has the pad", " runs the game"])?;
        write_release_table(page, "The current version accepts", "upgrade::", &[" wrote it"])?;

        write!(page, "\n{}", include_str!("versions.md"))?;
        let controllers = CONTROLLERS.iter().map(|range| format!("Controller {}", span(range)));
        write_header(page, "Endpoint offers", controllers)?;
        for row in &self.drpc {
            write_row(page, &span(&row.endpoint), row.outcomes.iter())?;
        }
        Ok(())
    }
}

fn span(versions: &RangeInclusive<Version>) -> String {
    match (versions.start(), versions.end()) {
        (oldest, newest) if oldest == newest => oldest.to_string(),
        (oldest, newest) => format!("{oldest} to {newest}"),
    }
}

/// Writes a table for each topic, with a column for each kind of peer.
fn write_simulated_tables(page: &mut Formatter<'_>, columns: &[(Software, &Cell)]) -> fmt::Result {
    let outcomes = |row: usize| columns.iter().map(move |(_, cell)| &cell.findings[row].outcome);
    let findings = &columns[0].1.findings;
    for (topic, title) in TOPICS {
        write_header(page, title, columns.iter().map(|(peer, _)| peer))?;
        let rows: Vec<_> =
            (0..findings.len()).filter(|&row| findings[row].topic == topic).collect();
        // Neighbouring features with the same outcomes share a row.
        let alike = |&a: &usize, &b: &usize| topic != Topic::Link && outcomes(a).eq(outcomes(b));
        for group in rows.chunk_by(alike) {
            let names: Vec<_> = group.iter().map(|&row| findings[row].name).collect();
            write_row(page, &names.join("; "), outcomes(group[0]))?;
        }
    }
    Ok(())
}

/// Writes a row for each test whose name starts with `module`, and a column for each release in
/// each of `roles`. Every entry is "yes", because `ci/released` fails on any other result.
fn write_release_table(
    page: &mut Formatter<'_>,
    title: &str,
    module: &str,
    roles: &[&str],
) -> fmt::Result {
    let columns: Vec<_> = entries(RELEASES)
        .flat_map(|commit| roles.iter().map(move |role| format!("{commit}{role}")))
        .collect();
    write_header(page, title, columns.iter())?;
    for (test, row_title) in entries(RELEASE_TESTS).filter_map(|line| line.split_once(" | ")) {
        if test.starts_with(module) {
            write_row(page, row_title, columns.iter().map(|_| "yes"))?;
        }
    }
    Ok(())
}

/// The lines of a list that are neither blank nor comments.
fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Starts a table, after a blank line.
fn write_header(
    page: &mut Formatter<'_>,
    title: &str,
    columns: impl ExactSizeIterator<Item = impl Display>,
) -> fmt::Result {
    let rule = "---|".repeat(columns.len() + 1);
    writeln!(page)?;
    write_row(page, title, columns)?;
    writeln!(page, "|{rule}")
}

fn write_row(
    page: &mut Formatter<'_>,
    title: &str,
    cells: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    write!(page, "| {title} |")?;
    for cell in cells {
        write!(page, " {cell} |")?;
    }
    writeln!(page)
}

impl Display for Observation {
    fn fmt(&self, page: &mut Formatter<'_>) -> fmt::Result {
        match self.verdict {
            Verdict::Works => page.write_str(&self.seen),
            Verdict::Degrades => write!(page, "*{}*", self.seen),
            Verdict::Fails => write!(page, "**FAILS: {}**", self.seen),
        }
    }
}
