//! The service as a launchd agent, on macOS.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::manager::{Manager, State, failure_in, write_file};
use super::plan::{Launch, as_text};
use crate::home::read_text;

const LABEL: &str = "padlink";
const MARK: &str = "<!-- padlink's agent, format 1. `padlink service install` replaces it. -->";
/// launchd gives a program 20 s to end.
const STOP_TIMEOUT: Duration = Duration::from_secs(25);
const STOP_POLL: Duration = Duration::from_millis(100);

/// Runs `launchctl`, and returns what it printed.
type Launchctl = Box<dyn Fn(&[&str]) -> anyhow::Result<String>>;

pub(super) struct Launchd {
    agent: PathBuf,
    log: PathBuf,
    /// launchd's name for this user's login session.
    domain: String,
    launchctl: Launchctl,
}

impl Launchd {
    pub(super) fn new(user_home: &Path) -> Self {
        Self {
            agent: user_home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
            log: user_home.join("Library/Logs/padlink.log"),
            domain: format!("gui/{}", rustix::process::getuid().as_raw()),
            launchctl: Box::new(launchctl),
        }
    }

    fn target(&self) -> String {
        format!("{}/{LABEL}", self.domain)
    }

    /// What launchd says of the agent, if it has loaded it.
    fn report(&self) -> Option<String> {
        (self.launchctl)(&["print", &self.target()]).ok()
    }
}

impl Manager for Launchd {
    fn define(&self, launch: &Launch) -> anyhow::Result<String> {
        let mut words = format!("    {}\n", string(as_text(&launch.program)?)?);
        for arg in &launch.args {
            words += &format!("    {}\n", string(arg)?);
        }
        let directory = string(as_text(&launch.directory)?)?;
        let log = string(as_text(&self.log)?)?;
        // Unless it is called interactive, macOS slows an agent's timers and disk.
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
{MARK}
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>
{words}  </array>
  <key>WorkingDirectory</key>{directory}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>5</integer>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>{log}
  <key>StandardErrorPath</key>{log}
</dict>
</plist>
"#
        ))
    }

    fn check_available(&self) -> anyhow::Result<()> {
        (self.launchctl)(&["print", &self.domain]).map(drop)
    }

    /// Fails for an agent of the user's own, which is never touched.
    fn is_installed(&self) -> anyhow::Result<bool> {
        let Some(text) = read_text(&self.agent)? else { return Ok(false) };
        ensure!(
            text.contains(MARK),
            "{} was not written by this padlink. Move it away first",
            self.agent.display()
        );
        Ok(true)
    }

    fn install(&self, definition: &str) -> anyhow::Result<()> {
        // An earlier service's error must not be taken for this one's.
        write_file(&self.log, "")?;
        write_file(&self.agent, definition)?;
        (self.launchctl)(&["enable", &self.target()])?;
        self.start()
    }

    fn start(&self) -> anyhow::Result<()> {
        match self.report() {
            Some(_) => (self.launchctl)(&["kickstart", &self.target()]).map(drop),
            None => (self.launchctl)(&["bootstrap", &self.domain, as_text(&self.agent)?]).map(drop),
        }
    }

    async fn stop(&self) -> anyhow::Result<()> {
        if self.report().is_none() {
            return Ok(());
        }
        // It may return, even with an error, while the agent is still on its way out.
        let outcome = (self.launchctl)(&["bootout", &self.target()]);
        let deadline = Instant::now() + STOP_TIMEOUT;
        while self.report().is_some() {
            if Instant::now() >= deadline {
                outcome?;
                anyhow::bail!("the service has not stopped. See {}", self.log.display());
            }
            tokio::time::sleep(STOP_POLL).await;
        }
        Ok(())
    }

    async fn uninstall(&self) -> anyhow::Result<()> {
        self.stop().await?;
        let path = &self.agent;
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
    }

    fn state(&self) -> anyhow::Result<State> {
        Ok(self.report().map_or(State::Stopped, |report| state_in(&report)))
    }

    fn last_failure(&self) -> String {
        let log = fs::read(&self.log).unwrap_or_default();
        failure_in(&log, &format!("see {}", self.log.display()))
    }
}

/// Reads what `launchctl print` says. The agent's own lines come before those of its parts.
fn state_in(report: &str) -> State {
    let value = |name: &str| {
        report.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "))
    };
    let has_failed = value("last terminating signal").is_some()
        || value("last exit code").is_some_and(|code| !matches!(code, "0" | "(never exited)"));
    match value("state") {
        Some("running") => State::Running,
        _ if has_failed => State::Failing,
        _ => State::Stopped,
    }
}

fn string(text: &str) -> anyhow::Result<String> {
    ensure!(
        !text.contains(char::is_control),
        "{text:?} has a control character, which an agent cannot hold"
    );
    Ok(format!("<string>{}</string>", quick_xml::escape::escape(text)))
}

fn launchctl(args: &[&str]) -> anyhow::Result<String> {
    tracing::debug!(?args, "running launchctl");
    let output = Command::new("/bin/launchctl").args(args).output();
    let output = output.context("cannot run launchctl")?;
    ensure!(
        output.status.success(),
        "`launchctl {}` failed: {}\nRun this as yourself while logged in at the screen, not through sudo",
        args.join(" "),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::*;

    fn launch(arg: &str) -> Launch {
        let program = "/my pad/padlink".into();
        Launch { program, args: vec![arg.into()], directory: "/".into(), home: "/home".into() }
    }

    /// A launchd that has the agent loaded between a `bootstrap` and a `bootout`, and its calls
    /// other than `print`.
    fn pretend(user_home: &Path) -> (Launchd, Rc<RefCell<Vec<String>>>) {
        let calls = Rc::new(RefCell::new(Vec::<String>::new()));
        let seen = calls.clone();
        let launchctl = move |args: &[&str]| {
            let mut calls = seen.borrow_mut();
            if args[0] != "print" {
                calls.push(args[..2].join(" "));
                return Ok(String::new());
            }
            let last = calls.iter().rfind(|call| call.starts_with("boot"));
            ensure!(last.is_some_and(|call| call.starts_with("bootstrap")), "no such service");
            Ok("\tstate = running\n".into())
        };
        let launchctl = Box::new(launchctl);
        (Launchd { domain: "gui/501".into(), launchctl, ..Launchd::new(user_home) }, calls)
    }

    #[test]
    fn no_argument_can_end_its_element() {
        let launchd = Launchd::new(Path::new("/Users/kim"));
        let agent = launchd.define(&launch("</string>&")).unwrap();
        let words = "<string>/my pad/padlink</string>\n    <string>&lt;/string&gt;&amp;</string>\n";
        assert!(agent.contains(words), "{agent}");
        assert!(launchd.define(&launch("den\u{1}")).is_err());
    }

    #[tokio::test]
    async fn an_agent_is_loaded_stopped_started_and_removed() {
        let user_home = tempfile::tempdir().unwrap();
        let (launchd, calls) = pretend(user_home.path());
        launchd.install(&launchd.define(&launch("share")).unwrap()).unwrap();
        assert!(launchd.is_installed().unwrap());
        assert_eq!(launchd.state().unwrap(), State::Running);

        launchd.start().unwrap();
        launchd.stop().await.unwrap();
        assert_eq!(launchd.state().unwrap(), State::Stopped);
        launchd.uninstall().await.unwrap();
        assert!(!launchd.is_installed().unwrap());
        let expected = [
            "enable gui/501/padlink",
            "bootstrap gui/501",
            "kickstart gui/501/padlink",
            "bootout gui/501/padlink",
        ];
        assert_eq!(*calls.borrow(), expected);
    }

    #[test]
    fn the_users_own_agent_is_left_alone() {
        let user_home = tempfile::tempdir().unwrap();
        let launchd = Launchd::new(user_home.path());
        write_file(&launchd.agent, "<plist/>").unwrap();
        assert!(launchd.is_installed().unwrap_err().to_string().contains("Move it away"));
    }

    #[test]
    fn an_agent_that_is_not_running_is_failing_only_after_an_error() {
        for (state, last, expected) in [
            ("running", "last exit code = 1", State::Running),
            ("xpcproxy", "last exit code = (never exited)", State::Stopped),
            ("not running", "last exit code = 0", State::Stopped),
            ("spawn scheduled", "last exit code = 78: EX_CONFIG", State::Failing),
            ("spawn scheduled", "last terminating signal = Abort trap: 6", State::Failing),
        ] {
            let report = format!("gui/501/padlink = {{\n\tstate = {state}\n\t{last}\n}}");
            assert_eq!(state_in(&report), expected, "{report}");
        }
    }

    #[test]
    fn an_agent_of_format_1_is_what_is_written_and_is_known_for_ours() {
        let fixture = include_str!("../../../tests/fixtures/v1/padlink.plist");
        assert_eq!(
            Launchd::new(Path::new("/Users/kim")).define(&launch("share")).unwrap(),
            fixture
        );
        let user_home = tempfile::tempdir().unwrap();
        let launchd = Launchd::new(user_home.path());
        write_file(&launchd.agent, fixture).unwrap();
        assert!(launchd.is_installed().unwrap());
    }
}
