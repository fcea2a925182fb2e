"""A turn that changes a file and then searches, in a project of 20,000 files."""

import random
from statistics import median

from harness import call

from ..figures import gaps_ms, prose

TARGETS = {"first turn ms": 1, "later turn ms": 2, "search step ms": 1.6}
PATTERN = r"rare_\w+_42"


def search(request):
    return call("grep", pattern=PATTERN) if "grep" in request.tools else {"shell": f"rg -n '{PATTERN}' ."}


def measure(agent):
    rng = random.Random(3)
    for number in range(20_000):
        agent.write(f"pkg{number % 40}/mod{number % 500}/file{number}.c", prose(rng, 3000))
    agent.write("pkg7/needle.c", "int rare_symbol_42(void);\n")
    agent.commit()
    walls, searches = [], []
    for _ in range(4):
        walls.append(agent.turn([{"shell": "date >> README.md"}, search, "Done."]).wall_ms)
        assert "needle.c" in agent.results()[-1], "the search missed"
        searches.append(gaps_ms(agent.model.requests)[-1])
    return {"first turn ms": walls[0], "later turn ms": median(walls[1:]), "search step ms": median(searches[1:])}
