import shutil

import pytest

from harness import call


def formatter(script):
    return {"tidy": {"command": ["sh", "-c", script, "-", "$FILE"], "extensions": [".x"], "environment": {"TO": "B"}}}


def test_the_diff_and_what_the_model_knows_are_those_after_formatting(agent):
    agent.configure(formatter=formatter('text=$(tr b $TO <"$1"); echo "$text" >"$1"'))
    steps = [
        call("write", filePath="my file.x", content="a\nb\n"),
        call("edit", filePath="my file.x", oldString="a", newString="abc"),
        call("edit", filePath="my file.x", oldString="aBc", newString="d"),
        call("write", filePath="other.y", content="b\n"),
        "Done.",
    ]
    tools = agent.run_json(steps).tools
    assert agent.results() == [
        "Created my file.x\ntidy then reformatted my file.x\n2: B",
        "Edited my file.x\n1: aBc\ntidy then reformatted my file.x",
        "Edited my file.x\n1: d",
        "Created other.y",
    ]
    assert "-a\n+aBc\n" in tools[1]["metadata"]["diff"]
    assert agent.read("my file.x") == "d\nB\n"


@pytest.mark.parametrize(
    "script, cause",
    [('echo half >"$1"; echo no parse >&2; exit 2', "no parse"), (': >"$1"', "emptied"), ('rm "$1"', "No such file")],
)
def test_a_formatter_that_fails_is_undone(agent, script, cause):
    agent.configure(formatter=formatter(script))
    state = agent.tool("write", filePath="a.x", content="mine\n")
    assert "tidy did not format a.x" in state["output"] and cause in state["output"]
    assert agent.read("a.x") == "mine\n"


def test_a_built_in_formatter_runs_only_where_the_project_has_a_style(serve, agent):
    assert shutil.which("clang-format")
    agent.configure(formatter=True)
    agent.write("styled/.clang-format", "BasedOnStyle: LLVM\n")
    agent.run([call("write", filePath=path, content="int   a;\n") for path in ("a.c", "styled/a.c")] + ["Done."])
    assert (agent.read("a.c"), agent.read("styled/a.c")) == ("int   a;\n", "int a;\n")
    listed = serve(agent).get("/formatter", directory=str(agent.project / "styled"))
    assert listed[0]["name"] == "clang-format" and listed[0]["enabled"]


def test_replacing_a_file_gives_the_formatted_diff(agent):
    agent.configure(formatter=formatter('echo $TO >>"$1"'))
    agent.write("a.x", "old\n")
    steps = [call("read", filePath="a.x"), call("write", filePath="a.x", content="new\n"), "Done."]
    assert agent.run_json(steps).tools[1]["metadata"]["diff"].endswith("-old\n+new\n+B\n")
