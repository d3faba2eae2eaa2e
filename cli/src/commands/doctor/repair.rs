//! `doctor --fix` on Windows. Each repair is shown, and runs only after a yes.

use std::io::{self, Write};

use padlink_hw::checks::{Check, Repair};
use padlink_hw::system::run_powershell;

use crate::output::printable;
use crate::stdin::{discard_pending_input, is_yes};

/// Offers each repair once. It checks again after each, since one may make another needless.
pub(super) async fn offer_all(
    mut check: impl AsyncFnMut() -> anyhow::Result<Vec<Check>>,
) -> anyhow::Result<()> {
    let mut offered = Vec::new();
    loop {
        let mut repairs = check().await?.into_iter().filter_map(|check| check.repair);
        let Some(repair) = repairs.find(|repair| !offered.contains(repair)) else { return Ok(()) };
        offer(&repair)?;
        offered.push(repair);
    }
}

fn offer(repair: &Repair) -> io::Result<()> {
    let mut out = io::stderr();
    let how = if repair.needs_administrator { ", as an administrator" } else { "" };
    writeln!(out, "{}\nThis would run in PowerShell{how}:", printable(&repair.question))?;
    for command in &repair.commands {
        writeln!(out, "  {}", printable(command))?;
    }
    discard_pending_input();
    write!(out, "Go ahead? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !is_yes(answer.trim()) {
        return writeln!(out, "Left as it is.\n");
    }
    match run_powershell(&repair.commands, repair.needs_administrator) {
        Ok(()) => writeln!(out, "{}\n", repair.afterwards.unwrap_or("Done.")),
        Err(error) => writeln!(out, "That did not work: {error}\n"),
    }
}
