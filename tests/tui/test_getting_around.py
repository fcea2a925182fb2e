"""Keys and commands for moving through a conversation, and between drafts and sessions."""

import base64

from harness import call


def test_an_action_is_selected_with_the_arrows_and_opened_with_enter(agent, tui):
    agent.model.play([call("bash", command="echo $((6 * 7))th"), call("bash", command="true"), "Both ran."])
    screen = tui()
    screen.turn("Go", "Both ran.")
    screen.press("M-Up")
    screen.see("› ✓ Run true")
    screen.keys("Up", "Enter")
    screen.see("› ✓ Run echo", "42th")
    screen.press("Enter")
    screen.gone("42th")
    screen.type("next")
    screen.see("┃ next")
    assert "›" not in screen.screen()


def test_keys_jump_between_the_users_messages(agent, tui):
    keys = {"messages_previous": "f5", "messages_next": "f6", "messages_last_user": "f7"}
    agent.write(agent.config_dir / "tui.json", {"keybinds": keys})
    agent.model.play(["filler\n\n" * 20 + "One done.", "filler\n\n" * 20 + "Two done."])
    screen = tui()
    screen.turn("First", "One done.")
    screen.turn("Second", "Two done.")
    for key, text in [("F7", "┃ Second"), ("F5", "┃ First"), ("F6", "┃ Second"), ("F6", "Two done.")]:
        screen.press(key)
        screen.see(text)
    screen.send("/timeline", "Your messages")
    screen.send("First", "Scroll to it")
    screen.press("Enter")
    screen.see("┃ First", "end back to the latest")


def test_a_draft_is_put_aside_and_brought_back(agent, tui):
    agent.write(agent.config_dir / "tui.json", {"keybinds": {"prompt_stash_pop": "f5"}})
    screen = tui()
    for text in ("older idea", "newer idea"):
        screen.write(text)
        screen.keys("C-x", "z")
        screen.gone(text)
    screen.send("/stash", "› newer idea")
    screen.keys("Down", "Enter")
    screen.see("┃ older idea")
    screen.press("F5")
    screen.see("┃ newer idea")
    screen.press("F5")
    screen.see("┃ older idea")


def test_any_queued_message_can_be_taken_back(agent, tui):
    agent.model.play([{"text": "x", "stall": "head"}])
    screen = tui()
    screen.send("Go", "esc stop")
    screen.send("early", "queued: early")
    screen.send("late", "queued: late")
    screen.keys("C-x", "q")
    screen.see("› early")
    screen.press("Enter")
    screen.see("┃ early", "queued: late")
    screen.gone("queued: early")


def test_a_pinned_session_is_reached_by_its_number(agent, tui):
    agent.model.play(["Kept close."])
    screen = tui()
    screen.turn("Go", "Kept close.")
    screen.keys("C-x", "1")
    screen.see("No session is pinned as 1")
    screen.send("/sessions", "› Scripted session")
    screen.press("C-f")
    screen.see("★ 1")
    screen.escape("★ 1")
    screen.send("/new")
    screen.gone("Kept close.")
    screen.keys("C-x", "1")
    screen.see("Kept close.")


def test_inline_search_and_the_sidebars_facts_are_printed(agent, tui):
    steps = [call("bash", command="echo $((6 * 7))th needle > new.txt; cat new.txt"), "A Needle was found."]
    agent.model.play(steps)
    screen = tui("--mini", rows=40)
    screen.turn("Go", "was found.")
    screen.send("/find needle", "#1      42th needle", "agent   A Needle was found.")
    screen.send("/sidebar", "Changes on main", "new.txt     ", "spent")


def test_the_clipboard_gives_an_image_and_takes_the_answer(agent, tui):
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    image = agent.write(agent.root / "dot.png", base64.b64decode(dot))
    for name, line in [("wl-paste", f"cat {image}"), ("wl-copy", f"cat > {agent.project}/copied")]:
        agent.write(agent.root / "bin" / name, f"#!/bin/sh\n{line}\n").chmod(0o755)
    agent.configure_model(modalities={"input": ["text", "image"], "output": ["text"]})
    agent.model.play(["A **dot**."])
    screen = tui(WAYLAND_DISPLAY="scripted", PATH=f"{agent.root}/bin:{agent.env['PATH']}")
    screen.press("C-v")
    screen.see("[Image 1]")
    screen.turn("What is it?", "attached clipboard.png", "A dot.")
    assert dot.encode() in agent.model.requests[0].raw
    screen.send("/copy", "Copied")
    assert agent.read("copied") == "A **dot**."
