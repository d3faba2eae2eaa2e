"""A game on the system's SDL2, with no hints or mappings to help it.

usage: sdl2_game.py NODE...

It opens the controller that SDL reads from one of these device nodes, and says what it sees
whenever that changes. Its commands are {"lightbar": [R, G, B]}, {"rumble": [LOW, HIGH]} and
{"effect": HEX}.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_float, c_int16, c_uint8, c_void_p
from pathlib import Path

from lines import Message, commands, say

INIT_GAMECONTROLLER = 0x2000
BUTTON_COUNT = 21
AXIS_COUNT = 6
SENSORS = {"accel": 1, "gyro": 2}
RUMBLE_MS = 60_000
FRAME_S = 0.02

sdl = ctypes.CDLL("libSDL2-2.0.so.0")
for result, functions in {
    c_void_p: "JoystickOpen GameControllerOpen",
    c_char_p: "GetError JoystickName JoystickPathForIndex"
    " GameControllerGetStringForAxis GameControllerGetStringForButton",
    c_int16: "JoystickGetAxis GameControllerGetAxis",
    c_uint8: "JoystickGetButton JoystickGetHat GameControllerGetButton",
}.items():
    for function in functions.split():
        getattr(sdl, f"SDL_{function}").restype = result


def check(status: int) -> None:
    if status < 0:
        sys.exit(f"SDL2: {sdl.SDL_GetError().decode()}")


class Controller:
    def __init__(self, index: int) -> None:
        self.node = sdl.SDL_JoystickPathForIndex(index).decode()
        self.joystick = c_void_p(sdl.SDL_JoystickOpen(index))
        if not self.joystick:
            check(-1)
        # Null for a plain joystick. SDL then says that it has none of a gamepad's controls.
        self.pad = c_void_p(sdl.SDL_GameControllerOpen(index))
        for sensor in SENSORS.values():
            sdl.SDL_GameControllerSetSensorEnabled(self.pad, sensor, True)

    def view(self) -> Message:
        return {
            "node": self.node,
            "name": sdl.SDL_JoystickName(self.joystick).decode(),
            "axes": self.raw("Axes", "Axis"),
            "buttons": self.raw("Buttons", "Button"),
            "hats": self.raw("Hats", "Hat"),
            "controls": self.named("Button", BUTTON_COUNT) | self.named("Axis", AXIS_COUNT),
            "touch": self.touch(),
        } | {name: self.sample(sensor) for name, sensor in SENSORS.items()}

    def raw(self, plural: str, kind: str) -> list[int]:
        count = getattr(sdl, f"SDL_JoystickNum{plural}")(self.joystick)
        read = getattr(sdl, f"SDL_JoystickGet{kind}")
        return [read(self.joystick, index) for index in range(count)]

    def named(self, kind: str, count: int) -> dict[str, int]:
        """The gamepad's controls of this kind that are not 0."""
        name = getattr(sdl, f"SDL_GameControllerGetStringFor{kind}")
        read = getattr(sdl, f"SDL_GameControllerGet{kind}")
        values = {name(index).decode(): read(self.pad, index) for index in range(count)}
        return {control: value for control, value in values.items() if value}

    def touch(self) -> list[float] | None:
        down, x, y = c_uint8(), c_float(), c_float()
        results = byref(down), byref(x), byref(y), None
        sdl.SDL_GameControllerGetTouchpadFinger(self.pad, 0, 0, *results)
        return [round(x.value, 2), round(y.value, 2)] if down.value else None

    def sample(self, sensor: int) -> list[float] | None:
        values = (c_float * 3)()
        if sdl.SDL_GameControllerGetSensorData(self.pad, sensor, values, 3) < 0:
            return None
        return [round(value, 2) for value in values]

    def obey(self, command: Message) -> None:
        match command:
            case {"lightbar": colour}:
                check(sdl.SDL_JoystickSetLED(self.joystick, *colour))
            case {"rumble": levels}:
                check(sdl.SDL_JoystickRumble(self.joystick, *levels, RUMBLE_MS))
            case {"effect": text}:
                body = bytes.fromhex(text)
                check(sdl.SDL_JoystickSendEffect(self.joystick, body, len(body)))
            case _:
                sys.exit(f"unknown command: {command}")


def find(nodes: list[str]) -> Controller | None:
    for index in range(sdl.SDL_NumJoysticks()):
        if sdl.SDL_JoystickPathForIndex(index).decode() in nodes:
            return Controller(index)
    return None


def main() -> None:
    check(sdl.SDL_Init(INIT_GAMECONTROLLER))
    if "libSDL3" in Path("/proc/self/maps").read_text():
        sys.exit("This system's SDL2 is sdl2-compat, which uses SDL3's drivers.")
    controller, last_view = None, None
    for command in commands(FRAME_S):
        sdl.SDL_JoystickUpdate()
        controller = controller or find(sys.argv[1:])
        if controller is None:
            continue
        if command is not None:
            controller.obey(command)
        view = controller.view()
        if view != last_view:
            say(view)
        last_view = view


if __name__ == "__main__":
    main()
