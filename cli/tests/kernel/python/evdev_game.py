"""A game on the kernel's own interface, for the pad page's test. It needs no packages.

usage: evdev_game.py STRONG WEAK

It waits for an Xbox 360 pad, and says each of its key and axis events. While the south button is
held, it plays rumble of these two strengths, from 0 to 65535.
"""

import fcntl
import os
import struct
import sys
import time
from pathlib import Path

from lines import say

EV_KEY, EV_ABS, EV_FF = 0x01, 0x03, 0x15
BTN_SOUTH = 0x130
FF_RUMBLE = 0x50
EVIOCSFF = 0x40304580
NEW_EFFECT_ID = -1
POLL_S = 0.05

# The kernel's input_event without its time: type, code and value.
INPUT_EVENT = struct.Struct("=16xHHi")
# Its ff_effect: type, id and the two strengths. A length of 0 plays until it is stopped.
RUMBLE_EFFECT = struct.Struct("=Hh12xHH28x")


def wait_for_pad() -> Path:
    while True:
        for entry in Path("/sys/class/input").glob("event*"):
            node = Path("/dev/input", entry.name)
            if node.exists() and "X-Box 360" in (entry / "device/name").read_text():
                return node
        time.sleep(POLL_S)


def upload_rumble(pad: int, strong: int, weak: int) -> int:
    """Returns the id that the kernel gave the effect."""
    effect = bytearray(RUMBLE_EFFECT.pack(FF_RUMBLE, NEW_EFFECT_ID, strong, weak))
    fcntl.ioctl(pad, EVIOCSFF, effect)
    return int(RUMBLE_EFFECT.unpack(effect)[1])


def main() -> None:
    strong, weak = map(int, sys.argv[1:])
    pad = os.open(wait_for_pad(), os.O_RDWR)
    rumble = upload_rumble(pad, strong, weak)
    say({"game": "opened"})
    while True:
        kind, code, value = INPUT_EVENT.unpack(os.read(pad, INPUT_EVENT.size))
        if kind in (EV_KEY, EV_ABS):
            say({"game": "key" if kind == EV_KEY else "axis", "code": code, "value": value})
        if (kind, code) == (EV_KEY, BTN_SOUTH):
            os.write(pad, INPUT_EVENT.pack(EV_FF, rumble, value))


if __name__ == "__main__":
    main()
