//! `usbip.exe`. The driver's own interface changes with each release, and this does not.

use std::io::{self, Read};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::export::{Export, Record};
use super::version;
use crate::Error;

/// Far longer than any of its commands takes.
const TIMEOUT: Duration = Duration::from_secs(20);
pub(super) const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// An installed usbip-win2 that is safe to use.
#[derive(Clone)]
pub(crate) struct Usbip {
    path: PathBuf,
    version: String,
}

/// One run of it. Dropping it ends that.
pub(super) struct Run {
    child: Child,
    started: Instant,
}

impl Usbip {
    /// Looks where its installer puts it, and then on the `PATH`.
    pub(crate) fn find() -> Result<Self, Error> {
        let usual = env::var_os("ProgramFiles").map(|it| Path::new(&it).join("USBip"));
        let search_path = env::var_os("PATH").unwrap_or_default();
        let directories = usual.into_iter().chain(env::split_paths(&search_path));
        let mut paths = directories.filter(|it| it.is_absolute()).map(|it| it.join("usbip.exe"));
        let path = paths.find(|path| path.is_file()).ok_or(Error::UsbipMissing)?;
        let printed = Run::start(&path, &["--version"]).and_then(Run::finish).map_err(explain)?;
        let version = version::check(&printed)?;
        // This lists what is attached, and so fails until the driver is running.
        Run::start(&path, &["port"]).and_then(Run::finish).map_err(explain)?;
        Ok(Self { path, version })
    }

    /// Such as `0.9.8.1`.
    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// Stops the driver from redialling the devices of a padlink that crashed.
    pub(crate) fn end_leftover_retries(&self) {
        for record in Record::leftovers(&records_directory()) {
            self.end_retries(&record.export);
        }
    }

    /// Has the driver dial `export`, once. The run prints the number of the hub's port.
    pub(super) fn attach(&self, export: &Export) -> io::Result<Run> {
        self.start_for(export, &["--once", "--terse"])
    }

    pub(super) fn end_retries(&self, export: &Export) {
        log_failure(self.start_for(export, &["--stop"]).and_then(Run::finish));
    }

    /// Port 0 would detach every program's devices, so the type rules it out.
    pub(super) fn detach(&self, hub_port: std::num::NonZeroU16) {
        let run = Run::start(&self.path, &["detach", "-p", &hub_port.to_string()]);
        log_failure(run.and_then(Run::finish));
    }

    fn start_for(&self, export: &Export, options: &[&str]) -> io::Result<Run> {
        let tcp_port = export.tcp_port.to_string();
        let place = ["--tcp-port", &tcp_port, "attach", "-r", "127.0.0.1", "-b", &export.bus_id];
        Run::start(&self.path, &[&place, options].concat())
    }
}

impl Run {
    fn start(path: &Path, arguments: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(path);
        // With a console of its own, it also outlives the Ctrl-C that it is cleaning up after.
        command.args(arguments).creation_flags(CREATE_NO_WINDOW);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { child: command.spawn()?, started: Instant::now() })
    }

    /// What it printed, if it has ended well. It must not be asked again after that.
    pub(super) fn poll(&mut self) -> io::Result<Option<String>> {
        match self.child.try_wait()? {
            Some(status) if status.success() => Ok(Some(text_of(self.child.stdout.take()))),
            Some(status) => {
                let said = text_of(self.child.stderr.take());
                Err(io::Error::other(format!("{} ({status})", said.trim())))
            }
            None if self.started.elapsed() > TIMEOUT => Err(io::Error::other("it did not finish")),
            None => Ok(None),
        }
    }

    pub(super) fn finish(mut self) -> io::Result<String> {
        loop {
            if let Some(printed) = self.poll()? {
                return Ok(printed);
            }
            thread::sleep(CHECK_INTERVAL);
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.child.kill().ok();
    }
}

/// On Windows, the temporary folder is this user's own.
pub(super) fn records_directory() -> PathBuf {
    env::temp_dir().join("padlink-usbip")
}

pub(super) fn explain(error: io::Error) -> Error {
    Error::Usb(format!("usbip.exe: {error}. If usbip-win2 is newly installed, restart Windows"))
}

fn text_of(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    pipe.and_then(|mut pipe| pipe.read_to_end(&mut bytes).ok());
    String::from_utf8_lossy(&bytes).into_owned()
}

fn log_failure(outcome: io::Result<String>) {
    if let Err(error) = outcome {
        tracing::debug!("usbip.exe: {error}");
    }
}
