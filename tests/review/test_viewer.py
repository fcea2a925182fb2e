"""The code viewer's files, in Chromium."""

from harness import wait_for
from harness.viewer import Viewer

MAIN = "/* one\n   two */\nint main(void)\n{\n    return twice(2);\n}\n"
MATH = "// <img src=x>\r\n" + "\r\n" * 300 + "int twice(int number)\r\n{\r\n    return 2 * number;\r\n}\r\n"


def test_files_are_read_searched_and_referenced(agent, server, visit, profile, browser):
    agent.write("src/main.c", MAIN)
    agent.write("src/my math.c", MATH)
    agent.write("logo.bin", b"\0\1\2")
    agent.commit()
    app = visit(server).ready()
    assert [url for url in browser.record(profile)["requests"] if "Viewer" in url or "/review" in url] == []
    app.press("Control+Shift+E")
    code = Viewer(app)
    code.item("src").click()
    code.item("main.c").click()
    code.view.locator(".hljs-comment").get_by_text("two */").wait_for()

    line, on_the_name = code.view.get_by_text("return twice").first(), {"x": 120, "y": 10}
    line.click(position=on_the_name)
    app.see("src/my math.c:302", app.role("region", "Definitions and uses"))
    line.click(position=on_the_name, modifiers=["Control"])
    wait_for(lambda: code.selected() == ["int twice(int number)"])
    assert code.view.locator("img").count() == 0
    code.number(304).click(modifiers=["Shift"])
    app.click("Reference in the prompt")
    app.holds('@"src/my math.c:302-304" ')
    app.composer.press("Enter")
    app.see("done", app.conversation)
    sent = agent.model.requests[0].raw.decode()
    assert "return 2 * number" in sent and "<img" not in sent

    app.click("Close src/my math.c")
    code.number(3).drag_to(code.number(5))
    assert len(code.selected()) == 3
    app.press("Shift+ArrowDown")
    app.click("Reference in the prompt")
    app.holds("@src/main.c:3-6 ")
    app.click("Go to file")
    app.fill("Filter", "logo")
    app.press("Enter")
    app.see("A binary file of 3 bytes.")
    app.page.reload()
    app.see("A binary file of 3 bytes.")


def test_it_follows_the_work_tree_only_while_open_and_shows_other_branches(agent, server, visit, profile, browser):
    agent.write("a.txt", "old\n")
    agent.write("gone.txt", "was here\n")
    agent.commit()
    agent.git("branch", "kept")
    app = visit(server, "/?page=code").ready()
    code = Viewer(app)
    code.item("a.txt").click()
    app.see("old", code.view)
    agent.write("a.txt", "new\n")
    agent.write("fresh.txt", "")
    (agent.project / "gone.txt").unlink()
    wait_for(lambda: code.marks() == {"a.txt": "M", "fresh.txt": "U", "gone.txt": "D"})
    app.see("new", code.view)
    code.item("gone.txt").click()
    app.see("was here", code.view)

    app.click("Working tree")
    app.pick("kept")
    code.item("a.txt").click()
    app.see("old", code.view)
    wait_for(lambda: code.marks() == {})
    code.number(1).click()
    app.click("Reference in the prompt")
    app.holds("a.txt:1 at kept ")

    app.click("Close the code")
    code.view.wait_for(state="hidden")

    def is_quiet():
        asked = len(browser.record(profile)["requests"])
        app.page.wait_for_timeout(2200)  # longer than the pause between two looks
        return not any("/review" in url for url in browser.record(profile)["requests"][asked:])

    # A look that had begun may still finish.
    assert is_quiet() or is_quiet() or is_quiet()


def test_a_repository_with_no_commits_and_a_folder_outside_git(make_agent, serve, visit):
    agent = make_agent(git=False)
    agent.write("a.txt", "alpha\n")
    app = visit(serve(agent), "/?page=code").ready()
    app.see("git", app.page.locator(".remark.bad"))
    agent = make_agent(git=False)
    agent.git("init", "-q")
    agent.write("a.txt", "alpha\n")
    app = visit(serve(agent), "/?page=code").ready()
    code = Viewer(app)
    wait_for(lambda: code.marks().get("a.txt") == "U")
    app.click("Review")
    app.see("alpha", code.file("a.txt"))


def test_in_a_workspace_it_shows_the_chosen_repository(make_agent, serve, visit):
    agent = make_agent(git=False)
    for name in ["api", "site"]:
        agent.git("init", "-q", "-b", f"{name}-work", name)
        agent.write(f"{name}/{name}.txt", f"{name} text\n")
    app = visit(serve(agent), "/?page=code").ready()
    code = Viewer(app)
    for name in ["site", "api"]:
        app.send(f"/project {name}")
        wait_for(lambda: code.marks() == {f"{name}.txt": "U"})
        app.see(f"{name}-work")
    code.item("api.txt").click()
    app.click("Reference the file in the prompt")
    app.holds("@api.txt ")
    app.composer.press("Enter")
    app.see("done", app.conversation)
    assert b"api text" in agent.model.requests[0].raw
