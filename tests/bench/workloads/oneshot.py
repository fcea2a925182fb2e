"""One question, one short answer."""

from statistics import median

from ..figures import rendered

TARGETS = {"wall ms": 20, "peak MB": 20}
CEILINGS = {"prompt+tools kB": 8}


def measure(agent):
    runs = [agent.turn(["Hello."]) for _ in range(6)][1:]
    return {
        "wall ms": median(run.wall_ms for run in runs),
        "peak MB": median(run.peak_mb for run in runs),
        "prompt+tools kB": sum(map(len, rendered(agent.model.requests[0]))) / 1000,
    }
