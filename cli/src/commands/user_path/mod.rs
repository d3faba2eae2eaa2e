//! `padlink user-path`, for the Windows installer, whose own strings are too short for some people's
//! `Path` and would cut it.

mod list;

/// Add this program's directory to this user's Path, or remove it
#[cfg(windows)]
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Remove it
    #[arg(long)]
    remove: bool,
}

#[cfg(windows)]
pub(super) fn run(args: &Args) -> anyhow::Result<std::process::ExitCode> {
    use std::io;
    use std::process::ExitCode;

    use anyhow::{Context, ensure};
    use windows_registry::{CURRENT_USER, Type};

    const NAME: &str = "Path";
    /// The exit status by which the installer knows that an entry is not its own to remove.
    const UNCHANGED: u8 = 3;

    let program = std::env::current_exe()?;
    let directory = program.parent().and_then(|directory| directory.to_str());
    let directory = directory.context("the name of padlink's directory is not Unicode")?;
    ensure!(!directory.contains(';'), "Path cannot hold {directory}, which has a semicolon");

    let edit = || -> io::Result<ExitCode> {
        let key = CURRENT_USER.create("Environment")?;
        let before = match key.get_string(NAME).map_err(io::Error::from) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            before => before?,
        };
        let change = if args.remove { list::without } else { list::with };
        match change(&before, directory) {
            after if after == before => return Ok(ExitCode::from(UNCHANGED)),
            after if after.is_empty() => key.remove_value(NAME)?,
            after if key.get_type(NAME) == Ok(Type::String) => key.set_string(NAME, after)?,
            after => key.set_expand_string(NAME, after)?,
        }
        Ok(ExitCode::SUCCESS)
    };
    edit().context("cannot change this user's Path")
}
