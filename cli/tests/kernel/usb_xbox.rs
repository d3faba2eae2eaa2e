//! A wired Xbox 360 pad on an emulated USB port, so that the kernel's own xpad driver takes it.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use crate::user::shell;
use crate::wait;

const GADGET: &str = "/sys/kernel/config/usb_gadget/xbox";
const FUNCTION: &str = "/run/xbox";

/// The interface that xpad looks for, and its interrupt endpoints in and out.
const DESCRIPTORS: [&[u8]; 3] =
    [&[9, 4, 0, 0, 2, 0xff, 93, 1, 0], &[7, 5, 0x81, 3, 32, 0, 4], &[7, 5, 0x02, 3, 32, 0, 4]];

/// It sends no input. Dropping it unplugs it.
pub struct UsbXbox(Option<File>);

impl UsbXbox {
    pub fn plug() -> Self {
        shell(&format!(
            "modprobe -a xpad dummy_hcd usb_f_fs && mount -t configfs none /sys/kernel/config &&
             mkdir {GADGET} {FUNCTION} && cd {GADGET} &&
             echo 0x045e >idVendor && echo 0x028e >idProduct &&
             mkdir configs/only.1 functions/ffs.xbox && ln -s functions/ffs.xbox configs/only.1 &&
             mount -t functionfs xbox {FUNCTION}"
        ));
        let mut control = File::options().write(true).open(format!("{FUNCTION}/ep0")).unwrap();
        // The same three descriptors serve at full speed and at high speed.
        let descriptors_v2 = 3;
        let both_speeds = 0b11;
        let descriptors = DESCRIPTORS.concat().repeat(2);
        control.write_all(&message(descriptors_v2, [both_speeds, 3, 3], &descriptors)).unwrap();
        let strings = 2;
        let no_strings_or_languages = [0, 0];
        control.write_all(&message(strings, no_strings_or_languages, &[])).unwrap();
        fs::write(format!("{GADGET}/UDC"), "dummy_udc.0").unwrap();
        Self(Some(control))
    }

    /// Waits for the file that sets its ring of lights.
    pub fn led(&self) -> PathBuf {
        let find = || {
            let mut leds = fs::read_dir("/sys/class/leds").unwrap().flatten();
            leds.find(|led| led.file_name().to_string_lossy().starts_with("xpad"))
        };
        wait::until("xpad has a lamp", true, || find().is_some());
        find().unwrap().path().join("brightness")
    }
}

impl Drop for UsbXbox {
    fn drop(&mut self) {
        self.0 = None;
        shell(&format!(
            "umount {FUNCTION} && cd {GADGET} && rm configs/only.1/ffs.xbox &&
             rmdir configs/only.1 functions/ffs.xbox {GADGET} {FUNCTION} &&
             cd / && umount /sys/kernel/config && modprobe -r dummy_hcd"
        ));
    }
}

/// A FunctionFS message: its kind, its total length, `fields` and `body`.
fn message<const N: usize>(kind: u32, fields: [u32; N], body: &[u8]) -> Vec<u8> {
    let length = u32::try_from(4 * (2 + N) + body.len()).unwrap();
    let header = [kind, length].into_iter().chain(fields).flat_map(u32::to_le_bytes);
    header.chain(body.iter().copied()).collect()
}
