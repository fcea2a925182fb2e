#include "tui/text/diff.h"

#include <ctype.h>

#include "tui/text/highlight.h"
#include "tui/text/wrap.h"

/* One side of a hunk. Each has its own highlighter, since each is code of its own. */
struct side {
    long number, left;
    struct highlighter highlighter;
};

struct reader {
    struct lines *out;
    const struct diff_view *view;
    struct side old, new;
    char *path;
    int digits;
    bool in_file; /* a hunk of this file has been shown */
    size_t shown, hidden;
};

static long take_number(struct slice *text, const char *lead, long otherwise)
{
    enum { MAX_NUMBER = 99999999 };
    size_t at = strlen(lead);
    long number = 0;

    if (!slice_starts(*text, lead))
        return otherwise;
    for (; at < text->len && isdigit((unsigned char)text->data[at]); at++)
        number = MIN_OF(number * 10 + (text->data[at] - '0'), MAX_NUMBER);
    *text = slice_part(*text, at, text->len);
    return number;
}

static bool read_hunk_header(struct slice line, struct side *old, struct side *new)
{
    if (!slice_starts(line, "@@ -"))
        return false;
    old->number = take_number(&line, "@@ -", 0);
    old->left = take_number(&line, ",", 1);
    new->number = take_number(&line, " +", 0);
    new->left = take_number(&line, ",", 1);
    return true;
}

static int count_digits(struct slice patch)
{
    struct side old, new;
    long most = 0;
    int digits = 1;

    for (struct slice line; slice_line(&patch, &line);)
        if (read_hunk_header(line, &old, &new))
            most = MAX_OF(most, MAX_OF(old.number + old.left, new.number + new.left) - 1);
    for (; most >= 10; most /= 10)
        digits++;
    return digits;
}

static bool is_full(const struct reader *reader)
{
    return reader->view->max_lines && reader->shown >= reader->view->max_lines;
}

static void add_note(struct reader *reader, struct style style, int indent, struct slice text)
{
    struct line *row = lines_push(reader->out);

    line_pad(row, STYLE(ROLE_TEXT, ATTR_FRAME), indent);
    line_add(row, style, text);
    line_truncate(row, reader->view->width);
}

static void start_hunk(struct reader *reader)
{
    reader->old.highlighter = reader->new.highlighter =
        highlighter_for(reader->view->path ? reader->view->path : reader->path);
    if (is_full(reader))
        return;
    if (reader->in_file) {
        add_note(reader, STYLE(ROLE_MUTED, ATTR_FRAME), reader->digits, slice_of("⋯"));
    } else if (reader->view->file_names && reader->path) {
        if (reader->shown)
            lines_push(reader->out);
        add_note(reader, STYLE(ROLE_TEXT, ATTR_BOLD), 0, slice_of(reader->path));
    }
    reader->in_file = true;
}

static void add_code(struct reader *reader, char sign, struct side *side, struct slice code)
{
    enum role role = sign == '+' ? ROLE_ADDED : sign == '-' ? ROLE_REMOVED : ROLE_MUTED;
    struct line line = {0}, number = {0}, gutter = {0};
    size_t first = reader->out->len;

    line_printf(&number, STYLE(role, ATTR_FRAME), " %*ld %c ", reader->digits, side->number, sign);
    line_pad(&gutter, STYLE(ROLE_TEXT, ATTR_FRAME), number.width);
    highlight_line(&side->highlighter, &line, code);
    wrap_line(reader->out, &line, &(struct wrap){reader->view->width, &number, &gutter, true});
    for (size_t i = first; sign != ' ' && i < reader->out->len; i++) {
        line_pad(&reader->out->at[i], STYLE(ROLE_TEXT, ATTR_FRAME), reader->view->width);
        line_underlay(&reader->out->at[i], sign == '+' ? GROUND_ADDED : GROUND_REMOVED);
    }
    line_release(&line);
    line_release(&number);
    line_release(&gutter);
    reader->shown++;
    if (reader->view->after_line)
        reader->view->after_line(reader->view->arg, first, sign == '+' ? 0 : reader->old.number,
                                 sign == '-' ? 0 : reader->new.number);
}

static void take_hunk_line(struct reader *reader, struct slice line)
{
    char sign = line.len ? line.data[0] : ' ';

    if (is_full(reader))
        reader->hidden++;
    else
        add_code(reader, sign, sign == '-' ? &reader->old : &reader->new,
                 slice_part(line, 1, line.len));
    if (sign == ' ')
        reader->old.highlighter = reader->new.highlighter;
    if (sign != '+')
        reader->old.number++, reader->old.left--;
    if (sign != '-')
        reader->new.number++, reader->new.left--;
}

static void take_file_name(struct reader *reader, struct slice line)
{
    struct slice rest = slice_part(line, strlen("+++ "), line.len), name;

    reader->in_file = false;
    if (!slice_split(&rest, '\t', &name) || slice_is(name, "/dev/null"))
        return;
    free(reader->path);
    reader->path = slice_dup(
        slice_part(name, slice_starts(name, "a/") || slice_starts(name, "b/") ? 2 : 0, name.len));
}

static void take_line(struct reader *reader, struct slice line)
{
    bool in_hunk = reader->old.left > 0 || reader->new.left > 0;
    bool is_change = slice_starts(line, "+") || slice_starts(line, "-");

    if (read_hunk_header(line, &reader->old, &reader->new))
        start_hunk(reader);
    else if (!in_hunk && (slice_starts(line, "--- ") || slice_starts(line, "+++ ")))
        take_file_name(reader, line);
    /* A change is shown even where the hunk's counts are wrong: someone may be approving it. */
    else if (is_change || (in_hunk && (!line.len || line.data[0] == ' ')))
        take_hunk_line(reader, line);
    else if (!is_full(reader) && (slice_starts(line, "\\ ") || slice_starts(line, "Binary ")))
        add_note(reader, STYLE(ROLE_MUTED), reader->digits + 4,
                 slice_part(line, line.data[0] == '\\' ? 2 : 0, line.len));
}

void diff_render(struct lines *out, struct slice patch, const struct diff_view *view)
{
    struct reader reader = {out, view, .digits = count_digits(patch)};

    for (struct slice line; slice_line(&patch, &line);)
        take_line(&reader, line);
    if (reader.hidden) {
        char *note = xasprintf("… %zu more line%s", reader.hidden, reader.hidden > 1 ? "s" : "");
        add_note(&reader, STYLE(ROLE_MUTED, ATTR_FRAME), reader.digits, slice_of(note));
        free(note);
    }
    free(reader.path);
}
