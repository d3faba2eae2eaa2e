//! What the doctor finds as root and as a plain user, and what `--fix` changes.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::dualsense::DualSense;
use crate::uhid::Uhid;
use crate::user::{has_udev, shell, udev_settle};
use crate::wait;

const RULES: &str = "/etc/udev/rules.d/60-padlink.rules";
const MODULES: &str = "/etc/modules-load.d/padlink.conf";

const AS_ROOT: &str = "";
const AS_UNPRIVILEGED: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";
const AS_INPUT_GROUP: &str = "setpriv --reuid=65534 --regid=65534 --groups=input";

/// A copy of the binary that any user can run. Creating or dropping it undoes `doctor --fix`.
struct Doctor(TempDir);

impl Doctor {
    fn new() -> Self {
        assert!(
            Path::new("/run/job").exists(),
            "this changes the system: run it only in the guest"
        );
        uninstall();
        let directory = TempDir::new().unwrap();
        fs::set_permissions(&directory, Permissions::from_mode(0o755)).unwrap();
        fs::copy(env!("CARGO_BIN_EXE_padlink"), directory.path().join("padlink")).unwrap();
        Self(directory)
    }

    /// Runs it at the end of the shell command `before`.
    fn run(&self, before: &str, flags: &str) -> Output {
        let line =
            format!("{before} ./padlink doctor --home home --bind 127.0.0.1 --port 0 {flags}");
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-c", &line]).current_dir(&self.0).output().unwrap()
    }

    /// The checks, by name, and under `ok` the outcome.
    fn checks(&self, before: &str, flags: &str) -> Value {
        let output = self.run(before, &format!("--json {flags}"));
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        let report: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(output.status.code(), Some((report["ok"] == false).into()));
        let checks = report["checks"].as_array().unwrap().iter();
        let named = checks.map(|check| (check["name"].as_str().unwrap(), check.clone()));
        named.chain([("ok", report["ok"].clone())]).collect()
    }
}

impl Drop for Doctor {
    fn drop(&mut self) {
        uninstall();
    }
}

fn uninstall() {
    for path in [RULES, MODULES] {
        fs::remove_file(path).ok();
    }
    if has_udev() {
        shell("udevadm control --reload");
    }
    shell("chown root:root /dev/uinput /dev/uhid && chmod 600 /dev/uinput /dev/uhid");
}

fn causes(report: &Value) -> Value {
    ["uinput", "uhid", "hidraw"].into_iter().map(|name| report[name]["cause"].clone()).collect()
}

/// A keyboard from a maker of wheels. Closing the file unplugs it.
fn plug_logitech_keyboard() -> File {
    const UHID_CREATE2: u32 = 11;
    const DESCRIPTOR: &[u8] = &[
        0x05, 0x01, 0x09, 0x06, 0xa1, 0x01, 0x05, 0x07, 0x19, 0xe0, 0x29, 0xe7, 0x15, 0x00, 0x25,
        0x01, 0x75, 0x01, 0x95, 0x08, 0x81, 0x02, 0xc0,
    ];
    let mut event = [&UHID_CREATE2.to_ne_bytes()[..], b"Keyboard"].concat();
    event.resize(4 + 128 + 64 + 64, 0);
    event.extend([DESCRIPTOR.len().try_into().unwrap(), 3].map(u16::to_ne_bytes).as_flattened());
    event.extend([0x046d, 0xc31c, 0, 0].map(u32::to_ne_bytes).as_flattened());
    event.extend(DESCRIPTOR);
    let mut uhid = File::options().write(true).open("/dev/uhid").unwrap();
    uhid.write_all(&event).unwrap();
    uhid
}

/// The hidraw node of the HID device whose id contains `product`.
fn hidraw_of(product: &str) -> PathBuf {
    let find = || {
        let mut entries = fs::read_dir("/sys/class/hidraw").unwrap().map(Result::unwrap);
        let matches = |path: PathBuf| {
            fs::read_link(path).is_ok_and(|target| target.to_string_lossy().contains(product))
        };
        let node = Path::new("/dev").join(entries.find(|entry| matches(entry.path()))?.file_name());
        node.exists().then_some(node)
    };
    wait::until("a hidraw node", true, || find().is_some());
    find().unwrap()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_missing_module_is_told_from_a_missing_node() {
    let doctor = Doctor::new();
    let hide = |paths| format!("for path in {paths}; do mount -t tmpfs tmpfs $path; done;");
    let report = doctor.checks(&hide("/dev"), "");
    assert_eq!(report["uinput"]["cause"], "missing_node");

    let report = doctor.checks(&hide("/dev /sys/class"), "");
    assert_eq!(causes(&report), json!(["missing_module", "missing_module", "missing_module"]));
    assert_eq!(report["uhid"]["fix"][0], "sudo modprobe uhid");
    assert_eq!(report["ok"], false);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_fix_opens_controllers_to_a_plain_user_and_keeps_keyboards_shut() {
    let doctor = Doctor::new();
    let _pad = DualSense::plug();
    let _keyboard = plug_logitech_keyboard();
    let pad = hidraw_of("054C:0CE6");
    let keyboard = hidraw_of("046D:C31C");
    udev_settle();
    let report = doctor.checks(AS_UNPRIVILEGED, "");
    assert_eq!(causes(&report), json!(["no_permission", "no_permission", "no_permission"]));
    assert_eq!(report["uinput"]["fix"], json!(["padlink doctor --fix"]));
    assert_eq!(report["udev_rules"]["cause"], "not_installed");
    assert_eq!(report["ok"], false);

    assert_eq!(doctor.checks(AS_ROOT, "--fix")["ok"], true);
    assert_eq!(fs::read_to_string(RULES).unwrap(), include_str!("../../../hw/60-padlink.rules"));
    assert!(fs::read_to_string(MODULES).unwrap().ends_with("\nuinput\nuhid\n"));
    let report = doctor.checks(AS_UNPRIVILEGED, "");
    assert_eq!(report["uinput"]["fix"][0], "sudo usermod -aG input $USER");

    if has_udev() {
        let report = doctor.checks(AS_INPUT_GROUP, "");
        assert_eq!((causes(&report), &report["ok"]), (json!([null, null, null]), &json!(true)));
        let mode = |node: &PathBuf| fs::metadata(node).unwrap().mode() & 0o777;
        assert_eq!([&pad, &keyboard].map(mode), [0o660, 0o600]);
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_plain_user_fixes_through_sudo_and_writes_each_file_once() {
    let doctor = Doctor::new();
    let sudo = doctor.0.path().join("sudo");
    let as_user = format!("PATH=.:$PATH {AS_UNPRIVILEGED}");
    let commands = || String::from_utf8(doctor.run(&as_user, "--fix").stderr).unwrap();
    fs::write(&sudo, "#!/bin/sh\nexit 1\n").unwrap();
    fs::set_permissions(&sudo, Permissions::from_mode(0o755)).unwrap();
    let refused = commands();
    assert!(refused.contains("+ sudo ") && refused.contains("--fix` as root"), "{refused}");

    assert!(doctor.run(AS_ROOT, "--fix").status.success());
    let again = commands();
    assert!(again.contains("+ sudo udevadm control --reload") && !again.contains("tee"), "{again}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_wifi_adapter_that_saves_power_is_named() {
    // A simulated radio, which is connected to nothing.
    shell("modprobe mac80211_hwsim radios=1 && /run/busybox ip link set wlan0 up");
    let [on, off] = ["on", "off"].map(|state| {
        shell(&format!("iw dev wlan0 set power_save {state}"));
        Doctor::new().checks(AS_UNPRIVILEGED, "")["wifi"].take()
    });
    shell("modprobe -r mac80211_hwsim");
    assert_eq!(on["fix"][0], "sudo iw dev wlan0 set power_save off", "{on}");
    assert_eq!(off["status"], "ok", "{off}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn the_fix_opens_8bitdo_pads_and_the_new_steam_controller() {
    let doctor = Doctor::new();
    let _pads = [("Ultimate 2", [0x2dc8, 0x6012]), ("Steam Controller", [0x28de, 0x1303])]
        .map(|(name, ids)| Uhid::plain_gamepad(name, ids));
    let nodes = ["2DC8:6012", "28DE:1303"].map(hidraw_of);
    udev_settle();
    let check = doctor.checks(AS_UNPRIVILEGED, "")["hidraw"].take();
    assert_eq!(check["fix"], json!(["padlink doctor --fix"]), "{check}");
    for node in nodes {
        assert!(check["detail"].as_str().unwrap().contains(node.to_str().unwrap()), "{check}");
    }
    if has_udev() {
        doctor.run(AS_ROOT, "--fix");
        let check = doctor.checks(AS_INPUT_GROUP, "")["hidraw"].take();
        assert_eq!(check["status"], "ok", "{check}");
    }
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_node_that_xpadneo_has_shut_is_not_a_problem() {
    let doctor = Doctor::new();
    let _pad = Uhid::plain_gamepad("Xbox pad", [0x045e, 0x0b13]);
    let node = hidraw_of("045E:0B13");
    udev_settle();
    assert_eq!(doctor.checks(AS_UNPRIVILEGED, "")["hidraw"]["cause"], "no_permission");

    // The guest has no xpadneo, so the doctor is shown the uevent that the pad would have with it.
    let uevent = format!("/sys/class/hidraw/{}/device/uevent", node.file_name().unwrap().display());
    let disguise = format!(
        "sed 's/^DRIVER=.*/DRIVER=xpadneo/' {uevent} >uevent; mount --bind uevent {uevent};"
    );
    let check = doctor.checks(&format!("{disguise} {AS_UNPRIVILEGED}"), "")["hidraw"].take();
    assert_eq!(check["status"], "ok", "{check}");
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_switch_2_pad_is_called_unsupported_and_no_fix_is_offered() {
    let doctor = Doctor::new();
    let _pad = Uhid::plain_gamepad("Pro 2", [0x057e, 0x2069]);
    hidraw_of("057E:2069");
    let report = doctor.checks(AS_UNPRIVILEGED, "");
    let check = &report["controllers"];
    assert_eq!((&check["cause"], &check["fix"]), (&json!("unsupported"), &json!([])), "{report}");
    assert_eq!(report["hidraw"]["status"], "ok");
}
