/* One row of styled text: all that the painters accept. Text enters only through line_add, which
 * makes it harmless, so nothing from a model, tool or file can send the terminal an escape.
 * Columns count cells from 0. */
#pragma once

#include "tui/text/grapheme.h"
#include "tui/text/style.h"

struct span {
    uint32_t end;  /* offset in the text; it starts where the last span ended */
    uint32_t link; /* 1 + the offset of its address in `links`, or 0 */
    struct style style;
};

/* How a row goes on from the one above, for copying. */
enum joint { JOINT_NEWLINE, JOINT_SPACE, JOINT_NONE };

/* All zeroes is empty. Only the functions here change `text`, `spans`, `links` and `width`. */
struct line {
    struct buf text; /* printable UTF-8; search it as it stands */
    VEC(struct span) spans;
    struct buf links;
    int width;
    enum joint joint;
};

/* Appends any bytes. Tabs become spaces, LF a space, other controls and invalid bytes a visible
 * symbol; CR and invisible characters are dropped. */
void line_add(struct line *line, struct style style, struct slice text);
/* NULL adds nothing. */
void line_str(struct line *line, struct style style, const char *text);
void line_printf(struct line *line, struct style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Text that a terminal can open. Only http, https, mailto and file addresses become links. */
void line_link(struct line *line, struct style style, struct slice text, const char *url);
/* `piece` `count` times; nothing if `count` is not positive. */
void line_repeat(struct line *line, struct style style, const char *piece, int count);
/* Adds spaces until the line is `width` wide. */
void line_pad(struct line *line, struct style style, int width);
void line_append(struct line *line, const struct line *other);
/* Appends the columns of `other` from `from` up to `to`. Half a wide character becomes a space. */
void line_append_part(struct line *line, const struct line *other, int from, int to);
/* Appends bytes of `other`; both offsets lie between graphemes. */
void line_append_bytes(struct line *line, const struct line *other, size_t from, size_t to);
/* Cuts a line that is wider than `width`, ending it in an ellipsis. */
void line_truncate(struct line *line, int width);
/* Puts `right` at the right edge of `width`, truncating the line to leave a space before it. */
void line_align_right(struct line *line, const struct line *right, int width);

/* Puts `ground` behind whatever has none. */
void line_underlay(struct line *line, enum ground ground);
/* Gives the columns from `from` up to `to` another ground: a selection or a search hit. */
void line_mark(struct line *line, int from, int to, enum ground ground);

/* The column at which the byte at `offset` of line->text stands. */
int line_column(const struct line *line, size_t offset);
/* Appends the text of the columns from `from` up to `to`, without ATTR_FRAME and trailing spaces.
 */
void line_copy_text(struct buf *out, const struct line *line, int from, int to);
bool line_equal(const struct line *a, const struct line *b);
/* Empties the line and keeps its memory. */
void line_clear(struct line *line);
void line_release(struct line *line);

/* A walk over a line's graphemes. Start with all zeroes. */
struct line_step {
    size_t at, len; /* bytes */
    int column, width;
    size_t span;
};

/* Moves to the next grapheme; false at the end, where `at` and `column` are the line's size. */
bool line_next(const struct line *line, struct line_step *step);
const char *line_span_link(const struct line *line, const struct span *span);

/* All zeroes is empty. Growing moves the lines. */
struct lines {
    struct line *at;
    size_t len, cap;
};

/* Appends an empty line. */
NEVER_NULL struct line *lines_push(struct lines *lines);
/* Moves all of `from` to the end of `lines`. */
void lines_take(struct lines *lines, struct lines *from);
/* Drops all but the first `len` lines. */
void lines_truncate(struct lines *lines, size_t len);
void lines_release(struct lines *lines);
