"""A tab of the web app, in the words of its user."""

import base64

from .agent import REPOSITORY, wait_for


def session_path(directory, session):
    return f"/{base64.urlsafe_b64encode(str(directory).encode()).decode().rstrip('=')}/session/{session}"


class Tab:
    def __init__(self, profile, url):
        self.page = profile.new_page()
        self.page.goto(url)
        self.composer = self.role("textbox", "Message")
        self.conversation = self.role("region", "Conversation")
        self.dialog = self.page.get_by_role("dialog")

    def role(self, role, name):
        return self.page.get_by_role(role, name=name, exact=True)

    def click(self, name):
        self.role("button", name).last().click()

    def press(self, keys):
        self.page.keyboard().press(keys)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)

    def see(self, text, within=None):
        (within or self.page).get_by_text(text).first().wait_for()

    def gone(self, text, within=None):
        (within or self.page).get_by_text(text).first().wait_for(state="hidden")

    def ready(self):
        self.role("toolbar", "Choices for the next message").wait_for()
        return self

    def send(self, text):
        self.dialog.wait_for(state="hidden")
        self.composer.fill(text)
        self.composer.press("Enter")

    def turn(self, text, answer):
        """Sends `text` and waits for the end of a turn that says `answer`."""
        self.send(text)
        self.see(answer, self.conversation)
        self.role("button", "Stop").wait_for(state="hidden")

    def choices(self):
        return self.page.get_by_role("toolbar").get_by_role("button").all_inner_texts()

    def options(self):
        self.page.get_by_role("option").first().wait_for()
        return self.page.locator(".option-label").all_inner_texts()

    def pick(self, label):
        self.page.get_by_role("option").get_by_text(label, exact=True).click()

    def holds(self, text):
        wait_for(lambda: self.composer.input_value() == text)

    @property
    def session(self):
        return self.page.url().split("/session/")[1].split("?")[0]

    def accessibility_faults(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((REPOSITORY / "node_modules/axe-core/axe.min.js").read_text() + ";0")
        found = self.page.evaluate("axe.run({preload: false, resultTypes: ['violations']}).then(r => r.violations)")
        return [f"{rule['id']}: {node['html'][:150]}" for rule in found for node in rule["nodes"]]
