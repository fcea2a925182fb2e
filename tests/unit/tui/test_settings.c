#include "samples.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "tui/term/keymap.h"
#include "tui/term/settings.h"
#include "tui/text/theme.h"

static void assert_look(struct style style, const char *expected)
{
    struct buf code = {0};

    theme_write_style(&code, style);
    assert_string_equal(code.data + 2, expected);
    buf_release(&code);
}

static void put_file(const char *folder, const char *name, const char *text)
{
    char *path = path_join(folder, name);

    assert_int_equal(file_replace(path, slice_of(text), 0600, NULL), 0);
    free(path);
}

TEST(exact_colours_wait_until_the_background_is_known)
{
    theme_set_depth(COLORS_TRUE);
    assert_look(STYLE(ROLE_ERROR, 0, GROUND_PANEL), "0;31m");
    assert_look(STYLE(ROLE_MUTED, 0, GROUND_SELECTED), "0;7m");
    theme_set_background(0xFFFFFF);
    assert_look(STYLE(ROLE_ERROR, 0, GROUND_PANEL), "0;38;2;191;42;53;48;2;244;244;244m");
    theme_set_depth(COLORS_256);
    assert_look(STYLE(ROLE_TEXT, 0, GROUND_PANEL), "0;48;5;255m");
    theme_set_depth(COLORS_NONE);
    assert_look(STYLE(ROLE_ERROR, ATTR_BOLD, GROUND_ADDED), "0;1m");
}

TEST(a_dark_theme_on_a_light_terminal_brings_its_backdrop_or_gives_way)
{
    theme_set_depth(COLORS_TRUE);
    theme_set_background(0xFFFFFF);
    assert_int_equal(theme_select("dracula", NULL), 0);
    assert_look(PLAIN, "0m");
    theme_allow_backdrop(true);
    assert_look(PLAIN, "0;38;2;248;248;242;48;2;40;42;54m");
    assert_int_equal(theme_select("no-such", NULL), -1);
    assert_string_equal(theme_name(), "dracula");
}

TEST(files_merge_and_each_mistake_is_one_warning)
{
    static const struct identity agent = {"agent", "1", "AGENT_"};
    char home[] = "/tmp/settings-XXXXXX", *directory = path_join(mkdtemp(home), "project/sub");
    struct tui_settings settings;
    struct strv warnings = {0};

    identity_set(&agent);
    setenv("XDG_CONFIG_HOME", home, 1);
    put_file(home, "agent/tui.json",
             "\xEF\xBB\xBF{\"mouse\": false, // off\r\n\"scroll_speed\": 5, \"colour\": 1,"
             "\"keybinds\": {\"leader\": \"Ctrl+A\", \"app_exit\": false, \"session_new\": "
             "\"hyper+q\"},}");
    put_file(home, "project/.git/HEAD", "");
    put_file(home, "project/tui.jsonc",
             "{\"theme\": \"mine\", \"scroll_speed\": 1, \"attention\": {\"sound\": \"no\"}}");
    put_file(home, "project/.opencode/themes/mine.json",
             "{\"defs\": {\"sea\": \"#123\"}, \"theme\": {\"error\": \"info\", \"accent\": "
             "\"accent\", \"info\": {\"dark\": 1, \"light\": \"sea\"}}}");
    put_file(directory, "tui.json", "{");
    theme_set_depth(COLORS_TRUE);
    theme_set_background(0xFFFFFF);

    tui_settings_load(&settings, directory, &warnings);
    assert_false(settings.mouse);
    assert_true(settings.bell);
    assert_int_equal(settings.scroll_speed, 1);
    assert_string_equal(keymap_hint("session_new"), "ctrl+a n");
    assert_string_equal(keymap_hint("app_exit"), "");
    assert_look(STYLE(ROLE_ERROR), "0;38;2;17;34;51m");
    assert_int_equal(warnings.len, 4);
    assert_true(str_ends(warnings.at[0], "agent/tui.json: colour: unknown key"));
    assert_true(str_ends(warnings.at[1], "keybinds.session_new: \"hyper+q\" is not a key"));
    assert_true(str_holds(warnings.at[2], "attention.sound: must be"));
    assert_true(str_holds(warnings.at[3], "sub/tui.json: skipped"));
    strv_release(&warnings);
    folder_remove(home, NULL);
    free(directory);
}

TEST(a_project_cannot_bind_keys)
{
    char project[] = "/tmp/settings-XXXXXX";
    struct tui_settings settings;
    struct strv warnings = {0};

    put_file(mkdtemp(project), "tui.json", "{\"keybinds\": {\"agent_cycle\": \"backspace\"}}");
    setenv("XDG_CONFIG_HOME", project, 1);
    tui_settings_load(&settings, project, &warnings);
    assert_string_equal(keymap_hint("agent_cycle"), "tab");
    assert_true(warnings.len == 1 && str_holds(warnings.at[0], "a project cannot bind keys"));
    strv_release(&warnings);
    folder_remove(project, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_colours_wait_until_the_background_is_known),
        cmocka_unit_test(a_dark_theme_on_a_light_terminal_brings_its_backdrop_or_gives_way),
        cmocka_unit_test(files_merge_and_each_mistake_is_one_warning),
        cmocka_unit_test(a_project_cannot_bind_keys),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
