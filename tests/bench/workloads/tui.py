"""The terminal interface opens, shows a paced answer of 2,500 deltas, idles, and echoes keys amid a stream."""

import random
from statistics import median

from ..figures import prose
from ..screen import Screen

TARGETS = {"open ms": 35, "answer CPU ms": 20, "idle CPU ms/5 s": 1, "resident MB": 15}
CEILINGS = {"key echo ms": 5}


def open_ms(agent):
    with Screen(agent) as screen:
        return screen.ms_until(agent.model_id)


def send(screen, text):
    screen.type(text)
    screen.drain(0.5)
    screen.type("\r")


def echo_ms(screen, key):
    screen.drain(0.05)
    screen.type(key)
    return screen.ms_until(key)


def measure(agent):
    opens = [open_ms(agent) for _ in range(4)]
    rng = random.Random(5)
    answer = "".join(f"## Part\n\n{prose(rng, 600)}\n```c\n{prose(rng, 250)}```\n\n" for _ in range(11))[:10_000]
    texts = [answer + "\n```\n\nЖ\n", "Щ\n\n" + answer]
    agent.model.play([{"text": text, "chunk": 4, "pace": 0.002} for text in texts])
    with Screen(agent) as screen:
        screen.ms_until(agent.model_id)
        screen.drain(2)
        before, _ = screen.usage()
        send(screen, "hello")
        screen.ms_until("Ж")
        streamed, _ = screen.usage()
        screen.drain(3)
        settled, _ = screen.usage()
        screen.drain(5)
        idle, memory = screen.usage()
        send(screen, "again")
        screen.ms_until("Щ")
        echoes = [echo_ms(screen, key) for key in "αβγδεζηθικλμνξοπρστυ"]
    return {
        "open ms": median(opens[1:]),
        "answer CPU ms": streamed - before,
        "idle CPU ms/5 s": max(idle - settled, 0),
        "resident MB": memory,
        "key echo ms": median(echoes),
    }
