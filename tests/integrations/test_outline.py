from harness import call

SHOP = '''class Cart:
    def add_item(self, item):
        self.items.append(item)
        return item

    def total(self):
        """The price with shipping."""
        return sum(item.price for item in self.items)


def parseShippingAddress(text):
    return text
'''
MAP = "1-8 class Cart\n 2-4 def add_item(self, item)\n 6-8 def total(self)\n11-12 def parseShippingAddress(text)"


def ask(agent, tool, **arguments):
    agent.run([call("more_tools", name=tool, arguments=arguments), "Done."], code=None)
    return agent.results()[0]


def test_files_and_folders_are_mapped_within_the_rules(agent):
    agent.configure(permission={"read": {"*secret*": "deny"}})
    agent.write("src/shop.py", SHOP)
    agent.write("src/secret.go", "func hidden() {}\n")
    agent.write("src/made.rs", "fn ignored() {}\n")
    agent.write(".gitignore", "made.rs\n")
    (agent.project / "src/link.go").symlink_to("secret.go")
    assert ask(agent, "outline", path="src/shop.py") == MAP
    listed = "src/link.go (not scanned)\nsrc/secret.go (reading needs permission)\nsrc/shop.py:\n"
    assert ask(agent, "outline", path="src") == listed + MAP
    assert "hidden" not in ask(agent, "outline", path="src/link.go")
    assert "Read it instead" in ask(agent, "outline", path="README.md")
    assert ask(agent, "code_search", query="hidden ignored").startswith("0 declarations match.\n(Files skipped")


def test_a_read_that_is_cut_short_maps_the_rest(agent):
    agent.configure(tool_output={"max_lines": 5})
    agent.write("shop.py", SHOP)
    rest = "1-8 class Cart\n 6-8 def total(self)\n11-12 def parseShippingAddress(text)\n</outline>"
    assert agent.tool("read", filePath="shop.py")["output"].endswith(rest)
    assert "outline" not in agent.tool("read", filePath="shop.py", limit=3)["output"]


def test_grep_hits_name_the_declaration_around_them(agent):
    agent.write("shop.py", SHOP)
    lines = agent.tool("grep", pattern="item")["output"].split("\n")[2:]
    places = ["Line 2 [in Cart]", "Line 3 [in Cart.add_item]", "Line 4 [same]", "Line 8 [in Cart.total]"]
    assert [line.split(":")[0].strip() for line in lines] == places


def test_an_attached_folder_brings_its_map(agent):
    agent.write("src/shop.py", SHOP)
    agent.run([call("read", filePath="src"), "Done."], "-f", "src")
    assert f"src/shop.py:\n{MAP}" in "\n".join(agent.model.requests[0].user_texts)
    assert "Cart" not in agent.results()[0]


def test_keywords_rank_names_above_comments(agent):
    agent.write("shop.py", SHOP)
    assert ask(agent, "code_search", query="where is the parser of shipping addresses").split("\n") == [
        "2 declarations match; best first:",
        "shop.py:11-12 def parseShippingAddress(text)",
        "shop.py:6-8 def total(self) [in Cart]",
    ]
