//! Turns the arguments of `service install` into a command that needs no terminal and none of the
//! user's environment.

use std::{env, path};

use anyhow::{bail, ensure};
use clap::Parser;

use super::unit;
use crate::commands::{Cli, Command};
use crate::home::identity::Protection;
use crate::home::{Home, Role};

pub(super) struct Plan {
    pub(super) home: Home,
    pub(super) unit: String,
    has_password_file: bool,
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
                args.extend([flag.into(), unit::as_text(&path::absolute(value)?)?.into()]);
            }
        }
        args.extend((!given("--service")).then(|| "--service".into()));
        args.extend_from_slice(peer);
        let unit = unit::text(&env::current_exe()?, &args, &env::current_dir()?)?;
        Ok(Self { home, unit, has_password_file: password_file.is_some() })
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
