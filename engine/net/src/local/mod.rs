//! Streams between programs on one computer: named pipes on Windows, and Unix sockets elsewhere.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fmt, fs, io};

use async_trait::async_trait;
use padlink_core::{LocalDialer, LocalListener, Stream};

/// The game's DLL names its pipe with this and its process id.
const GAME_PREFIX: &str = "da-rpc-";
const PROXY_PREFIX: &str = "padlink-proxy-";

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

    /// Where the controller that has this pipe serves its proxy, for others to share its connection.
    pub fn of_proxy(&self) -> Self {
        // A prefix, so that no program that lists the games' pipes takes it for one.
        let mut name = OsString::from(PROXY_PREFIX);
        name.push(self.0.file_name().unwrap_or_default());
        Self(self.0.with_file_name(name))
    }

    /// Connects only if the listener is this user's. On Windows, where that is not checked, it is the
    /// same as dialling.
    pub async fn dial_own(&self) -> io::Result<Box<dyn Stream>> {
        let stream = os::connect(&self.0).await?;
        #[cfg(unix)]
        if !os::is_trusted(&stream) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(Box::new(stream))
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
