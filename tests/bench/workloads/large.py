"""A 50,000-line change and a 1 MB answer through each interface, and tools on a 20 MB line.

Figures are the program's CPU time. Growth is the largest ratio of one of them to that for a quarter
of the input, so 4 is linear.
"""

import random

from harness import Server, call

from ..editor import Editor
from ..figures import WORDS, cpu_seconds, prose
from ..screen import Screen

AGENTS = ["opencodez"]
CEILINGS = {"growth": 6}
END = "Ω"


def code(lines, seed):
    rng = random.Random(seed)
    bodies = ("".join(f"    a += {rng.choice(WORDS)}({rng.randrange(50)});\n" for _ in range(6)) for _ in range(lines))
    return "".join(f"int part_{number}(int a)\n{{\n{next(bodies)}}}\n\n" for number in range(lines // 10))


def by_command(agent, steps):
    run = agent.turn(steps, "--auto")
    assert END in run.out
    return 1000 * run.cpu


def by_server(agent, steps):
    """Also fetches the turn's diff and undoes it."""
    agent.model.play(steps)
    server = Server(agent)
    events, session = server.events(), server.session()
    server.prompt(session, wait=False)
    if len(steps) > 1:
        server.post(f"/permission/{events.next('permission.asked')['id']}/reply", {"reply": "once"})
    events.next("session.idle")
    first = server.get(f"/session/{session}/message")[0]["info"]["id"]
    assert len(server.get(f"/session/{session}/diff", messageID=first)) == (len(steps) > 1)
    server.post(f"/session/{session}/revert", {"messageID": first})
    cpu = 1000 * cpu_seconds(server.process.pid)
    server.close()
    return cpu


def by_editor(agent, steps):
    agent.model.play(steps)
    with Editor(agent) as editor:
        editor.turn()
        return 1000 * cpu_seconds(editor.process.pid)


def by_terminal(agent, steps):
    agent.model.play(steps)
    with Screen(agent, "--prompt", "Do the task.") as screen:
        if len(steps) > 1:
            screen.ms_until("Always")
            screen.drain(1)  # a dialog ignores keys at first
            screen.type("y")
        screen.ms_until(END)
        return 1000 * cpu_seconds(screen.process.pid)


def whole(tool, **arguments):
    return {"calls": [call(tool, **arguments)], "chunk": 64}


def changes(agent, lines):
    old, new = code(lines, 1), code(lines, 2)
    read = call("read", filePath="a.c", limit=5)
    edit = whole("edit", filePath="a.c", oldString=old, newString=new)
    marked = (mark + line for mark, text in (("-", old), ("+", new)) for line in text.splitlines(True))
    patch = whole("apply_patch", patchText=f"*** Begin Patch\n*** Update File: a.c\n@@\n{''.join(marked)}*** End Patch")
    rows = [(f"edit, {name}", front, [read, edit]) for name, front in FRONTS.items()]
    rows += [("write", by_command, [read, whole("write", filePath="a.c", content=new)]), ("patch", by_command, [patch])]
    for row, front, steps in rows:
        agent.configure_model(id="gpt-5" if row == "patch" else None)
        agent.write("a.c", old)
        yield row, front(agent, [*steps, END])
        assert agent.read("a.c") == (old if front is by_server else new), f"{row}: {agent.results()[-1][:200]}"
    agent.configure_model(id=None)


def answers(agent, size):
    rng = random.Random(8)
    parts = (f"## {at}\n\n{prose(rng, 300)}\n- **a** `b`\n\n```c\n{code(10, at)}```\n\n" for at in range(size // 540))
    step = {"text": "".join(parts) + END, "chunk": 16}
    for name, front in FRONTS.items():
        yield f"answer, {name}", front(agent, [step])


def long_line(agent, size):
    units = (f"function f{at}(a,b){{return a.x{at}+b['é{at}']/2}};var v{at}=/x/g;" for at in range(size // 68))
    file, read = agent.write("a.min.js", "".join(units) + "var NEEDLE=1;"), call("read", filePath="a.min.js")
    for row, steps, expected in (
        ("read", [read], "function f0"),
        ("grep", [call("grep", pattern=r"[A-Z]{6}=\d")], "NEEDLE=1"),
        ("grep a.*b", [call("grep", pattern="function.*absent", path="a.min.js")], "No files found"),
        ("cat", [{"shell": "cat a.min.js"}], "function f0"),
        ("edit", [read, call("edit", filePath="a.min.js", oldString="NEEDLE=1", newString="NEEDLE=2")], "Edited"),
    ):
        yield f"line, {row}", by_command(agent, [*steps, END])
        assert expected in agent.results()[-1] and "Partial" not in agent.results()[-1], row
    file.unlink()


FRONTS = {"run": by_command, "server": by_server, "editor": by_editor, "terminal": by_terminal}


def measure(agent):
    agent.model.strict = False
    agent.configure(permission={"edit": "ask"})
    small, large = {}, {}
    for figures, share in ((small, 4), (large, 1)):
        for work, size in ((answers, 1_000_000), (long_line, 20_000_000), (changes, 50_000)):
            figures.update(work(agent, size // share))
    return {f"{row} ms": ms for row, ms in large.items()} | {"growth": max(large[row] / small[row] for row in large)}
