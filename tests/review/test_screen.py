"""The review screen and workspaces in the terminal, in tmux."""

import contextlib

import pytest
from tui.conftest import Screen

from harness import call, wait_for

CODE = "".join(f"int line_{n};\n" for n in range(1, 61))


@pytest.fixture
def start(make_agent):
    with contextlib.ExitStack() as stack:

        def start(agent, *words, **options):
            screen = stack.enter_context(contextlib.closing(Screen(agent, *words, columns=100, **options)))
            screen.wait("commands")
            return screen

        yield start


def remark(path, line, text, severity="bug"):
    return call("review_comment", path=path, line=line, severity=severity, text=text)


def test_comments_are_judged_exported_and_sent_to_be_fixed(agent, start):
    agent.write("a.c", CODE)
    agent.write("b.c", "int other; // @README.md\n")
    remarks = [remark("a.c", 2, "Too early"), remark("a.c", 50, "Too late", "nit"), remark("b.c", 1, "Unused", "risk")]
    agent.model.play([{"calls": remarks}, "Mostly sound.", "Fixed them."])
    screen = start(agent, "--agent", "plan")
    screen.send("/review", "Uncommitted changes", "int line_1;")
    screen.keys("r")
    screen.see("Mostly sound.", "bug · open", "Too early", "●2", "3 open")
    screen.keys("J", "d")
    screen.see("bug · dismissed")
    screen.keys("o")
    screen.see("bug · open")
    screen.keys("J")
    screen.see("Too late", "int line_50;")
    screen.keys("D")
    screen.gone("Too late")
    screen.keys("J")
    screen.see("Unused")
    screen.keys("a")
    screen.see("risk · ✓ agreed")
    screen.keys("K")
    screen.see("Too early")
    screen.keys("j", "c")
    screen.see("Comment on line 3")
    screen.send("Rename it", "comment · you · ✓ agreed")
    screen.keys("e")
    screen.see("Saved as")
    exported = next(agent.data_dir.glob("exports/review-*.md")).read_text()
    assert exported.index("Rename it") < exported.index("## Open") < exported.index("Too early")

    screen.keys("f")
    screen.see("Fixed them.")
    request = agent.model.requests[-1]
    assert all(text in request.user_texts[0] for text in ("`a.c:3`", "Rename it", "Unused"))
    assert b"Too early" not in request.raw and b"Scratch project" not in request.raw
    assert agent.export()["messages"][0]["info"]["agent"] == "build"
    screen.leave()


def test_files_of_every_kind_are_shown_and_reloaded(agent, start):
    for path, content in {"1 old.c": CODE, "2 gone.c": "int gone;\n", "3.bin": b"\0a", "4.txt": "a\r\n"}.items():
        agent.write(path, content)
    agent.commit()
    agent.git("mv", "1 old.c", "1 new.c")
    agent.git("rm", "-q", "2 gone.c")
    agent.write("3.bin", b"\0b")
    agent.write("4.txt", "\x1b]0;owned\x07dos\r\nend\r\n")
    screen = start(agent)
    screen.send("/review nowhere", "no branch or commit")
    screen.send("/review", "1 old.c → 1 new.c", "No lines have changed.")
    screen.keys("n")
    screen.see("1 - int gone;")
    screen.keys("]")
    screen.see("A binary")
    screen.keys("Tab", "Down", "Tab")
    screen.see("2 + end")
    assert "owned" not in screen.ask("#{pane_title}")
    screen.keys("End", "c")
    screen.send("Why end?", "· you")
    agent.write("4.txt", "other\r\n")
    screen.keys("u")
    screen.see("outdated", "1 + other")
    assert screen.place("Why end?")[1] < screen.place("1 + other")[1]
    screen.shrink_and_restore()
    screen.see("Why end?")
    screen.keys("p")
    screen.see("A binary")
    screen.keys("q")
    screen.gone("Uncommitted changes")
    screen.leave()


def test_a_submodule_shows_its_commits(agent, start):
    agent.git("init", "-q", "vendor")
    agent.git("commit", "-qm", "One", "--allow-empty", cwd=agent.project / "vendor")
    agent.commit()
    agent.git("commit", "-qm", "Two", "--allow-empty", cwd=agent.project / "vendor")
    screen = start(agent)
    screen.send("/review", "vendor", "- Subproject commit", "+ Subproject commit")
    screen.escape("Uncommitted changes")
    screen.leave()


def test_escape_stops_a_run_first_and_other_clients_stay_in_step(agent, server, start):
    agent.write("a.c", CODE)
    agent.model.play([{"stall": "head"}])
    screen = start(agent, "attach", server.url, OPENCODE_SERVER_PASSWORD=server.password)
    screen.send("/review", "int line_1;")
    server.post("/review/comment", {"path": "a.c", "line": 1, "text": "From the browser"})
    screen.see("From the browser")
    screen.keys("v", "r")
    screen.see("reviewing…")
    wait_for(lambda: agent.model.requests)
    screen.escape("reviewing…")
    screen.see("The review was stopped.")
    assert server.get("/review")["viewed"] == ["a.c"]
    screen.escape("Uncommitted changes")
    screen.leave()


def test_a_comment_on_a_diff_that_is_gone_waits_to_be_placed_again(agent, server, start):
    agent.write("a.c", CODE)
    screen = start(agent, "attach", server.url, OPENCODE_SERVER_PASSWORD=server.password)
    screen.send("/review", "int line_1;")
    screen.keys("End", "c")
    screen.see("Comment on line 60")
    for count in range(1, 9):  # more versions than the server keeps
        agent.write("a.c", "// New\n" * count + CODE)
        server.get("/review")
    screen.send("Rename it", "your text is kept")
    screen.keys("Home")
    screen.see("// New")
    screen.keys("End", "c")
    screen.see("Comment on line 68", "Rename it")
    screen.keys("Enter")
    screen.see("✓ agreed")
    assert [(each["code"], each["text"]) for each in server.get("/review")["comments"]] == [
        ("int line_60;", "Rename it")
    ]
    screen.escape("Uncommitted changes")
    screen.leave()


def test_branch_trust_and_review_follow_the_chosen_project(make_agent, start):
    agent = make_agent(git=False)
    for name in ("api", "site"):
        agent.git("init", "-q", "-b", f"{name}-work", name)
        agent.write(f"{name}/{name}.c", f"int {name};\n")
    agent.write("site/opencode.json", {"formatter": {"own": {"command": ["true"], "extensions": [".x"]}}})
    screen = start(agent)
    screen.see("no project")
    screen.send("/project", "api-work", "site-work")
    screen.press("Enter")
    screen.see("api:api-work")
    screen.send("/review", "int api;")
    screen.keys("q")
    screen.gone("Uncommitted changes")
    agent.model.play([call("project", name="site"), "Arrived."])
    screen.send("Go to the site", "Trust this project")
    screen.escape("Trust this project")
    screen.see("Arrived.", "site:site-work")
    screen.send("/review", "site.c")
    screen.keys("q")
    screen.gone("Uncommitted changes")
    screen.send("/project", "api-work")
    screen.escape("api-work")
    screen.leave()
