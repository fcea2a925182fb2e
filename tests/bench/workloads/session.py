"""A turn of 99 shell calls whose results vary from a line to 9 kB."""

import random
from statistics import median

from ..figures import billed, gaps_ms, prose

TARGETS = {"ms a step": 2, "CPU s": 7, "peak MB": 18, "billed input kB": 2}
CALLS = 99  # one peer stops at 100 requests


def measure(agent):
    rng = random.Random(7)
    texts = [prose(rng, min(9000, int(rng.lognormvariate(7.8, 1.2)))) for _ in range(CALLS)]
    for number, text in enumerate(texts):
        agent.write(f"src/part{number}.txt", text)
    agent.commit()
    steps = [{"text": "Reading on.", "shell": f"cat src/part{number}.txt"} for number in range(CALLS)]
    run = agent.turn([*steps, "Done."])
    requests = agent.model.requests
    for text, request in zip(texts, requests[1:]):
        assert text.strip() in request.results[-1][1], "the model never saw the whole of a result"
    return {
        "ms a step": median(gaps_ms(requests)),
        "CPU s": run.cpu,
        "peak MB": run.peak_mb,
        "billed input kB": billed(requests) / 1000,
    }
