//! The priority that a node's threads get from the real scheduler and the real rtkit, and keep.

use std::collections::BTreeMap;
use std::fs;
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use padlink_core::sync::Mutex;
use serde_json::Value;
use tempfile::TempDir;

use crate::consumer::feed_link::under;
use crate::support::{Node, node_command, padlink};
use crate::user::shell;
use crate::wait;

const AS_ROOT: &[&str] = &["env"];
const UNPRIVILEGED: &[&str] = &["setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"];
/// In a thread's `stat`, counted from the field after its name.
const PRIORITY_FIELD: usize = 15;

/// A consumer that nobody has linked with.
struct Lone {
    node: Node,
    home: TempDir,
    wrapper: &'static [&'static str],
}

impl Lone {
    fn start(wrapper: &'static [&'static str], settings: &str) -> Self {
        let home = TempDir::new().unwrap();
        fs::write(home.path().join("settings.toml"), settings).unwrap();
        let node = Node::spawn(under(wrapper, &node_command(home.path(), &["use", "--print"])));
        Self { node, home, wrapper }
    }

    fn json(&self, arguments: &str) -> Value {
        let mut command = padlink(self.home.path());
        let output = under(self.wrapper, command.args(arguments.split(' '))).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    #[track_caller]
    fn wait_for(&self, priority: &str, levels: [u8; 4]) {
        let levels_now = || {
            let threads = fs::read_dir(format!("/proc/{}/task", self.node.id())).unwrap();
            let named =
                BTreeMap::from_iter(threads.filter_map(|it| name_and_level(&it.ok()?.path())));
            ["priority", "datagrams", "timers", "padlink"]
                .map(|it| named.get(it).copied().unwrap_or(0))
        };
        wait::until("the threads' levels", levels, levels_now);
        wait::until("the status", priority.into(), || {
            self.json("status --json")["priority"].take()
        });
    }

    fn doctor(&self) -> Value {
        let mut report = self.json("doctor --json --bind 127.0.0.1 --port 0");
        let mut checks = report["checks"].as_array_mut().unwrap().iter_mut();
        checks.find(|check| check["name"] == "priority").unwrap().take()
    }
}

/// A thread's name, and the real-time level at which it runs now. That is 0 for an ordinary one.
fn name_and_level(thread: &Path) -> Option<(String, u8)> {
    let stat = fs::read_to_string(thread.join("stat")).ok()?;
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let priority: i32 = fields.split(' ').nth(PRIORITY_FIELD)?.parse().ok()?;
    Some((name.to_owned(), (-1 - priority).try_into().unwrap_or(0)))
}

/// The system bus, polkit and rtkit, until this is dropped.
pub struct DesktopServices(Vec<Child>);

impl DesktopServices {
    const ALL: [(&str, &str); 3] = [
        ("dbus-daemon --system --nofork --nosyslog", "DBus"),
        ("/usr/lib/polkit-1/polkitd --no-debug", "PolicyKit1"),
        ("/usr/libexec/rtkit-daemon", "RealtimeKit1"),
    ];

    fn start() -> Self {
        Self::start_only(&Self::ALL)
    }

    pub fn bus_alone() -> Self {
        Self::start_only(&Self::ALL[..1])
    }

    fn start_only(wanted: &[(&str, &str)]) -> Self {
        assert!(
            Path::new("/run/job").exists(),
            "this changes the system: run it only in the guest"
        );
        shell("mkdir -p /run/dbus && rm -f /run/dbus/*");
        let mut services = Self(Vec::new());
        for (command, name) in wanted {
            services.0.push(Command::new("env").args(command.split(' ')).spawn().unwrap());
            wait::until(name, true, || {
                let names = Command::new("busctl").args(["list", "--acquired"]).output().unwrap();
                String::from_utf8_lossy(&names.stdout).contains(name)
            });
        }
        services
    }
}

impl Drop for DesktopServices {
    fn drop(&mut self) {
        for service in self.0.iter_mut().rev() {
            service.kill().and_then(|()| service.wait()).ok();
        }
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn each_user_gets_the_best_that_they_may_have() {
    let root = Lone::start(AS_ROOT, "");
    root.wait_for("real_time", [4, 3, 2, 1]);
    assert_eq!(root.doctor()["detail"], "Input gets real-time priority");

    let user = Lone::start(UNPRIVILEGED, "");
    user.wait_for("short_slices", [0; 4]);
    assert_eq!(user.doctor()["cause"], "short_slices");

    Lone::start(AS_ROOT, "real_time = false").wait_for("ordinary", [0; 4]);
    Lone::start(&["chrt", "-f", "9"], "").wait_for("real_time", [0, 9, 9, 9]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn rtkit_grants_what_the_kernel_refuses() {
    let _services = DesktopServices::start();
    let user = Lone::start(UNPRIVILEGED, "");
    user.wait_for("rtkit", [4, 3, 2, 1]);
    assert_eq!(user.doctor()["detail"], "Input gets real-time priority, through rtkit");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_flood_costs_its_thread_the_priority_until_it_ends() {
    let lone = Lone::start(AS_ROOT, "");
    lone.wait_for("real_time", [4, 3, 2, 1]);
    let is_over = AtomicBool::new(false);
    let address = lone.node.address();
    thread::scope(|scope| {
        scope.spawn(|| {
            let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
            while !is_over.load(Ordering::Relaxed) {
                socket.send_to(&[0x11; 64], &address).unwrap();
            }
        });
        let held_back = std::panic::AssertUnwindSafe(|| lone.wait_for("held_back", [4, 0, 2, 1]));
        let outcome = std::panic::catch_unwind(held_back);
        is_over.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    lone.wait_for("real_time", [4, 3, 2, 1]);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_lock_s_holder_has_the_priority_of_whoever_waits() {
    let own_level = || name_and_level(Path::new("/proc/thread-self")).unwrap().1;
    let lock = Mutex::new(());
    thread::scope(|scope| {
        let _held = lock.lock();
        scope.spawn(|| {
            shell(&format!("chrt -p 7 {}", rustix::thread::gettid().as_raw_pid()));
            drop(lock.lock());
        });
        wait::until("the holder's level", 7, own_level);
    });
    assert_eq!(own_level(), 0);
}
