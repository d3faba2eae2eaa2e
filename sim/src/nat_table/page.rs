//! The table as a page of Markdown.

use std::fmt;

use padlink_link::Path;

use super::{CallResult, Grid, NatTable, direct_pairs, slowest};
use crate::topology::NatKind;

impl fmt::Display for NatTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grids = [
            ("padlink calls padlink", &self.padlink),
            ("PadForge calls PadForge", &self.padforge),
            ("padlink calls PadForge", &self.padlink_calls_padforge),
            ("PadForge calls padlink", &self.padforge_calls_padlink),
        ];
        writeln!(out, "{}", include_str!("preface.md"))?;
        writeln!(
            out,
            "| Simulated | Pairs that end direct, of 64 | Slowest first input |\n|---|---|---|"
        )?;
        for (title, grid) in grids {
            writeln!(
                out,
                "| {title} | {} | {:.1} s |",
                direct_pairs(grid),
                slowest(grid).as_secs_f64()
            )?;
        }
        grids.into_iter().try_for_each(|(title, grid)| write_grid(out, title, grid))
    }
}

fn write_grid(out: &mut fmt::Formatter<'_>, title: &str, grid: &Grid) -> fmt::Result {
    write!(out, "\n## {title} (simulated)\n\n| Host \\ caller |")?;
    NatKind::ALL.iter().try_for_each(|caller| write!(out, " {caller} |"))?;
    writeln!(out, "\n|{}", "---|".repeat(NatKind::ALL.len() + 1))?;
    for (host, row) in NatKind::ALL.iter().zip(grid) {
        write!(out, "| {host} |")?;
        for CallResult { first_input, path } in row {
            let path = if *path == Path::Direct { "direct" } else { "**relay**" };
            write!(out, " {path} {:.1} |", first_input.as_secs_f64())?;
        }
        writeln!(out)?;
    }
    Ok(())
}
