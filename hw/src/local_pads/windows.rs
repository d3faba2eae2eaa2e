//! Finds the pads that hold XInput's four slots.

use padlink_link::LocalPad;
use windows_sys::Win32::Foundation::ERROR_SUCCESS;
use windows_sys::Win32::UI::Input::XboxController::{
    XINPUT_STATE, XInputGetState, XUSER_MAX_COUNT,
};

use crate::windows::is_our_xinput_pad;

#[derive(Default)]
pub(super) struct Finder(());

impl Finder {
    pub(super) fn find(&mut self) -> Vec<LocalPad> {
        let is_connected = |&slot: &u32| {
            // SAFETY: it only writes to the state.
            unsafe { XInputGetState(slot, &mut XINPUT_STATE::default()) == ERROR_SUCCESS }
        };
        let real = (0..XUSER_MAX_COUNT).filter(is_connected).filter(|&it| !is_our_xinput_pad(it));
        // XInput tells neither a name nor USB ids.
        real.map(|slot| LocalPad::new(format!("xinput{slot}"), "XInput pad".into(), [0; 2]))
            .collect()
    }
}
