"""The code viewer in a Tab."""


class Viewer:
    def __init__(self, tab):
        self.tab, self.view = tab, tab.role("region", "Code")

    def item(self, name):
        """A row in the list of files or of commits."""
        return self.view.locator(".viewer-list").get_by_text(name).first()

    def marks(self):
        return dict(self.each(".list .mark", "[it.parentElement.title, it.textContent]"))

    def each(self, selector, expression):
        return self.tab.page.evaluate(f"[...document.querySelectorAll('{selector}')].map(it => {expression})")

    def file(self, path):
        return self.tab.role("region", path)

    def number(self, line, path=None, side="new"):
        return (self.file(path) if path else self.view).locator(f".gutter[data-{side}='{line}']")

    def selected(self):
        return self.view.locator(".selected code").all_inner_texts()

    def comment(self, text):
        return self.view.get_by_role("article").filter(has_text=text)

    def write(self, text):
        self.view.get_by_role("textbox").fill(text)
        self.tab.click("Save comment")
        self.comment(text).wait_for()

    def judge(self, text, verdict):
        self.comment(text).get_by_role("button", name=verdict).click()
