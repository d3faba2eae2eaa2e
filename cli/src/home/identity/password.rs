//! Where passwords come from. Never from an argument, which other users can see.

use std::env::{self, VarError};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use zeroize::Zeroizing;

use crate::home::read_text;

const VARIABLE: &str = "PADLINK_PASSWORD";

type Password = Zeroizing<String>;

/// A file if one is named, else the environment, else the terminal.
#[derive(Debug, clap::Args)]
pub(crate) struct PasswordSource {
    /// Take the identity's password from the first line of this file, not from PADLINK_PASSWORD
    /// or the terminal
    #[arg(long, global = true, env = "PADLINK_PASSWORD_FILE", value_name = "FILE")]
    password_file: Option<PathBuf>,
}

impl PasswordSource {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.password_file.as_deref()
    }

    /// `None` if no password was given and there is nobody to ask.
    pub(crate) fn read(&self, prompt: &str, json: bool) -> anyhow::Result<Option<Password>> {
        match self.given()? {
            None if can_ask(json) => ask(prompt).map(Some),
            given => Ok(given),
        }
    }

    fn given(&self) -> anyhow::Result<Option<Password>> {
        if let Some(path) = &self.password_file {
            return first_line(path).map(Some);
        }
        match env::var(VARIABLE) {
            Ok(password) if !password.is_empty() => Ok(Some(password.into())),
            Err(VarError::NotUnicode(_)) => bail!("{VARIABLE} is not UTF-8 text"),
            _ => Ok(None),
        }
    }
}

/// Reads a new password from `file`, else from `usual`, else from the terminal twice.
pub(crate) fn choose_new_password(
    file: Option<&Path>,
    usual: Option<&PasswordSource>,
    json: bool,
) -> anyhow::Result<Password> {
    if let Some(path) = file {
        return first_line(path);
    }
    if let Some(password) = usual.map(PasswordSource::given).transpose()?.flatten() {
        return Ok(password);
    }
    ensure!(
        can_ask(json),
        "give the new password with --new-password-file FILE, or type it on a terminal, without \
         --json"
    );
    let password = ask("New password")?;
    ensure!(!password.is_empty(), "a password cannot be empty. Nothing has been changed");
    ensure!(password == ask("Once more")?, "the two passwords differ. Nothing has been changed");
    Ok(password)
}

/// With `--json`, standard input belongs to a script even if it is a terminal.
fn can_ask(json: bool) -> bool {
    !json && io::stdin().is_terminal()
}

fn ask(prompt: &str) -> anyhow::Result<Password> {
    let typed = rpassword::prompt_password(format!("{prompt}: "));
    typed.map(Password::new).context("cannot read a password from the terminal")
}

fn first_line(path: &Path) -> anyhow::Result<Password> {
    let shown = path.display();
    let text = read_text(path)?.with_context(|| format!("there is no password file {shown}"))?;
    let line = text.lines().next().filter(|line| !line.is_empty());
    let line = line.with_context(|| format!("the first line of {shown} holds no password"))?;
    Ok(line.to_owned().into())
}
