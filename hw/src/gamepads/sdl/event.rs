//! SDL's events, out of their union.

use sdl3_sys::everything::*;

use crate::gamepads::report::{Change, Touch};

pub(crate) enum Event {
    Added,
    Removed,
    Changed { timestamp_ns: u64, change: Change },
}

pub(super) fn translate(raw: &SDL_Event) -> Option<(SDL_JoystickID, Event)> {
    // SAFETY: SDL filled in the event, and each arm reads the member that its type names.
    unsafe {
        let (id, change) = match SDL_EventType(raw.r#type) {
            SDL_EVENT_JOYSTICK_ADDED => return Some((raw.jdevice.which, Event::Added)),
            SDL_EVENT_JOYSTICK_REMOVED => return Some((raw.jdevice.which, Event::Removed)),
            SDL_EVENT_JOYSTICK_AXIS_MOTION => {
                (raw.jaxis.which, Change::RawAxis(raw.jaxis.axis, raw.jaxis.value))
            }
            SDL_EVENT_JOYSTICK_BUTTON_DOWN | SDL_EVENT_JOYSTICK_BUTTON_UP => {
                (raw.jbutton.which, Change::RawButton(raw.jbutton.button, raw.jbutton.down))
            }
            SDL_EVENT_JOYSTICK_HAT_MOTION => {
                (raw.jhat.which, Change::RawHat(raw.jhat.hat, raw.jhat.value))
            }
            SDL_EVENT_JOYSTICK_BATTERY_UPDATED => {
                let event = raw.jbattery;
                (event.which, Change::Battery { power: event.state, percent: event.percent })
            }
            SDL_EVENT_GAMEPAD_AXIS_MOTION => {
                let event = raw.gaxis;
                (event.which, Change::Axis(SDL_GamepadAxis(event.axis.into()), event.value))
            }
            SDL_EVENT_GAMEPAD_BUTTON_DOWN | SDL_EVENT_GAMEPAD_BUTTON_UP => {
                let event = raw.gbutton;
                (event.which, Change::Button(SDL_GamepadButton(event.button.into()), event.down))
            }
            SDL_EVENT_GAMEPAD_SENSOR_UPDATE => {
                let SDL_GamepadSensorEvent { which, sensor, data, sensor_timestamp, .. } =
                    raw.gsensor;
                let sensor = SDL_SensorType(sensor);
                (which, Change::Motion { sensor, data, sensor_ns: sensor_timestamp })
            }
            kind @ (SDL_EVENT_GAMEPAD_TOUCHPAD_DOWN
            | SDL_EVENT_GAMEPAD_TOUCHPAD_MOTION
            | SDL_EVENT_GAMEPAD_TOUCHPAD_UP) => {
                let SDL_GamepadTouchpadEvent { which, touchpad, finger, x, y, pressure, .. } =
                    raw.gtouchpad;
                let pad = touchpad.try_into().ok()?;
                let finger = finger.try_into().ok()?;
                let down = kind != SDL_EVENT_GAMEPAD_TOUCHPAD_UP;
                (which, Change::Touch(Touch { pad, finger, down, x, y, pressure }))
            }
            _ => return None,
        };
        Some((id, Event::Changed { timestamp_ns: raw.common.timestamp, change }))
    }
}
