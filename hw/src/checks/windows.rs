//! The checks for Windows: the drivers, and Wi-Fi power saving.

use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_SUCCESS, LocalFree};
use windows_sys::Win32::System::Power::{
    GetSystemPowerStatus, PowerGetActiveScheme, PowerReadACValueIndex, PowerReadDCValueIndex,
    SYSTEM_POWER_STATUS,
};
use windows_sys::core::GUID;

use super::Check;
use super::drivers::{self, Driver};
use crate::Error;
use crate::windows::usbip::Usbip;

/// "Wireless Adapter Settings" in a power plan, and its "Power Saving Mode".
const WIRELESS: &str = "19cbb8fa-5279-450e-9fac-8a3d5fedd0c1";
const SAVING_MODE: &str = "12bbebe6-58d6-4636-95bb-3217ef867c1a";
const MAXIMUM_PERFORMANCE: u32 = 0;

pub(super) fn checks() -> Vec<Check> {
    drivers::judge(&usbip(), &vigem_bus()).into_iter().chain([wifi()]).collect()
}

fn usbip() -> Driver {
    match Usbip::find() {
        Ok(usbip) => Driver::Works(format!("usbip-win2 {}", usbip.version())),
        Err(Error::UsbipMissing) => Driver::Missing,
        Err(Error::UsbipTooOld { version }) => Driver::TooOld(version),
        Err(Error::Usb(reason)) => Driver::Broken(reason),
        Err(error) => Driver::Broken(error.to_string()),
    }
}

fn vigem_bus() -> Driver {
    match crate::windows::connect() {
        Ok(_) => Driver::Works("ViGEmBus".into()),
        Err(Error::VigemMissing) => Driver::Missing,
        Err(error) => Driver::Broken(error.to_string()),
    }
}

fn wifi() -> Check {
    let on_battery = is_on_battery();
    match saving_mode(on_battery) {
        None => Check::ok("wifi", "The power plan has no Wi-Fi setting"),
        Some(MAXIMUM_PERFORMANCE) => Check::ok("wifi", "Wi-Fi power saving is off"),
        Some(_) => {
            let supply = if on_battery { "dc" } else { "ac" };
            let detail = "The power plan lets Wi-Fi save power, which can delay input by 100 ms";
            Check::warning("wifi", "power_saving", detail).with_fix([
                format!(
                    "powercfg /set{supply}valueindex SCHEME_CURRENT {WIRELESS} {SAVING_MODE} 0"
                ),
                "powercfg /setactive SCHEME_CURRENT".into(),
            ])
        }
    }
}

fn is_on_battery() -> bool {
    let mut status = SYSTEM_POWER_STATUS::default();
    // SAFETY: it only writes to `status`.
    unsafe { GetSystemPowerStatus(&mut status) != 0 && status.ACLineStatus == 0 }
}

fn saving_mode(on_battery: bool) -> Option<u32> {
    let guid = |text: &str| u128::from_str_radix(&text.replace('-', ""), 16).map(GUID::from_u128);
    let group = guid(WIRELESS).ok()?;
    let setting = guid(SAVING_MODE).ok()?;
    let read = if on_battery { PowerReadDCValueIndex } else { PowerReadACValueIndex };
    let mut plan = null_mut();
    let mut mode = 0;
    // SAFETY: `plan` is used only once Windows has set it, and is freed as Windows asks.
    unsafe {
        if PowerGetActiveScheme(null_mut(), &mut plan) != ERROR_SUCCESS {
            return None;
        }
        let result = read(null_mut(), plan, &group, &setting, &mut mode);
        LocalFree(plan.cast());
        (result == ERROR_SUCCESS).then_some(mode)
    }
}
