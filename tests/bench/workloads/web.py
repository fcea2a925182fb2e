"""The web app loads in Chromium, opens a session of 5,000 messages, scrolls it and streams into it."""

import contextlib
import random
import time
from statistics import median

from harness import Server
from harness.browser import Browser
from harness.server import token
from harness.tab import Tab, session_path

from ..contender import OURS
from ..figures import prose
from .history import import_long_session

AGENTS = ["opencode", "opencodez"]
TARGETS = {"composer ms": 5}
CEILINGS = {"first load kB": 150, "open 5,000 ms": 300, "scroll task ms": 50, "stream task ms": 50}
LOADS = 3
SCROLLED_MESSAGES = 1000

# Notes when a text field and the model's name are first drawn, and when a message is. Tasks of 50 ms
# or less are not reported to a page, so the longest task reads 0 if there was no longer one.
WATCH = """
window.seen = {longest: 0};
new PerformanceObserver(list => {
    for (const task of list.getEntries()) seen.longest = Math.max(seen.longest, task.duration);
}).observe({type: "longtask"});
const goals = {
    composer: () => document.querySelector("textarea, [contenteditable=true]")
        && [...document.querySelectorAll("button")].some(button => /fake/.test(button.textContent)),
    messages: () => document.querySelector(".markdown"),
};
for (const [name, reached] of Object.entries(goals))
    new MutationObserver((_, observer) => {
        if (!reached()) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => seen[name] = performance.now()));
    }).observe(document, {childList: true, subtree: true, characterData: true});
"""
TRANSFERRED = "performance.getEntries().reduce((bytes, entry) => bytes + (entry.transferSize ?? 0), 0)"
LAST_PROSE = ".block:last-of-type .answer:last-child .pieces:last-child > .prose:last-child"
LAST_WORDS = f"document.querySelector('{LAST_PROSE}')?.textContent ?? ''"
SCROLL = f"""(async () => {{
    const view = document.querySelector(".transcript");
    const prompts = view.getElementsByClassName("bubble");
    for (let frame = 0; frame < 5000 && 2 * prompts.length < {SCROLLED_MESSAGES}; frame++) {{
        view.scrollTop -= 400;
        await new Promise(requestAnimationFrame);
    }}
    return 2 * prompts.length;
}})()"""


@contextlib.contextmanager
def loaded(browser, server, path):
    """A tab in a new profile, so with an empty cache, that knows the password."""
    profile = browser.profile(http_credentials={"username": "opencode", "password": server.password})
    profile.add_init_script(WATCH)
    known = f'[{{"url": "{server.url}", "token": "{token(server.password)}"}}]'
    profile.add_init_script(f"if (location.host) localStorage.servers = '{known}'")
    try:
        yield Tab(profile, server.url + path)
    finally:
        profile.close()


def seen(tab, name):
    deadline = time.monotonic() + 60
    while not (value := tab.page.evaluate(f"seen.{name}")):
        assert time.monotonic() < deadline, f"the page showed no {name}"
        time.sleep(0.2)
    return value


def first_load(browser, server, path):
    with loaded(browser, server, path) as tab:
        return seen(tab, "composer"), tab.page.evaluate(TRANSFERRED) / 1000


def link_ms(browser, server, path):
    """From following a link to the session, with an empty cache."""
    with loaded(browser, server, path) as tab:
        return seen(tab, "messages")


def open_ms(browser, server):
    """From a click on the session in a page that has shown none yet."""
    with loaded(browser, server, "/") as tab:
        seen(tab, "composer")
        tab.page.locator(".session a").wait_for()
        clicked = tab.page.evaluate("[performance.now(), document.querySelector('.session a').click()][0]")
        return seen(tab, "messages") - clicked


def stream(tab, model, size):
    """Seconds of the page's main thread for a reply that is half prose, half one code block."""
    rng, mark = random.Random(size), f"The end of {size}."
    paragraphs = "\n".join(f"**Step {number}.** {prose(rng, 400)}" for number in range(size // 900))
    text = f"{paragraphs}\n```python\n{prose(rng, size // 2)}```\n\n{mark}"
    model.play([{"text": text, "chunk": 200, "pace": 0.001}])
    protocol = tab.page.context().newCDPSession(tab.page)
    protocol.send("Performance.enable", {"timeDomain": "threadTicks"})
    tab.page.evaluate("document.getElementById('prompt').focus()")
    tab.page.keyboard().insert_text("Go on.")
    tab.press("Enter")
    deadline = time.monotonic() + 120
    while mark not in tab.page.evaluate(LAST_WORDS):
        assert time.monotonic() < deadline, "the reply did not arrive"
        time.sleep(0.5)
    metrics = protocol.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def long_session(browser, server):
    path = session_path(server.agent.project, import_long_session(server.agent))
    rows = {"open 5,000 ms": median(open_ms(browser, server) for _ in range(LOADS))}
    rows["link to 5,000 ms"] = median(link_ms(browser, server, path) for _ in range(LOADS))
    with loaded(browser, server, path) as tab:
        seen(tab, "messages")
        tab.page.evaluate("seen.longest = 0")
        assert tab.page.evaluate(SCROLL) >= SCROLLED_MESSAGES, "older messages did not load"
        rows["scroll task ms"] = tab.page.evaluate("seen.longest")
        tab.page.evaluate("seen.longest = 0")
        rows["stream 0.5 MB cpu s"] = stream(tab, server.model, 500_000)
        rows["stream 1 MB cpu s"] = stream(tab, server.model, 1_000_000)
        rows["stream task ms"] = tab.page.evaluate("seen.longest")
    return rows


def measure(agent):
    """`serve` is `web` without the opening of a browser. It is warm for all loads but the first."""
    server = Server(agent)
    path = session_path(agent.project, "").rstrip("/")
    with contextlib.closing(Browser()) as browser:
        times, sizes = zip(*(first_load(browser, server, path) for _ in range(LOADS + 1)))
        rows = {"composer ms": median(times[1:]), "first load kB": median(sizes[1:])}
        return rows | (long_session(browser, server) if agent.name == OURS else {})
