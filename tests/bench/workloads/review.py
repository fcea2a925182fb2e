"""`/review` in the terminal interface opens a diff of 1,000 files and 100,000 lines."""

import time
from statistics import median

from ..screen import Screen

AGENTS = ["opencodez"]
CEILINGS = {"open ms beyond git": 300}
FILES, LINES = 1000, 50


def make_diff(agent):
    """Replaces every line of every file. The first ends in a character that tells when it is shown."""
    for version in ("before", "after"):
        agent.commit()
        for file in range(FILES):
            lines = (f'int {version}_{file}_{n} = compute({n}, "{version}"); // Ω\n' for n in range(LINES))
            agent.write(f"pkg{file % 40}/file{file}.c", "".join(lines))


def git_ms(agent):
    start = time.monotonic()
    agent.git("diff", "HEAD")
    agent.git("ls-files", "--others", "--exclude-standard")
    return 1000 * (time.monotonic() - start)


def open_ms(screen):
    screen.type("/review")
    screen.drain(0.2)
    screen.type("\r")
    opened = screen.ms_until("Ω")
    screen.type("q")
    screen.drain(0.2)
    return opened


def measure(agent):
    make_diff(agent)
    with Screen(agent) as screen:
        screen.ms_until(agent.model_id)
        git, ours = map(median, zip(*((git_ms(agent), open_ms(screen)) for _ in range(5))))
    return {"git ms": git, "open ms": ours, "open ms beyond git": max(ours - git, 0)}
