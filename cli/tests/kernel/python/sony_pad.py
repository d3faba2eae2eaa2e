"""Plugs in one of the pads that hid-tools emulates for the kernel's own tests.

usage: sony_pad.py MODEL

Each command is a whole `State`. It says {"plugged": true} once the driver has the pad, and then
{"motors": [LEFT, RIGHT]} or {"lightbar": [R, G, B]} for each that is set.
"""

import os
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from unittest import mock

from hidtools.device import sony_gamepad as sony
from hidtools.device.base_gamepad import BaseGamepad
from hidtools.util import BusType

from lines import commands, say

# A real pad never stops reporting, and SDL gives up on a silent one.
REPORT_EVERY_S = 0.05
HAT_CENTERED = 8
# The units of the kernel's driver, which hid-tools uses too.
COUNTS_PER_DEGREE_PER_S = 1024
COUNTS_PER_G = 8192


@dataclass
class State:
    """By default the pad is at rest."""

    # The kernel's names for them, or "touchpad" or "mute".
    buttons: Sequence[str] = ()
    # Eighths of a turn, clockwise from up.
    hat: int = HAT_CENTERED
    # Left X, Y and trigger, then right X, Y and trigger.
    axes: Sequence[int] = (128, 128, 0, 128, 128, 0)
    gyro_degrees_per_s: Sequence[float] = (0, 0, 0)
    accel_g: Sequence[float] = (0, 1, 0)
    # Each finger's X and Y, as fractions of the touchpad.
    fingers: Sequence[Sequence[float]] = ()
    battery_percent: int = 75
    cable: bool = False


class Pad(BaseGamepad):
    """What the models have in common."""

    state = State()

    def report(self) -> list[int]:
        raise NotImplementedError

    def switches(self, held: Sequence[str]) -> dict[int, bool]:
        """Every button by its number. hid-tools would refuse those that its tests leave alone."""
        names = self.buttons_map
        vars(self).update(buttons=tuple(names))
        return {number: name in held for number, name in names.items()}


class DualShock3(Pad, sony.PS3Controller):
    VERSION = 0x0111
    VERSION_OFFSET = 272  # In the event that makes a uhid device.
    CHARGES_PERCENT = (0, 1, 25, 50, 75, 100)
    CHARGING = 0xEE
    ACCEL_ZERO = 511
    ACCEL_COUNTS_PER_G = 113

    def create_kernel_device(self) -> None:
        """hid-tools gives every device version 0, for which SDL has the wrong mapping."""
        write = os.write

        def write_with_version(descriptor: int, event: bytes) -> int:
            changed = bytearray(event)
            struct.pack_into("<L", changed, self.VERSION_OFFSET, self.VERSION)
            return write(descriptor, changed)

        with mock.patch("os.write", write_with_version):
            super().create_kernel_device()

    def report(self) -> list[int]:
        state, held = self.state, list(self.state.buttons)
        for hat, direction in zip((0, 2, 4, 6), ("UP", "RIGHT", "DOWN", "LEFT"), strict=True):
            if state.hat in ((hat - 1) % 8, hat, hat + 1):
                held.append(f"BTN_DPAD_{direction}")
        sticks = {"left": state.axes[0:2], "right": state.axes[3:5]}
        report = bytearray(self.create_report(**sticks, buttons=self.switches(held)))

        # hid-tools leaves the rest of the report blank.
        report[18], report[19] = state.axes[2], state.axes[5]
        charge = self.CHARGES_PERCENT.index(state.battery_percent)
        report[30] = self.CHARGING if state.cable else charge
        x, y, z = (round(g * self.ACCEL_COUNTS_PER_G) for g in state.accel_g)
        zero = self.ACCEL_ZERO
        struct.pack_into(">3H", report, 41, zero + x, zero - z, zero - y)
        return list(report)

    def set_report(self, req: int, rnum: int, rtype: int, data: list[int]) -> int:
        status: int = sony.PS3Controller.set_report(self, req, rnum, rtype, data)
        say({"motors": [self.rumble.left_motor_force, self.rumble.right_motor_on]})
        return status


class TouchPad(Pad):
    """A DualShock 4 or a DualSense."""

    TOUCHPAD_SIZE: tuple[int, int]
    battery: sony.PSBattery

    def store_axes(self, which: str, gamepad: object, data: Sequence[int]) -> None:
        """hid-tools has no analog triggers, but its descriptors do."""
        BaseGamepad.store_axes(self, which, gamepad, data)
        vars(gamepad).update(rx=self.state.axes[2], ry=self.state.axes[5])

    def touch_point(self, slot: int) -> sony.PSTouchPoint:
        is_down = slot < len(self.state.fingers)
        x, y = self.state.fingers[slot] if is_down else (0, 0)
        width, height = self.TOUCHPAD_SIZE
        point = sony.PSTouchPoint(slot, round(x * width), round(y * height))
        point.tipswitch = is_down
        return point

    def report(self) -> list[int]:
        state = self.state
        self.battery.capacity = state.battery_percent
        self.battery.cable_connected = state.cable
        parts = {
            "left": state.axes[0:2],
            "right": state.axes[3:5],
            "hat_switch": state.hat,
            "buttons": self.switches(state.buttons),
            "touch": [self.touch_point(0), self.touch_point(1)],
            "gyro": [rate * COUNTS_PER_DEGREE_PER_S for rate in state.gyro_degrees_per_s],
            "accel": [g * COUNTS_PER_G for g in state.accel_g],
        }
        return list(self.create_report(**parts))

    def output_report(self, data: Sequence[int], size: int, rtype: int) -> None:
        header_bytes = 3 if self.bus == BusType.BLUETOOTH else 1
        self.play(list(data[header_bytes:size]))

    def play(self, body: list[int]) -> None:
        raise NotImplementedError


class DualShock4(TouchPad):
    TOUCHPAD_SIZE = (1920, 920)
    buttons_map = sony.PS4Controller.buttons_map | {14: "touchpad"}

    def play(self, body: list[int]) -> None:
        if body[0] & 0x01:
            say({"motors": [body[4], body[3]]})
        if body[0] & 0x02:
            say({"lightbar": body[5:8]})


class DualSense(TouchPad):
    TOUCHPAD_SIZE = (1920, 1070)
    buttons_map = sony.PS5Controller.buttons_map | {14: "touchpad", 15: "mute"}

    def play(self, body: list[int]) -> None:
        # SDL stops the motors with a report that has no flags at all.
        if body[0] & 0x03 or body[0:2] == [0, 0]:
            # The older mode is twice as strong for a level. Either may come, since SDL asks for
            # the firmware's version only if the pad happens to report as it is opened.
            strength = 2 if body[0] & 0x01 else 1
            say({"motors": [body[3] * strength, body[2] * strength]})
        if body[1] & 0x04:
            say({"lightbar": body[44:47]})


class DualShock4Usb(DualShock4, sony.PS4ControllerUSB):
    pass


class DualShock4Bluetooth(DualShock4, sony.PS4ControllerBluetooth):
    def fill_touchpad_values(self, report: list[int]) -> None:
        """Adds the flag that says "this has input", before hid-tools signs the report.

        A real pad sets it, and SDL ignores a report without it. The kernel does not look.
        """
        sony.PS4Controller.fill_touchpad_values(self, report)
        report[1] |= 0x80

    def get_report(self, req: int, rnum: int, rtype: int) -> tuple[int, list[int]]:
        """A real pad has the wired calibration report too, and SDL asks for that one first."""
        if rnum == 0x02:
            return 0, [rnum] + [0] * 36
        answer: tuple[int, list[int]]
        answer = sony.PS4ControllerBluetooth.get_report(self, req, rnum, rtype)
        return answer


class DualSenseUsb(DualSense, sony.PS5ControllerUSB):
    pass


class DualSenseBluetooth(DualSense, sony.PS5ControllerBluetooth):
    def fill_touchpad_values(self, report: list[int]) -> None:
        """Adds the mute button, which this descriptor lacks, before hid-tools signs the report."""
        sony.PS5Controller.fill_touchpad_values(self, report)
        if "mute" in self.state.buttons:
            report[11] |= 0x04


MODELS = (DualShock3, DualShock4Usb, DualShock4Bluetooth, DualSenseUsb, DualSenseBluetooth)


def main() -> None:
    pad = {model.__name__: model for model in MODELS}[sys.argv[1]]()
    pad.create_kernel_device()
    while not (pad.hidraw_nodes and pad.power_supply_class):
        pad.dispatch(10)
    report = pad.report()
    say({"plugged": True})
    for command in commands(REPORT_EVERY_S):
        if command is not None:
            pad.state = State(**command)
            report = pad.report()
        pad.call_input_event(report)
        pad.dispatch(0)


if __name__ == "__main__":
    main()
