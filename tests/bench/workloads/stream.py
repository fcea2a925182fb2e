"""A 200 kB answer in 50,000 deltas."""

import random
from statistics import median

from ..figures import prose

TARGETS = {"ms": 6}


def measure(agent):
    text, times = prose(random.Random(1), 200_000), []
    for _ in range(3):
        run = agent.turn([{"text": text, "chunk": 4}])
        assert text.splitlines()[-1] in run.out, "the answer's end was not printed"
        times.append(1000 * (run.ended - agent.model.requests[0].answered))
    return {"ms": median(times)}
