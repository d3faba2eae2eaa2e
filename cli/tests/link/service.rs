//! `padlink service`, with a script in place of `systemctl`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::TestDir;
use crate::support::{Node, failure, padlink};

const UNIT: &str = "config/systemd/user/padlink.service";
const VERSION_1: &str = include_str!("../fixtures/v1/padlink.service");

/// `systemctl` is a shell that runs `script`.
fn service(dir: &TestDir, script: &str, line: &str) -> Command {
    fs::create_dir_all(dir.path("bin")).unwrap();
    // A script that was just written cannot be run while another thread's child has it open.
    let write =
        format!("printf '#!/bin/sh\\n%s\\n' \"$0\" >{}", dir.path("bin/systemctl").display());
    assert!(Command::new("sh").args(["-c", &write, script]).status().unwrap().success());
    fs::set_permissions(dir.path("bin/systemctl"), Permissions::from_mode(0o755)).unwrap();
    let mut command = padlink(&dir.path("my 100% home"));
    command.env("PATH", dir.path("bin")).env("XDG_CONFIG_HOME", dir.path("config"));
    command.current_dir(dir.path("")).arg("service").args(line.split(' '));
    command
}

#[test]
fn the_installed_unit_runs_a_node_that_opens_pairing_only_when_asked() {
    let dir = TestDir::new();
    let line = "install use --print --json --bind 127.0.0.1 --port 0";
    let mut install = service(&dir, "echo \"$*\" >>calls", line);
    let mut install = install.stdout(Stdio::null()).spawn().unwrap();
    crate::support::eventually(|| {
        fs::read_to_string(dir.path("calls")).is_ok_and(|calls| calls.contains("enable"))
    });

    let unit = fs::read_to_string(dir.path(UNIT)).unwrap();
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    let words = shlex::split(&start.replace("%%", "%")).unwrap();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    let _node = Node::spawn(command);
    assert!(install.wait().unwrap().success());

    assert_eq!(dir.json("my 100% home", &["status"])["pairing_open"], false);
    dir.stdout("my 100% home", &["pair"]);
    assert_eq!(dir.json("my 100% home", &["status"])["pairing_open"], true);
}

#[test]
fn a_version_1_unit_is_removed_and_the_users_own_is_not() {
    let dir = TestDir::new();
    fs::create_dir_all(dir.path(UNIT).parent().unwrap()).unwrap();
    fs::write(dir.path(UNIT), VERSION_1).unwrap();
    assert!(service(&dir, "echo \"$*\" >>calls", "uninstall").status().unwrap().success());
    let calls = fs::read_to_string(dir.path("calls")).unwrap();
    assert_eq!(calls, "--user disable --now padlink.service\n--user daemon-reload\n");
    assert!(!dir.path(UNIT).exists());

    fs::write(dir.path(UNIT), "[Service]").unwrap();
    for line in ["uninstall", "install share --bind 127.0.0.1"] {
        assert!(failure(&mut service(&dir, "true", line)).contains("Move it away"));
    }
    assert_eq!(fs::read(dir.path(UNIT)).unwrap(), b"[Service]");
}

#[test]
fn status_tells_a_running_service_from_a_stopped_a_failing_and_a_missing_one() {
    let dir = TestDir::new();
    let check = |script, code, words| {
        let output = service(&dir, script, "status").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.code() == Some(code) && text.contains(words), "{text}");
    };
    check("true", 1, "No service");
    fs::create_dir_all(dir.path(UNIT).parent().unwrap()).unwrap();
    fs::write(dir.path(UNIT), VERSION_1).unwrap();
    check("echo active", 0, "is running");
    check("echo inactive", 1, "is stopped");
    check("echo activating", 1, "failing to start");
}

#[test]
fn only_an_installed_service_is_started_and_stopped() {
    let dir = TestDir::new();
    let succeeds = |line| service(&dir, "echo \"$*\" >>calls", line).status().unwrap().success();
    assert_eq!(["start", "stop"].map(succeeds), [false, true]);
    fs::create_dir_all(dir.path(UNIT).parent().unwrap()).unwrap();
    fs::write(dir.path(UNIT), VERSION_1).unwrap();
    assert_eq!(["start", "stop"].map(succeeds), [true, true]);
    let calls = fs::read_to_string(dir.path("calls")).unwrap();
    assert_eq!(calls, "--user start padlink.service\n--user stop padlink.service\n");
}

#[test]
fn a_service_that_could_not_work_is_never_written() {
    let dir = TestDir::new();
    for (script, line, remedy) in [
        ("true", "install status", "runs `share`, `use` or `up`"),
        ("true", "install share --pair", "use `padlink pair`"),
        (
            "echo No medium found >&2; exit 1",
            "install share",
            "No medium found\nRun this as yourself",
        ),
    ] {
        let message = failure(&mut service(&dir, script, line));
        assert!(message.contains(remedy) && !dir.path(UNIT).exists(), "{message}");
    }
}

#[test]
fn a_service_gets_its_password_from_a_file_or_is_refused() {
    let dir = TestDir::new();
    fs::create_dir(dir.path("my 100% home")).unwrap();
    let locked = include_str!("../fixtures/v1/identity-password.json");
    fs::write(dir.path("my 100% home/identity.json"), locked).unwrap();
    assert!(failure(&mut service(&dir, "true", "install share")).contains("--password-file FILE"));

    let mut install = service(&dir, "true", "install --dry-run share -- den");
    let unit = install.env("PADLINK_PASSWORD_FILE", "/secret").output().unwrap().stdout;
    let unit = String::from_utf8(unit).unwrap();
    assert!(unit.contains(r#""--password-file" "/secret" "--service" "--" "den""#), "{unit}");
}

#[test]
fn a_service_that_fails_to_start_is_removed_with_the_cause() {
    let dir = TestDir::new();
    // One script stands in for both programs.
    let script =
        "case \"$*\" in *Result*) echo exit-code;; *--lines*) echo 'padlink: no port';; esac";
    let mut install = service(&dir, script, "install share --bind 127.0.0.1");
    std::os::unix::fs::symlink("systemctl", dir.path("bin/journalctl")).unwrap();
    let message = failure(&mut install);
    assert!(message.contains("It said: no port") && !dir.path(UNIT).exists(), "{message}");

    let dry_run = service(&dir, "false", "install share --dry-run").output().unwrap();
    assert!(String::from_utf8(dry_run.stdout).unwrap().contains("ExecStart="));
}
