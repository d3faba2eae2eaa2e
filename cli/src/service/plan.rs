//! From the user's words to a command that works with no terminal and none of their environment.

use std::{env, path};

use anyhow::{bail, ensure};
use clap::Parser;

use super::unit;
use crate::home::Home;
use crate::identity::Protection;
use crate::run::Role;
use crate::{Cli, Command};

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
        let (mut args, password_file) = (words.to_vec(), flags.password.file());
        for (flag, place) in [("--home", Some(home.path())), ("--password-file", password_file)] {
            if let Some(place) = place.filter(|_| !given(flag)) {
                args.extend([flag.into(), unit::as_text(&path::absolute(place)?)?.into()]);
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
