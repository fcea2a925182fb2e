"""The review page, in Chromium."""

from pathlib import Path

from harness import call, wait_for
from harness.viewer import Viewer

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def test_every_kind_of_change_is_drawn_on_any_screen(agent, server, visit):
    for name in ["old name.txt", "gone.txt", "run.sh"]:
        agent.write(name, f"{name}\n" * 5)
    agent.write("ends.txt", "same\nturned\n")
    agent.write("logo.bin", b"\0\1")
    agent.git("init", "-q", "vendor")
    agent.git("commit", "-qm", "One", "--allow-empty", cwd=agent.project / "vendor")
    agent.git("-c", "advice.addEmbeddedRepo=false", "add", "vendor")
    agent.commit()
    agent.git("commit", "-qm", "Two", "--allow-empty", cwd=agent.project / "vendor")
    agent.git("mv", "old name.txt", "new name.txt")
    agent.git("rm", "-q", "gone.txt")
    agent.write("ends.txt", "same\nturned\r\n")
    agent.write("logo.bin", b"\0\2")
    agent.write("page.html", "<img src=x>\n<script>alert(1)</script>")
    (agent.project / "run.sh").chmod(0o755)
    app = visit(server).ready()
    app.send("/review")
    code = Viewer(app)
    for path, text in [
        ("ends.txt", "turned"),
        ("gone.txt", "−5"),
        ("logo.bin", "A binary file."),
        ("new name.txt", "old name.txt → new name.txt"),
        ("page.html", "<script>alert(1)</script>"),
        ("run.sh", "100644 → 100755"),
        ("vendor", "Subproject commit"),
    ]:
        code.item(path).click()
        app.see(text, code.file(path))
    assert code.each("[data-ending]", "[it.textContent, it.dataset.ending]") == [
        ["turned", "CRLF"],
        ["<script>alert(1)</script>", "no final newline"],
    ]
    assert code.view.locator("img").count() == 0
    code.number(2, "ends.txt").click()
    app.click("Comment")
    code.write("Keep LF.")
    faults = app.accessibility_faults()
    app.page.emulate_media(color_scheme="dark")
    app.page.set_viewport_size(width=360, height=700)
    app.role("button", "Show or hide the list of files").wait_for()
    assert faults + app.accessibility_faults() == []
    assert code.each(".viewer, .diffs", "it.scrollWidth") == [360, 360]


def test_the_agents_comments_are_judged_exported_and_sent_with_ones_own(agent, server, visit, browser):
    agent.write("a.txt", LINES)
    agent.commit()
    agent.write("a.txt", LINES.replace("line 3\n", "third @a.txt\n").replace("line 5\n", ""))
    texts = ["Off by one.", "Too terse.", "Why?", "Unsure."]
    comments = [call("review_comment", path="a.txt", line=3, severity="bug", text=text) for text in texts]
    agent.model.play([{"calls": comments}, "Mostly fine."])
    app = visit(server).ready()
    app.send("/review")
    code = Viewer(app)
    app.click("Have it reviewed")
    app.see("Mostly fine.", code.view)
    for text, verdict in [("Off by", "Dismiss"), ("Off by", "Reopen"), ("Off by", "Agree"), ("terse", "Dismiss")]:
        code.judge(text, verdict)
    code.judge("Why?", "Delete")
    app.gone("Why?")
    code.number(5, "a.txt", "old").click()
    app.click("Comment")
    code.write("Bring this back.")
    app.click("Comment on a.txt")
    code.write("Needs a title.")

    saved = browser.downloaded(app.page, app.role("button", "Export as Markdown"))
    markdown = Path(saved["path"]).read_text()
    assert markdown.index("Off by one.") < markdown.index("Unsure.") and "Too terse." not in markdown

    agent.model.play(["Fixed."])
    app.click("Submit review (3)")
    app.fill("Overall note", "Be brief.")
    app.click("Send to the agent")
    app.see("Fixed.", app.conversation)
    sent = "\n".join(agent.model.requests[-1].user_texts)
    assert all(text in sent for text in ["Be brief.", "Off by one.", "third", "Bring this back.", "line 5", "a title."])
    assert not any(text in sent for text in ["Too terse.", "Unsure.", "line 20"])
    app.see("Sent", code.comment("Off by"))

    agent.write("a.txt", LINES.replace("line 18", "late"))
    app.see("Outdated", code.comment("Unsure."))


def test_a_branch_reads_as_a_pull_request(agent, server, visit):
    agent.git("checkout", "-qb", "other-feature")
    for name in ["theirs", "one", "two", "three"]:
        if name == "one":
            agent.git("checkout", "-qb", "feature")
        agent.write(f"{name}.txt", f"{name} text\n")
        agent.git("add", "-A")
        agent.git("commit", "-qm", f"Add {name}")
    agent.write("draft.txt", "draft text\n")
    app = visit(server, "/?page=code").ready()
    code = Viewer(app)

    def shows(*names):
        wait_for(lambda: set(code.marks()) == {f"{name}.txt" for name in names})

    app.click("Review")
    shows("draft", "one", "two", "three")
    code.item("Add one").click()
    shows("one")
    code.number(1, "one.txt").click()
    app.click("Reference in the prompt")
    app.holds(f"one.txt:1 at {agent.git('rev-parse', 'HEAD~2')[:10]} ")
    code.file("one.txt").get_by_label("Viewed").click()
    app.gone("one text")
    code.item("Add two").click(modifiers=["Shift"])
    shows("one", "two")
    code.item("Earlier history").click()
    code.item("Add theirs").click()
    shows("theirs")
    code.item("All changes").click()
    app.see("1 of 4 viewed")

    code.number(1, "draft.txt").click()
    app.click("Comment")
    code.view.get_by_role("textbox").fill("Half written")
    agent.write("draft.txt", "a line above\ndraft text\n")
    agent.write("one.txt", "one changed\n")
    app.click("Files")
    app.click("Review")
    app.click("Save comment")
    app.see("one changed", code.file("one.txt"))
    app.see("on line 2", code.comment("Half written"))


def test_a_large_diff_draws_only_what_is_near(agent, server, visit):
    for number in range(300):
        agent.write(f"file{number:03}.txt", LINES.replace("line", f"row {number}"))
    app = visit(server).ready()
    app.send("/review")
    code = Viewer(app)
    app.see("row 0 1", code.view)
    code.each(".list", "it.scrollTo(0, 1e6)")
    code.item("file299.txt").click()
    app.see("row 299 20", code.view)
    assert code.view.locator(".code-line").count() < 400
    assert 0 < code.file("file299.txt").bounding_box()["y"] < 720
