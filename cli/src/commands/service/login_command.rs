//! The command that Windows runs at login.

use std::path::Path;

use anyhow::ensure;

use super::plan::as_text;

/// Windows passes over a longer one in silence. That is why the node's arguments are in a file.
const MAX_UNITS: usize = 260;

/// The installer compares the login entry with this text, to tell whether the service is its own.
pub(super) fn login_command(program: &Path) -> anyhow::Result<String> {
    // A path cannot hold a quotation mark, and the first word of a command has no escapes.
    let command = format!("\"{}\" service start", as_text(program)?);
    ensure!(
        command.encode_utf16().count() <= MAX_UNITS,
        "{} is too long a path for Windows to start at login. Move padlink to a shorter one",
        program.display()
    );
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_one_word_and_a_command_that_would_never_run_is_refused() {
        let command = login_command(Path::new(r"C:\Users\Zoë & Kim\padlink.exe")).unwrap();
        assert_eq!(command, r#""C:\Users\Zoë & Kim\padlink.exe" service start"#);
        assert!(login_command(Path::new(&"ë".repeat(244))).is_ok());
        assert!(login_command(Path::new(&"ë".repeat(245))).is_err());
    }
}
