"""The web app's /review opens a diff of 1,000 files and 100,000 lines."""

import contextlib
import random
import time
from statistics import median

from harness import Server
from harness.browser import Browser

from ..figures import cpu_seconds
from .web import loaded, seen

AGENTS = ["opencodez"]
CEILINGS = {"beyond git ms": 300}
FILES, LINES_EACH, LOADS = 1000, 100, 5

OPEN = """new Promise(done => {
    const started = performance.now();
    new MutationObserver((_, observer) => {
        if (!document.querySelector(".code-line")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
    }).observe(document, {childList: true, subtree: true});
    document.querySelector(".send").click();
})"""


def write_files(agent, rng):
    for number in range(FILES):
        lines = (f"const value{line} = compute({rng.random()}, 'text');\n" for line in range(LINES_EACH // 2))
        agent.write(f"src/part{number % 30}/file{number}.ts", "".join(lines))


def git_ms(agent):
    started = time.monotonic()
    agent.git("diff", "HEAD")
    return 1000 * (time.monotonic() - started)


def open_ms(browser, server):
    """From sending /review, with an empty cache, until the first file's lines are drawn; and CPU times."""
    with loaded(browser, server, "/") as tab:
        seen(tab, "composer")
        tab.ready().composer.fill("/review ")
        protocol = tab.page.context().newCDPSession(tab.page)
        protocol.send("Performance.enable", {"timeDomain": "threadTicks"})
        server_before = cpu_seconds(server.process.pid)
        took = tab.page.evaluate(OPEN)
        metrics = {metric["name"]: metric["value"] for metric in protocol.send("Performance.getMetrics")["metrics"]}
        server_cpu = cpu_seconds(server.process.pid) - server_before
        tab.see(f"{FILES} files changed")
        return took, 1000 * metrics["TaskDuration"], 1000 * server_cpu


def measure(agent):
    """The files change before each load, so that the server has nothing to reuse."""
    rng, samples = random.Random(1), []
    write_files(agent, rng)
    agent.commit()
    server = Server(agent)
    with contextlib.closing(Browser()) as browser:
        for _ in range(LOADS):
            write_files(agent, rng)
            samples.append((*open_ms(browser, server), git_ms(agent)))
    opened, page_cpu, server_cpu, git = map(median, zip(*samples))
    rows = {"open ms": opened, "git ms": git, "beyond git ms": opened - git}
    return rows | {"page cpu ms": page_cpu, "server cpu ms": server_cpu}
