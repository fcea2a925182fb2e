#include "project/finder.h"
#include "project/scratch.h"
#include "project/search.h"

static char *search(struct walk_limits limits, bool cancelled, const char *pattern)
{
    struct project *project = project_open(scratch, NULL);
    struct regex *regex = regex_new(pattern, NULL);
    struct glob all = {0};
    atomic_bool flag = cancelled;
    struct search_spec spec = {project, scratch, &all, regex, 100, 100, &flag};
    struct search_result result;
    struct error err = {0};
    struct buf out = {0};

    project->limits = limits;
    if (search_run(&result, &spec, &err) < 0)
        buf_add_str(&out, err.message);
    VEC_EACH (hit, result.hits)
        buf_printf(&out, "%s:%d@%d ", path_name(hit->path), (int)hit->line, (int)hit->offset);
    for (size_t i = 0; i < result.gaps.len; i++)
        buf_add_str(&out, result.gaps.at[i]);
    search_result_release(&result);
    error_release(&err);
    regex_free(regex);
    project_free(project);
    return buf_detach(&out);
}

TEST(search_and_completion_say_when_a_limit_stopped_them)
{
    struct project *project = project_open(scratch, NULL);

    sh("mkdir -p a/b/c/d; echo needle > top; echo needle > a/b/c/d/deep");
    expect_text(search((struct walk_limits){6}, false, "needle"), "deep:1@0 top:1@0 ");
    expect_text(search((struct walk_limits){3}, false, "needle"),
                "top:1@0 The search stopped after 3 files and folders; give a narrower path.");
    expect_text(search((struct walk_limits){0}, true, "needle"), "The search was cancelled.");

    project->limits.max_entries = 3;
    struct finder *finder = finder_new(project, NULL);
    assert_string_equal(finder_gap(finder), "stopped after 3 files and folders");
    finder_free(finder);
    project_free(project);
}

TEST(a_match_is_found_wherever_a_block_ends)
{
    enum { BLOCK = 128 * 1024 };

    for (int offset = BLOCK - 9; offset <= BLOCK + 1; offset++) {
        struct buf text = {0};
        char *expected = xasprintf("file:2@%d ", offset);
        buf_add_repeat(&text, '-', (size_t)offset - 1);
        buf_add_str(&text, offset % 2 ? "\nneedle\r\n" : "\nneedle");
        put("file", text.data);
        expect_text(search((struct walk_limits){0}, false, "^needle$"), expected);
        expect_text(search((struct walk_limits){0}, false, "^\\w*$"), expected);
        buf_release(&text);
        free(expected);
    }
}

TEST(a_line_past_the_limit_is_named)
{
    struct buf text = {0};

    buf_add_repeat(&text, '-', 65 << 20);
    put("file", text.data);
    buf_release(&text);
    expect_text(search((struct walk_limits){0}, false, "needle"),
                "Skipped file: a line is longer than 64 MB.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(search_and_completion_say_when_a_limit_stopped_them),
        SCRATCH_TEST(a_match_is_found_wherever_a_block_ends),
        SCRATCH_TEST(a_line_past_the_limit_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
