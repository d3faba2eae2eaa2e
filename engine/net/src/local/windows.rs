//! Local streams on Windows named pipes.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{LocalListener, Stream};
use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};
use tokio::sync::Mutex;

const ERROR_PIPE_BUSY: i32 = 231;
const BUSY_PAUSE: Duration = Duration::from_millis(20);

/// A path that is already absolute stays as it is.
pub(super) fn resolve(path: PathBuf) -> PathBuf {
    directory().join(path)
}

pub(super) fn directory() -> PathBuf {
    r"\\.\pipe\".into()
}

/// Always true, because a pipe disappears with its program.
pub(super) fn is_running(_process_id: u32) -> bool {
    true
}

/// The game's pipe has one instance, so this waits for as long as another controller has it.
pub(super) async fn connect(path: &Path) -> io::Result<NamedPipeClient> {
    loop {
        match ClientOptions::new().open(path) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {}
            result => return result,
        }
        tokio::time::sleep(BUSY_PAUSE).await;
    }
}

pub(super) struct Listener {
    /// The instance that the next client gets.
    waiting: Mutex<NamedPipeServer>,
    path: PathBuf,
}

impl Listener {
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        match ServerOptions::new().first_pipe_instance(true).create(path) {
            Ok(first) => Ok(Self { waiting: first.into(), path: path.to_owned() }),
            // That is how Windows says that this instance would not be the first.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(io::ErrorKind::AddrInUse.into())
            }
            Err(error) => Err(error),
        }
    }
}

#[async_trait]
impl LocalListener for Listener {
    async fn accept(&self) -> io::Result<Box<dyn Stream>> {
        let mut waiting = self.waiting.lock().await;
        loop {
            let connected = waiting.connect().await;
            let stream = std::mem::replace(&mut *waiting, ServerOptions::new().create(&self.path)?);
            if connected.is_ok() {
                return Ok(Box::new(stream));
            }
        }
    }
}
