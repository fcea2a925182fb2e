"""A server is killed 200 times at random moments of a turn, and must lose nothing."""

import time

from harness.crashes import kill_and_resume

from ..contender import OURS

AGENTS = [OURS]
ROUNDS = 200


def measure(agent):
    started = time.monotonic()
    kill_and_resume(agent, ROUNDS)
    return {"ms a round": 1000 * (time.monotonic() - started) / ROUNDS}
