//! Tells virtual pads from real ones, so that a computer never shares a pad that it was given.

use std::iter::successors;

use padlink_usb::Serial;
use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    CM_Get_DevNode_PropertyW, CM_Get_Device_Interface_PropertyW, CM_Get_Parent,
    CM_LOCATE_DEVNODE_NORMAL, CM_Locate_DevNodeW, CONFIGRET, CR_SUCCESS,
};
use windows_sys::Win32::Devices::Properties::{DEVPKEY_Device_InstanceId, DEVPKEY_Device_Service};

use super::{usbip, vigem};

/// Above Windows' limits for a device's id and for a service's name.
const MAX_TEXT_UNITS: usize = 512;

/// Whether the pad that SDL finds at `path` is a child of ViGEmBus, or a USB device that
/// a padlink made. XInput does not say which device a pad is, so there only this process's own are known.
pub(crate) fn is_virtual(path: &str) -> bool {
    match path.strip_prefix("XInput#") {
        Some(user_index) => user_index.parse().is_ok_and(is_our_xinput_pad),
        None => {
            // A DualSense has no serial number, so any that came by USB/IP is taken for ours.
            let is_sonys = path.to_ascii_uppercase().contains("VID_054C");
            let is_ours = |device| {
                has_service(device, "ViGEmBus")
                    || has_our_serial(device)
                    || (is_sonys && has_service(device, "usbip2_ude"))
            };
            successors(device_at(path), parent).any(is_ours)
        }
    }
}

/// Whether this process made the pad that XInput numbers `user_index`.
pub(crate) fn is_our_xinput_pad(user_index: u32) -> bool {
    vigem::has_xinput_index(user_index) || usbip::has_xinput_index(user_index)
}

/// A USB device's id ends in its serial number, as in `USB\VID_045E&PID_028E\PADLINK01`.
fn has_our_serial(device: u32) -> bool {
    let id = text_property(|kind, text, size| {
        // SAFETY: `text` has room for `size` bytes.
        unsafe { CM_Get_DevNode_PropertyW(device, &DEVPKEY_Device_InstanceId, kind, text, size, 0) }
    });
    id.is_some_and(|id| String::from_utf16_lossy(&id).contains(&format!("\\{}", Serial::PREFIX)))
}

fn device_at(path: &str) -> Option<u32> {
    let path: Vec<u16> = path.encode_utf16().chain([0]).collect();
    // Wine has no tree of devices, and ends a program that asks for an interface's properties.
    // SAFETY: with no id it looks for the tree's root, and writes only the number.
    if unsafe { CM_Locate_DevNodeW(&mut 0, std::ptr::null(), CM_LOCATE_DEVNODE_NORMAL) }
        != CR_SUCCESS
    {
        return None;
    }
    let id = text_property(|kind, text, size| {
        let key = &DEVPKEY_Device_InstanceId;
        // SAFETY: `path` ends in a NUL, and `text` has room for `size` bytes.
        unsafe { CM_Get_Device_Interface_PropertyW(path.as_ptr(), key, kind, text, size, 0) }
    })?;
    let mut device = 0;
    // SAFETY: `id` ends in a NUL.
    let result = unsafe { CM_Locate_DevNodeW(&mut device, id.as_ptr(), CM_LOCATE_DEVNODE_NORMAL) };
    (result == CR_SUCCESS).then_some(device)
}

fn parent(&device: &u32) -> Option<u32> {
    let mut parent = 0;
    // SAFETY: it only writes to `parent`.
    (unsafe { CM_Get_Parent(&mut parent, device, 0) } == CR_SUCCESS).then_some(parent)
}

fn has_service(device: u32, name: &str) -> bool {
    let service = text_property(|kind, text, size| {
        // SAFETY: `text` has room for `size` bytes.
        unsafe { CM_Get_DevNode_PropertyW(device, &DEVPKEY_Device_Service, kind, text, size, 0) }
    });
    service.is_some_and(|service| {
        String::from_utf16_lossy(&service).trim_end_matches('\0').eq_ignore_ascii_case(name)
    })
}

/// Gives `read` a place for the type, a buffer and the buffer's size. The text ends in NULs.
fn text_property(
    read: impl FnOnce(&mut u32, *mut u8, &mut u32) -> CONFIGRET,
) -> Option<[u16; MAX_TEXT_UNITS]> {
    let mut text = [0_u16; MAX_TEXT_UNITS];
    let mut size_bytes = size_of_val(&text[1..]).try_into().ok()?;
    (read(&mut 0, text.as_mut_ptr().cast(), &mut size_bytes) == CR_SUCCESS).then_some(text)
}
