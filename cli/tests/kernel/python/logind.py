"""A stand-in for systemd-logind, which needs systemd itself as the first process.

It hands out delays of sleep, and says how many are held. The command {"sleep": true} announces
sleep, and {"sleep": false} its end.
"""

import os
import select

from jeepney import (  # type: ignore[import-untyped]
    DBusAddress,
    HeaderFields,
    message_bus,
    new_method_return,
    new_signal,
)
from jeepney.io.blocking import open_dbus_connection  # type: ignore[import-untyped]

from lines import commands, say

NAME = "org.freedesktop.login1"
MANAGER = DBusAddress("/org/freedesktop/login1", interface=f"{NAME}.Manager")


def main() -> None:
    bus = open_dbus_connection("SYSTEM", enable_fds=True)
    bus.send_and_get_reply(message_bus.RequestName(NAME))

    delays: list[int] = []
    is_sleeping = False
    said = None
    for command in commands(every_s=0.05):
        is_sleeping = command["sleep"] if command else is_sleeping
        # It is repeated, since a program that has only just started may not be listening yet.
        if command or (is_sleeping and delays):
            bus.send(new_signal(MANAGER, "PrepareForSleep", "b", (is_sleeping,)))
        try:
            call = bus.receive(timeout=0)
        except TimeoutError:
            pass
        else:
            member = call.header.fields.get(HeaderFields.member)
            if member == "Inhibit" and (call.body[0], call.body[3]) == ("sleep", "delay"):
                ours, theirs = os.pipe()
                bus.send(new_method_return(call, "h", (theirs,)))
                os.close(theirs)
                delays.append(ours)

        released, _, _ = select.select(delays, [], [], 0)
        delays = [delay for delay in delays if delay not in released]
        state = {"delays": len(delays)}
        if state != said:
            say(state)
            said = state


main()
