//! A game on the consumer. It finds padlink's pad through SDL, with no mapping or hint to help.

#![allow(unsafe_code, reason = "the test asks SDL itself, not padlink's reading of it")]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::fs;
use std::path::{Path, PathBuf};
use std::ptr;

use sdl3_sys::everything::*;

use crate::wait;

/// The device node of every pad that padlink has made, with its `phys`.
pub fn virtual_pads() -> Vec<(String, PathBuf)> {
    let describe = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with("event"))?;
        let phys = fs::read_to_string(entry.path().join("device/phys")).ok()?;
        let node = Path::new("/dev/input").join(name);
        (phys.starts_with("padlink/") && node.exists()).then(|| (phys.trim().to_owned(), node))
    };
    fs::read_dir("/sys/class/input").unwrap().flatten().filter_map(describe).collect()
}

pub struct Game {
    pub node: PathBuf,
    pad: *mut SDL_Gamepad,
}

impl Game {
    /// Waits for the player's pad, and opens it.
    pub fn start(player: u8) -> Self {
        let phys = format!("padlink/player{player}");
        let find = || virtual_pads().into_iter().find(|pad| pad.0 == phys).map(|pad| pad.1);
        wait::until(&format!("{phys} exists"), true, || find().is_some());
        let mut game = Self { node: find().unwrap(), pad: ptr::null_mut() };
        // SAFETY: the tests run one at a time, and the strings end in NUL.
        unsafe {
            // The real pads belong to the other computer, so the game must not write to them.
            SDL_SetHint(SDL_HINT_JOYSTICK_HIDAPI, c"0".as_ptr());
            assert!(SDL_Init(SDL_INIT_GAMEPAD));
        }
        wait::until("SDL takes the pad for a gamepad", true, || game.open());
        game
    }

    /// Waits until SDL reads exactly these buttons and axes as other than 0. A held button is 1.
    #[track_caller]
    pub fn expect(&self, controls: &[(&str, i16)]) {
        let expected = controls.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        wait::until("what SDL reads", expected, || self.read());
    }

    pub fn holds(&self, button: &str) -> bool {
        self.read().contains_key(button)
    }

    pub fn rumble(&self, [strong, weak]: [u16; 2]) {
        // SAFETY: the pad is open.
        assert!(unsafe { SDL_RumbleGamepad(self.pad, strong, weak, 0) });
    }

    pub fn sees_an_xbox_360_pad(&self) -> bool {
        // SAFETY: the pad is open.
        unsafe {
            SDL_PumpEvents();
            SDL_GamepadConnected(self.pad)
                && SDL_GetGamepadType(self.pad) == SDL_GamepadType::XBOX360
        }
    }

    fn open(&mut self) -> bool {
        let mut count = 0;
        // SAFETY: SDL is running, and gives a list of `count` ids that is ours to free.
        unsafe {
            SDL_PumpEvents();
            let list = SDL_GetGamepads(&raw mut count);
            for &id in std::slice::from_raw_parts(list, count.try_into().unwrap()) {
                if self.node == Path::new(&text(SDL_GetGamepadPathForID(id))) {
                    self.pad = SDL_OpenGamepad(id);
                }
            }
            SDL_free(list.cast());
        }
        !self.pad.is_null()
    }

    fn read(&self) -> BTreeMap<String, i16> {
        named_controls(self.pad)
    }
}

/// A game for several players, which opens every gamepad as it appears.
pub struct PartyGame(());

impl PartyGame {
    pub fn start() -> Self {
        // SAFETY: the tests run one at a time, and the strings end in NUL.
        unsafe {
            // SDL does this by itself in a real container, where no udevd announces new pads.
            if !Path::new("/run/udev/control").exists() {
                SDL_SetHint(c"SDL_JOYSTICK_DISABLE_UDEV".as_ptr(), c"1".as_ptr());
            }
            assert!(SDL_Init(SDL_INIT_GAMEPAD));
        }
        Self(())
    }

    /// Waits until these are SDL's players, each by its number from 1 and the buttons that it holds.
    #[track_caller]
    pub fn expect(&self, players: &[(i32, &str)]) {
        let expected = players.iter().map(|&(number, held)| (number, held.to_owned())).collect();
        wait::until("SDL's players", expected, || self.players());
    }

    fn players(&self) -> BTreeMap<i32, String> {
        let mut count = 0;
        let mut players = BTreeMap::new();
        // SAFETY: SDL is running, and gives a list of `count` ids that is ours to free. Opening a
        // pad again gives the same one, and `SDL_Quit` closes them all.
        unsafe {
            SDL_PumpEvents();
            let list = SDL_GetGamepads(&raw mut count);
            let ids = std::slice::from_raw_parts(list, count.try_into().unwrap());
            for pad in ids.iter().map(|&id| SDL_OpenGamepad(id)).filter(|pad| !pad.is_null()) {
                let held = Vec::from_iter(named_controls(pad).into_keys()).join(" ");
                players.insert(SDL_GetGamepadPlayerIndex(pad) + 1, held);
            }
            SDL_free(list.cast());
        }
        players
    }
}

impl Drop for PartyGame {
    fn drop(&mut self) {
        // SAFETY: no pad is used again.
        unsafe { SDL_Quit() }
    }
}

/// The buttons and axes of an open pad that are not 0, by SDL's names. A held button is 1.
pub fn named_controls(pad: *mut SDL_Gamepad) -> BTreeMap<String, i16> {
    // SAFETY: the pad is open, and every button and axis below the count has a name.
    unsafe {
        SDL_PumpEvents();
        let buttons = (0..SDL_GamepadButton::COUNT.0).map(SDL_GamepadButton).map(|button| {
            (text(SDL_GetGamepadStringForButton(button)), SDL_GetGamepadButton(pad, button).into())
        });
        let axes = (0..SDL_GamepadAxis::COUNT.0)
            .map(SDL_GamepadAxis)
            .map(|axis| (text(SDL_GetGamepadStringForAxis(axis)), SDL_GetGamepadAxis(pad, axis)));
        buttons.chain(axes).filter(|&(_, value)| value != 0).collect()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: this closes the pad, which is not used again.
        unsafe { SDL_Quit() }
    }
}

/// # Safety
///
/// `string` must end in NUL.
unsafe fn text(string: *const c_char) -> String {
    assert!(!string.is_null());
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
