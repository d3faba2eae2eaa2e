//! The control socket on Unix: where it is, and who may open it.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tokio::net::{UnixListener, UnixStream};

const NAME: &str = "control";

pub(super) type ClientStream = UnixStream;
pub(super) type ServerStream = UnixStream;

/// The listening socket. Dropping it removes its file.
pub(super) struct Socket {
    listener: UnixListener,
    path: PathBuf,
}

impl Socket {
    /// The caller holds the home's lock, so any socket that is there was left by a crash.
    pub(super) fn listen(home: &Path) -> io::Result<Self> {
        let path = home.join(NAME);
        fs::remove_file(&path).ok();
        let listener = UnixListener::bind(short_path(home, &File::open(home)?))?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        Ok(Self { listener, path })
    }

    /// The next client. The file's mode is set only after it exists, so the user is checked too.
    pub(super) async fn accept(&self) -> io::Result<UnixStream> {
        let (stream, _) = self.listener.accept().await?;
        let user = stream.peer_cred()?.uid();
        if user != 0 && user != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(stream)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub(crate) async fn connect(home: &Path) -> io::Result<UnixStream> {
    let directory = File::open(home)?;
    UnixStream::connect(short_path(home, &directory)).await
}

/// A socket's path must fit in about 100 bytes, which a home's need not. Linux can go through the
/// open directory instead.
fn short_path(home: &Path, directory: &File) -> PathBuf {
    if cfg!(target_os = "linux") {
        format!("/proc/self/fd/{}/{NAME}", directory.as_raw_fd()).into()
    } else {
        home.join(NAME)
    }
}
