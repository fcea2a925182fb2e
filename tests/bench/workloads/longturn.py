"""One turn of 100 steps and one of 1,000: the time of a late step, and memory."""

from statistics import median

from ..contender import OURS
from ..figures import gaps_ms

AGENTS = [OURS]


def measure(agent):
    agent.model.strict = False  # checking each request would cost the model more than it costs us
    agent.write("part.txt", "a line of some file that is being read\n" * 80)
    figures = {}
    for count in (100, 1000):
        steps = [{"text": "Reading on.", "shell": f"cat part.txt; echo {at}"} for at in range(count)]
        run = agent.turn([*steps, "Done."])
        figures[f"ms a step at {count}"] = median(gaps_ms(agent.model.requests[-50:]))
        figures[f"peak MB at {count}"] = run.peak_mb
    return figures
