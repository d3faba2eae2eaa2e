"""How these programs talk to a test: one JSON object a line, each way."""

import json
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]


def say(message: Message) -> None:
    print(json.dumps(message), flush=True)


def commands(every_s: float) -> Iterator[Message | None]:
    """Yields each command, and None after `every_s` without one. It ends with standard input."""
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        for line in sys.stdin:
            lines.put(line)
        lines.put("")

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=every_s)
        except queue.Empty:
            yield None
            continue
        if not line:
            return
        yield json.loads(line)
