//! The drivers that make virtual devices.

use std::fs::File;
use std::path::Path;

use super::rules::{FIX_COMMAND, permission_fix};
use crate::checks::{Check, Verdict};

pub(super) struct KernelModule {
    /// The name of the module and of its node.
    name: &'static str,
    makes: &'static str,
    without_it: Verdict,
}

pub(super) const UINPUT: KernelModule = KernelModule {
    name: "uinput",
    makes: "virtual gamepads, wheels, keyboards and mice",
    without_it: Verdict::Failed,
};

pub(super) const UHID: KernelModule = KernelModule {
    name: "uhid",
    makes: "a virtual DualSense, with its motion sensors and touchpad",
    without_it: Verdict::Warning,
};

impl KernelModule {
    pub(super) fn check(&self) -> Check {
        let Self { name, makes, without_it } = *self;
        let node = format!("/dev/{name}");
        // Only opening it tells, as that is what loads the module on most systems.
        let Err(error) = File::options().read(true).write(true).open(&node) else {
            return Check::ok(name, format!("{node} can make {makes}"));
        };
        let is_loaded = Path::new("/sys/class/misc").join(name).exists();
        let in_container = || vec![format!("In a container, start it with --device {node}")];
        let (cause, finding, fix) = match error.raw_os_error() {
            Some(libc::EACCES) => {
                ("no_permission", format!("This user may not open {node}"), permission_fix())
            }
            Some(libc::EPERM) => {
                ("no_permission", format!("A sandbox forbids {node}"), in_container())
            }
            Some(libc::ENOENT) if is_loaded => {
                let finding = format!("The {name} module is loaded, but there is no {node}");
                ("missing_node", finding, in_container())
            }
            Some(libc::ENOENT | libc::ENODEV | libc::ENXIO) => {
                let fix = vec![
                    format!("sudo modprobe {name}"),
                    format!("To load it at every boot: {FIX_COMMAND}"),
                ];
                ("missing_module", format!("The kernel's {name} module is not loaded"), fix)
            }
            _ => ("error", format!("{node}: {error}"), Vec::new()),
        };
        let detail = format!("{finding}. It is needed to make {makes}");
        Check { verdict: without_it, ..Check::failed(name, cause, detail).with_fix(fix) }
    }
}
