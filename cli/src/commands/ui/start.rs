//! Starts a node that outlives the command, for a person who has no terminal to keep open.

use std::path::{self, Path};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, bail};

use crate::control::{Client, Request};
use crate::home::{Home, Role};

/// What that node says, from its start until the next.
const LOG: &str = "log.txt";
const START_TIMEOUT: Duration = Duration::from_secs(60);
const START_POLL: Duration = Duration::from_millis(25);

/// Returns once the node answers. It runs as a service does, so pairing is closed until asked for.
pub(super) async fn in_background(home: &Home) -> anyhow::Result<Client> {
    let started = start(home, "up").await;
    // A computer that cannot make pads yet can still share, and its page then says what to fix.
    if started.is_err() && home.settings()?.role == Role::Both {
        return start(home, "share").await;
    }
    started
}

async fn start(home: &Home, command: &str) -> anyhow::Result<Client> {
    let mut node = spawn(home, command).context("cannot start padlink in the background")?;
    let give_up_at = Instant::now() + START_TIMEOUT;
    while Instant::now() < give_up_at {
        let has_exited = node.try_wait()?.is_some();
        // Ours exits if another launcher won the race, so look for a node before giving up.
        if let Some(mut client) = Client::find(home).await?
            && client.request(&Request::Ping).await.is_ok()
        {
            return Ok(client);
        }
        if has_exited {
            bail!("it could not start: {}", last_words(&home.path().join(LOG)));
        }
        tokio::time::sleep(START_POLL).await;
    }
    bail!("it has not started in a minute. See {}", home.path().join(LOG).display())
}

fn spawn(home: &Home, command: &str) -> anyhow::Result<Child> {
    let log = home.create_file(LOG)?;
    let mut node = Command::new(env::current_exe()?);
    node.args([command, "--service", "--home"]).arg(path::absolute(home.path())?);
    node.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    // Neither Ctrl-C nor the closing of this command's window is to reach it.
    cfg_select! {
        windows => {
            padlink_hw::system::keep_standard_streams_from_children();
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut node, CREATE_NO_WINDOW);
        }
        _ => {
            std::os::unix::process::CommandExt::process_group(&mut node, 0);
        }
    }
    Ok(node.spawn()?)
}

/// The error with which the node ended, or else all that it said.
fn last_words(log: &Path) -> String {
    let said = fs::read_to_string(log).unwrap_or_default();
    let error = said.split_once("padlink: ").map_or(&*said, |(_, error)| error);
    error.trim().to_owned()
}
