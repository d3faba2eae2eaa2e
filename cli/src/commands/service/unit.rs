//! The text of the systemd unit.

use std::path::Path;

use anyhow::ensure;

use super::plan::as_text;

/// Packages install this as it is.
const TEMPLATE: &str = include_str!("padlink.service");
const MARK: &str = "# padlink's unit, format 1.";

/// A unit that runs `program` with `args`, in `directory` if that still exists.
pub(super) fn text(program: &Path, args: &[String], directory: &Path) -> anyhow::Result<String> {
    let program = quote(as_text(program)?)?;
    // systemd expands variables in the arguments, but not in the program's path.
    let args = args.iter().map(|arg| quote(&arg.replace('$', "$$")));
    let args = args.collect::<anyhow::Result<Vec<_>>>()?.join(" ");
    // The slash keeps a trailing backslash or space from ending the line.
    let directory = escape(as_text(directory)?)? + "/";
    let start = format!("WorkingDirectory=-{directory}\nExecStart={program} {args}");
    let lines =
        TEMPLATE.lines().map(|line| if line.starts_with("ExecStart=") { &start } else { line });
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

pub(super) fn is_ours(text: &str) -> bool {
    text.starts_with(MARK)
}

fn quote(word: &str) -> anyhow::Result<String> {
    Ok(format!("\"{}\"", escape(word)?.replace('\\', r"\\").replace('"', "\\\"")))
}

fn escape(text: &str) -> anyhow::Result<String> {
    ensure!(
        !text.contains(char::is_control),
        "{text:?} has a control character, which a unit cannot hold"
    );
    Ok(text.replace('%', "%%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_argument_can_expand_or_start_a_line() {
        let unit = |arg: &str| text(Path::new("/my pad/padlink"), &[arg.into()], Path::new("/50%"));
        let lines = r#"WorkingDirectory=-/50%%/
ExecStart="/my pad/padlink" "%%h $$HOME \"a\" \\ ;"
"#;
        assert!(unit(r#"%h $HOME "a" \ ;"#).unwrap().contains(lines));
        assert!(unit("den\nExecStartPre=/bin/false").is_err());
    }
}
