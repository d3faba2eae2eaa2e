//! Computers, and the switches between them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::namespace::Namespace;
use crate::support::{Fifo, Node};

/// An Ethernet switch. Each computer's interface to it has the switch's name.
pub struct Switch {
    name: &'static str,
    namespace: Namespace,
}

impl Switch {
    pub fn new(name: &'static str) -> Self {
        let namespace = Namespace::new();
        namespace.run("ip link add name switch up type bridge");
        Self { name, namespace }
    }

    /// A new computer on this switch.
    pub fn computer(&self, name: &'static str, address: &str) -> Computer {
        let computer = Computer::new(name);
        self.connect(&computer, address);
        computer
    }

    /// Gives `computer` an interface here, with `address` and its prefix length.
    pub fn connect(&self, computer: &Computer, address: &str) {
        let port = computer.name;
        let interface = self.name;
        let pid = computer.namespace.pid();
        self.namespace.run(&format!(
            "ip link add name {port} up master switch type veth peer name {interface} netns {pid}"
        ));
        computer.add_address(interface, address);
        computer.run(&format!("ip link set dev {interface} up"));
    }

    /// Stops these computers from reaching each other here, as a VPN's clients cannot.
    pub fn isolate(&self, computers: &[&Computer]) {
        for Computer { name, .. } in computers {
            self.namespace.run(&format!("ip link set dev {name} type bridge_slave isolated on"));
        }
    }
}

/// A namespace with a name, a home and a FIFO to feed a pad from.
pub struct Computer {
    pub name: &'static str,
    pub fifo: Fifo,
    namespace: Namespace,
    directory: TempDir,
}

impl Computer {
    /// One that is on no network.
    pub fn new(name: &'static str) -> Self {
        let directory = TempDir::new().unwrap();
        let fifo = Fifo::new(directory.path().join("pad"));
        Self { name, fifo, namespace: Namespace::new(), directory }
    }

    /// Starts `share`, `use` or `up`, with the FIFO and `--print` in place of devices.
    pub fn start(&self, args: &[&str]) -> Node {
        self.start_as(self.name, args)
    }

    /// As [`Self::start`], for another user of this computer.
    pub fn start_as(&self, name: &str, args: &[&str]) -> Node {
        let mut command = self.padlink(name, args);
        command.args(["--name", name, "--print"]);
        if args[0] != "use" {
            command.args(["--feed", self.fifo.arg()]);
        }
        Node::spawn(command)
    }

    /// Runs a command such as `status`, and returns the last JSON value that it printed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.padlink(self.name, args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().last().unwrap().unwrap()
    }

    /// Runs a system command here.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.namespace.run(line)
    }

    /// A program to run here.
    pub fn command(&self, program: &str) -> Command {
        self.namespace.command(program)
    }

    /// See [`Namespace::run_inside`].
    pub fn run_inside<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.namespace.run_inside(work)
    }

    /// `address` has its prefix length.
    pub fn add_address(&self, interface: &str, address: &str) {
        let usable_at_once = if address.contains(':') { "nodad" } else { "" };
        self.run(&format!("ip address add {address} dev {interface} {usable_at_once}"));
    }

    /// Adds these nftables rules.
    #[track_caller]
    pub fn load_firewall(&self, rules: &str) {
        let file = self.directory.path().join("rules.nft");
        fs::write(&file, format!("{rules}\n")).unwrap();
        self.run(&format!("nft --file {}", file.display()));
    }

    pub fn home(&self) -> PathBuf {
        self.directory.path().join(self.name)
    }

    /// Takes the identity and any pairings of `original`.
    pub fn copy_home_from(&self, original: &Self) {
        fs::create_dir(self.home()).unwrap();
        for entry in fs::read_dir(original.home()).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "json") {
                fs::copy(&path, self.home().join(path.file_name().unwrap())).unwrap();
            }
        }
    }

    /// Replaces `settings.toml`.
    pub fn write_settings(&self, settings: &str) {
        fs::create_dir_all(self.home()).unwrap();
        fs::write(self.home().join("settings.toml"), settings).unwrap();
    }

    /// The binary with `--json`, in the home of `user`.
    pub fn padlink(&self, user: &str, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_padlink"));
        command.arg("--home").arg(self.directory.path().join(user)).args(args).arg("--json");
        command
    }
}
