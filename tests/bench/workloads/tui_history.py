"""The terminal interface opens a session of 5,000 messages, and goes to its start."""

from statistics import median

from ..screen import Screen
from .history import import_long_session

AGENTS = ["opencodez"]
CEILINGS = {"open ms": 50}
TURN_END = "▪"


def measure(agent):
    session = import_long_session(agent)
    opens, starts = [], []
    for _ in range(6):
        with Screen(agent, "--session", session) as screen:
            opens.append(screen.ms_until(TURN_END))
            screen.drain(0.3)
            screen.type("\x1b[H")
            starts.append(screen.ms_until("↓"))
            _, memory = screen.usage()
    return {"open ms": median(opens[1:]), "to the start ms": median(starts[1:]), "all loaded MB": memory}
