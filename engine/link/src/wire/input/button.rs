//! A gamepad's buttons, as members of [`InputState::buttons`](super::InputState::buttons).
//!
//! They are named by position, so [`SOUTH`] is the bottom face button on every brand.

named_constants! { usize, "button":
    SOUTH = 0 "south",
    EAST = 1 "east",
    WEST = 2 "west",
    NORTH = 3 "north",
    LEFT_SHOULDER = 4 "left shoulder",
    RIGHT_SHOULDER = 5 "right shoulder",
    BACK = 6 "back",
    START = 7 "start",
    LEFT_STICK = 8 "left stick",
    RIGHT_STICK = 9 "right stick",
    GUIDE = 10 "guide",
    MISC1 = 11 "misc 1",
    RIGHT_PADDLE1 = 12 "right paddle 1",
    LEFT_PADDLE1 = 13 "left paddle 1",
    RIGHT_PADDLE2 = 14 "right paddle 2",
    LEFT_PADDLE2 = 15 "left paddle 2",
    TOUCHPAD = 16 "touchpad",
    MISC2 = 17 "misc 2",
    MISC3 = 18 "misc 3",
    MISC4 = 19 "misc 4",
    MISC5 = 20 "misc 5",
    MISC6 = 21 "misc 6",
}
