//! Turns the arguments of `service install` into a command that needs no terminal and none of the
//! user's environment.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Parser;
use serde::{Deserialize, Serialize};

use crate::commands::{Cli, Command};
use crate::home::identity::Protection;
use crate::home::{Home, Role};

pub(super) struct Plan {
    pub(super) home: Home,
    pub(super) launch: Launch,
    has_password_file: bool,
}

/// What the service runs. On Windows this is saved, so its names must not change.
#[derive(Deserialize, Serialize)]
pub(super) struct Launch {
    pub(super) program: PathBuf,
    pub(super) args: Vec<String>,
    /// Where relative paths among the arguments start.
    pub(super) directory: PathBuf,
    /// Where the node can be reached.
    pub(super) home: PathBuf,
}

/// A [`Launch`] as Windows keeps it, in `command.json`.
#[cfg(any(windows, test))]
#[derive(Deserialize, Serialize)]
struct Saved<L> {
    /// The first of these files had none.
    version: Option<u32>,
    #[serde(flatten)]
    launch: L,
}

#[cfg(any(windows, test))]
impl Launch {
    const VERSION: u32 = 1;

    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        let saved = Saved { version: Some(Self::VERSION), launch: self };
        Ok(serde_json::to_string_pretty(&saved)? + "\n")
    }

    pub(super) fn from_json(json: &[u8]) -> anyhow::Result<Self> {
        let header: Saved<serde::de::IgnoredAny> = serde_json::from_slice(json)?;
        let version = header.version.unwrap_or(1);
        ensure!(version == Self::VERSION, "it has format version {version}, from a later padlink");
        Ok(serde_json::from_slice(json)?)
    }
}

impl Plan {
    pub(super) fn new(home: &Home, words: &[String]) -> anyhow::Result<Self> {
        let cli = Cli::parse_from(["padlink"].into_iter().chain(words.iter().map(String::as_str)));
        let (role, flags) = match &cli.command {
            Command::Share(flags) => (Role::Owner, flags),
            Command::Use(flags) => (Role::Consumer, flags),
            Command::Up(flags) => (Role::Both, flags),
            _ => bail!(
                "a service runs `share`, `use` or `up`, as in `padlink service install share`"
            ),
        };
        flags.check_role(role);
        flags.check_for_service()?;

        // Whatever follows a `--` is PEER.
        let (words, peer) = words.split_at(words.iter().take_while(|word| *word != "--").count());
        let given = |flag: &str| words.iter().any(|word| word.split('=').next() == Some(flag));
        let home = if given("--home") { Home::locate(cli.home.clone())? } else { home.clone() };
        let mut args = words.to_vec();
        let password_file = flags.password.file();
        for (flag, value) in [("--home", Some(home.path())), ("--password-file", password_file)] {
            if let Some(value) = value.filter(|_| !given(flag)) {
                args.extend([flag.into(), as_text(&path::absolute(value)?)?.into()]);
            }
        }
        args.extend((!given("--service")).then(|| "--service".into()));
        args.extend_from_slice(peer);
        let launch = Launch {
            program: env::current_exe()?,
            args,
            directory: env::current_dir()?,
            home: path::absolute(home.path())?,
        };
        Ok(Self { home, launch, has_password_file: password_file.is_some() })
    }

    pub(super) fn check_password(&self) -> anyhow::Result<()> {
        ensure!(
            self.has_password_file
                || self.home.identity_or_new()?.protection() != Protection::Password,
            "a service cannot ask for the identity's password. Add --password-file FILE, or run \
             `padlink identity protect computer`"
        );
        Ok(())
    }
}

pub(super) fn as_text(path: &Path) -> anyhow::Result<&str> {
    path.to_str().with_context(|| format!("{} is not UTF-8, which a service needs", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("../../../tests/fixtures/v1/command.json");

    #[test]
    fn version_1_opens_whole_with_or_without_its_number_and_a_later_one_is_refused() {
        let version = "  \"version\": 1,\n";
        for json in [FIXTURE, &FIXTURE.replace(version, "")] {
            assert_eq!(Launch::from_json(json.as_bytes()).unwrap().to_json().unwrap(), FIXTURE);
        }
        let refusal = Launch::from_json(br#"{"version": 2}"#).err().unwrap();
        assert!(refusal.to_string().contains("format version 2"), "{refusal}");
    }
}
