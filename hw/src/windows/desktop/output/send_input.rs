//! The calls that put an event into Windows' stream of input.

use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    SPI_GETKEYBOARDDELAY, SPI_GETKEYBOARDSPEED, SystemParametersInfoW, XBUTTON1, XBUTTON2,
};

use super::super::OUR_MARK;
use super::super::keys::{ScanCode, is_pressed_by_name};
use super::foreground::Foreground;
use super::presser::{Desktop, Event, RepeatTiming};

/// For each button of the wire: the flags that press and release it, and its number if it has one.
const MOUSE_BUTTONS: [(u32, u32, u16); 5] = [
    (MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP, 0),
    (MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_MIDDLEUP, 0),
    (MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP, 0),
    (MOUSEEVENTF_XDOWN, MOUSEEVENTF_XUP, XBUTTON1),
    (MOUSEEVENTF_XDOWN, MOUSEEVENTF_XUP, XBUTTON2),
];

/// The desktop of the user who runs padlink.
#[derive(Default)]
pub(super) struct ThisDesktop {
    /// The last event was refused, and the user has been told.
    is_refusing: bool,
    foreground: Foreground,
}

impl Desktop for ThisDesktop {
    fn send(&mut self, event: Event) -> bool {
        let Some(input) = input_of(event) else { return false };
        let size = size_of::<INPUT>().try_into().unwrap_or(0);
        // SAFETY: it reads the one input, whose type says which half of the union is set.
        let send = || unsafe { SendInput(1, &input, size) } == 1;
        let is_taken = !self.foreground.outranks_us() && send();
        if !is_taken && !self.is_refusing {
            tracing::warn!(
                "a remote keyboard or mouse does nothing while Windows is locked, asks for an \
                 administrator, or has an administrator's window in front"
            );
        }
        self.is_refusing = !is_taken;
        is_taken
    }

    fn repeat_timing(&self) -> RepeatTiming {
        let setting = |name, default: u32| {
            let mut value = default;
            // SAFETY: for these settings it writes one 32-bit number.
            unsafe { SystemParametersInfoW(name, 0, (&raw mut value).cast(), 0) };
            value
        };
        let delay = setting(SPI_GETKEYBOARDDELAY, 1);
        let speed = setting(SPI_GETKEYBOARDSPEED, 31);
        RepeatTiming::from_settings(delay, speed)
    }
}

fn input_of(event: Event) -> Option<INPUT> {
    // A program is given a wheel's distance in 16 bits.
    let turn = |distance: i32| distance.clamp(i16::MIN.into(), i16::MAX.into()).cast_unsigned();
    Some(match event {
        Event::Key(button, is_down) => key_input(button, is_down)?,
        Event::Button(button, is_down) => {
            let &(press, release, number) = MOUSE_BUTTONS.get(button)?;
            mouse_input(if is_down { press } else { release }, [0; 2], number.into())
        }
        Event::Move(distance) => mouse_input(MOUSEEVENTF_MOVE, distance, 0),
        Event::Wheel(distance) => mouse_input(MOUSEEVENTF_WHEEL, [0; 2], turn(distance)),
        Event::SideWheel(distance) => mouse_input(MOUSEEVENTF_HWHEEL, [0; 2], turn(distance)),
    })
}

fn key_input(button: usize, is_down: bool) -> Option<INPUT> {
    let code = ScanCode::of_button(button)?;
    let flag_if = |is_set, flag| if is_set { flag } else { 0 };
    let key = KEYBDINPUT {
        // Given a scan code, Windows ignores this and asks the layout. Wine 8 does not.
        wVk: button.try_into().ok()?,
        wScan: code.byte().into(),
        dwFlags: flag_if(!is_pressed_by_name(button), KEYEVENTF_SCANCODE)
            | flag_if(code.is_extended(), KEYEVENTF_EXTENDEDKEY)
            | flag_if(!is_down, KEYEVENTF_KEYUP),
        time: 0,
        dwExtraInfo: OUR_MARK,
    };
    Some(INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki: key } })
}

fn mouse_input(flags: u32, [dx, dy]: [i32; 2], data: u32) -> INPUT {
    let mouse =
        MOUSEINPUT { dx, dy, mouseData: data, dwFlags: flags, time: 0, dwExtraInfo: OUR_MARK };
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi: mouse } }
}
