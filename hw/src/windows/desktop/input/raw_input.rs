//! Raw Input: the mouse's own counts, and the list of keyboards and mice.

use std::io;
use std::ptr::{null, null_mut};

use padlink_link::grab::InputKind;
use windows_sys::Win32::Foundation::{HANDLE, HWND};
use windows_sys::Win32::UI::Input::{
    GetRawInputData, GetRawInputDeviceInfoW, GetRawInputDeviceList, MOUSE_MOVE_ABSOLUTE, RAWINPUT,
    RAWINPUTDEVICE, RAWINPUTDEVICELIST, RAWINPUTHEADER, RID_INPUT, RIDEV_INPUTSINK, RIDEV_REMOVE,
    RIDI_DEVICENAME, RIM_TYPEKEYBOARD, RIM_TYPEMOUSE, RegisterRawInputDevices,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DestroyWindow, GetSystemMetrics, HWND_MESSAGE, MSG, SM_CXSCREEN, SM_CYSCREEN,
};
use windows_sys::w;

use super::super::OUR_MARK;
use super::movement::AbsolutePointer;

/// What these calls return when they fail.
const FAILED: u32 = u32::MAX;
/// Above Windows' limit for a device's path.
const MAX_PATH_UNITS: u32 = 1024;

/// While this exists, its thread gets a `WM_INPUT` for all that any mouse does.
///
/// Keyboards are left out: a process that takes their Raw Input loses its keyboard hook while it has
/// the focus.
pub(super) struct RawMice {
    window: HWND,
    absolute: AbsolutePointer,
}

impl RawMice {
    pub(super) fn listen() -> io::Result<Self> {
        // SAFETY: the class is one of Windows' own, and its name ends in a NUL.
        let window = unsafe {
            let class = w!("STATIC");
            let none = null_mut();
            CreateWindowExW(0, class, null(), 0, 0, 0, 0, 0, HWND_MESSAGE, none, none, null())
        };
        if window.is_null() {
            return Err(io::Error::last_os_error());
        }
        let mice = Self { window, absolute: AbsolutePointer::default() };
        register_mice(RIDEV_INPUTSINK, window)?;
        Ok(mice)
    }

    /// The device and the distance in a `WM_INPUT`, unless it has no distance or a padlink made it.
    pub(super) fn read(&mut self, message: &MSG) -> Option<(HANDLE, [i32; 2])> {
        let mut input = RAWINPUT::default();
        let mut size = size_as_u32::<RAWINPUT>();
        let handle = message.lParam as _;
        let header_size = size_as_u32::<RAWINPUTHEADER>();
        // SAFETY: Windows checks the handle, and writes at most `size` bytes.
        let copied = unsafe {
            GetRawInputData(handle, RID_INPUT, (&raw mut input).cast(), &mut size, header_size)
        };
        if copied == FAILED || input.header.dwType != RIM_TYPEMOUSE {
            return None;
        }
        // SAFETY: the header says that it is a mouse's.
        let mouse = unsafe { input.data.mouse };
        if mouse.ulExtraInformation as usize == OUR_MARK {
            return None;
        }
        let mut distance = [mouse.lLastX, mouse.lLastY];
        if mouse.usFlags & MOUSE_MOVE_ABSOLUTE != 0 {
            // SAFETY: it takes only a number.
            let screen = [SM_CXSCREEN, SM_CYSCREEN].map(|side| unsafe { GetSystemMetrics(side) });
            distance = self.absolute.move_to(distance, screen);
        }
        (distance != [0; 2]).then_some((input.header.hDevice, distance))
    }
}

impl Drop for RawMice {
    fn drop(&mut self) {
        // It fails only if nothing was registered.
        let _ = register_mice(RIDEV_REMOVE, null_mut());
        // SAFETY: this thread made the window, and nothing else destroys it.
        unsafe { DestroyWindow(self.window) };
    }
}

fn register_mice(flags: u32, window: HWND) -> io::Result<()> {
    // HID's numbers for "generic desktop" and "mouse".
    let mice = RAWINPUTDEVICE { usUsagePage: 1, usUsage: 2, dwFlags: flags, hwndTarget: window };
    // SAFETY: it reads the one entry.
    match unsafe { RegisterRawInputDevices(&mice, 1, size_as_u32::<RAWINPUTDEVICE>()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The keyboards and mice that are plugged in, and which of them padlink made.
#[derive(Default)]
pub(super) struct DeviceList {
    known: Vec<Known>,
    /// Kept so that a refresh which finds nothing new does not allocate.
    buffer: Vec<RAWINPUTDEVICELIST>,
}

struct Known {
    handle: HANDLE,
    kind: InputKind,
    is_ours: bool,
}

impl DeviceList {
    /// A touchpad's input has no device, and counts as known.
    pub(super) fn knows(&self, handle: HANDLE) -> bool {
        handle.is_null() || self.known.iter().any(|known| known.handle == handle)
    }

    pub(super) fn includes_ours(&self, kind: InputKind) -> bool {
        self.known.iter().any(|known| known.kind == kind && known.is_ours)
    }

    /// It is one system call, unless a device is new.
    pub(super) fn refresh(&mut self) {
        let Some(count) = self.list() else { return };
        let present = &self.buffer[..count];
        self.known.retain(|known| present.iter().any(|device| device.hDevice == known.handle));
        for device in present {
            let kind = match device.dwType {
                RIM_TYPEKEYBOARD => InputKind::Keyboard,
                RIM_TYPEMOUSE => InputKind::Mouse,
                _ => continue,
            };
            let handle = device.hDevice;
            if !self.knows(handle) {
                let is_ours = path_of(handle).is_some_and(|path| crate::windows::is_virtual(&path));
                self.known.push(Known { handle, kind, is_ours });
            }
        }
    }

    /// Fills the start of the buffer, and returns the number of devices.
    fn list(&mut self) -> Option<usize> {
        let entry_size = size_as_u32::<RAWINPUTDEVICELIST>();
        let mut room = self.buffer.len().max(1);
        loop {
            self.buffer.resize(room, RAWINPUTDEVICELIST::default());
            let mut needed = u32::try_from(room).ok()?;
            // SAFETY: the buffer has as many entries as the call is told.
            let count =
                unsafe { GetRawInputDeviceList(self.buffer.as_mut_ptr(), &mut needed, entry_size) };
            if count != FAILED {
                return Some(room.min(count as usize));
            }
            if needed as usize <= room {
                return None;
            }
            room = needed as usize;
        }
    }
}

fn path_of(device: HANDLE) -> Option<String> {
    let mut path = [0_u16; MAX_PATH_UNITS as usize];
    let mut room = MAX_PATH_UNITS;
    // SAFETY: Windows checks the handle, and writes at most `room` units.
    let copied = unsafe {
        GetRawInputDeviceInfoW(device, RIDI_DEVICENAME, path.as_mut_ptr().cast(), &mut room)
    };
    let text = path.split(|&unit| unit == 0).next()?;
    (copied != FAILED).then(|| String::from_utf16_lossy(text))
}

fn size_as_u32<T>() -> u32 {
    size_of::<T>().try_into().unwrap_or(0)
}
