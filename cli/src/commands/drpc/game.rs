//! Finding the game, and saying why it cannot be reached.

use std::io;
use std::io::ErrorKind::{ConnectionRefused, NotFound, PermissionDenied};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use async_trait::async_trait;
use padlink_core::{LocalDialer, Stream};
use padlink_drpc::model::Hello;
use padlink_drpc::{Client, ClientOptions, Controller, SessionError, Version};
use padlink_net::{Pipe, SystemClock};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::output::with_progress;

/// Dialling blocks while another controller has the pipe.
const DIAL_TIMEOUT: Duration = Duration::from_secs(5);
/// While the game keeps us waiting, how often to look whether whoever has it has opened a proxy.
const PROXY_POLL: Duration = Duration::from_millis(100);

/// The flags that say where the game is.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The game")]
pub(super) struct GameArgs {
    /// Its process id [default: the only game that is running]
    #[arg(long, global = true, value_name = "N")]
    pub(super) pid: Option<u32>,
    /// Its Unix socket, or on Windows its pipe's name
    #[arg(long, global = true, value_name = "PATH")]
    pub(super) socket: Option<PathBuf>,
    /// Speak only this version: 1.7, 1.8, 1.9 or 1.10 [default: the highest that both ends speak]
    #[arg(long, global = true, value_name = "VERSION", value_parser = crate::commands::decode::spoken_version)]
    protocol: Option<Version>,
}

/// A game that has been chosen.
pub(super) struct Game {
    pipe: Pipe,
    options: ClientOptions,
    /// Its process id, if no flag named it.
    detected_pid: Option<u32>,
}

/// Dials a game that no flag named. A restart gives it a new process id, so each dial looks again.
struct SoleGameDialer(AtomicU32);

#[async_trait]
impl LocalDialer for SoleGameDialer {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        if let [only] = Pipe::games()?[..] {
            self.0.store(only, Relaxed);
        }
        GameDialer(Pipe::of_game(self.0.load(Relaxed))).dial().await
    }
}

/// Dials the proxy of a padlink that has the game's connection, or else the game.
struct GameDialer(Pipe);

#[async_trait]
impl LocalDialer for GameDialer {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        let proxy = self.0.of_proxy();
        if let Ok(stream) = proxy.dial_own().await {
            return Ok(stream);
        }
        // Two commands that start together both find no proxy, and the game greets only one.
        let greeted = async {
            let mut stream = BufReader::new(self.0.dial().await?);
            stream.fill_buf().await?;
            Ok(Box::new(stream) as Box<dyn Stream>)
        };
        let late_proxy = async {
            loop {
                tokio::time::sleep(PROXY_POLL).await;
                if let Ok(stream) = proxy.dial_own().await {
                    return stream;
                }
            }
        };
        tokio::select! {
            stream = greeted => stream,
            stream = late_proxy => Ok(stream),
        }
    }
}

impl GameArgs {
    pub(super) fn versions(&self) -> RangeInclusive<Version> {
        self.protocol.map_or(Version::SUPPORTED, |only| only..=only)
    }

    pub(super) fn find(&self) -> anyhow::Result<Game> {
        let mut options = ClientOptions::default();
        options.versions = self.versions();
        options.process_id = self.pid;
        options.attributed_messages = true;
        let pipe = match &self.socket {
            Some(path) => Pipe::at(path),
            None => {
                let pid = match self.pid {
                    Some(pid) => pid,
                    None => sole_game()?,
                };
                options.process_id = Some(pid);
                Pipe::of_game(pid)
            }
        };
        tracing::debug!(%pipe, ?options, "the game");
        let detected_pid = options.process_id.filter(|_| self.pid.is_none());
        Ok(Game { pipe, options, detected_pid })
    }
}

fn sole_game() -> anyhow::Result<u32> {
    match &Pipe::games().context("cannot look for games. Name one with --pid")?[..] {
        [only] => Ok(*only),
        [] => bail!("no game with daRPC is running. {START_REMEDY}"),
        several => bail!("several games are running. Choose one of {several:?} with --pid"),
    }
}

const START_REMEDY: &str =
    "Start it with the daRPC DLL, or run `padlink drpc serve` for a simulated one";

impl Game {
    pub(super) async fn connect(&self) -> anyhow::Result<Client> {
        let connect = async {
            let dialer = GameDialer(self.pipe.clone());
            let dialled = tokio::time::timeout(DIAL_TIMEOUT, dialer.dial()).await;
            let stream = dialled.map_err(|_| SessionError::TimedOut)??;
            Client::connect(stream, Arc::new(SystemClock), &self.options).await
        };
        let connected = with_progress("Waiting for the game to answer", connect).await;
        connected.map_err(|error| self.explain(&error))
    }

    pub(super) fn controller(&self) -> Controller {
        let mut options = self.options.clone();
        let dialer: Box<dyn LocalDialer> = match self.detected_pid {
            Some(process_id) => {
                options.process_id = None;
                Box::new(SoleGameDialer(process_id.into()))
            }
            None => Box::new(GameDialer(self.pipe.clone())),
        };
        Controller::new(dialer, Arc::new(SystemClock), options)
    }

    /// The pipe of the game that sent `hello`, which may have restarted since it was found.
    pub(super) fn pipe_of(&self, hello: &Hello) -> Pipe {
        match self.detected_pid {
            Some(_) => Pipe::of_game(hello.process_id),
            None => self.pipe.clone(),
        }
    }

    pub(super) fn explain(&self, error: &SessionError) -> anyhow::Error {
        let remedy = match error {
            SessionError::Unsendable(error) => return anyhow!("that cannot be sent: {error}"),
            SessionError::Io(error) => match error.kind() {
                NotFound | ConnectionRefused => START_REMEDY,
                PermissionDenied => "Run this as the user who started the game",
                _ => "Check that it is still running",
            },
            SessionError::Closed => "Check that it is still running",
            SessionError::TimedOut => {
                "It serves one program at a time, so stop darpcd or any other, and resume any padlink drpc that is suspended"
            }
            SessionError::NoCommonVersion(_) => {
                "Leave out --protocol, or use a DLL from 1.7 to 1.10. While `watch` or `play` runs, only the version that it agreed can be used"
            }
            _ => "Check --pid or --socket",
        };
        anyhow!("cannot talk to the game at {}: {error}. {remedy}", self.pipe)
    }
}
