#include "base/sse.h"
#include "unit.h"

static void note(void *arg, const struct sse_event *event)
{
    buf_printf(arg, "<%.*s|%.*s>", SLICE_ARGS(event->name), SLICE_ARGS(event->data));
}

/* Each piece is freed once fed, so that a sanitizer sees any slice kept too long. */
static void expect_events(const char *input, const char *expected)
{
    struct slice whole = slice_of(input);

    for (size_t size = 1; size <= whole.len; size++) {
        struct sse sse = {0};
        struct buf seen = {0};

        for (size_t at = 0; at < whole.len; at += size) {
            char *piece = slice_dup(slice_part(whole, at, at + size));

            assert_int_equal(sse_feed(&sse, slice_of(piece), note, &seen, NULL), 0);
            memset(piece, '#', strlen(piece));
            free(piece);
        }
        sse_finish(&sse, note, &seen);
        assert_string_equal(buf_str(&seen), expected);
        buf_release(&seen);
        sse_release(&sse);
    }
}

TEST(events_survive_any_cut)
{
    expect_events("event: a\ndata: one\n\ndata:two\r\n\r\n", "<a|one><|two>");
    expect_events("\xEF\xBB\xBF"
                  "data:  padded\n\n",
                  "<| padded>");
}

TEST(lines_of_data_are_joined)
{
    expect_events("data: a\ndata\ndata: b\n\ndata:\ndata: c\n\n", "<|a\n\nb><|\nc>");
}

TEST(comments_and_other_fields_make_no_event)
{
    expect_events(": alive\n\nid: 4\nretry: 9\nevent: lost\n\ndatabase: x\ndata: y\n\n", "<|y>");
}

TEST(the_last_event_needs_no_blank_line)
{
    expect_events("data: a\n\nevent: z\ndata: b", "<|a><z|b>");
}

TEST(text_outside_events_is_kept_aside)
{
    struct sse sse = {0};

    sse_feed(&sse, slice_of(": hi\n<html>\n</html>"), note, NULL, NULL);
    sse_finish(&sse, note, NULL);
    assert_string_equal(buf_str(&sse.stray), "<html>\n</html>\n");
    sse_release(&sse);
}

TEST(an_oversized_event_is_refused)
{
    const char *const pieces[] = {"endless line ", "data: more\n"};

    for (size_t i = 0; i < ARRAY_LEN(pieces); i++) {
        struct sse sse = {.max_bytes = 64};
        int fed = 0;

        while (fed < 100 && sse_feed(&sse, slice_of(pieces[i]), note, NULL, NULL) == 0)
            fed++;
        assert_in_range(fed, 4, 13);
        sse_release(&sse);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_survive_any_cut),
        cmocka_unit_test(lines_of_data_are_joined),
        cmocka_unit_test(comments_and_other_fields_make_no_event),
        cmocka_unit_test(the_last_event_needs_no_blank_line),
        cmocka_unit_test(text_outside_events_is_kept_aside),
        cmocka_unit_test(an_oversized_event_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
