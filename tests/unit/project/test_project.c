#include "base/codec.h"
#include "project/scratch.h"

static char *id_of(const char *directory)
{
    struct project *project = project_open(directory, NULL);
    char *id = xstrdup(project->id);

    project_free(project);
    return id;
}

static void expect_project(const char *directory, const char *root, const char *branch)
{
    struct project *project = project_open(directory, NULL);

    assert_non_null(project);
    assert_string_equal(path_shorten(scratch, project->root), root);
    expect_text(project_branch(project), branch);
    project_free(project);
}

TEST(the_root_is_found_from_below_and_through_links)
{
    sh("git init -q -b topic/x repo; mkdir -p repo/a/.git repo/a/b; ln -s repo/a/b link");
    expect_project("repo/a/b", "repo", "topic/x");
    expect_project("link", "repo", "topic/x");
}

TEST(work_trees_and_submodules_are_roots_of_their_own)
{
    sh("git init -q -b main lib; git -C lib commit -q --allow-empty -m x; git clone -q lib repo;"
       "cd repo; git worktree add -q -b side ../tree;"
       "git -c protocol.file.allow=always submodule add -q ../lib sub; git -C sub checkout -q "
       "--detach");
    expect_project("tree", "tree", "side");
    expect_project("repo/sub", "repo/sub", "(none)");

    char *id = id_of("repo"), *other = id_of("lib");
    assert_string_not_equal(id, other);
    expect_text(id_of("tree"), id);
    free(id);
    free(other);
}

TEST(every_spelling_of_a_remote_gives_one_id)
{
    static const char *const urls[] = {
        "https://Example.com/Team/app.git", "git@example.com:Team/app.git", "example.com:Team/app",
        "ssh://git@example.com:2222/Team/app/", "\"https://u:p@example.com/Team/app.git/\" ; note"};
    char *id = sha1_hex(slice_of("git-remote:example.com/Team/app"));

    sh("git init -q; echo cached > .git/opencode");
    for (size_t i = 0; i < ARRAY_LEN(urls); i++) {
        char *config = xasprintf("\xef\xbb\xbf[Remote \"origin\"]\r\n\tURL = %s\r\n"
                                 "[remote \"other\"] url = https://example.com/no\n",
                                 urls[i]);
        put(".git/config", config);
        expect_text(id_of("."), id);
        free(config);
    }
    put(".git/config",
        "[remote \"origin\"]\nurl = ../local\n[include]\npath = config\npath = config");
    expect_text(id_of("."), "cached");
    free(id);
}

TEST(a_cached_id_cannot_be_a_path)
{
    sh("git init -q");
    char *id = id_of(".");
    assert_false(file_exists(".git/opencode"));
    put(".git/opencode", "../../elsewhere");
    expect_text(id_of("."), id);
    free(id);
}

TEST(outside_git_only_the_directory_is_held)
{
    struct project *project = project_open(NULL, NULL);

    assert_string_equal(project->id, "global");
    assert_string_equal(project->root, "/");
    assert_true(project_holds(project, scratch));
    assert_false(project_holds(project, scratch_top));
    project_free(project);
}

TEST(what_is_no_folder_is_refused)
{
    struct error err = {0};

    put("file", "");
    assert_null(project_open("file", &err));
    assert_true(str_holds(err.message, "not a folder"));
    error_release(&err);
    assert_null(project_open("missing", &err));
    assert_int_equal(err.kind, ERROR_NOT_FOUND);
    error_release(&err);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_root_is_found_from_below_and_through_links),
        SCRATCH_TEST(work_trees_and_submodules_are_roots_of_their_own),
        SCRATCH_TEST(every_spelling_of_a_remote_gives_one_id),
        SCRATCH_TEST(a_cached_id_cannot_be_a_path),
        SCRATCH_TEST(outside_git_only_the_directory_is_held),
        SCRATCH_TEST(what_is_no_folder_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
