//! The hooks through which Windows offers us each key and click before any program gets it.
//!
//! Windows calls a hook on the thread that set it, while that thread waits for a message.

use std::io;
use std::ptr::{null, null_mut};

use padlink_link::grab::InputKind;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook, UnhookWinEvent};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::GetAsyncKeyState;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::super::OUR_MARK;
use super::super::keys::{ScanCode, has_no_release};
use super::capture::{Fate, Stroke};

/// Posted to the thread when input may have gone past its hooks.
pub(super) const FOCUS_CHANGED: u32 = WM_APP;

/// Set in the scan code of a key that Windows makes up, such as the left Ctrl that goes with AltGr.
const MADE_UP: u32 = 0x200;

/// What a hook has seen.
pub(super) enum Event {
    Stroke(InputKind, Stroke),
    /// Up and to the right, in 120ths of a notch.
    Wheel([i32; 2]),
    Move,
}

/// Judges the events of the calling thread's hooks. A hook has no room for anything but a function.
pub(super) trait Judge {
    fn judge(event: Event) -> Fate;
}

/// A low-level hook. Dropping it removes it.
pub(super) struct Hook(HHOOK);

impl Hook {
    pub(super) fn set<J: Judge>(kind: InputKind) -> io::Result<Self> {
        let (id, procedure): (_, HOOKPROC) = match kind {
            InputKind::Keyboard => (WH_KEYBOARD_LL, Some(on_keyboard::<J>)),
            _ => (WH_MOUSE_LL, Some(on_mouse::<J>)),
        };
        // SAFETY: the procedure is the one for this kind of hook, and is part of this program.
        let hook = unsafe { SetWindowsHookExW(id, procedure, GetModuleHandleW(null()), 0) };
        if hook.is_null() { Err(io::Error::last_os_error()) } else { Ok(Self(hook)) }
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        // SAFETY: the hook is ours. It fails harmlessly if Windows has removed it.
        unsafe { UnhookWindowsHookEx(self.0) };
    }
}

unsafe extern "system" fn on_keyboard<J: Judge>(code: i32, what: WPARAM, data: LPARAM) -> LRESULT {
    // SAFETY: with a code that is not negative, `data` points to this for the length of the call.
    let key = (code >= 0).then(|| unsafe { &*(data as *const KBDLLHOOKSTRUCT) });
    answer(key.and_then(keyboard_event).map(J::judge), code, what, data)
}

unsafe extern "system" fn on_mouse<J: Judge>(code: i32, what: WPARAM, data: LPARAM) -> LRESULT {
    // SAFETY: with a code that is not negative, `data` points to this for the length of the call.
    let mouse = (code >= 0).then(|| unsafe { &*(data as *const MSLLHOOKSTRUCT) });
    answer(mouse.and_then(|mouse| mouse_event(what, mouse)).map(J::judge), code, what, data)
}

fn answer(fate: Option<Fate>, code: i32, what: WPARAM, data: LPARAM) -> LRESULT {
    if fate == Some(Fate::Hide) {
        return 1;
    }
    // SAFETY: these are the arguments that the hook was called with.
    unsafe { CallNextHookEx(null_mut(), code, what, data) }
}

/// `None` for what a program has typed, which is never shared.
fn keyboard_event(key: &KBDLLHOOKSTRUCT) -> Option<Event> {
    if key.flags & LLKHF_INJECTED != 0 {
        return None;
    }
    let code = ScanCode::new(key.scanCode.to_le_bytes()[0], key.flags & LLKHF_EXTENDED != 0);
    let made_up_bit = key.scanCode & MADE_UP;
    let stroke = Stroke {
        code: usize::from(code.0) | made_up_bit as usize,
        button: code.button().filter(|_| made_up_bit == 0),
        is_down: key.flags & LLKHF_UP == 0,
        // SAFETY: it takes only a number. Within a hook, it gives the state before this event.
        is_down_here: unsafe { GetAsyncKeyState(key.vkCode.cast_signed()) } < 0,
        is_tap: has_no_release(code, key.vkCode),
    };
    // Windows may take a key that has no release to be down for ever.
    let is_down_here = stroke.is_down_here && !stroke.is_tap;
    Some(Event::Stroke(InputKind::Keyboard, Stroke { is_down_here, ..stroke }))
}

/// `None` for what a padlink has done. Other programs' input counts as a mouse's, because Raw Input
/// cannot tell it from a touchpad's.
fn mouse_event(what: WPARAM, mouse: &MSLLHOOKSTRUCT) -> Option<Event> {
    if mouse.dwExtraInfo == OUR_MARK {
        return None;
    }
    let detail = u16::try_from(mouse.mouseData >> 16).ok()?;
    let distance = i32::from(detail.cast_signed());
    // The wire has the buttons by their place, so the consumer's setting for left hands applies.
    // SAFETY: it takes only a number.
    let is_swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
    let [left, right] = if is_swapped { [2, 0] } else { [0, 2] };
    let side = if detail == XBUTTON1 { 3 } else { 4 };
    let (button, is_down) = match u32::try_from(what).ok()? {
        WM_MOUSEMOVE => return Some(Event::Move),
        WM_MOUSEWHEEL => return Some(Event::Wheel([distance, 0])),
        WM_MOUSEHWHEEL => return Some(Event::Wheel([0, distance])),
        WM_LBUTTONDOWN => (left, true),
        WM_LBUTTONUP => (left, false),
        WM_MBUTTONDOWN => (1, true),
        WM_MBUTTONUP => (1, false),
        WM_RBUTTONDOWN => (right, true),
        WM_RBUTTONUP => (right, false),
        WM_XBUTTONDOWN => (side, true),
        WM_XBUTTONUP => (side, false),
        _ => return None,
    };
    let stroke = Stroke { code: button, button: Some(button), is_down, ..Stroke::default() };
    Some(Event::Stroke(InputKind::Mouse, stroke))
}

/// While this exists, its thread gets [`FOCUS_CHANGED`] when another window or desktop comes to the
/// front. Hooks see nothing on the lock screen, at a UAC prompt or in an administrator's window.
pub(super) struct FocusWatch([HWINEVENTHOOK; 2]);

impl FocusWatch {
    pub(super) fn start() -> Self {
        Self([EVENT_SYSTEM_FOREGROUND, EVENT_SYSTEM_DESKTOPSWITCH].map(|event| {
            let flags = WINEVENT_OUTOFCONTEXT;
            // SAFETY: the procedure is part of this program, and is called only on this thread.
            unsafe { SetWinEventHook(event, event, null_mut(), Some(on_focus), 0, 0, flags) }
        }))
    }
}

impl Drop for FocusWatch {
    fn drop(&mut self) {
        for hook in self.0 {
            // SAFETY: the hook is ours, or null, for which it fails harmlessly.
            unsafe { UnhookWinEvent(hook) };
        }
    }
}

extern "system" fn on_focus(_: HWINEVENTHOOK, _: u32, _: HWND, _: i32, _: i32, _: u32, _: u32) {
    // SAFETY: with no window, it posts to this thread.
    unsafe { PostMessageW(null_mut(), FOCUS_CHANGED, 0, 0) };
}
