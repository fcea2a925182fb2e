#include "samples.h"

#include <ctype.h>

#include "tui/term/screen.h"
#include "tui/term/scrollback.h"

enum { ROWS = 8, COLUMNS = 16, HISTORY = 400 };

/* As much of a terminal as the painters use. The screen is the ROWS rows from `top`. */
struct glass {
    struct slice cells[HISTORY][COLUMNS + 1]; /* NULL data is a space; length 0 a right half */
    int top, row, column;
    int margin;           /* the last row of the scrolling region, from 1 */
    struct strv received; /* the cells point into these */
};

static void erase(struct glass *glass, int row, int from)
{
    for (int column = from; column < COLUMNS; column++)
        glass->cells[row][column].data = NULL;
}

static void delete_lines(struct glass *glass, int count)
{
    for (int row = glass->row; row < glass->margin; row++)
        if (row + count < glass->margin)
            memcpy(glass->cells[row], glass->cells[row + count], sizeof(glass->cells[row]));
        else
            erase(glass, row, 0);
}

static const char *obey(struct glass *glass, const char *at)
{
    char *end;
    int first = (int)strtol(at, &end, 10), count = MAX_OF(first, 1);
    int second = *end == ';' ? (int)strtol(end + 1, &end, 10) : 1;

    while (!isalpha((unsigned char)*end))
        end++;
    if (*end == 'H')
        glass->row = glass->top + count - 1, glass->column = second - 1;
    if (*end == 'G' || *end == 'C')
        glass->column = *end == 'G' ? count - 1 : glass->column + count;
    if (*end == 'r')
        glass->margin = first ? second : ROWS, glass->row = glass->column = 0;
    if (*end == 'M')
        delete_lines(glass, count);
    if (*end == 'A')
        glass->row -= count;
    if (*end == 'K' || *end == 'J')
        erase(glass, glass->row, glass->column);
    for (int row = glass->row + 1; *end == 'J' && row < glass->top + ROWS; row++)
        erase(glass, row, 0);
    assert_in_range(glass->row, glass->top, glass->top + ROWS - 1);
    return end + 1;
}

static void show(struct glass *glass, struct buf *bytes)
{
    strv_take(&glass->received, buf_detach(bytes));
    for (const char *at = glass->received.at[glass->received.len - 1]; *at;) {
        struct grapheme next = grapheme_first(slice_of(at));
        struct slice *cell = &glass->cells[glass->row][glass->column];

        if (*at == '\033') {
            at = obey(glass, at + 2);
            continue;
        }
        glass->column = *at == '\r' ? 0 : glass->column + next.width;
        glass->row += *at == '\n';
        glass->top = MAX_OF(glass->top, glass->row - ROWS + 1);
        assert_true(glass->column <= COLUMNS);
        if (next.width)
            cell[0] = (struct slice){at, next.len};
        if (next.width > 1)
            cell[1] = (struct slice){at, 0};
        at += next.len;
    }
}

static void assert_row_shows(const struct glass *glass, int row, const struct line *line)
{
    struct buf text = {0};
    struct line wanted = {0};

    line_append(&wanted, line);
    line_pad(&wanted, PLAIN, COLUMNS);
    for (const struct slice *cell = glass->cells[row]; cell < glass->cells[row] + COLUMNS; cell++)
        buf_add_slice(&text, cell->data ? *cell : slice_of(" "));
    assert_string_equal(text.data, wanted.text.data);
    buf_release(&text);
    line_release(&wanted);
}

static void fill(struct line *line)
{
    static const char *const pieces[] = {"a", "b", " ", " ", "漢", "字", "e\u0301", "👍🏽"};
    unsigned kinds = next_number(4) ? ARRAY_LEN(pieces) - 2 : ARRAY_LEN(pieces);

    for (unsigned left = next_number(COLUMNS / 2); left; left--)
        line_str(line, STYLE(next_number(2)), pieces[next_number(kinds)]);
}

TEST(the_screen_matches_each_frame_with_no_stale_cell)
{
    static struct glass glass;

    for (int frame = 0; frame < 1500; frame++) {
        struct buf bytes = {0};

        screen_begin_sized(ROWS, COLUMNS);
        for (int i = 0; i < 2 * ROWS; i++) {
            struct line line = {0};
            fill(&line);
            screen_put((int)next_number(ROWS + 1), (int)next_number(COLUMNS) - 3,
                       (int)next_number(COLUMNS), &line, GROUND_NONE);
            line_release(&line);
        }
        screen_cursor(frame % ROWS, frame % COLUMNS);
        screen_render(&bytes);
        show(&glass, &bytes);
        for (int row = 0; row < ROWS; row++)
            assert_row_shows(&glass, row, screen_row(row));
        assert_int_equal(glass.row, frame % ROWS);
        assert_int_equal(glass.column, frame % COLUMNS);
    }
    strv_release(&glass.received);
}

TEST(rows_that_move_up_are_not_written_again)
{
    static struct glass glass;
    struct lines text = {0};

    screen_invalidate();
    for (int frame = 0; frame < 300; frame++) {
        struct buf bytes = {0};

        for (unsigned more = frame ? 1 + next_number(3) : ROWS; more; more--) {
            struct line *line = lines_push(&text);

            line_printf(line, PLAIN, "%c", text.len % 2 ? 'a' + frame % 26 : 'A' + frame % 26);
            line_repeat(line, PLAIN, text.len % 2 ? "漢" : "x", 1 + (int)(text.len % 7));
        }
        screen_begin_sized(ROWS, COLUMNS);
        for (int row = 0; row < ROWS; row++) /* the first and the last stand still */
            screen_put(row, 0, COLUMNS, &text.at[row % (ROWS - 1) ? text.len - ROWS + row : 0],
                       GROUND_NONE);
        screen_render(&bytes);
        assert_true(!frame || !strstr(bytes.data, "\033[3H"));
        assert_true(!frame || strstr(bytes.data, "M\033[r"));
        show(&glass, &bytes);
        for (int row = 0; row < ROWS; row++)
            assert_row_shows(&glass, row, screen_row(row));
    }
    lines_release(&text);
    strv_release(&glass.received);
}

static char *paint_one_row(const char *text)
{
    struct line line = {0};
    struct buf bytes = {0};

    line_str(&line, PLAIN, text);
    screen_begin_sized(ROWS, COLUMNS);
    screen_put(1, 0, COLUMNS, &line, GROUND_NONE);
    screen_render(&bytes);
    line_release(&line);
    return buf_detach(&bytes);
}

TEST(only_changed_cells_are_written)
{
    free(paint_one_row("WWW ⠋ WWW"));
    char *same = paint_one_row("WWW ⠋ WWW"), *spun = paint_one_row("WWW ⠙ WWW");

    assert_string_equal(same, "");
    assert_non_null(strstr(spun, "⠙"));
    assert_null(strchr(spun, 'W'));
    free(same);
    free(spun);
}

TEST(inline_rows_are_printed_once_above_the_live_region)
{
    static struct glass glass;
    struct lines committed = {0}, live = {0};
    struct buf bytes = {0};

    for (int frame = 0; frame < 300; frame++) {
        if (!next_number(3)) {
            fill(lines_push(&committed));
            scrollback_commit(&committed.at[committed.len - 1]);
        }
        lines_truncate(&live, next_number(ROWS));
        for (size_t len = 1 + next_number(ROWS); live.len < len;)
            fill(lines_push(&live));
        scrollback_render(&bytes, &live, (int)live.len - 1, 2, ROWS, COLUMNS);
        show(&glass, &bytes);
        for (size_t i = 0; i < committed.len; i++)
            assert_row_shows(&glass, (int)i, &committed.at[i]);
        for (size_t i = 0; i < ROWS; i++)
            assert_row_shows(&glass, (int)(committed.len + i),
                             i < live.len ? &live.at[i] : &(struct line){0});
        assert_int_equal(glass.row, committed.len + live.len - 1);
        scrollback_render(&bytes, &live, (int)live.len - 1, 2, ROWS, COLUMNS);
        assert_int_equal(bytes.len, 0);
    }
    buf_release(&bytes);
    lines_release(&committed);
    lines_release(&live);
    strv_release(&glass.received);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_screen_matches_each_frame_with_no_stale_cell),
        cmocka_unit_test(only_changed_cells_are_written),
        cmocka_unit_test(rows_that_move_up_are_not_written_again),
        cmocka_unit_test(inline_rows_are_printed_once_above_the_live_region),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
