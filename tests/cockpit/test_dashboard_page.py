"""The dashboard as a page of the web app."""

import pytest
from web import conftest as web

from harness import wait_for
from harness.cockpit import ISSUE
from harness.server import free_port
from harness.tab import Tab

browser, profile, visit = web.browser, web.profile, web.visit
NASTY = "<img src=x onerror=alert(1)>"
RECORD_NOTICES = """window.notices = []; window.Notification = class {
    static permission = 'granted'; constructor(title, {body}) { notices.push([title, body]) } }"""


@pytest.fixture
def page(cockpit, shop, visit):
    def open_page():
        tab = visit(cockpit.start().server, "/?page=cockpit")
        tab.see("acme/shop")
        return tab

    return open_page


def test_a_draft_is_shown_filed_confirmed_and_worked_on(cockpit, shop, page):
    cockpit.scripts["clarifier"] = [f"```markdown\n# Greet {NASTY}\n\n{ISSUE}\n```"]
    tab = page()
    tab.press("ArrowDown")
    tab.press("c")
    tab.fill("What do you want done?", "Say hello")
    tab.press("Enter")
    tab.click("Show draft")
    tab.see("AC-2: It says hello.", tab.dialog)
    assert shop.call("GET", "/issues") == []
    tab.click("File as pending")
    tab.see("Filed as #1")
    tab.click("Issues")
    tab.see(NASTY, tab.dialog)
    tab.click("Confirm")
    tab.see("todo", tab.dialog)
    tab.click("Close")
    tab.click("Start loop")
    tab.see("ready to merge", tab.role("region", "Loop"))
    assert tab.role("link", "Pull request 2").get_attribute("href").endswith("/2")
    assert tab.page.locator(".board img").count() == 0 and tab.accessibility_faults() == []


def test_an_agent_that_needs_the_user_raises_a_notice_and_reminders(agent, cockpit, profile, page):
    agent.configure(permission={"bash": "ask"}, cockpit={"notification": {"re_remind_minutes": 0.005}})
    cockpit.scripts[None] = [{"shell": "ls"}]
    profile.add_init_script(RECORD_NOTICES)
    tab = page()
    cockpit.server.prompt(cockpit.server.session(), wait=False)
    tab.see("bash: ls", tab.role("region", "Agents"))
    wait_for(lambda: tab.page.evaluate("notices")[:2] == [["shop: needs permission", "bash: ls"]] * 2)
    tab.page.goto(cockpit.server.url + tab.role("link", "Attach").get_attribute("href"))
    tab.see("Do the task.", tab.conversation)


def test_the_command_signs_a_browser_in_and_a_project_is_added(agent, cockpit, profile):
    try:
        tab = Tab(profile, agent.command("cockpit", "web", "--no-open", "--port", free_port()).out.strip())
        tab.click("Add project")
        tab.fill("Folder on the server", str(agent.project))
        tab.fill("Name", NASTY)
        tab.click("Add")
        tab.see(NASTY, tab.role("region", "Projects"))
    finally:
        agent.command("cockpit", "stop")
    tab.see("No connection to the engine")
