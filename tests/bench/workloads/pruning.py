"""The simulated input bill with pruning on, as a percentage of the bill with it off."""

import random
import re

from harness import call

from ..bills import anthropic_usd
from ..contender import OURS, Contender
from ..figures import billed, prose

AGENTS = [OURS]
SEEDS = range(11, 16)


def reads(agent, rng, count, first=0):
    steps = []
    for number in range(first, first + count):
        agent.write(f"src/part{number}.txt", prose(rng, min(9000, int(rng.lognormvariate(7.8, 1.2)))))
        steps.append({"text": "Reading on.", "shell": f"cat src/part{number}.txt"})
    return steps


def one_turn(count):
    def work(agent, rng):
        agent.turn([*reads(agent, rng, count), "Done."])
        return agent.model.requests

    return work


def short_turns(agent, rng):
    requests = []
    for turn in range(30):
        agent.turn([*reads(agent, rng, 3, 3 * turn), "Done."], *(["-c"] if turn else []))
        requests += agent.model.requests
    return requests


def refetching(agent, rng):
    """Every fourth of 100 steps needs one of the last 20 results, and fetches it again if it is pruned."""
    steps = reads(agent, rng, 100)
    needs = {at: rng.randrange(max(at - 20, 0), at) for at in range(4, 100, 4)}
    done = 0

    def next_step(request):
        nonlocal done
        if done in needs:
            wanted = agent.read(f"src/part{needs[done]}.txt")
            if not any(wanted in text for _, text in request.results):
                command = {"command": steps[needs[done]]["shell"]}
                place = next(at for at, (_, _, given) in enumerate(request.calls) if given == command)
                return call("read_tool_result", handle=re.search(r"#\d+", request.results[place][1])[0])
        done += 1
        return steps[done - 1] if done <= len(steps) else "Done."

    agent.model.play(iter(lambda: next_step, None))
    assert agent.timed("run", "Do the task.").code == 0 and done > len(steps), "the task was not finished"
    return agent.model.requests


CASES = {"20 steps": one_turn(20), "300 steps": one_turn(300), "30 turns": short_turns, "refetching": refetching}
RULES = {"": ("responses", billed), " (Claude)": ("anthropic", anthropic_usd)}
CEILINGS = {f"{case} %": 115 if case == "20 steps" else 100 for case in CASES}


def bill(work, protocol, price, enabled, seed):
    with Contender(OURS, protocol, config={OURS: {"pruning": {"enabled": enabled}}}) as agent:
        return price(work(agent, random.Random(seed)))


def measure(agent):
    figures = {}
    for suffix, (protocol, price) in RULES.items():
        for name, work in CASES.items():
            seeds = SEEDS if name == "20 steps" else SEEDS[:1]
            on, off = (sum(bill(work, protocol, price, enabled, seed) for seed in seeds) for enabled in (True, False))
            figures[f"{name}{suffix} %"] = 100 * on / off
    return figures
