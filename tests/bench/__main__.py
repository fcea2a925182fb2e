"""Measures this program beside other coding agents on the same scripted work.

Every agent talks to the same scripted model over the Responses protocol, with its default settings,
in a git project, with loopback as its only network. Times leave out the model's own. The lead is the
best peer's figure divided by ours. The exit status is 1 if our program did not do the work.

Peers come from npm on first use, into $PEERS or else ~/.cache/opencodez-bench. $TEST_PROGRAM names
another build of ours. Needs Linux.
"""

import argparse
import importlib
import json
import os
import pkgutil
import sys

from . import workloads
from .contender import OURS, PEERS, Contender, install_peers

WORKLOADS = {
    module.name: importlib.import_module(f"{workloads.__name__}.{module.name}")
    for module in pkgutil.iter_modules(workloads.__path__)
}


def parse_arguments():
    listing = "".join(f"\n  {name:10}{module.__doc__.splitlines()[0]}" for name, module in WORKLOADS.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"workloads:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="by default all")
    parser.add_argument("--agents", default=",".join([*PEERS, OURS]), help="by default %(default)s")
    parser.add_argument("--json", metavar="FILE", help="also write the figures there")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.agents = options.agents.split(",")
    for name in set(options.workloads) - set(WORKLOADS) | set(options.agents) - {OURS, *PEERS}:
        parser.error(f"no workload or agent is called {name}")
    return options


def isolate():
    """Starts over in a network namespace that has only loopback, so that no agent calls home."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    again = [sys.executable, "-m", "bench", "--isolated", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--net", *user, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *again])


def measure(name, agents):
    """Each agent's figures, or None for one that did not do the work."""
    workload, figures = WORKLOADS[name], {}
    for agent in agents:
        if agent not in getattr(workload, "AGENTS", agents):
            continue
        try:
            with Contender(agent) as contender:
                figures[agent] = workload.measure(contender)
        except (AssertionError, OSError) as error:
            print(f"{name}: {agent} failed: {error}", flush=True)
            figures[agent] = None
    return figures


def report(name, figures, agents):
    workload, done = WORKLOADS[name], {agent: rows for agent, rows in figures.items() if rows}
    for row in dict.fromkeys(row for rows in done.values() for row in rows):
        values = {agent: rows[row] for agent, rows in done.items() if row in rows}
        ours, best = values.get(OURS), min((values[agent] for agent in values if agent != OURS), default=None)
        lead = None if None in (ours, best) else best / ours if ours else float("inf")
        target, ceiling = (getattr(workload, table, {}).get(row) for table in ("TARGETS", "CEILINGS"))
        cells = [*map(values.get, agents), lead, target]
        line = "".join(f"{'-':>11}" if cell is None else f"{cell:11.2f}" for cell in cells)
        line += "  short of target" if None not in (lead, target) and lead < target else ""
        line += f"  over {ceiling}" if None not in (ours, ceiling) and ours > ceiling else ""
        print(f"{name + ' ' + row:32}{line}", flush=True)


def main():
    options = parse_arguments()
    if not options.isolated:
        install_peers(options.agents)
        isolate()
    print(" " * 32 + "".join(f"{title:>11}" for title in [*options.agents, "lead", "target"]))
    results = {}
    for name in options.workloads or WORKLOADS:
        results[name] = measure(name, options.agents)
        report(name, results[name], options.agents)
    if options.json:
        with open(options.json, "w") as file:
            json.dump(results, file, indent=2)
    return any(figures.get(OURS, {}) is None for figures in results.values())


sys.exit(main())
