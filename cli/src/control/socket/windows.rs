//! The control socket on Windows: a named pipe that only this user can open.
//!
//! All users share one set of pipe names, so another could take a name that can be predicted. Ours
//! is random, and a file in the home gives it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use padlink_hw::system::private_pipe;
use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};
use tokio::sync::Mutex;

const NAME: &str = "control";
const ERROR_PIPE_BUSY: i32 = 231;
/// A pipe is busy between one client's arrival and the making of its next instance.
const BUSY_PAUSE: Duration = Duration::from_millis(10);
const BUSY_ATTEMPTS: usize = 500;

pub(super) type ClientStream = NamedPipeClient;
pub(super) type ServerStream = NamedPipeServer;

/// The listening pipe. Dropping it removes its file.
pub(super) struct Socket {
    /// The instance that the next client gets.
    waiting: Mutex<NamedPipeServer>,
    pipe: String,
    path: PathBuf,
}

impl Socket {
    pub(super) fn listen(home: &Path) -> io::Result<Self> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(io::Error::other)?;
        let pipe = pipe_name(&id);
        let path = home.join(NAME);
        let first = private_pipe(ServerOptions::new().first_pipe_instance(true), &pipe)?;
        fs::write(&path, hex::encode(id))?;
        Ok(Self { waiting: first.into(), pipe, path })
    }

    pub(super) async fn accept(&self) -> io::Result<ServerStream> {
        let mut waiting = self.waiting.lock().await;
        let connected = waiting.connect().await;
        let next = private_pipe(&ServerOptions::new(), &self.pipe)?;
        let stream = std::mem::replace(&mut *waiting, next);
        connected.map(|()| stream)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub(crate) async fn connect(home: &Path) -> io::Result<ClientStream> {
    let id = hex::decode(fs::read(home.join(NAME))?).map_err(|_| io::ErrorKind::NotFound)?;
    for _ in 0..BUSY_ATTEMPTS {
        match ClientOptions::new().open(pipe_name(&id)) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {}
            result => return result,
        }
        tokio::time::sleep(BUSY_PAUSE).await;
    }
    Err(io::ErrorKind::TimedOut.into())
}

fn pipe_name(id: &[u8]) -> String {
    format!(r"\\.\pipe\padlink-{}", hex::encode(id))
}
