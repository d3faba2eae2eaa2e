//! Streams between programs on one computer: named pipes on Windows, and Unix sockets elsewhere.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::path::PathBuf;
use std::{fmt, fs, io};

use async_trait::async_trait;
use padlink_core::{LocalDialer, LocalListener, Stream};

/// The game's DLL names its pipe with this and its process id.
const GAME_PREFIX: &str = "da-rpc-";

/// Where a daRPC endpoint listens. As a [`LocalDialer`], it connects there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipe(PathBuf);

impl Pipe {
    /// The Unix socket at `path`, or on Windows the pipe `\\.\pipe\PATH`.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(os::resolve(path.into()))
    }

    /// The pipe of the game with this process id. On Unix, where only simulated games run, it is in
    /// `XDG_RUNTIME_DIR` or else the temporary directory.
    pub fn of_game(process_id: u32) -> Self {
        Self(os::directory().join(format!("{GAME_PREFIX}{process_id}")))
    }

    /// The process ids of the games that are listening, in order.
    pub fn games() -> io::Result<Vec<u32>> {
        let process_id = |entry: io::Result<fs::DirEntry>| {
            entry.ok()?.file_name().to_str()?.strip_prefix(GAME_PREFIX)?.parse().ok()
        };
        let named = fs::read_dir(os::directory())?.filter_map(process_id);
        let mut games: Vec<u32> = named.filter(|&id| os::is_running(id)).collect();
        games.sort_unstable();
        Ok(games)
    }

    /// Takes this user's connections until the result is dropped. It fails with
    /// [`io::ErrorKind::AddrInUse`] if another program is listening, and needs a tokio runtime.
    pub fn listen(&self) -> io::Result<impl LocalListener + use<>> {
        os::Listener::bind(&self.0)
    }
}

#[async_trait]
impl LocalDialer for Pipe {
    async fn dial(&self) -> io::Result<Box<dyn Stream>> {
        Ok(Box::new(os::connect(&self.0).await?))
    }
}

impl fmt::Display for Pipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(out)
    }
}
