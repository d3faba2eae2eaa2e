//! Local streams on Unix sockets, which only this user and root may connect to.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use padlink_core::{LocalListener, Stream};
use rustix::process::{Pid, geteuid, test_kill_process};
use tokio::net::{UnixListener, UnixStream};

pub(super) fn resolve(path: PathBuf) -> PathBuf {
    path
}

pub(super) fn directory() -> PathBuf {
    let runtime = std::env::var_os("XDG_RUNTIME_DIR").filter(|path| !path.is_empty());
    runtime.map_or_else(std::env::temp_dir, PathBuf::from)
}

/// The process is checked, because a socket's file outlives a program that was killed.
pub(super) fn is_running(process_id: u32) -> bool {
    let process = process_id.try_into().ok().and_then(Pid::from_raw);
    process.is_some_and(|process| test_kill_process(process).is_ok())
}

pub(super) async fn connect(path: &Path) -> io::Result<UnixStream> {
    UnixStream::connect(path).await
}

/// Whether the other end is this user or root.
pub(super) fn is_trusted(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| [0, geteuid().as_raw()].contains(&peer.uid()))
}

pub(super) struct Listener {
    socket: UnixListener,
    path: PathBuf,
}

impl Listener {
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        if is_abandoned(path) {
            fs::remove_file(path)?;
        }
        let listener = Self { socket: UnixListener::bind(path)?, path: path.to_owned() };
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(listener)
    }
}

/// Whether `path` is a socket on which nobody listens.
fn is_abandoned(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket())
        && std::os::unix::net::UnixStream::connect(path)
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}

#[async_trait]
impl LocalListener for Listener {
    /// The file's mode is set only after it exists, so the user is checked too.
    async fn accept(&self) -> io::Result<Box<dyn Stream>> {
        loop {
            let (stream, _) = self.socket.accept().await?;
            if is_trusted(&stream) {
                return Ok(Box::new(stream));
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
