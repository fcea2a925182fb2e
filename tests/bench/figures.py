"""Inputs and arithmetic that workloads share."""

import json
import re
import time
from pathlib import Path

WORDS = "buffer parse token stream session index value result error config handle return".split()
CACHED_PRICE = 0.1  # of the price of fresh input


def prose(rng, size):
    lines, length = [], 0
    while length < size:
        lines.append(" ".join(rng.choices(WORDS, k=10)) + f" {rng.randrange(10**6)}\n")
        length += len(lines[-1])
    return "".join(lines)


def gaps_ms(requests):
    """From each reply of the model to the next request."""
    return [1000 * (after.arrived - before.answered) for before, after in zip(requests, requests[1:])]


def rendered(request):
    """A Responses request in the order and the units in which a provider caches it."""
    head = [request.body.get("tools"), request.body.get("instructions")]
    return [json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in head + request.turns]


def billed(requests):
    """Input characters, those in a prefix shared with the previous request at the cached price."""
    total, before = 0.0, []
    for now in map(rendered, requests):
        same = next((at for at, pair in enumerate(zip(before, now)) if pair[0] != pair[1]), len(before))
        total += CACHED_PRICE * sum(map(len, now[:same])) + sum(map(len, now[same:]))
        before = now
    return total


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def cpu_seconds(pid):
    """Of all its threads, by the clock that clock_getcpuclockid(3) names."""
    return time.clock_gettime(~pid << 3 | 2)
