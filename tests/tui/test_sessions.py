"""Several sessions, going back, subagents, and attaching to a server."""

import socket

from harness import call, wait_for

STALLED = {"text": "Working on it. " * 20, "chunk": 20, "stall": 6}


def test_undo_and_redo_move_files_and_the_conversation(agent, tui):
    agent.model.play(["First answer.", call("write", filePath="new.txt", content="x\n"), "Written."])
    screen = tui()
    screen.turn("Hello", "First answer.")
    screen.turn("Write it", "Written.")
    screen.send("/diff", "Changes in this session", "new.txt")
    screen.escape("Changes in this session")
    screen.send("/undo", "Undone; restored 1 file", "┃ Write it")
    assert "Written." not in screen.screen() and not (agent.project / "new.txt").exists()
    screen.keys("C-x", "r")
    screen.see("Redone", "Written.", "Ask anything")
    assert agent.read("new.txt") == "x\n"


def test_escape_twice_edits_the_last_message_and_rewinds(agent, tui):
    agent.model.play([call("write", filePath="new.txt", content="x\n"), "Written.", "Left alone."])
    screen = tui()
    screen.turn("Write it", "Written.")
    screen.keys("Escape", "Escape")
    screen.see("Sending rewinds")
    screen.turn(" later", "Left alone.")
    assert "Written." not in screen.screen() and not (agent.project / "new.txt").exists()
    assert [text for text in agent.model.requests[-1].user_texts if "Write" in text] == ["Write it later"]


def test_a_turn_runs_on_while_another_session_is_shown(agent, tui):
    agent.model.play([STALLED | {"text": STALLED["text"] + "\n\nFinished."}])
    screen = tui()
    screen.send("Long job", "Working on it.")
    screen.send("/rename The long one")
    screen.see("Type to queue")
    screen.send("/new", "1 in the background")
    screen.send("/sessions", "The long one", "working")
    screen.press("Enter")
    screen.see("Working on it.")
    agent.model.release()
    screen.see("Finished.")


def test_a_session_is_forked_compacted_exported_and_deleted(agent, tui):
    agent.model.play(["The answer."], side=["A title", "The summary."])
    screen = tui(rows=30)
    screen.turn("Ask", "The answer.")
    screen.send("/export talk.md", "Saved as")
    assert "The answer." in agent.read("talk.md")
    screen.send("/export README.md", "exists already")
    screen.send("/fork", "This is the copy")
    screen.turn("/compact", "Compaction")
    screen.send("/sessions", "(fork #1)")
    screen.press("C-d")
    screen.see("again to delete")
    screen.press("C-d")
    screen.gone("(fork #1)")
    assert len(agent.sessions()) == 1


def test_agent_effort_and_approvals_go_with_the_message(agent, tui):
    agent.configure_model(variants={"high": {"reasoningEffort": "high"}})
    agent.model.play(["Planned.", call("bash", command="touch made")])
    screen = tui()
    screen.send("/status", "Providers", "1 model ·")
    screen.escape("Providers")
    screen.keys("Tab", "C-t")
    screen.see("plan · fake local · high")
    screen.turn("Plan it", "▪ plan · fake · high")
    assert agent.model.requests[0].body["reasoning_effort"] == "high"
    screen.send("/agent build", "build · fake")
    screen.send("/approvals ask", "asks first")
    screen.send("Do it", "Run this command?")


def test_the_sidebar_shows_an_edit_before_the_turn_ends(agent, tui):
    steps = [{"calls": [call("write", filePath="new.txt", content="x\n")], "stall": "head"}]
    agent.model.play([*steps, {"calls": [call("bash", command="true")]}])
    agent.configure(permission={"bash": "ask"})
    screen = tui(columns=140)
    screen.send("Go", "Changes on main", "│ none")
    wait_for(agent.model.stalled.is_set)
    agent.model.release()
    screen.see("Run this command?", "│ new.txt        ")


def test_the_sidebar_shows_title_context_changes_and_todos(agent, tui):
    todos = [{"content": "Wash up", "status": "in_progress", "priority": "low"}]
    steps = [call("todowrite", todos=todos), call("write", filePath="new.txt", content="x\n")]
    agent.model.play([*steps, {"text": "Begun.", "usage": {"input": 100_000, "output": 0}}])
    screen = tui(columns=140, rows=30)
    screen.turn("Go", "Scripted session", "100k tokens (10%)", "│ Changes on main", "◐ Wash up", "new.txt        ")
    screen.send("/todos clear")
    screen.gone("Wash up")


def test_the_sidebar_shows_the_users_own_edits_when_a_turn_begins(agent, tui):
    agent.model.play(["Nothing done."] * 100)
    screen = tui(columns=140)
    screen.turn("Go", "Nothing done.", "│ none")
    agent.write("mine.txt", "x\n")
    wait_for(lambda: screen.turn("Again") or "│ mine.txt" in screen.screen())


def test_the_list_of_sessions_follows_their_state(agent, tui):
    agent.model.play([{"text": "At last.", "stall": "head"}])
    screen = tui()
    screen.send("Go", "esc stop")
    screen.send("/sessions", "› Go", "working")
    wait_for(agent.model.stalled.is_set)
    agent.model.release()
    screen.see("› Scripted session")
    screen.gone("working")


def test_a_subagent_is_opened_and_stopped(agent, tui):
    task = call("task", description="Look around", prompt="Count the files", subagent_type="general")
    agent.model.play([task, STALLED, "Carried on."])
    screen = tui()
    screen.send("Go", "Delegate Look around @general", "Starting")
    screen.click("Delegate Look around @general")
    screen.see("Count the files", "Working on it.", "Subagent")
    screen.escape("esc stop")
    screen.press("Up")
    screen.see("Carried on.")


def test_attached_it_recovers_from_an_outage(agent, serve, tui):
    agent.configure(permission={"bash": "ask"})
    agent.model.play(["Hello there.", call("bash", command="touch made"), "Made."])
    server = serve(agent)
    screen = tui("attach", server.url, "--password", server.password)
    screen.turn("Hi", "Hello there.")
    session = server.get("/session")[0]["id"]
    server.close()
    screen.see("Reconnecting")
    serve(agent, "--port", server.url.rsplit(":", 1)[1]).prompt(session, "Sent meanwhile", wait=False)
    screen.see("Sent meanwhile", "Run this command?")
    screen.answer("y")
    screen.see("Made.")


def test_attached_a_request_ends_with_its_server(agent, serve, tui):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([call("bash", command="touch made"), "Back again."])
    server = serve(agent)
    screen = tui("attach", server.url, "--password", server.password)
    screen.send("Go", "Run this command?")
    server.close()
    screen.see("Reconnecting")
    serve(agent, "--port", server.port)
    screen.gone("Reconnecting")
    screen.gone("Run this command?")
    screen.turn("Go on", "Back again.")
    assert not (agent.project / "made").exists()


def test_another_program_drives_it_through_the_server(agent, serve, tui):
    server = serve(agent)
    screen = tui("attach", server.url, "--password", server.password)
    toast = {"message": "Ping", "variant": "info"}
    wait_for(lambda: server.post("/tui/show-toast", toast) and "Ping" in screen.screen())
    server.post("/tui/append-prompt", {"text": "From an editor"})
    screen.see("From an editor")
    server.post("/tui/submit-prompt")
    screen.see("done")
    server.post("/tui/open-models")
    screen.see("Models")


def test_a_prompt_given_at_the_start_is_sent_and_a_port_is_served(agent, tui):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    tui("--prompt", "At once", "--port", str(port)).see("At once", "done")
    socket.create_connection(("127.0.0.1", port)).close()


def test_an_interactive_run_takes_a_command_a_file_a_title_and_a_cap(agent, tui):
    agent.configure(command={"greet": {"template": "Greet $ARGUMENTS warmly."}})
    agent.configure_model(cost={"input": 1_000_000, "output": 1})
    agent.write("notes.txt", "from the file\n")
    agent.model.play([{"shell": "true", "usage": {"input": 5, "output": 1}}])
    flags = ["--command", "greet", "--title", "Named", "--max-cost", "1", "-f", "notes.txt"]
    tui("run", "-i", "Ada", *flags, ready="spending cap")
    [request] = agent.model.requests
    assert "Greet Ada warmly." in str(request.user_texts) and "from the file" in str(request.user_texts)
    assert agent.sessions()[0]["title"] == "Named"


def test_without_a_terminal_it_says_so(agent):
    assert "terminal" in agent.command(code=1).err
