//! The commands that serve and open the pages. `ci/pages` drives the pages themselves.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::TestDir;
use crate::support::{Node, eventually, failure, node_command, padlink};

/// The address in a link, and its secret.
fn split(url: &str) -> (&str, &str) {
    url.trim().strip_prefix("http://").unwrap().split_once("/#").unwrap()
}

fn front_page(url: &str) -> String {
    let (address, _) = split(url);
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET / HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

/// A user's desktop, whose browser only notes what it is given. Dropping it stops any node.
struct Desktop(TestDir);

impl Desktop {
    fn new(settings: &str) -> Self {
        let dir = TestDir::new();
        fs::create_dir(dir.path("den")).unwrap();
        let settings = format!("bind = \"127.0.0.1\"\n{settings}");
        fs::write(dir.path("den/settings.toml"), settings).unwrap();
        let browser = dir.path("browser");
        fs::write(&browser, "#!/bin/sh\necho \"$1\" >\"$0.new\" && mv \"$0.new\" \"$0.url\"\n")
            .unwrap();
        fs::set_permissions(browser, fs::Permissions::from_mode(0o755)).unwrap();
        Self(dir)
    }

    /// Runs `padlink ARGS` as the child of a program called `parent`, and returns its exit status.
    fn run_from(&self, parent: &str, args: &str) -> Option<i32> {
        let shell = self.0.path(parent);
        std::os::unix::fs::symlink("/bin/sh", &shell).ok();
        let mut command = Command::new(shell);
        command.args(["-c", &format!("\"$0\" {args}; exit $?"), env!("CARGO_BIN_EXE_padlink")]);
        command.env("PADLINK_HOME", self.0.path("den")).env("BROWSER", self.0.path("browser"));
        command.env("DISPLAY", ":99").output().unwrap().status.code()
    }

    fn take_opened(&self) -> String {
        let noted = self.0.path("browser.url");
        eventually(|| noted.exists());
        let url = fs::read_to_string(&noted).unwrap();
        fs::remove_file(noted).unwrap();
        url
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        padlink(&self.0.path("den")).arg("stop").output().ok();
    }
}

#[test]
fn the_pad_page_is_turned_on_renewed_and_turned_off_while_the_node_runs() {
    let dir = TestDir::new();
    let node = dir.owner();
    assert!(failure(padlink(&dir.path("den")).arg("web")).contains("padlink set web true"));

    dir.stdout("den", &["set", "web", "0"]);
    let url = node.next("web")["url"].as_str().unwrap().to_owned();
    assert!(front_page(&url).starts_with("HTTP/1.1 200"));
    assert!(dir.stdout("den", &["web"]).contains(&url));

    let renewed = dir.json("den", &["web", "--renew"])["url"].clone();
    assert_eq!(node.next("web")["url"], renewed);
    let [old, new] = [&url, renewed.as_str().unwrap()].map(split);
    assert!(old.0 == new.0 && old.1 != new.1, "{old:?} {new:?}");
    for command in ["log", "status"] {
        assert!(!dir.json("den", &[command]).to_string().contains(new.1), "{command} has it");
    }

    dir.stdout("den", &["set", "web", "false"]);
    assert!(dir.json("den", &["status"])["web_port"].is_null());
    assert!(TcpStream::connect(new.0).is_err());
}

#[test]
fn a_port_that_is_taken_is_named_and_a_running_page_stays() {
    let dir = TestDir::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let flag = format!("--web={port}");
    let message = failure(&mut node_command(&dir.path("den"), &["use", "--print", &flag]));
    assert!(message.contains(&format!("TCP port {port}")) && message.contains("--web=PORT"));

    let node = Node::start(&dir.path("den"), &["use", "--print", "--web=0"]);
    let url = node.next("web")["url"].clone();
    assert!(failure(padlink(&dir.path("den")).args(["set", "web", &port])).contains(&port));
    assert_eq!(dir.json("den", &["web"])["url"], url);
}

#[cfg(target_os = "linux")]
#[test]
fn a_double_click_starts_a_node_and_the_next_finds_it() {
    let desktop = Desktop::new("port = 0\nprint = true");
    assert_eq!(desktop.run_from("nautilus", ""), Some(0));
    let url = desktop.take_opened();
    assert!(front_page(&url).contains("/control/"));
    assert_eq!(desktop.0.json("den", &["status"])["pairing_open"], false);

    assert_eq!(desktop.run_from("dolphin", ""), Some(0));
    assert_eq!(desktop.take_opened(), url);
}

#[test]
fn a_script_gets_the_usage_and_ui_alone_starts_nothing() {
    let desktop = Desktop::new("port = 0\nprint = true");
    assert_eq!(desktop.run_from("script", ""), Some(2));
    let message = failure(padlink(&desktop.0.path("den")).args(["ui", "--json"]));
    assert!(message.contains("padlink ui --start"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_launcher_that_cannot_start_a_node_shows_why() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let desktop = Desktop::new(&format!("port = {port}\nprint = true"));
    assert_eq!(desktop.run_from("launcher", "ui --start"), Some(1));
    let shown = desktop.take_opened();
    let text = fs::read_to_string(shown.trim().strip_prefix("file://").unwrap()).unwrap();
    assert!(text.contains(&format!("cannot listen on TCP port {port}")), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_launcher_with_no_browser_fails_and_keeps_the_secret_out_of_the_system_s_log() {
    let desktop = Desktop::new("port = 0\nprint = true");
    let mut launcher = padlink(&desktop.0.path("den"));
    let output =
        launcher.args(["ui", "--start"]).env_clear().env("PATH", "/none").output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("no browser could be started") && !said.contains('#'), "{said}");
}
