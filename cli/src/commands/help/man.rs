//! Generates the man pages.

use std::path::Path;
use std::{fs, io};

use clap::Command;
use clap_mangen::Man;

/// A page for `command`, and for each command below it.
pub(super) fn write_pages(command: Command, directory: &Path) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let mut root = command.disable_help_subcommand(true);
    root.build();
    let mut commands = vec![&root];
    while let Some(command) = commands.pop() {
        let man = Man::new(command.clone().after_help(None));
        let mut page = Vec::new();
        man.render(&mut page)?;
        page.extend(examples(command).bytes());
        fs::write(directory.join(man.get_filename()), page)?;
        commands.extend(command.get_subcommands());
    }
    Ok(())
}

/// The EXAMPLES section. `clap_mangen` would call it EXTRA, and reflow it as prose.
fn examples(command: &Command) -> String {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines: String = help.lines().skip(1).flat_map(|line| [line.trim(), "\n"]).collect();
    format!(".SH EXAMPLES\n.nf\n{}.fi\n", lines.replace('-', r"\-").replace('\'', r"\(aq"))
}
