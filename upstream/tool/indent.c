/* The matched lines show what each of the model's depths stands for in the file. A depth that they
 * lack is reached from the nearest one that they have, in the file's own steps. */
#include "tool/indent.h"

enum { TAB_WIDTH = 4, MAX_WIDTH = 128, STYLE_LINES = 50 };

struct indenter {
    struct slice found[MAX_WIDTH]; /* the file's indentation, by the width that the model sent */
    bool differs, tabs;
    int sent_step, found_step; /* the width of one level */
};

static struct slice indent_of(struct slice line)
{
    size_t len = 0;

    while (len < line.len && (line.data[len] == ' ' || line.data[len] == '\t'))
        len++;
    return slice_part(line, 0, len);
}

static int width_of(struct slice line)
{
    struct slice indent = indent_of(line);

    return (int)MIN_OF(indent.len + slice_count(indent, '\t') * (TAB_WIDTH - 1), MAX_WIDTH - 1);
}

static bool is_blank(struct slice line)
{
    return indent_of(line).len == line.len;
}

void indenter_pass(struct indenter *indenter, struct slice sent, struct slice found)
{
    if (!is_blank(sent))
        indenter->found[width_of(sent)] = indent_of(found);
}

/* The smallest rise from one line to the next, given a line at a time. A rise of one column aligns
 * a comment and is no level. */
struct step {
    int last, least;
    bool started;
};

static void step_see(struct step *step, struct slice line)
{
    int rise = abs(width_of(line) - step->last);

    if (is_blank(line))
        return;
    if (step->started && rise > 1 && (!step->least || rise < step->least))
        step->least = rise;
    step->last = width_of(line);
    step->started = true;
}

static void learn_file_style(struct indenter *indenter, const struct slice *lines, size_t count,
                             size_t start)
{
    struct step step = {0};
    int tab_lead = 0;

    for (size_t at = start - MIN_OF(start, STYLE_LINES); at < MIN_OF(count, start + STYLE_LINES);
         at++) {
        step_see(&step, lines[at]);
        tab_lead += slice_starts(lines[at], "\t") - slice_starts(lines[at], "  ");
    }
    indenter->tabs = tab_lead > 0;
    indenter->found_step = indenter->tabs || !step.least ? TAB_WIDTH : step.least;
}

struct indenter *indenter_new(const struct hunk *hunk, const struct slice *lines, size_t count,
                              size_t start)
{
    struct indenter *indenter = xcalloc(1, sizeof(*indenter));
    struct step old_step = {0}, new_step = {0};
    size_t at = start;

    VEC_EACH (line, hunk->lines) {
        if (line->op != '-')
            step_see(&new_step, line->text);
        if (line->op == '+')
            continue;
        step_see(&old_step, line->text);
        if (!is_blank(line->text) && !slice_equal(indent_of(line->text), indent_of(lines[at])))
            indenter->differs = true;
        if (!indenter->found[width_of(line->text)].data)
            indenter_pass(indenter, line->text, lines[at]);
        at++;
    }
    if (!indenter->differs)
        return indenter;
    learn_file_style(indenter, lines, count, start);
    indenter->sent_step = new_step.least ? new_step.least : old_step.least;
    if (old_step.least && old_step.least < indenter->sent_step)
        indenter->sent_step = old_step.least;
    if (!indenter->sent_step)
        indenter->sent_step = TAB_WIDTH;
    return indenter;
}

static int nearest_known(const struct indenter *indenter, int width)
{
    int known = width;

    while (known >= 0 && !indenter->found[known].data)
        known--;
    while (known < MAX_WIDTH && (known < 0 || !indenter->found[known].data))
        known++;
    return known;
}

static void add_indent(const struct indenter *indenter, struct buf *out, int sent)
{
    int known = nearest_known(indenter, sent), rise = sent - known, width;
    struct slice base = indenter->found[known];
    bool tabs = base.len ? base.data[0] == '\t' : indenter->tabs;

    if (!rise) {
        buf_add_slice(out, base);
        return;
    }
    width = width_of(base) + rise / indenter->sent_step * indenter->found_step +
            rise % indenter->sent_step;
    width = MAX_OF(width, 0);
    buf_add_repeat(out, '\t', tabs ? (size_t)width / TAB_WIDTH : 0);
    buf_add_repeat(out, ' ', (size_t)(tabs ? width % TAB_WIDTH : width));
}

void indenter_add(const struct indenter *indenter, struct buf *out, struct slice line)
{
    if (indenter->differs) {
        if (!is_blank(line))
            add_indent(indenter, out, width_of(line));
        line = slice_part(line, indent_of(line).len, line.len);
    }
    buf_add_slice(out, line);
    buf_add_char(out, '\n');
}
