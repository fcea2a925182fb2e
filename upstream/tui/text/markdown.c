/* The text is cut, by its lines alone, into pieces that can be parsed apart: a block, an item of a
 * top-level list, a line of fenced code. A finished piece is laid out once; only the open one is
 * laid out again as it grows, and it is cut by force past a size, so the whole cost is linear.
 * Where the cuts fall does not depend on how the text arrived. */
#include "tui/text/markdown.h"

#include <ctype.h>

#include "base/text.h"
#include "tui/text/blocks.h"

enum { PIECE_MAX_BYTES = 8192, LINE_MAX_BYTES = 4096, CODE_INDENT = 4 };

struct fence {
    char mark; /* 0 outside fenced code */
    size_t len, indent;
};

struct markdown {
    struct page page;
    struct lines rows;
    size_t settled;
    bool fresh; /* the rows show all the text */

    struct buf unread; /* the lines not yet taken */
    struct buf piece;
    bool gap;         /* a blank row goes before the next row */
    bool after_blank; /* the last line was blank */
    bool mid_line;    /* the last line was cut by force */
    bool in_list;     /* an indented line goes on with an item */
    bool inner_fence; /* one that opened on an item's own line, and is left to the parser */
    struct fence fence;
    struct highlighter highlighter;
};

struct markdown *markdown_new(int width, struct style base)
{
    struct markdown *markdown = xcalloc(1, sizeof(*markdown));

    markdown->page = (struct page){&markdown->rows, MAX_OF(width, 2), base};
    return markdown;
}

void markdown_free(struct markdown *markdown)
{
    if (!markdown)
        return;
    lines_release(&markdown->rows);
    buf_release(&markdown->unread);
    buf_release(&markdown->piece);
    free(markdown);
}

static size_t run_len(struct slice text, const char *bytes)
{
    size_t len = 0;

    while (len < text.len && text.data[len] && strchr(bytes, text.data[len]))
        len++;
    return len;
}

static size_t indent_of(struct slice line)
{
    size_t columns = 0;

    for (size_t i = 0, len = run_len(line, " \t"); i < len; i++)
        columns += line.data[i] == '\t' ? TAB_WIDTH - columns % TAB_WIDTH : 1;
    return columns;
}

static struct slice without_indent(struct slice line, size_t columns)
{
    for (size_t done = 0; done < columns && run_len(slice_part(line, 0, 1), " \t");) {
        done += line.data[0] == '\t' ? TAB_WIDTH : 1;
        line = slice_part(line, 1, line.len);
    }
    return line;
}

/* These three take a line without its indent. */

static struct fence read_fence(struct slice text)
{
    size_t len = run_len(text, slice_starts(text, "~") ? "~" : "`");

    if (len < 3 || (text.data[0] == '`' && slice_count(text, '`') > len))
        return (struct fence){0};
    return (struct fence){text.data[0], len};
}

/* The length of a list item's marker and its space, or 0. */
static size_t marker_len(struct slice text)
{
    size_t digits = run_len(text, "0123456789");
    struct slice rest = slice_part(text, digits, text.len);

    return digits < 10 && run_len(slice_part(rest, 0, 1), digits ? ".)" : "-*+") &&
                   slice_starts(slice_part(rest, 1, 2), " ")
               ? digits + 2
               : 0;
}

/* Link definitions are shown as text, since the links to them may lie in other pieces. */
static bool is_definition(struct slice text)
{
    const char *close = slice_starts(text, "[") ? memchr(text.data, ']', text.len) : NULL;

    return close && close + 1 < text.data + text.len && close[1] == ':';
}

static void add_gap(struct markdown *markdown)
{
    if (markdown->gap && markdown->rows.len)
        lines_push(&markdown->rows);
}

static void settle_piece(struct markdown *markdown)
{
    if (!markdown->piece.len)
        return;
    add_gap(markdown);
    blocks_render(&markdown->page, buf_slice(&markdown->piece));
    buf_set_len(&markdown->piece, 0);
    markdown->gap = markdown->after_blank;
    markdown->inner_fence = false;
}

/* Its first two lines, if the open piece is a table. */
static char *table_head(const struct markdown *markdown)
{
    struct slice rest = buf_slice(&markdown->piece), head, rule;

    if (!slice_line(&rest, &head) || !slice_line(&rest, &rule) || !slice_count(rule, '|') ||
        run_len(rule, "|:- ") < rule.len || head.len + rule.len > PIECE_MAX_BYTES / 4)
        return NULL;
    return xasprintf("%.*s\n%.*s\n", SLICE_ARGS(head), SLICE_ARGS(rule));
}

static void cut_by_force(struct markdown *markdown)
{
    char *head = markdown->after_blank ? NULL : table_head(markdown);

    settle_piece(markdown);
    buf_add_str(&markdown->piece, head);
    markdown->gap |= head != NULL;
    free(head);
}

static bool starts_piece(const struct markdown *markdown, size_t indent, struct slice text)
{
    if (markdown->inner_fence && indent)
        return false;
    return indent < (size_t)markdown->page.indent ||
           (!indent && (markdown->after_blank || (markdown->in_list && marker_len(text))));
}

static void open_fence(struct markdown *markdown, size_t indent, struct slice text)
{
    settle_piece(markdown);
    markdown->in_list &= indent > 0;
    markdown->gap |= !markdown->in_list;
    markdown->page.indent = markdown->in_list ? (int)indent : 0;
    markdown->page.next_number *= markdown->in_list;
    markdown->fence = read_fence(text);
    markdown->fence.indent = indent;
    markdown->highlighter = blocks_highlighter(slice_part(text, markdown->fence.len, text.len));
}

static void take_code(struct markdown *markdown, struct slice line)
{
    struct slice text = slice_trim(line);
    struct fence fence = read_fence(text);
    size_t first = markdown->rows.len;

    if (fence.mark == markdown->fence.mark && fence.len >= markdown->fence.len &&
        fence.len == text.len && indent_of(line) < markdown->fence.indent + CODE_INDENT &&
        !markdown->mid_line) {
        markdown->fence = (struct fence){0};
        markdown->gap = !markdown->in_list;
        markdown->after_blank = false;
        return;
    }
    add_gap(markdown);
    markdown->gap = false;
    blocks_add_code(&markdown->page, &markdown->highlighter,
                    markdown->mid_line ? line : without_indent(line, markdown->fence.indent));
    if (markdown->mid_line)
        markdown->rows.at[first].joint = JOINT_NONE;
}

static void add_to_piece(struct markdown *markdown, struct slice line)
{
    line = without_indent(line, markdown->page.indent);
    if (markdown->mid_line ? run_len(line, "-+#>") > 0
                           : is_definition(line) && !markdown->inner_fence)
        buf_add_char(&markdown->piece, '\\');
    buf_add_slice(&markdown->piece, line);
    buf_add_char(&markdown->piece, '\n');
}

static void take_prose(struct markdown *markdown, struct slice line)
{
    struct slice text = without_indent(line, SIZE_MAX);
    size_t indent = indent_of(line), marker = marker_len(text);
    bool is_fence = read_fence(text).mark && (indent < CODE_INDENT || markdown->in_list);

    if (!slice_trim(text).len) {
        markdown->after_blank = true;
        markdown->gap |= !markdown->piece.len;
        buf_add_str(&markdown->piece, markdown->piece.len ? "\n" : "");
        return;
    }
    if (is_fence && !markdown->inner_fence) {
        open_fence(markdown, indent, text);
        return;
    }
    if (starts_piece(markdown, indent, text))
        settle_piece(markdown);
    else if (markdown->piece.len > PIECE_MAX_BYTES)
        cut_by_force(markdown);
    if (!markdown->piece.len) {
        markdown->in_list &= indent > 0;
        markdown->page.indent = markdown->in_list ? (int)indent : 0;
    }
    add_to_piece(markdown, line);
    markdown->in_list |= marker && indent < CODE_INDENT;
    markdown->inner_fence = markdown->inner_fence
                                ? !is_fence
                                : marker && read_fence(slice_part(text, marker, text.len)).mark;
    markdown->after_blank = false;
}

static void take_line(struct markdown *markdown, struct slice line, bool cut)
{
    if (markdown->fence.mark)
        take_code(markdown, line);
    else
        take_prose(markdown, line);
    if (cut)
        settle_piece(markdown);
    markdown->mid_line = cut;
}

/* Where to cut a line that is too long: after a space if there is one near. */
static size_t forced_end(struct slice rest)
{
    for (size_t at = LINE_MAX_BYTES; at > LINE_MAX_BYTES / 2; at--)
        if (rest.data[at - 1] == ' ' && rest.data[at] != ' ')
            return at;
    return MAX_OF(utf8_boundary(rest, LINE_MAX_BYTES), 1);
}

static void take_whole_lines(struct markdown *markdown)
{
    struct slice rest = buf_slice(&markdown->unread), line;

    lines_truncate(&markdown->rows, markdown->settled);
    for (;;) {
        if (memchr(rest.data, '\n', MIN_OF(rest.len, (size_t)LINE_MAX_BYTES + 4))) {
            slice_line(&rest, &line);
            take_line(markdown, line, false);
        } else if (rest.len >= LINE_MAX_BYTES + 4) {
            line = slice_part(rest, 0, forced_end(rest));
            rest = slice_part(rest, line.len, rest.len);
            take_line(markdown, line, true);
        } else {
            break;
        }
    }
    /* The first byte of a line is enough to tell that the block before a blank line is over. */
    if (markdown->after_blank && rest.len && !isspace((unsigned char)rest.data[0]))
        settle_piece(markdown);
    buf_splice(&markdown->unread, 0, markdown->unread.len - rest.len, slice_of(""));
    markdown->settled = markdown->rows.len;
}

/* The unfinished line, or nothing while it could still become markup of several kinds. */
static struct slice showable_rest(const struct markdown *markdown)
{
    struct slice rest = buf_slice(&markdown->unread);
    size_t last = rest.len ? utf8_boundary(rest, rest.len - 1) : 0;

    if (!utf8_char_len(slice_part(rest, last, rest.len)))
        rest.len = last;
    if (run_len(rest, markdown->fence.mark ? " \t`~" : " \t`~-=*_+#>|:.)0123456789") == rest.len)
        rest.len = 0;
    return rest;
}

/* Lays out what is still open, on a copy of the state. */
static void show_open_piece(struct markdown *markdown)
{
    struct markdown trial = *markdown;
    struct slice rest = showable_rest(markdown);

    trial.page.rows = &trial.rows;
    trial.piece = (struct buf){0};
    buf_add_slice(&trial.piece, buf_slice(&markdown->piece));
    if (rest.len)
        take_line(&trial, rest, false);
    settle_piece(&trial);
    markdown->rows = trial.rows;
    buf_release(&trial.piece);
}

void markdown_feed(struct markdown *markdown, struct slice text)
{
    buf_add_slice(&markdown->unread, text);
    markdown->fresh &= !text.len;
}

const struct lines *markdown_rows(struct markdown *markdown, size_t *settled)
{
    if (!markdown->fresh) {
        take_whole_lines(markdown);
        show_open_piece(markdown);
        markdown->fresh = true;
    }
    if (settled)
        *settled = markdown->settled;
    return &markdown->rows;
}

void markdown_finish(struct markdown *markdown)
{
    take_whole_lines(markdown);
    if (markdown->unread.len)
        take_line(markdown, buf_slice(&markdown->unread), false);
    settle_piece(markdown);
    buf_release(&markdown->unread);
    buf_release(&markdown->piece);
    markdown->settled = markdown->rows.len;
    markdown->fresh = true;
}

void markdown_render(struct lines *out, struct slice text, int width, struct style base)
{
    struct markdown *markdown = markdown_new(width, base);

    markdown_feed(markdown, text);
    markdown_finish(markdown);
    lines_take(out, &markdown->rows);
    markdown_free(markdown);
}
