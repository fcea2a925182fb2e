#include "unit.h"

#include "base/text.h"
#include "tool/replace.h"

/* The file's new bytes, or "!" and the error. */
static struct buf edit_bytes(struct slice bytes, struct replacement replacement)
{
    struct splices splices = {0};
    struct textfile file;
    struct error err = {0};
    struct buf out = {0};
    bool loose;

    if (textfile_open(&file, bytes, &err) < 0 ||
        replace_in_view(&splices, file.view, &replacement, &loose, &err) < 0 ||
        textfile_splice(&out, &file, &splices, &err) < 0) {
        buf_set_len(&out, 0);
        buf_printf(&out, "!%s", err.message);
    }
    error_release(&err);
    splices_release(&splices);
    textfile_release(&file);
    return out;
}

static void check(const char *text, struct replacement replacement, const char *expected)
{
    struct buf out = edit_bytes(slice_of(text), replacement);

    if (*expected != '!' || !str_starts(buf_str(&out), "!") || !strstr(out.data, expected + 1))
        assert_string_equal(buf_str(&out), expected);
    buf_release(&out);
}

/* An expected text that starts with "!" is a part of the error. */
static void edit(const char *text, const char *old_text, const char *new_text, const char *expected)
{
    check(text, (struct replacement){old_text, new_text, false, true}, expected);
}

static void edit_all(const char *text, const char *old_text, const char *new_text,
                     const char *expected)
{
    check(text, (struct replacement){old_text, new_text, true, true}, expected);
}

static void overwrite(const char *text, const char *content, const char *expected)
{
    struct textfile file;
    struct buf out = {0};

    assert_int_equal(textfile_open(&file, slice_of(text), NULL), 0);
    assert_int_equal(textfile_overwrite(&out, &file, slice_of(content), NULL), 0);
    assert_string_equal(buf_str(&out), expected);
    buf_release(&out);
    textfile_release(&file);
}

TEST(exact_text_is_replaced_within_and_across_lines)
{
    edit("one two\nthree\n", "two", "2", "one 2\nthree\n");
    edit("one two\nthree\n", "two\nth", "", "one ree\n");
    edit("a\nb\nc\n", "b\n", "", "a\nc\n");
    edit("a\nb\nc\n", "a\n", "a ", "a b\nc\n");
    edit("a\n", "a\n", "a", "a");
    edit_all("aa a\nb\na\n", "a", "xy", "xyxy xy\nb\nxy\n");
    edit_all("a\na\nb\n", "a\n", "", "b\n");
    edit_all("a\na\nb\n", "a\n", "-", "--b\n");
}

TEST(new_lines_take_the_local_ending_and_other_bytes_stay)
{
    edit("a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n");
    edit("a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nB\nB\nc\nd", "a\nB\r\nB\r\nc\nd\r\n");
    edit("\xEF\xBB\xBFone\n", "one", "1", "\xEF\xBB\xBF\x31\n");
    edit("a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r");
    edit("a\nb\n", "a\r\n", "x\r\ny\r\n", "x\ny\nb\n");
    edit("a\rz\nb\n", "b", "c", "a\rz\nc\n");
}

TEST(a_missing_final_newline_stays_missing_unless_one_is_added)
{
    edit("a\r\nb", "a", "x", "x\r\nb");
    edit("a\r\nb", "b\n", "b\nc\n", "a\r\nb\r\nc");
    edit("a\r\nb", "b", "b\n", "a\r\nb\r\n");
}

TEST(overwriting_keeps_the_bytes_of_unchanged_lines)
{
    overwrite("\xEF\xBB\xBFx\r\nb\nc\r\n", "x\nb\nC\nD\n", "\xEF\xBB\xBFx\r\nb\nC\r\nD\r\n");
    overwrite("a\r\nb", "x\nb\n", "x\r\nb");
    overwrite("a", "a\n", "a\n");
    overwrite("old", "new\n", "new\n");
    overwrite("a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n");
    overwrite("a\nb\n", "", "");
    overwrite("caf\xE9\nx\n", "caf\uFFFD\ny\n", "caf\xE9\ny\n");
}

TEST(utf16_stays_utf16)
{
    static const char before[] = "\xFF\xFEx\0\r\0\n\0", after[] = "\xFF\xFE\xE9\0\r\0\n\0";
    struct buf out =
        edit_bytes((struct slice){before, sizeof(before) - 1}, (struct replacement){"x", "é"});

    assert_int_equal(out.len, sizeof(after) - 1);
    assert_memory_equal(out.data, after, out.len);
    buf_release(&out);
}

TEST(bytes_of_another_encoding_survive_and_are_never_mixed_with_utf8)
{
    edit("x = 1 # caf\xE9\n", "x = 1", "x = 22", "x = 22 # caf\xE9\n");
    edit("# \xE9t\xE9\nx\n", "# \uFFFDt\uFFFD\nx", "# \uFFFDt\uFFFD\ny", "# \xE9t\xE9\ny\n");
    edit("\xE9 x \xE8\n", "\uFFFD x \uFFFD", "\uFFFD y \uFFFD", "\xE9 y \xE8\n");
    edit("caf\xE9\nx\n", "x", "é", "!not UTF-8");
    edit("caf\xE9\nx\n", "x", "\uFFFD", "!not UTF-8");
    /* Shift-JIS katakana A, whose second byte is the letter. */
    edit_all("A\n\x83\x41\n", "A", "B", "!not UTF-8");
}

TEST(a_loose_match_keeps_the_files_indentation)
{
    edit("f {\n\tif (a) {\n\t\tb;\n\t}\n}\n", "    if (a) {\n        b;\n    }",
         "    if (z) {\n        while (c)\n            b;\n    }",
         "f {\n\tif (z) {\n\t\twhile (c)\n\t\t\tb;\n\t}\n}\n");
    edit("class A:\n    def f():\n        x\n", "def f():\n  x\n", "def g():\n  if y:\n    x\n",
         "class A:\n    def g():\n        if y:\n            x\n");
    edit("a:\n  b:\n    c\n", "\tb:\n\t\tc", "\tb:\n\t\tc\n\t\t\td\ne",
         "a:\n  b:\n    c\n      d\ne\n");
    edit("{\n\tone;\n\ttwo;\n}\n", "one;\n    two;", "uno;\n    dos;\n    tres;",
         "{\n\tuno;\n\tdos;\n\ttres;\n}\n");
    edit("{\n\tone;\n}\n", "  one;", "  if (x)\n    one;", "{\n\tif (x)\n\t\tone;\n}\n");
}

TEST(other_near_misses_are_forgiven_and_unchanged_lines_stay_as_they_are)
{
    edit("a  \nb\n", "a\nb", "a\nc", "a  \nc\n");
    edit("a\nb\n", "\na\nb \n\n", "\na\nc\n\n", "a\nc\n");
    edit("say(\"hi\")\nb\n", "say(\\\"hi\\\")\\nb", "say(\\\"ho\\\")\\nb", "say(\"ho\")\nb\n");
    edit("it\u2019s  so\nb\n", "it's so\nb", "it's so\nc", "it\u2019s  so\nc\n");
    edit("start\nthe colour is red\nend\n", "start\nthe color is red\nend",
         "begin\nthe color is red\nend", "begin\nthe colour is red\nend\n");
    edit("start\nsomething else\nend\n", "start\nthe color is red\nend", "x", "!not found");
    edit_all("\ta \n\tb\n  a \n  b\n", "a\nb", "a\nc", "\ta \n\tc\n  a \n  c\n");
}

TEST(an_ambiguous_match_is_refused_with_the_candidates)
{
    edit("a\nx\nb\nx\n", "x", "y", "!1: a\n2: x\n3: b\n--\n3: b\n4: x\n");
    edit("\tp\n\tq\n\t\tp\n\t\tq\n", "  p\n  q", "r", "!more than once");
    edit("aaa\n", "aa", "b", "!more than once");
}

TEST(a_miss_shows_the_nearest_lines_if_they_may_be_shown)
{
    const char *text = "one\ntwo\nthree\nint total = price * count;\nfive\nsix\n";

    edit(text, "int total = cost * count;", "",
         "!3: three\n4: int total = price * count;\n5: five");
    edit(text, "   ", "x", "!not found");
    for (int i = 0; i < 2; i++) {
        struct buf out = edit_bytes(slice_of(text), (struct replacement){i ? "i" : "int totl", ""});

        assert_null(strstr(out.data, "price"));
        buf_release(&out);
    }
}

static void add_random(struct buf *out, const char *const *pieces, size_t count, unsigned *seed)
{
    for (int left = rand_r(seed) % 12; left > 0; left--)
        buf_add_str(out, pieces[rand_r(seed) % count]);
}

TEST(replacing_all_agrees_with_plain_substitution_whatever_the_endings)
{
    static const char *const pieces[] = {"a", "b", "\n", "a\n", "\r\n"};
    unsigned seed = 1;

    for (int round = 0; round < 3000; round++) {
        struct buf text = {0}, view = {0}, new_text = {0}, expected = {0}, got = {0}, out;
        const char *old_text = pieces[rand_r(&seed) % 4], *at, *found;

        add_random(&text, pieces, 5, &seed);
        buf_printf(&text, "%s\n", old_text);
        add_random(&new_text, pieces, 4, &seed);
        text_add_lf(&view, buf_slice(&text));
        for (at = view.data; (found = strstr(at, old_text)); at = found + strlen(old_text))
            buf_printf(&expected, "%.*s%s", (int)(found - at), at, buf_str(&new_text));
        buf_add_str(&expected, at);
        out =
            edit_bytes(buf_slice(&text), (struct replacement){old_text, buf_str(&new_text), true});
        text_add_lf(&got, buf_slice(&out));
        assert_string_equal(buf_str(&got), buf_str(&expected));
        for (struct buf **each =
                 (struct buf *[]){&text, &view, &new_text, &expected, &got, &out, 0};
             *each; each++)
            buf_release(*each);
    }
}

TEST(a_large_edit_of_a_large_file_works)
{
    struct buf text = {0}, old_text = {0}, new_text = {0}, expected = {0};

    for (int i = 0; i < 50000; i++) {
        buf_printf(&text, "\tline %d\r\n", i % 9);
        buf_printf(&old_text, "    line %d\n", i % 9);
        buf_printf(&new_text, "    %s %d\n", i % 100 ? "line" : "row", i % 9);
        buf_printf(&expected, "\t%s %d\r\n", i % 100 ? "line" : "row", i % 9);
    }
    edit(text.data, old_text.data, new_text.data, expected.data);
    edit_all(text.data, "line", "line", text.data);
    buf_release(&text);
    buf_release(&old_text);
    buf_release(&new_text);
    buf_release(&expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_text_is_replaced_within_and_across_lines),
        cmocka_unit_test(new_lines_take_the_local_ending_and_other_bytes_stay),
        cmocka_unit_test(a_missing_final_newline_stays_missing_unless_one_is_added),
        cmocka_unit_test(overwriting_keeps_the_bytes_of_unchanged_lines),
        cmocka_unit_test(utf16_stays_utf16),
        cmocka_unit_test(bytes_of_another_encoding_survive_and_are_never_mixed_with_utf8),
        cmocka_unit_test(a_loose_match_keeps_the_files_indentation),
        cmocka_unit_test(other_near_misses_are_forgiven_and_unchanged_lines_stay_as_they_are),
        cmocka_unit_test(an_ambiguous_match_is_refused_with_the_candidates),
        cmocka_unit_test(a_miss_shows_the_nearest_lines_if_they_may_be_shown),
        cmocka_unit_test(replacing_all_agrees_with_plain_substitution_whatever_the_endings),
        cmocka_unit_test(a_large_edit_of_a_large_file_works),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
