//! Windows' media streaming mode, in which a Wi-Fi adapter neither dozes nor scans for networks.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
use windows_sys::Win32::Foundation::{ERROR_SUCCESS, HANDLE};
use windows_sys::Win32::NetworkManagement::WiFi::{
    WLAN_API_VERSION_2_0, WLAN_INTERFACE_INFO, WLAN_INTERFACE_INFO_LIST, WLAN_INTF_OPCODE,
    wlan_interface_state_connected, wlan_intf_opcode_media_streaming_mode,
};
use windows_sys::core::{BOOL, GUID};

type Reserved = *const c_void;
type Open = unsafe extern "system" fn(u32, Reserved, *mut u32, *mut HANDLE) -> u32;
type List = unsafe extern "system" fn(HANDLE, Reserved, *mut *mut WLAN_INTERFACE_INFO_LIST) -> u32;
type Set = unsafe extern "system" fn(
    HANDLE,
    *const GUID,
    WLAN_INTF_OPCODE,
    u32,
    *const BOOL,
    Reserved,
) -> u32;
type Free = unsafe extern "system" fn(*const c_void);
type Close = unsafe extern "system" fn(HANDLE, Reserved) -> u32;

/// Keeps the connected adapters in that mode, until it is dropped.
pub struct WifiStreaming {
    handle: HANDLE,
    list: List,
    set: Set,
    free: Free,
    close: Close,
    /// It is loaded only now, since Windows Server does not have it.
    _library: Library,
}

// SAFETY: the handle belongs to the process, and not to a thread.
unsafe impl Send for WifiStreaming {}

impl WifiStreaming {
    /// Turns the mode on, through `held` if there is one. An adapter forgets it whenever it connects,
    /// so call this every few seconds. `None` if the computer has no Wi-Fi service.
    pub fn renew(held: Option<Self>) -> Option<Self> {
        let streaming = held.or_else(Self::open)?;
        let on = BOOL::from(true);
        for adapter in streaming.adapters() {
            if adapter.isState == wlan_interface_state_connected {
                let (id, mode) =
                    (&raw const adapter.InterfaceGuid, wlan_intf_opcode_media_streaming_mode);
                // SAFETY: this mode takes a `BOOL` of 4 bytes. A driver without it just refuses.
                unsafe { (streaming.set)(streaming.handle, id, mode, 4, &raw const on, null()) };
            }
        }
        Some(streaming)
    }

    fn open() -> Option<Self> {
        let mut version = 0;
        let mut handle = null_mut();
        // SAFETY: the library is Windows' own, the types are those in wlanapi.h, and the functions
        // are used only while it is loaded. The call writes only `version` and `handle`.
        unsafe {
            let library =
                Library::load_with_flags("wlanapi.dll", LOAD_LIBRARY_SEARCH_SYSTEM32).ok()?;
            let open = *library.get::<Open>(b"WlanOpenHandle\0").ok()?;
            let list = *library.get::<List>(b"WlanEnumInterfaces\0").ok()?;
            let set = *library.get::<Set>(b"WlanSetInterface\0").ok()?;
            let free = *library.get::<Free>(b"WlanFreeMemory\0").ok()?;
            let close = *library.get::<Close>(b"WlanCloseHandle\0").ok()?;
            if open(WLAN_API_VERSION_2_0, null(), &raw mut version, &raw mut handle)
                != ERROR_SUCCESS
            {
                return None;
            }
            Some(Self { handle, list, set, free, close, _library: library })
        }
    }

    fn adapters(&self) -> Vec<WLAN_INTERFACE_INFO> {
        let mut list = null_mut();
        // SAFETY: on success `list` holds as many adapters as it says, and is ours to free.
        unsafe {
            if (self.list)(self.handle, null(), &raw mut list) != ERROR_SUCCESS {
                return Vec::new();
            }
            let first = (&raw const (*list).InterfaceInfo).cast();
            let adapters =
                std::slice::from_raw_parts(first, (*list).dwNumberOfItems as usize).to_vec();
            (self.free)(list.cast());
            adapters
        }
    }
}

impl Drop for WifiStreaming {
    fn drop(&mut self) {
        // SAFETY: the handle is open. Windows ends the mode once no program wants it.
        unsafe { (self.close)(self.handle, null()) };
    }
}
