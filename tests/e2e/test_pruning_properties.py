"""Random histories, over several turns and restarts, keep pruning's promises on every protocol."""

import random
import re

import pytest

from harness import call
from harness.payloads import PLACEHOLDER, extends, payload
from harness.request import blocks

pytestmark = pytest.mark.overlay

MODELS = [
    ("chat", "fake"),
    ("chat", "deepseek"),
    ("anthropic", "claude-sonnet-4-5"),
    ("anthropic", "claude-opus-5-5"),
    ("responses", "fake"),
    ("gemini", "gemini-3-pro"),
]


class History:
    """Plays random steps, and remembers for each request what the model had produced by then."""

    def __init__(self, agent, rng):
        self.agent, self.rng = agent, rng
        self.results = []  # (step, text), oldest first
        self.steps, self.turn_start = 0, 0
        self.moments = []  # (request, results so far, steps so far, the running turn's first step)

    def step(self, calls):
        def reply(request):
            self.moments.append((request, len(self.results), self.steps, self.turn_start))
            self.steps += 1
            step = {"calls": [self.call() for _ in range(calls)], "text": "Noted." if not calls else ""}
            if self.rng.random() < 0.5:
                step["reasoning"] = f"step{self.steps}:" + "t" * self.rng.randrange(600)
            return step

        return reply

    def call(self):
        number = len(self.results)
        text = payload(number, self.rng.choice([8, 40, 300, 900, 2500, 12_000]))
        self.results.append((self.steps, text))
        return call("bash", command=f"cat {self.agent.write(f'out/{number}', text)}")

    def turn(self):
        self.turn_start = self.steps
        steps = [self.step(self.rng.choice([1, 1, 1, 2, 4])) for _ in range(self.rng.randrange(10))]
        self.agent.run([*steps, self.step(0)], *(["-c"] if self.steps else []))


def prunable_thoughts(request, turn_start):
    """(step, size) of the reasoning sent, leaving out what its provider requires."""
    if request.body.get("model") == "deepseek":
        return []
    texts = [block["thinking"] for turn in request.turns for block in blocks(turn, "thinking")]
    texts += [turn["summary"][0]["text"] for turn in request.turns if turn.get("summary")]
    texts += [turn["reasoning_content"] for turn in request.turns if turn.get("reasoning_content")]
    found = [(int(text[4:].split(":")[0]), len(text)) for text in texts]
    return [(step, size) for step, size in found if step <= turn_start]


def check_budget(history, moment, size, keep_steps):
    request, count, steps, turn_start = moment
    sent = [text for _, text in request.results]
    assert len(sent) == len(request.calls) == count
    old, recent = [], []
    for (step, whole), text in zip(history.results, sent):
        if placeholder := PLACEHOLDER.fullmatch(text):
            assert int(placeholder[1]) == len(whole) and step < steps, "an unseen result was pruned"
            assert size == 0 or len(whole) > len(text)
        else:
            assert text == whole
            if step < steps and (size == 0 or len(whole) > 52):
                (recent if steps - step < keep_steps else old).append(len(whole))
    old += [length for step, length in prunable_thoughts(request, turn_start) if steps - step >= keep_steps]
    assert sum(old) <= size and sum(old) + sum(recent) <= 6 * size


def check_working_set(history, moment, size, keep_steps):
    request, count, steps, _ = moment
    window = [at for at in range(count) if steps - history.results[at][0] < keep_steps]
    reach = [text for step, text in history.results[:count] if steps - step < 2 * keep_steps]
    if size and sum(map(len, reach)) + 2 * keep_steps * 700 <= 5 * size:
        assert [request.results[at][1] for at in window] == [history.results[at][1] for at in window]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("protocol, model", MODELS)
def test_random_histories(make_agent, protocol, model, seed):
    rng = random.Random(f"{protocol} {model} {seed}")
    size, keep_steps = [0, 500, 3000, 20_000][seed], rng.choice([1, 2, 6])
    agent = make_agent(protocol, model, {"opencodez": {"pruning": {"pruning_size": size, "keep_steps": keep_steps}}})
    agent.configure_model(options={"blockBinding": bool(seed % 2)} if "opus" in model else {})
    history = History(agent, rng)
    for _ in range(5):
        history.turn()
    for moment in history.moments:
        check_budget(history, moment, size, keep_steps)
        check_working_set(history, moment, size, keep_steps)
    requests = [request for request, *_ in history.moments]
    for before, after in zip(requests, requests[1:]):
        pairs = list(zip(before.results, after.results))
        assert all(old == new for old, new in pairs if PLACEHOLDER.match(old[1])), "a placeholder changed"
        assert after.calls[: len(before.calls)] == before.calls
        thoughts = [set(re.findall(rb"step\d+:", each.raw)) for each in (before, after)]
        if all(old == new for old, new in pairs) and thoughts[0] <= thoughts[1]:
            assert extends(before, after), "the cache was broken with nothing pruned"
