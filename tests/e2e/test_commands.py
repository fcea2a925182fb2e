"""Slash commands: templates, mentions, and the table that the interfaces draw."""

import pytest


def expand(agent, template, arguments, /, **fields):
    agent.configure(command={"go": {"template": template} | fields})
    agent.run([], "--command", "go", prompt=arguments)
    return agent.model.requests[0].user_texts[0]


@pytest.mark.parametrize(
    "template, arguments, text",
    [
        ("Fix $ARGUMENTS now", 'a  "b c"', 'Fix a  "b c" now'),
        ("$2 then $1", '"a b" c d', "c d then a b"),
        ("[$1] [$3]", "a", "[a] []"),
        ("Plain.", "extra words", "Plain.\n\nextra words"),
        ("Today: !`echo one; echo two`.", "", "Today: one\ntwo."),
        ("!`echo no >&2; exit 3`", "", "no\n[exit status 3]"),
    ],
)
def test_a_template_is_filled_in(agent, template, arguments, text):
    assert expand(agent, template, arguments) == text


@pytest.mark.parametrize("quoted", ["$1", "'$1'", '"$1"'])
def test_arguments_stay_text(agent, quoted):
    word = "x';touch${IFS}a;$(touch${IFS}b)!`touch${IFS}c`$2"
    assert expand(agent, f"$1 !`printf %s {quoted}`", word) == f"{word} {word}"
    assert not list(agent.project.glob("[abc]"))


def test_mentions_attach_files_and_ranges_but_not_from_output(agent):
    agent.write("a b.txt", "spaced\n")
    agent.write("lines.txt", "".join(f"line {number}\n" for number in range(1, 9)))
    agent.write("secret.txt", "hidden\n")
    text = expand(agent, 'See @"a b.txt", @$1. Ask me@lines.txt or @explore. !`echo @secret.txt`', "lines.txt:2-3")
    assert all(part in text for part in ("1: spaced", "2: line 2", "3: line 3", "explore subagent"))
    assert "line 4" not in text and "hidden" not in text


def test_a_prompt_has_its_mentions_attached_only_on_request(server, agent):
    for mentions in (False, True):
        server.prompt(server.session(), "Read @README.md.", mentions=mentions)
        assert ("Scratch project" in agent.model.requests[-1].user_texts[0]) == mentions


def test_a_subtask_runs_in_a_subagent_and_its_report_is_answered(agent):
    agent.configure(command={"go": {"template": "Survey $1", "agent": "explore"}})
    run = agent.run(["The survey.", "Summed up."], "--command", "go", prompt="src")
    assert agent.model.requests[0].user_texts == ["Survey src"] and "The survey." in agent.results()[0]
    assert run.out == "Summed up.\n"


def test_a_commands_agent_lasts_one_turn(agent):
    assert "plan mode" in expand(agent, "Think.", "", agent="plan")
    agent.run([], "-c")
    assert "Plan mode is over" in agent.model.requests[0].user_texts[1]


def test_a_new_command_works_without_a_restart(server, agent):
    assert [row["name"] for row in server.get("/command") if row["source"] == "command"] == ["init"]
    agent.write(".opencode/commands/greet.md", "---\ndescription: Greets\n---\nHello $1\n")
    assert server.get("/command")[1]["hints"] == ["$1"]
    assert [row["kind"] for row in server.get("/ui/commands") if row["name"] == "greet"] == ["prompt"]
    server.post(f"/session/{server.session()}/command", {"command": "greet", "arguments": "there"})
    assert agent.model.requests[0].user_texts == ["Hello there"]


def test_init_asks_for_the_instruction_file(server, agent):
    assert server.post(f"/session/{server.session()}/init", {"providerID": "local", "modelID": "fake"}) is True
    assert "AGENTS.md" in agent.model.requests[0].user_texts[0]


def test_a_note_joins_the_instruction_file_in_force(server, agent):
    agent.write("CLAUDE.md", "Rules:\r\n- old")
    server.post("/instructions/note", {"text": "use\ntabs"})
    assert agent.read("CLAUDE.md") == "Rules:\r\n- old\r\n- use tabs\r\n"
    server.post("/instructions/note", {"text": "be brief", "scope": "global"})
    server.prompt(server.session())
    assert "- be brief" in agent.model.requests[0].system
    server.post("/instructions/note", {"text": " "}, status=400)


def command(server, name, arguments="", status=None, **scope):
    return server.post(f"/ui/command/{name}", scope | {"arguments": arguments}, status=status)


def indicator(server, **scope):
    return " · ".join(control["label"] for control in server.post("/ui/controls", scope) if control["isState"])


@pytest.mark.overlay
def test_pickers_change_a_draft_or_a_session(server):
    assert indicator(server) == "S: default · T: none"
    for name, labels in (("tone", ["None", "codex_friendly", "codex_pragmatic"]), ("template", ["gpt55"])):
        assert [item["label"] for item in command(server, name)["picker"]["items"]] == labels
    draft = command(server, "template", "gpt55", metadata={"other": 1})["metadata"]
    assert indicator(server, metadata=draft) == "S: codex_gpt_5_5 · T: codex_pragmatic" and draft["other"] == 1
    session = server.session(metadata=draft)
    command(server, "system", "none", sessionID=session)
    assert indicator(server, sessionID=session) == "S: none · T: codex_pragmatic"
    automatic = command(server, "system", sessionID=session)["picker"]["items"][-1]
    command(server, "system", automatic["arguments"], sessionID=session)
    assert indicator(server, sessionID=session) == "S: default · T: codex_pragmatic"
    assert "codex_friendly" in command(server, "tone", "codex_frendly", status=404)["message"]


@pytest.mark.overlay
def test_new_takes_flags_and_refuses_a_conflict(server):
    assert command(server, "new", "-s gpt -o none")["metadata"] == {"opencodez": {"system": "gpt", "tone": "none"}}
    refusal = command(server, "new", "-t gpt55 --tone none", status=400)
    assert refusal["message"] == "--template cannot be combined with --system or --tone."


@pytest.mark.overlay
def test_pruning_is_set_by_words_or_from_its_panel(server):
    session = server.session()
    assert command(server, "pruning", "size 500", sessionID=session)["notice"]["text"] == "Pruning: on, size 500"
    toggle = command(server, "pruning", sessionID=session)["panel"]["actions"][0]
    rows = command(server, "pruning", toggle["arguments"], sessionID=session)["panel"]["sections"][0]["rows"]
    assert [row["value"] for row in rows] == ["off", "500"]
    for wrong in ("size", "size -1", "size ten", "maybe"):
        command(server, "pruning", wrong, status=400, sessionID=session)
