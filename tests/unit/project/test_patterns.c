#include "project/finder.h"
#include "project/glob.h"
#include "project/regex.h"
#include "project/scratch.h"

static char *literals_of(const char *pattern)
{
    struct literals literals;
    struct buf out = {0};

    literals_required(&literals, NULL, pattern);
    for (size_t i = 0; i < literals.len; i++)
        buf_printf(&out, "%s%.*s", i ? "," : "", literals.at[i].len, literals.at[i].bytes);
    return buf_detach(&out);
}

TEST(required_literals_are_read_from_the_pattern)
{
    expect_text(literals_of("open_\\w+_42"), "open_");
    expect_text(literals_of("\\b(?:alpha|beta)\\("), "alpha,beta");
    expect_text(literals_of("colou?r"), "colo");
    expect_text(literals_of("(?i)fixme"), "fixme");
    expect_text(literals_of("(?i)task"), "task,\u212a,\u017f");
    expect_text(literals_of("abc|.*"), "");
    expect_text(literals_of("\\x41BC"), "");
    expect_text(literals_of("a(?i)bcd"), "");
}

static bool has_literal(const struct literals *literals, struct slice line)
{
    for (size_t i = 0; i < literals->len; i++)
        if (literal_find(&literals->at[i], line.data, line.data + line.len) < line.data + line.len)
            return true;
    return !literals->len;
}

TEST(literals_never_rule_out_a_line_that_matches)
{
    static const char *const items[] = {
        "a",   "b",     "ab",   "k",    "é",    "É",     "(",
        ")",   "(?:",   "|",    "*",    "+",    "?",     "{0,1}",
        "{2}", "{,1}",  "{",    "}",    ".",    "\\.",   "\\b",
        "\\w", "^",     "$",    "[ab]", "[]a]", "[^]|]", "[[:alpha:])]",
        "\\1", "(?!a)", "(?i)", "\\Q",  "\\E",  "\\x61", "]",
        "\\(", "(a|b)", "(ab)"};
    static const char *const pieces[] = {"a", "b",    "ab",
                                         "A", "K",    "\xe2\x84\xaa",
                                         "é", "É",    ".",
                                         "{", "}",    "(",
                                         "]", "\xff", "--------------------------------"};
    size_t matched = 0;

    for (int round = 0; round < 10000; round++) {
        struct buf pattern = {0}, line = {0};
        buf_add_str(&pattern, seeded_below(4) ? "" : "(?i)");
        for (unsigned count = 1 + seeded_below(6); count > 0; count--)
            buf_add_str(&pattern, ONE_OF(items));

        struct regex *regex = regex_new(pattern.data, NULL);
        struct regex_cursor *cursor = regex ? regex_cursor_new(regex) : NULL;
        for (int i = 0; regex && i < 60; i++) {
            struct slice found;
            line.len = i % 6 ? line.len : 0;
            buf_add_str(&line, ONE_OF(pieces));
            if (regex_find(cursor, buf_slice(&line), 0, &found) != REGEX_FOUND)
                continue;
            matched += regex_literals(regex)->len > 0;
            if (!has_literal(regex_literals(regex), buf_slice(&line)))
                fail_msg("%s misses %s", pattern.data, line.data);
        }
        regex_cursor_free(cursor);
        regex_free(regex);
        buf_release(&pattern);
        buf_release(&line);
    }
    assert_true(matched > 5000);
}

/* A short line is matched by PCRE2 alone. */
TEST(wildcards_match_on_a_long_line_as_on_a_short_one)
{
    enum { PADDING = 3000 };
    static const char *const items[] = {
        "a", "b",      "k",     "ab",  ".*", ".+",   ".*?", ".*+",  ".+?", "|",    "a?",
        "$", "(a|ab)", "(b.*)", "\\b", "é",  "\\.*", "(.)", "[^a]", "\\1", "b{2}", "(?!a)"};
    static const char *const pieces[] = {"a", "b", "k", "ab", "é", " ", "\r", ".", "\xff"};

    for (int round = 0; round < 3000; round++) {
        struct buf pattern = {0}, line = {0};
        buf_add_str(&pattern, seeded_below(4) ? "" : "(?i)");
        for (unsigned count = 2 + seeded_below(4); count > 0; count--)
            buf_add_str(&pattern, ONE_OF(items));
        buf_add_repeat(&line, ' ', PADDING);

        struct regex *regex = regex_new(pattern.data, NULL);
        struct regex_cursor *cursor = regex ? regex_cursor_new(regex) : NULL;
        for (int i = 0; regex && i < 16; i++) {
            struct slice found = {0}, expected = {0};
            buf_add_str(&line, ONE_OF(pieces));
            /* A stalled machine can run out the clock. */
            if (regex_find(cursor, buf_slice(&line), PADDING, &found) == REGEX_TOO_COSTLY)
                continue;
            regex_find(cursor, slice_part(buf_slice(&line), PADDING - 1, line.len), 1, &expected);
            if (found.data != expected.data)
                fail_msg("%s differs on %s", pattern.data, line.data + PADDING);
        }
        regex_cursor_free(cursor);
        regex_free(regex);
        buf_release(&pattern);
        buf_release(&line);
    }
}

static bool picks(const char *pattern, const char *path)
{
    struct glob glob;

    assert_int_equal(glob_parse(&glob, pattern, NULL), 0);
    bool picked = glob_picks(&glob, path);
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char *folder = xstrndup(path, (size_t)(slash - path));
        picked &= glob_may_pick_below(&glob, folder);
        free(folder);
    }
    glob_release(&glob);
    return picked;
}

TEST(globs_take_braces_depth_and_negation)
{
    assert_true(picks("*.{c,h}", "a/b/x.h"));
    assert_true(picks("{src,lib/{a,b}}/**/x{,y}.c", "lib/b/c/d/xy.c"));
    assert_true(picks("./src/*/?.c", "src/a/é.c"));
    assert_true(picks("app/[id]/*.ts", "app/[id]/page.ts"));
    assert_true(picks("a{b", "a{b"));
    assert_true(picks("!*.md", "a/x.c"));
    assert_false(picks("!vendor", "vendor/x.c"));
    assert_false(picks("src/*.c", "src/a/x.c"));
    assert_false(picks("src/*.c", "a/src/x.c"));
    assert_false(
        picks("*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

TEST(a_glob_with_endless_choices_is_refused)
{
    struct buf pattern = {0};
    struct glob glob;

    for (int i = 0; i < 40; i++)
        buf_add_str(&pattern, "{a,b}");
    assert_int_equal(glob_parse(&glob, pattern.data, NULL), -1);
    glob_release(&glob);
    buf_release(&pattern);
}

static char *best_for(const char *query, unsigned kinds)
{
    struct project *project = project_open(scratch, NULL);
    struct finder *finder = finder_new(project, NULL);
    struct strv paths = {0};

    finder_query(&paths, finder, query, kinds, 6);
    char *text = strv_join(&paths, " ");
    strv_release(&paths);
    finder_free(finder);
    project_free(project);
    return text;
}

TEST(completion_prefers_whole_names_then_close_matches)
{
    sh("mkdir -p very/deep main m/a; touch very/deep/Main.c mainly.c domain.c main/x.c "
       "m_a_i_n.c m/a/in.c other.c");
    expect_text(best_for("main", FIND_FILES),
                "very/deep/Main.c mainly.c domain.c main/x.c m_a_i_n.c m/a/in.c");
    expect_text(best_for("DEEP ma", FIND_FILES), "very/deep/Main.c");
    expect_text(best_for("", FIND_FOLDERS), "m/ m/a/ main/ very/ very/deep/");
    expect_text(best_for("zz", FIND_FILES | FIND_FOLDERS), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(required_literals_are_read_from_the_pattern),
        SCRATCH_TEST(literals_never_rule_out_a_line_that_matches),
        SCRATCH_TEST(wildcards_match_on_a_long_line_as_on_a_short_one),
        SCRATCH_TEST(globs_take_braces_depth_and_negation),
        SCRATCH_TEST(a_glob_with_endless_choices_is_refused),
        SCRATCH_TEST(completion_prefers_whole_names_then_close_matches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
