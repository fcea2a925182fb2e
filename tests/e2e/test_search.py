"""The grep and glob tools."""

import json
import os
import random
import re
import subprocess

import pytest

from harness import call


def grep(agent, pattern, **more):
    return agent.tool("grep", pattern=pattern, **more)


def outputs(agent, calls, **options):
    agent.run([{"calls": calls}], **options)
    return agent.results()


def rows(output):
    """grep's output as ripgrep's path:line:text."""
    found, path = [], None
    for line in output.split("\n")[1:]:
        if match := re.fullmatch(r"  Line (\d+): (.*)", line):
            found.append(f"{path}:{match[1]}:{match[2]}")
        elif line.endswith(":"):
            path = line[:-1]
    return found


def ripgrep(agent, *words):
    line = ["rg", "--hidden", "--glob=!.git", *words]
    out = subprocess.run(line, cwd=agent.project, env=agent.env, stdin=subprocess.DEVNULL, capture_output=True)
    assert out.returncode in (0, 1), out.stderr
    return out.stdout.decode().split("\n")[:-1]


@pytest.fixture
def tree(agent):
    rng = random.Random(1)
    words = "alpha Beta gamma_1 délta ÉCHO kiss 42 f(x) a.b 日本語 {} \t".split(" ")
    for number in range(600):
        folder = rng.choice(["", "src/", "src/a-b/", "src/a/", ".dot/", "build/", "lib/x/"])
        lines = [" ".join(rng.choices(words, k=rng.randrange(5))) for _ in range(rng.randrange(6))]
        agent.write(f"{folder}f{number}.{rng.choice(['c', 'h', 'md', 'log'])}", "\n".join(lines))
    agent.write("lib/long.c", "".join(f"line {number} of many\n" for number in range(40_000)))
    agent.write(".gitignore", "build/\n*.log\n")
    agent.write("src/.gitignore", "!*.log\n")
    agent.write("lib/.ignore", "*.md\n")
    return agent


def test_grep_finds_the_first_lines_that_ripgrep_finds(tree):
    patterns = ["alpha", r"\bBeta \w+ 42$", "(?i)écho KISS", r"^(kiss|42) f\(x\)", "^$", r"^\D\S+\W\d+$", "日.語 a",
                r"\d999 of", "a.b a.b|délta 42", r"^[^a-z]{9,}$", r"\p{Han}\s+\{\}"]
    for pattern, output in zip(patterns, outputs(tree, [call("grep", pattern=pattern) for pattern in patterns])):
        wanted = ripgrep(tree, "-n", pattern)
        wanted.sort(key=lambda row: (row.split(":")[0].encode(), int(row.split(":")[1])))
        assert wanted and rows(output) == wanted[:100], pattern
        assert ("more matches available" in output) == (len(wanted) > 100)


def test_glob_lists_the_first_files_that_ripgrep_lists(tree):
    kept = set(ripgrep(tree, "--files"))
    patterns = ["*", "*.{h,md}", "src/*.c", "src/**/*1.*", "**/x/*", "{lib,.dot}/**/f?[0-4].*", "*/*.log"]
    for pattern, output in zip(patterns, outputs(tree, [call("glob", pattern=pattern) for pattern in patterns])):
        wanted = sorted(kept.intersection(ripgrep(tree, "--files", "--glob", pattern)))
        assert wanted and output.split("\n\n")[0].split("\n") == wanted[:100], pattern
        assert ("Only the first 100" in output) == (len(wanted) > 100)


def test_results_have_opencodes_shape(agent):
    agent.write("src/a.c", b"\xef\xbb\xbfneedle\r\nhay\r\nneedle")
    agent.write("src/b.h", "needle\n")
    agent.write("src/c.md", "needle\n")
    state = grep(agent, "^needle$", path="src", include="*.{c,h}")
    first, second = "src/a.c:\n  Line 1: needle\n  Line 3: needle", "src/b.h:\n  Line 1: needle"
    assert state["output"] == f"Found 3 matches\n{first}\n\n{second}"
    assert (state["title"], state["metadata"]) == ("^needle$", {"matches": 3, "truncated": False})
    assert rows(grep(agent, "needle", path="src/b.h")["output"]) == ["src/b.h:1:needle"]
    assert grep(agent, "absent")["output"] == "No files found"
    state = agent.tool("glob", pattern="*.c", path="src")
    assert (state["output"], state["title"], state["metadata"]) == ("src/a.c", "src", {"count": 1, "truncated": False})


def test_exactly_a_hundred_matches_are_not_partial(agent):
    agent.write("a", "needle\n" * 100)
    assert grep(agent, "needle")["metadata"] == {"matches": 100, "truncated": False}
    agent.write("b", "needle\n")
    assert grep(agent, "needle")["metadata"] == {"matches": 100, "truncated": True}


def test_ignored_folders_are_searched_only_by_name(agent):
    agent.write(".gitignore", "deps\n")
    agent.write("deps/x/a.js", "needle\n")
    missed, named, listed = outputs(
        agent,
        [call("grep", pattern="needle"), call("grep", pattern="needle", path="deps"), call("glob", pattern="deps/**")],
    )
    assert missed.startswith("No files found\n(Ignored files")
    assert rows(named) == ["deps/x/a.js:1:needle"] and listed == "deps/x/a.js"


def test_odd_files_neither_hang_nor_flood(agent):
    agent.write("binary", b"needle\0")
    agent.write("latin1", b"caf\xe9 needle\n")
    agent.write("new\nline", "needle\n")
    agent.write("wide", "é" * 10_000_000 + " needle " + "x" * 1000 + "\nneedle\n")
    os.mkfifo(agent.project / "pipe")
    (agent.project / "loop").symlink_to(".")
    latin1, newline, wide, after = rows(grep(agent, r"\bneedle\b")["output"])
    assert (latin1, newline, after) == ("latin1:1:caf\ufffd needle", '"new\\nline":1:needle', "wide:2:needle")
    assert re.fullmatch("wide:1:…é+ needle x+…", wide) and len(wide) < 420


def test_bad_arguments_name_their_cause(agent):
    agent.write("binary", b"needle\0")
    os.mkfifo(agent.project / "pipe")
    cases = [
        (call("grep", pattern="f(x"), "missing closing parenthesis"),
        (call("grep", pattern=""), "empty"),
        (call("grep", pattern="a\nb"), "one line"),
        (call("grep", pattern="x", path="nowhere"), "No such file"),
        (call("grep", pattern="x", path="pipe"), "not a regular file"),
        (call("grep", pattern="needle", path="binary"), "binary file"),
        (call("glob", pattern="*", path="README.md"), "not a folder"),
        (call("glob", pattern="*", path="nowhere"), "No such file"),
        (call("glob", pattern="nowhere/*"), "No files found"),
    ]
    for (_, cause), output in zip(cases, outputs(agent, [step for step, _ in cases]), strict=True):
        assert cause in output


@pytest.mark.parametrize("pattern, line", [(r"^(\w+\s?)+$", "a" * 60 + "!"), (r"(?:a.|b)*\d\d", "ab" * 200_000 + "1")],
                         ids=["exponential", "quadratic"])
def test_a_pattern_that_would_never_end_is_reported(agent, pattern, line):
    agent.write("a", "42\n")
    agent.write("trap", line + "\n")
    state = grep(agent, pattern)
    assert rows(state["output"]) == ["a:1:42"] and state["metadata"]["truncated"]
    assert "Skipped trap: the pattern backtracks too much" in state["output"]


def test_a_wildcard_between_words_gets_through_a_minified_line(agent):
    agent.write("misses", "last;" + "first(middle);" * 5000)
    agent.write("matches", "first(middle);" * 5000 + "last")
    output = grep(agent, "first.*middle.+last")["output"]
    assert "matches:" in output and "misses" not in output


def test_files_that_may_not_be_read_give_no_lines(agent):
    agent.configure(permission={"read": {"vault/*": "deny"}})
    for name in (".env", "vault/key", "sub/open"):
        agent.write(name, f"token in {name}\n")
    (agent.project / "alias").symlink_to("vault/key")
    paths = [".", "vault", "vault/key", "alias", ".env"]
    everywhere, *direct = outputs(agent, [call("grep", pattern="token", path=path) for path in paths])
    assert rows(everywhere) == ["sub/open:1:token in sub/open"]
    assert "Skipped .env and 1 more: reading needs permission" in everywhere
    assert all("needs permission" in output and "token in" not in output for output in direct)
    # Not even whether such a file matches shows.
    assert grep(agent, "absent", path="vault")["output"] == direct[0]
    assert "token in vault" not in outputs(agent, [call("grep", pattern="token", path="..")], cwd="sub")[0]


def test_our_credentials_give_no_lines(agent):
    agent.write(agent.data_dir / "auth.json", {"x": {"type": "api", "key": "test-key"}})
    agent.write(agent.home / "notes", "test-key\n")
    assert rows(outputs(agent, [call("grep", pattern="test-key")], cwd=agent.home)[0]) == ["notes:1:test-key"]


@pytest.mark.parametrize(
    "tool, arguments",
    [("grep", {"pattern": "x", "path": "door"}), ("glob", {"pattern": "door/*"}), ("glob", {"pattern": "../out/*"})],
)
def test_a_folder_outside_the_project_needs_leave(agent, tool, arguments):
    agent.write(agent.root / "out/found", "x\n")
    (agent.project / "door").symlink_to(agent.root / "out")
    assert agent.tool(tool, **arguments)["status"] == "error"
    assert f"{agent.root}/out/found" in agent.tool(tool, "--auto", **arguments)["output"]


def test_the_tools_cost_few_bytes(agent):
    agent.run(["Hello."])
    tools = {tool["function"]["name"]: tool["function"] for tool in agent.model.requests[0].body["tools"]}
    assert len(json.dumps(tools["grep"], separators=(",", ":"))) <= 440
    assert len(json.dumps(tools["glob"], separators=(",", ":"))) <= 330
