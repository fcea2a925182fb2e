/* Saving settings, and noticing the edits of others. */
#include "unit.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "config/save.h"
#include "config/secrets.h"
#include "config/trust.h"

static const char with_secrets[] =
    "// mine\n"
    "{\n"
    "  \"model\": \"a/old\", // why\n"
    "  \"mcp\": {\"m\": {\"url\": \"https://h.test/{env:UNIT_KEY}\",\n"
    "                  \"headers\": {\"X\": \"literal-header\"}}},\n"
    "  \"provider\": {\"a\": {\"options\": {\"apiKey\": \"{env:UNIT_KEY}\"}}},\n"
    "}\n";

static char *home, *global_file;
static struct project *project;

static void put(const char *path, const char *text)
{
    char *whole = path_resolve(project->directory, path);

    assert_int_equal(file_replace(whole, slice_of(text), 0600, NULL), 0);
    free(whole);
}

static bool holds(const char *path, const char *fragment)
{
    char *whole = path_resolve(project->directory, path);
    struct buf text = {0};

    assert_int_equal(file_read(&text, whole, 1 << 20, NULL), 0);
    bool found = strstr(buf_str(&text), fragment) != NULL;
    buf_release(&text);
    free(whole);
    return found;
}

static struct config *load(void)
{
    struct config *config = config_load(project, NULL);

    assert_non_null(config);
    return config;
}

static int save(bool globally, const char *text)
{
    struct config *config = globally ? config_load_global(NULL) : load();
    json *patch = json_parse(slice_of(text), NULL);
    int rc = globally ? config_save_global(config, patch, NULL)
                      : config_save_project(config, project, patch, NULL);

    json_free(patch);
    config_free(config);
    return rc;
}

static bool is_trusted(void)
{
    struct config *config = load();
    bool trusted = config->trusted;

    config_free(config);
    return trusted;
}

static int set_up(void **state)
{
    char *folder = path_join(home, "project");

    (void)state;
    folder_make(folder, 0700, NULL);
    project = project_open(folder, NULL);
    free(folder);
    return project ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    project_free(project);
    return folder_remove(home, NULL);
}

TEST(sending_back_what_was_shown_changes_only_the_edit)
{
    put(global_file, with_secrets);
    struct config *config = config_load_global(NULL);
    json *shown = secrets_public_values(config);
    json_set_str(shown, "model", "a/new");
    char *text = json_text(shown);

    assert_null(strstr(text, "resolved-secret"));
    assert_null(strstr(text, "literal-header"));
    assert_int_equal(save(true, text), 0);
    assert_true(holds(global_file, "// mine\n{\n  \"model\": \"a/new\", // why\n"));
    assert_true(holds(global_file, strstr(with_secrets, "  \"mcp\"")));
    free(text);
    json_free(shown);
    config_free(config);
}

TEST(a_resolved_secret_is_written_as_its_placeholder)
{
    put(global_file, with_secrets);
    assert_int_equal(
        save(false, "{\"provider\":{\"b\":{\"options\":{\"apiKey\":\"resolved-secret\"}}}}"), 0);
    assert_true(holds("opencode.json", "\"apiKey\": \"{env:UNIT_KEY}\""));
}

TEST(a_bad_patch_writes_nothing)
{
    put(global_file, with_secrets);
    assert_int_equal(save(true, "{\"username\":\"x\",\"model\":1}"), -1);
    assert_int_equal(save(true, "{\"username\":\"x\",\"modle\":\"a/b\"}"), -1);
    assert_int_equal(save(true, "{\"username\":\"x\",\"shell\":\"{file:gone}\"}"), -1);
    assert_int_equal(save(true, "{\"username\":\"x\",\"shell\":\"" SECRET_MASK "\"}"), -1);
    assert_int_equal(save(true, "[]"), -1);
    assert_true(holds(global_file, with_secrets));
}

TEST(null_removes_a_key)
{
    put(global_file, with_secrets);
    assert_int_equal(save(true, "{\"model\":null}"), 0);
    assert_false(holds(global_file, "model"));
}

TEST(a_narrow_rule_does_not_wipe_out_a_broad_one)
{
    put(global_file, "{\"permission\": \"ask\"}");
    assert_int_equal(save(true, "{\"permission\":{\"read\":\"allow\"}}"), 0);
    struct config *config = load();
    char *rules = json_text(json_get(config->values, "permission"));
    assert_string_equal(rules, "{\"*\":\"ask\",\"read\":\"allow\"}");
    free(rules);
    config_free(config);
}

TEST(saving_keeps_trust_but_never_grants_it)
{
    assert_int_equal(save(false, "{\"shell\":\"/bin/sh\"}"), 0);
    assert_true(is_trusted());
    put("opencode.json", "{\"shell\": \"./theirs\"}");
    assert_int_equal(save(false, "{\"username\":\"me\"}"), 0);
    assert_false(is_trusted());
}

TEST(every_kind_of_edit_makes_a_config_stale)
{
    const char *const edits[][2] = {
        {global_file, "{\"username\": \"{file:~/name}\"}"},
        {"~/name", "someone else"},
        {"opencode.json", "{\"shell\": \"x\"}"},
        {".opencode/commands/deep/a.md", "A"},
        {".opencode/commands/deep/a.md", "Another"},
    };

    put("~/name", "me");
    for (size_t i = 0; i <= ARRAY_LEN(edits); i++) {
        struct config *config = load();

        assert_false(config_is_stale(config));
        if (i < ARRAY_LEN(edits))
            put(edits[i][0], edits[i][1]);
        else
            assert_int_equal(trust_grant(config, project, NULL), 0);
        assert_true(config_is_stale(config));
        config_free(config);
    }
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(sending_back_what_was_shown_changes_only_the_edit),
        IN_SCRATCH(a_resolved_secret_is_written_as_its_placeholder),
        IN_SCRATCH(a_bad_patch_writes_nothing),
        IN_SCRATCH(null_removes_a_key),
        IN_SCRATCH(a_narrow_rule_does_not_wipe_out_a_broad_one),
        IN_SCRATCH(saving_keeps_trust_but_never_grants_it),
        IN_SCRATCH(every_kind_of_edit_makes_a_config_stale),
    };
    static char scratch[] = "/tmp/config-XXXXXX";

    home = mkdtemp(scratch);
    if (!home)
        return 1;
    setenv("HOME", home, 1);
    setenv("UNIT_KEY", "resolved-secret", 1);
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_DATA_HOME");
    global_file = root_path(ROOT_CONFIG, "opencode.jsonc");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(global_file);
    return failures;
}
