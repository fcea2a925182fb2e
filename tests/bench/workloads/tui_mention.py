"""`@` in the terminal interface finds files among 200,000, a key at a time."""

import random
from statistics import median

from ..figures import WORDS
from ..screen import Screen

AGENTS = ["opencodez"]
CEILINGS = {"key ms": 30}
COUNT = 200_000
MARKS = "αβγδεζηθ"


def make_files(agent):
    """Gives the paths sought. Each ends in a character that tells when it is on the screen."""
    rng = random.Random(6)
    paths = [f"pkg{n % 40}/mod{n % 2000}/{rng.choice(WORDS)}_{n}.c" for n in range(COUNT)]
    sought = {rng.randrange(COUNT): mark for mark in MARKS}
    for number, mark in sought.items():
        paths[number] += mark
    for folder in {path.rsplit("/", 1)[0] for path in paths}:
        (agent.project / folder).mkdir(parents=True)
    for path in paths:
        (agent.project / path).touch()
    return [paths[number] for number in sought]


def key_ms(screen, path):
    """Types a file's name, moves it off the list with a wrong key, and times the key that takes that back."""
    screen.type("\x15@" + path.rsplit("/", 1)[1][:-1])
    screen.ms_until(path[-1])
    screen.type("#")
    screen.drain(0.3)
    screen.type("\x7f")
    return screen.ms_until(path[-1])


def measure(agent):
    paths = make_files(agent)
    with Screen(agent) as screen:
        screen.ms_until(agent.model_id)
        screen.type("@")
        first = screen.ms_until("pkg")
        times = [key_ms(screen, path) for path in paths]
    return {"first list ms": first, "key ms": median(times), "slowest key ms": max(times)}
