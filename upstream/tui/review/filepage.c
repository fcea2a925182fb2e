#include "tui/review/filepage.h"

#include "base/text.h"
#include "tui/text/diff.h"
#include "tui/text/markdown.h"
#include "tui/view/widgets.h"

enum { COMMENT_INDENT = 4 };

struct layout {
    struct filepage *page;
    VEC(const json *) comments; /* those that stand under a line */
};

void filepage_put_status(struct line *line, const json *file)
{
    static const struct {
        const char *status, *letter;
        enum role role;
    } marks[] = {{"added", "A", ROLE_ADDED},      {"untracked", "U", ROLE_ADDED},
                 {"deleted", "D", ROLE_REMOVED},  {"renamed", "R", ROLE_INFO},
                 {"modified", "M", ROLE_WARNING}, {NULL, "·", ROLE_MUTED}};
    size_t i = 0;

    while (marks[i].status && !json_is(file, "status", marks[i].status))
        i++;
    line_printf(line, STYLE(marks[i].role), "%s ", marks[i].letter);
}

static void add_stop(struct filepage *page, size_t row, struct stop stop)
{
    stop.row = row;
    stop.rows = page->rows.len - row;
    *VEC_PUSH(page->stops) = stop;
}

static enum role comment_role(const json *comment)
{
    if (json_is(comment, "status", "dismissed") || json_is(comment, "severity", "nit"))
        return ROLE_MUTED;
    return json_is(comment, "severity", "bug")    ? ROLE_ERROR
           : json_is(comment, "severity", "risk") ? ROLE_WARNING
                                                  : ROLE_INFO;
}

static void put_comment_head(struct line *head, const json *comment)
{
    bool agreed = json_is(comment, "status", "agreed");

    line_str(head, STYLE(comment_role(comment), ATTR_BOLD),
             json_str_or(comment, "severity", "comment"));
    line_str(head, STYLE(ROLE_MUTED), json_is(comment, "author", "user") ? " · you · " : " · ");
    line_printf(head, STYLE(agreed ? ROLE_SUCCESS : ROLE_MUTED), "%s%s", agreed ? "✓ " : "",
                json_str_or(comment, "status", ""));
    if (json_bool(comment, "outdated", false))
        line_str(head, STYLE(ROLE_WARNING), " · outdated");
    else if (json_get(comment, "endLine"))
        line_printf(head, STYLE(ROLE_MUTED), " · lines %d-%d", (int)json_int(comment, "line", 0),
                    (int)json_int(comment, "endLine", 0));
}

static void add_comment(struct filepage *page, const json *comment, struct stop under)
{
    int width = MAX_OF(page->width - COMMENT_INDENT - 2, 4);
    size_t first = page->rows.len;
    struct lines rows = {0};

    put_comment_head(lines_push(&rows), comment);
    if (json_bool(comment, "outdated", false) && json_str(comment, "code")) {
        char *code = text_one_line(json_str(comment, "code"), width);

        line_str(lines_push(&rows), STYLE(ROLE_MUTED, ATTR_ITALIC), code);
        free(code);
    }
    markdown_render(&rows, slice_of(json_str(comment, "text")), width,
                    STYLE(json_is(comment, "status", "dismissed") ? ROLE_MUTED : ROLE_TEXT));
    VEC_EACH (text, rows) {
        struct line *row = lines_push(&page->rows);

        line_pad(row, STYLE(ROLE_TEXT, ATTR_FRAME), COMMENT_INDENT);
        line_str(row, STYLE(comment_role(comment), ATTR_FRAME), "┃ ");
        line_append(row, text);
        line_truncate(row, page->width);
    }
    lines_release(&rows);
    under.comment_id = xstrdup(json_str_or(comment, "id", ""));
    add_stop(page, first, under);
}

static void after_line(void *arg, size_t first_row, long old, long new)
{
    struct layout *layout = arg;
    struct stop stop = {.line = new ? new : old, .old = !new};

    add_stop(layout->page, first_row, stop);
    VEC_EACH (each, layout->comments) {
        const json *comment = *each;

        if (json_int(comment, "endLine", json_int(comment, "line", 0)) ==
            (json_is(comment, "side", "old") ? old : new))
            add_comment(layout->page, comment, stop);
    }
}

static void add_heading(struct filepage *page, const json *file)
{
    struct line *row = lines_push(&page->rows), counts = {0};

    filepage_put_status(row, file);
    if (json_str(file, "oldPath"))
        line_printf(row, STYLE(ROLE_MUTED), "%s → ", json_str(file, "oldPath"));
    line_str(row, STYLE(ROLE_TEXT, ATTR_BOLD), json_str(file, "path"));
    if (json_str(file, "mode"))
        line_printf(row, STYLE(ROLE_MUTED), "  %s", json_str(file, "mode"));
    line_printf(&counts, STYLE(ROLE_ADDED), "+%d ", (int)json_int(file, "additions", 0));
    line_printf(&counts, STYLE(ROLE_REMOVED), "-%d", (int)json_int(file, "deletions", 0));
    line_align_right(row, &counts, page->width);
    line_release(&counts);
    add_stop(page, 0, (struct stop){0});
}

static const char *why_empty(const json *file)
{
    return !json_get(file, "status")          ? "This file is no longer in the diff."
           : json_bool(file, "binary", false) ? "A binary or very large file."
                                              : "No lines have changed.";
}

void filepage_lay_out(struct filepage *page, const json *file, const char *patch,
                      const json *comments, int width)
{
    const char *path = json_str(file, "path");
    struct layout layout = {page};

    filepage_release(page);
    page->width = width;
    add_heading(page, file);
    JSON_EACH (comment, patch ? comments : NULL) {
        if (!json_is(comment, "path", path))
            continue;
        if (json_bool(comment, "outdated", false) || !json_get(comment, "line"))
            add_comment(page, comment, (struct stop){0});
        else
            *VEC_PUSH(layout.comments) = comment;
    }
    if (patch && !*patch)
        put_text(&page->rows, STYLE(ROLE_MUTED), why_empty(file), width, 2);
    diff_render(&page->rows, slice_of(patch),
                &(struct diff_view){path, width, .after_line = after_line, .arg = &layout});
    free(layout.comments.at);
}

void filepage_release(struct filepage *page)
{
    VEC_EACH (stop, page->stops)
        free(stop->comment_id);
    free(page->stops.at);
    lines_release(&page->rows);
    *page = (struct filepage){0};
}
