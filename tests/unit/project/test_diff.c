#include "base/text.h"
#include "project/diff.h"
#include "project/scratch.h"

static char *hunks_of(const char *before, const char *after)
{
    struct diff diff = diff_unified("a", slice_of(before), slice_of(after));
    char *hunks = xstrdup(diff.patch + diff.header_len);

    free(diff.patch);
    return hunks;
}

TEST(hunks_are_numbered_and_parted_as_by_git)
{
    expect_text(hunks_of("a\n", "a\n"), "");
    expect_text(hunks_of("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
    expect_text(hunks_of("a\nb\n", ""), "@@ -1,2 +0,0 @@\n-a\n-b\n");
    expect_text(hunks_of("a", "a\n"), "@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+a\n");
    expect_text(hunks_of("ab\n", "b\n"), "@@ -1,1 +1,1 @@\n-ab\n+b\n");
    expect_text(hunks_of("a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n"),
                "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n");
    expect_text(hunks_of("a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n"),
                "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n");
}

/* Reads the hunks as `patch` would, checking their numbers and the old lines. */
static char *patched(struct slice before, struct slice hunks)
{
    struct buf after = {0};
    size_t passed = 0;

    while (hunks.len) {
        struct slice line = diff_take_lines(&hunks, 1), text = slice_part(line, 1, line.len);
        char *end;

        if (slice_starts(hunks, "\\"))
            text.len -= diff_take_lines(&hunks, 1).len > 0;
        if (*line.data == '@') {
            size_t start = strtoul(line.data + strlen("@@ -"), &end, 10);

            start -= !str_starts(end, ",0");
            buf_add_slice(&after, diff_take_lines(&before, start - passed));
            passed = start;
            start = strtoul(strchr(end, '+'), &end, 10);
            assert_int_equal(start - !str_starts(end, ",0"), slice_count(buf_slice(&after), '\n'));
            continue;
        }
        passed += *line.data != '+';
        assert_true(*line.data == '+' || slice_equal(diff_take_lines(&before, 1), text));
        if (*line.data != '-')
            buf_add_slice(&after, text);
    }
    buf_add_slice(&after, before);
    return buf_detach(&after);
}

TEST(a_patch_turns_one_side_into_the_other)
{
    static const char *const pieces[] = {"a\n", "b\n", "c\n", "\n", "a", "d\r\n"};

    for (int round = 0; round < 3000; round++) {
        struct buf before = {0}, after = {0};

        for (unsigned count = seeded_below(round % 8 ? 30 : 400); count > 0; count--) {
            const char *piece = ONE_OF(pieces);

            buf_add_str(&before, seeded_below(1 + round % 200) ? piece : "");
            buf_add_str(&after, seeded_below(1 + round % 100) ? piece : "");
        }
        char *hunks = hunks_of(buf_str(&before), buf_str(&after));

        expect_text(patched(slice_of(buf_str(&before)), slice_of(hunks)), buf_str(&after));
        free(hunks);
        buf_release(&before);
        buf_release(&after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hunks_are_numbered_and_parted_as_by_git),
        cmocka_unit_test(a_patch_turns_one_side_into_the_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
