import pytest


@pytest.fixture
def roots(installed):
    """Our four roots and OpenCode's, each holding a file."""
    ours = {name: getattr(installed, f"{name}_dir") for name in ("config", "data", "state", "cache")}
    theirs = {f"their {name}": folder.with_name("opencode") for name, folder in ours.items()}
    files = {name: installed.write(folder / "file", "x") for name, folder in (ours | theirs).items()}
    files["program"] = installed.program
    files["their program"] = installed.write(installed.program.with_name("opencode"), "x")
    return lambda: {name for name, file in files.items() if not file.exists()}


@pytest.mark.parametrize(
    "flags, gone",
    [
        ([], {"program", "cache"}),
        (["--purge"], {"program", "cache", "config", "data", "state"}),
        (["--purge", "-c"], {"program", "cache", "data", "state"}),
        (["--purge", "--keep-data"], {"program", "cache", "config"}),
        (["--purge", "--dry-run"], set()),
    ],
)
def test_data_stays_unless_asked(installed, roots, flags, gone):
    installed.command("uninstall", *flags, input="y\n")
    assert roots() == gone


def test_without_a_yes_nothing_goes(installed, roots):
    run = installed.command("uninstall", "--purge", code=1)
    assert f"remove {installed.data_dir}\n" in run.out and roots() == set()


def test_a_cache_that_is_also_the_data_root_stays(installed, roots):
    installed.command("uninstall", "--force", env={"XDG_CACHE_HOME": str(installed.data_dir.parent)})
    assert roots() == {"program"}
