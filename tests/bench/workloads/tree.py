"""Search, snapshots and completion in the large git repository that $BENCH_TREE names.

The patterns are for Linux's sources. Each search must list what ripgrep lists first, and its time is
given over ripgrep's. The file bench-scratch.txt is made there, and removed.
"""

import os
import re
import subprocess
import time
from pathlib import Path

from harness import call

from ..figures import gaps_ms
from ..screen import Screen

TREE = os.environ.get("BENCH_TREE")
AGENTS = ["opencodez"] if TREE else []
PATTERNS = {
    "literal": "kvm_vcpu_halt",
    "any case": "(?i)tasks_rcu_exit",
    "alternation": r"\b(vfs_mkobj|do_mq_open|ksys_msgget|shm_try_destroy)\(",
    "many words": "vfs_mkobj|do_mq_open|ksys_msgget|shm_try_destroy|kvm_vcpu_halt|zap_pid_ns|sched_idle_cpu|"
    "wake_up_if_idle|tcp_fastopen_cancel|ext4fs_dirhash|nfs4_run_open|xfs_trans_roll_inode|drm_sysfs_lease",
    "no literal": r"[A-Z]{12}\d{6}[a-z]",
    "words": r"^\w+\s\w+\s\w+\s\w{30}\s",
    "common start": r"struct \w+ \*\w+_zz",
    "many hits": "return",
}
GLOBS = {"name": "*.rs", "path": "drivers/**/*phy*.{c,h}", "many hits": "*.c"}
SHOWN = 100


def ripgrep(*words):
    started = time.monotonic()
    line = ["rg", "--hidden", "--glob=!.git", "--no-config", *words]
    found = subprocess.run(line, cwd=TREE, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return found.decode(errors="replace").split("\n")[:-1], 1000 * (time.monotonic() - started)


def step(agent, step):
    agent.turn([step, "Done."])
    return agent.results()[-1], gaps_ms(agent.model.requests)[-1]


def places(result):
    for path, lines in re.findall(r"^(\S.*):((?:\n  Line .*)+)", result, re.MULTILINE):
        yield from ((path, int(number)) for number in re.findall(r"\n  Line (\d+)", lines))


def grep_ratio(agent, pattern):
    lines, theirs = ripgrep("--line-number", "--max-columns=1", "--regexp", pattern)
    result, ours = step(agent, call("grep", pattern=pattern))
    expected = sorted((path, int(number)) for path, number, _ in (line.split(":", 2) for line in lines))
    assert list(places(result)) == expected[:SHOWN] and "Partial" not in result, f"{pattern}: {result[-200:]}"
    return ours / theirs


def glob_ratio(agent, pattern):
    paths, theirs = ripgrep("--files", "--glob", pattern)
    result, ours = step(agent, call("glob", pattern=pattern))
    listed = [path for path in result.split("\n\n")[0].split("\n") if not Path(TREE, path).is_symlink()]
    assert listed and listed == sorted(paths)[: len(listed)] and len(listed) >= min(len(paths), SHOWN - 10), pattern
    return ours / theirs


def measure(agent):
    agent.project = Path(TREE).resolve()
    ripgrep("fills the page cache")
    figures = {f"grep {name}/rg": grep_ratio(agent, pattern) for name, pattern in PATTERNS.items()}
    figures |= {f"glob {name}/rg": glob_ratio(agent, pattern) for name, pattern in GLOBS.items()}
    for name, arguments in (("outline", {"path": "kernel/sched"}), ("code_search", {"query": "wake idle cpu"})):
        result, figures[f"{name} ms"] = step(agent, call("more_tools", name=name, arguments=arguments))
        assert ".c" in result, result
    try:
        for which in ("first", "later"):
            figures[f"{which} change ms"] = agent.turn([{"shell": "date >> bench-scratch.txt"}, "Done."]).wall_ms
    finally:
        (agent.project / "bench-scratch.txt").unlink(missing_ok=True)
    with Screen(agent) as screen:
        screen.ms_until(agent.model_id)
        screen.type("@schedfair")
        figures["@ ms"] = screen.ms_until("fair.c")
    return figures
