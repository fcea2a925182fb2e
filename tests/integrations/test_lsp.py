"""Language servers: the real clangd and typescript-language-server, and a scripted one for faults."""

import json
import shlex
import signal
import sys
from pathlib import Path

import pytest

from harness import call, wait_for
from harness.pane import is_running

SERVERS = Path(__file__).parent / "servers"
PATIENT = {"timeout": 50_000}


def lsp(operation, path, **arguments):
    return call("more_tools", name="lsp", arguments={"operation": operation, "filePath": path} | arguments)


def write(path, content):
    return call("write", filePath=path, content=content)


def script(agent, mode, others="", **more):
    env = {"LOG": str(agent.root / "lsp.log"), "OTHERS": others}
    command = [sys.executable, str(SERVERS / "scripted_lsp.py"), mode]
    agent.configure(lsp={"fake": {"command": command, "extensions": [".x"], "env": env} | PATIENT | more})


def logged(agent, key):
    log = agent.root / "lsp.log"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [entry[key] for entry in map(json.loads, lines) if key in entry]


def test_clangd_checks_edits_and_answers_questions(agent):
    agent.configure(lsp={"clangd": PATIENT})
    path = "my src/é.c"
    good = 'int twice(int n) { return 2 * n; }\nint main(void) { char *s = "😀😀😀😀"; return twice(*s); }\n'
    steps = [
        write(path, good.replace("(*s)", "(nope)")),
        call("edit", filePath=path, oldString="nope", newString="*s"),
        lsp("goToDefinition", path, line=2, character=43),
        lsp("findReferences", path, line=1, query="twice"),
        lsp("hover", path, line=2, query="twice"),
        lsp("incomingCalls", path, line=1, query="twice"),
        lsp("documentSymbol", path),
        lsp("workspaceSymbol", path, query="twice"),
        lsp("diagnostics", path),
        lsp("hover", path, line=9, query="twice"),
        "Done.",
    ]
    tools = agent.run_json(steps).tools
    broken, mended, definition, references, hover, callers, symbols, found, errors, past = agent.results()
    assert broken == f"Created {path}\nErrors in {path}:\n2:49 Use of undeclared identifier 'nope'"
    (error,) = tools[0]["metadata"]["diagnostics"][str(agent.project / path)]
    assert error["range"]["start"] == {"line": 1, "character": 52}
    assert "Errors" not in mended and tools[1]["metadata"]["diagnostics"] == {}
    assert definition == f"{path}:1:5 int twice(int n) {{ return 2 * n; }}"
    assert f"{path}:2:43 int main" in references
    assert "int twice(int n)" in hover
    assert callers == f"{path}:2:5 function main"
    assert symbols == "1-1 function twice\n2-2 function main"
    assert found == f"{path}:1:5 function twice"
    assert errors == "No errors"
    assert "one of the file's lines" in past


def test_typescript_sees_changes_that_the_shell_made(make_agent):
    agent = make_agent(model_id="gpt-5")
    agent.env["PATH"] = f"{SERVERS}/node_modules/.bin:{agent.env['PATH']}"
    agent.configure(lsp={"typescript": PATIENT | {"initialization": {"disableAutomaticTypingAcquisition": True}}})
    agent.write("app/tsconfig.json", '{"compilerOptions": {"lib": ["es5"], "types": []}}')
    agent.write("app/a.ts", "\ufeffexport const size: number = 1;\r\n")
    lines = '+import { size } from "./a";\n+const s: string = size;'
    patch = f"*** Begin Patch\n*** Add File: app/b.ts\n{lines}\n*** End Patch"
    steps = [
        call("read", filePath="app/a.ts"),
        call("apply_patch", patchText=patch),
        lsp("goToDefinition", "app/b.ts", line=2, query="size"),
        call("bash", command="echo 'export const size = \"\";' >app/a.ts"),
        lsp("diagnostics", "app/b.ts"),
        "Done.",
    ]
    agent.run(steps)
    _, patched, definition, _, after = agent.results()
    assert patched.endswith("Errors in app/b.ts:\n2:7 Type 'number' is not assignable to type 'string'.")
    assert definition == "app/a.ts:1:14 export const size: number = 1;"
    assert after == "No errors"


def test_routes_and_events_follow_the_servers(serve, agent):
    agent.configure(lsp={"clangd": PATIENT})
    agent.write("lib/compile_flags.txt", "")
    agent.write("lib/src/a.c", "int answer(void) { return nope; }\n")
    server = serve(agent)
    events = server.events()
    assert server.get("/lsp") == server.get("/find/symbol", query="answer") == []
    assert server.get("/lsp/diagnostics?path=lib/src/a.c")
    events.next("lsp.updated")
    assert server.get("/lsp") == [{"id": "clangd", "name": "clangd", "root": "lib", "status": "connected"}]
    (symbol,) = wait_for(lambda: server.get("/find/symbol", query="answer"))
    assert symbol["location"]["uri"] == f"file://{agent.project}/lib/src/a.c"
    agent.configure(lsp={"clangd": {"disabled": True}})
    assert server.get("/lsp") == []


@pytest.mark.parametrize("project_config", [{}, {"lsp": True}, {"lsp": {"gopls": {"disabled": True}}}])
def test_no_server_runs_until_the_user_allows_it(agent, project_config):
    agent.write("opencode.json", json.dumps(project_config))
    agent.run([write("a.c", "int a = nope;\n"), "Done."])
    assert agent.results() == ["Created a.c"]
    assert b"lsp" not in agent.model.requests[-1].raw
    assert "trust --lsp" in agent.command("debug", "lsp", "diagnostics", "a.c", code=1).err


def test_consent_is_given_and_withdrawn_for_one_project(serve, agent):
    agent.write("a.c", "int a;\n")
    agent.command("trust", "--lsp")
    assert agent.command("debug", "lsp", "document-symbols", "a.c").json[0]["name"] == "a"
    agent.command("trust", "--revoke")
    agent.command("debug", "lsp", "document-symbols", "a.c", code=1)
    server = serve(agent)
    for word, offered in (("", "on"), ("on", "off"), ("off", "on")):
        panel = server.post("/ui/command/lsp", {"arguments": word})["panel"]
        assert [action["arguments"] for action in panel["actions"]] == [offered]


def test_only_current_errors_of_readable_files_are_shown(agent):
    script(agent, "fine", others="other.x secret.x")
    agent.configure(permission={"read": {"secret.x": "deny"}})
    agent.write("other.x", "public\n")
    agent.write("secret.x", "hidden\n")
    steps = [write("a.x", "warning\n" + "BAD\n" * 12), lsp("findReferences", "a.x", line=1, character=1)]
    agent.run(steps + [lsp("documentSymbol", "secret.x"), "Done."], code=None)
    written, references, refused = agent.results()
    assert written.startswith("Created a.x\nErrors in a.x:\n2:1 found BAD\n")
    assert written.endswith("11:1 found BAD\n(2 more)\nErrors in other.x:\n1:1 found BAD other.x")
    assert references == "other.x:1:1 public\n(1 more in files that cannot be read unasked)"
    assert "hidden" not in refused and "textDocument/documentSymbol" not in logged(agent, "method")
    assert [error["code"] for error in logged(agent, "error")] == [-32601]


@pytest.mark.parametrize("mode", ["deaf", "silent"])
def test_a_server_that_says_nothing_is_mentioned_once(agent, mode):
    script(agent, mode, timeout=300)
    agent.run([write("a.x", "BAD\n" * 30_000), write("b.x", "BAD\n"), lsp("hover", "b.x", line=1, character=1), "."])
    first, second, hover = agent.results()
    assert first == "Created a.x\n(Not checked by language server fake: no answer in time)"
    assert second == "Created b.x"
    assert "no answer in time" in hover


@pytest.mark.parametrize("mode, cause", [("crash", "out of cheese"), ("garbage", "Content-Length")])
def test_a_broken_server_is_named_and_started_at_most_three_times(agent, mode, cause):
    script(agent, mode)
    agent.run([write(f"{number}.x", "text\n") for number in range(5)] + ["Done."])
    assert cause in agent.results()[0]
    assert agent.read("4.x") == "text\n"
    assert 1 <= len(logged(agent, "pid")) <= 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_servers_end_with_the_program_even_in_the_midst_of_a_check(agent, ending):
    script(agent, "silent")
    agent.model.play([write("a.x", "text\n")])
    process = agent.start("run", "go")
    wait_for(lambda: "textDocument/didOpen" in logged(agent, "method"))
    process.send_signal(ending)
    process.finish(code=None, timeout=20)
    wait_for(lambda: not is_running(logged(agent, "pid")[0]))
    assert agent.read("a.x") == "text\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and GNU tee")
def test_a_server_is_asked_to_shut_down(agent):
    heard = agent.root / "heard"
    # In a session of its own, tee outlives the server however short its time was.
    server = shlex.join([sys.executable, str(SERVERS / "scripted_lsp.py"), "plain"])
    script(agent, "plain", command=["sh", "-c", f"setsid tee -p {heard} | {server}"])
    agent.run([write("a.x", "text\n")])
    wait_for(lambda: '"exit"' in heard.read_text().partition('"shutdown"')[2])
