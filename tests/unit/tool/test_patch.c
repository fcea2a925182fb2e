#include "unit.h"

#include "base/text.h"
#include "tool/patch.h"

/* An expected text that starts with "!" is a part of the error. */
static void check(const char *text, const char *patch_text, const char *expected)
{
    struct splices splices = {0};
    struct patch patch = {0};
    struct textfile file;
    struct error err = {0};
    struct buf out = {0};

    assert_int_equal(textfile_open(&file, slice_of(text), NULL), 0);
    if (patch_parse(&patch, slice_of(patch_text), &err) == 0 &&
        patch_apply(&splices, patch.files.at, file.view, true, &err) == 0)
        textfile_splice(&out, &file, &splices, &err);
    if (*expected != '!' || !err.message || !strstr(err.message, expected + 1))
        assert_string_equal(err.message ? err.message : buf_str(&out), expected);
    error_release(&err);
    buf_release(&out);
    splices_release(&splices);
    textfile_release(&file);
    patch_release(&patch);
}

static void update(const char *text, const char *hunks, const char *expected)
{
    char *patch = xasprintf("*** Begin Patch\n*** Update File: f\n%s*** End Patch", hunks);

    check(text, patch, expected);
    free(patch);
}

TEST(every_kind_of_section_is_parsed_whatever_surrounds_the_patch)
{
    const char *text = "apply_patch <<'EOF'\r\n*** Begin Patch\r\n*** Add File: a b\r\n+one\r\n\r\n"
                       "+*** End Patch\r\n\r\n*** Delete File: c\r\n*** Update File: d\r\n"
                       "*** Move to: e\r\n*** End Patch\r\nEOF\r\n";
    struct patch patch = {0};

    assert_int_equal(patch_parse(&patch, slice_of(text), NULL), 0);
    assert_int_equal(patch.files.len, 3);
    assert_string_equal(patch.files.at[0].path, "a b");
    assert_string_equal(patch.files.at[0].content.data, "one\n\n*** End Patch\n");
    assert_int_equal(patch.files.at[1].kind, PATCH_DELETE);
    assert_string_equal(patch.files.at[2].move_to, "e");
    patch_release(&patch);
}

TEST(a_malformed_patch_is_refused_with_the_cause)
{
    check("", "--- a\n+++ b\n", "!lacks the line *** Begin Patch");
    check("", "*** Begin Patch\n*** Add File: a\n+cut off", "!lacks the line *** End Patch");
    check("", "*** Begin Patch\n*** End Patch", "!names no file");
    check("", "*** Begin Patch\n*** Add File:\n*** End Patch", "!line 2");
    check("", "*** Begin Patch\n*** Add File: a\nx\n*** End Patch", "!must start with +");
    check("", "*** Begin Patch\n*** End Patch\n*** Delete File: a\n", "!follows *** End Patch");
    update("a\n", "@@\na\n", "!line 4");
    update("a\n", "@@\n a\n", "!no + or - line");
}

TEST(hunks_apply_in_order_at_the_first_exact_match)
{
    update("x\ny\nx\ny\n", "@@\n-x\n+1\n@@\n-x\n+2\n", "1\ny\n2\ny\n");
    update("a\n\nb\n", " a\n\n-b\n+c\n\n", "a\n\nc\n");
    update("a\nb\n", "@@ -1,2 +1,2 @@\n-a\n+c\n b\n", "c\nb\n");
    update("a\nb\nc\n", "@@\n-a\n+A\n b\n@@\n b\n-c\n+C\n", "A\nb\nC\n");
    update("a\nb\n", "@@\n-b\n+B\n@@\n-a\n+A\n", "!hunk 2");
}

TEST(anchors_and_the_end_of_file_choose_among_equal_lines)
{
    const char *text = "class A:\n  def f():\n    x\nclass B:\n  def f():\n    x\n";

    update(text, "@@ class B:\n@@ def f():\n-    x\n+    y\n",
           "class A:\n  def f():\n    x\nclass B:\n  def f():\n    y\n");
    update("f(1)\nx\ng(2)\nx\n", "@@ g(\n g(2)\n-x\n+y\n", "f(1)\nx\ng(2)\ny\n");
    update("f\na\nb\n", "@@ f\n-a\n+A\n@@ f\n-b\n+B\n", "f\nA\nB\n");
    update("x\ny\nx\n", "-x\n+z\n*** End of File\n", "x\ny\nz\n");
    update("x\ny\n", "-x\n+z\n*** End of File\n", "!not found");
    update(text, "@@ class C:\n-    x\n", "!\"class C:\" after @@ was not found");
}

TEST(lines_without_context_go_after_their_anchor_or_at_the_end)
{
    update("a\nb\n", "@@ a\n+new\n", "a\nnew\nb\n");
    update("a\r\nb", "@@\n+new\n", "a\r\nb\r\nnew");
    update("a\nb\n", "@@\n-b\n+B\n@@\n+new\n", "a\nB\nnew\n");
    update("", "@@\n+new\n", "new\n");
}

TEST(a_loose_hunk_keeps_the_files_indentation_and_must_be_unique)
{
    update("f {\r\n\ta;\r\n}\r\n", " f {\n     a;\n+    b;\n }\n", "f {\r\n\ta;\r\n\tb;\r\n}\r\n");
    update("\ta\n\t\ta\n", "-  a\n+  b\n", "!more than once");
    update("one\nvalue = 1\n", "-value = 2\n", "!2: value = 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_section_is_parsed_whatever_surrounds_the_patch),
        cmocka_unit_test(a_malformed_patch_is_refused_with_the_cause),
        cmocka_unit_test(hunks_apply_in_order_at_the_first_exact_match),
        cmocka_unit_test(anchors_and_the_end_of_file_choose_among_equal_lines),
        cmocka_unit_test(lines_without_context_go_after_their_anchor_or_at_the_end),
        cmocka_unit_test(a_loose_hunk_keeps_the_files_indentation_and_must_be_unique),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
