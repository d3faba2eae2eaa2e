//! `padlink service`, with a script in place of `systemctl`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::Desk;
use crate::support::{Node, failure, padlink};

const UNIT: &str = "config/systemd/user/padlink.service";
const VERSION_1: &str = include_str!("../fixtures/v1/padlink.service");

/// `systemctl` is a shell that runs `script`.
fn service(desk: &Desk, script: &str, line: &str) -> Command {
    fs::create_dir_all(desk.path("bin")).unwrap();
    // A script that was just written cannot be run while another thread's child has it open.
    let write =
        format!("printf '#!/bin/sh\\n%s\\n' \"$0\" >{}", desk.path("bin/systemctl").display());
    assert!(Command::new("sh").args(["-c", &write, script]).status().unwrap().success());
    fs::set_permissions(desk.path("bin/systemctl"), Permissions::from_mode(0o755)).unwrap();
    let mut command = padlink(&desk.path("my 100% home"));
    command.env("PATH", desk.path("bin")).env("XDG_CONFIG_HOME", desk.path("config"));
    command.current_dir(desk.path("")).arg("service").args(line.split(' '));
    command
}

#[test]
fn the_installed_unit_runs_a_node_that_opens_pairing_only_when_asked() {
    let desk = Desk::new();
    let line = "install use --print --json --bind 127.0.0.1 --port 0";
    let mut install = service(&desk, "echo \"$*\" >>calls", line);
    let mut install = install.stdout(Stdio::null()).spawn().unwrap();
    crate::support::eventually(|| {
        fs::read_to_string(desk.path("calls")).is_ok_and(|it| it.contains("enable"))
    });

    let unit = fs::read_to_string(desk.path(UNIT)).unwrap();
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    let words = shlex::split(&start.replace("%%", "%")).unwrap();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    let _node = Node::spawn(command);
    assert!(install.wait().unwrap().success());

    assert_eq!(desk.json("my 100% home", &["status"])["pairing_open"], false);
    desk.words("my 100% home", &["pair"]);
    assert_eq!(desk.json("my 100% home", &["status"])["pairing_open"], true);
}

#[test]
fn a_version_1_unit_is_removed_and_the_users_own_is_not() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path(UNIT).parent().unwrap()).unwrap();
    fs::write(desk.path(UNIT), VERSION_1).unwrap();
    assert!(service(&desk, "echo \"$*\" >>calls", "uninstall").status().unwrap().success());
    let calls = fs::read_to_string(desk.path("calls")).unwrap();
    assert_eq!(calls, "--user disable --now padlink.service\n--user daemon-reload\n");
    assert!(!desk.path(UNIT).exists());

    fs::write(desk.path(UNIT), "[Service]").unwrap();
    for line in ["uninstall", "install share --bind 127.0.0.1"] {
        assert!(failure(&mut service(&desk, "true", line)).contains("Move it away"));
    }
    assert_eq!(fs::read(desk.path(UNIT)).unwrap(), b"[Service]");
}

#[test]
fn a_service_that_could_not_work_is_never_written() {
    let desk = Desk::new();
    for (script, line, remedy) in [
        ("true", "install status", "runs `share`, `use` or `up`"),
        ("true", "install share --pair", "use `padlink pair`"),
        (
            "echo No medium found >&2; exit 1",
            "install share",
            "No medium found\nRun this as yourself",
        ),
    ] {
        let message = failure(&mut service(&desk, script, line));
        assert!(message.contains(remedy) && !desk.path(UNIT).exists(), "{message}");
    }
}

#[test]
fn a_service_gets_its_password_from_a_file_or_is_refused() {
    let desk = Desk::new();
    fs::create_dir(desk.path("my 100% home")).unwrap();
    let locked = include_str!("../fixtures/v1/identity-password.json");
    fs::write(desk.path("my 100% home/identity.json"), locked).unwrap();
    assert!(failure(&mut service(&desk, "true", "install share")).contains("--password-file FILE"));

    let mut install = service(&desk, "true", "install --dry-run share -- den");
    let unit = install.env("PADLINK_PASSWORD_FILE", "/secret").output().unwrap().stdout;
    let unit = String::from_utf8(unit).unwrap();
    assert!(unit.contains(r#""--password-file" "/secret" "--service" "--" "den""#), "{unit}");
}
