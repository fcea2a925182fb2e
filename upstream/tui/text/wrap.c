#include "tui/text/wrap.h"

static bool is_space(const struct line *line, const struct line_step *step)
{
    return step->len == 1 && line->text.data[step->at] == ' ';
}

/* Full-width punctuation that must not start a row. */
static bool clings(const struct line *line, const struct line_step *step)
{
    return step->len == 3 && slice_find(slice_of("、。，．！？：；）」』】"),
                                        (struct slice){line->text.data + step->at, step->len});
}

/* The first grapheme that no longer belongs to the row that starts with `step`. */
static struct line_step find_break(const struct line *line, struct line_step step, int room,
                                   bool anywhere)
{
    struct line_step best = {0}, previous = step;
    int edge = step.column + room;

    for (bool has_word = !is_space(line, &step); line_next(line, &step); previous = step) {
        bool space = is_space(line, &step), after_space = is_space(line, &previous);

        if (!anywhere && has_word && space && !after_space)
            best = step;
        else if (!anywhere && !space && !after_space && (step.width > 1 || previous.width > 1) &&
                 !clings(line, &step))
            best = step;
        if (step.column + step.width > edge)
            return best.len ? best : step;
        has_word |= !space;
    }
    return step;
}

void wrap_line(struct lines *out, const struct line *line, const struct wrap *wrap)
{
    const struct line *prefix = wrap->first;
    enum joint joint = line->joint;
    int width = MAX_OF(wrap->width, 2);
    struct line_step start = {0};

    line_next(line, &start);
    do {
        struct line *row = lines_push(out);

        row->joint = joint;
        if (prefix && prefix->width <= width - 2)
            line_append(row, prefix);
        else if (prefix)
            line_append_part(row, prefix, 0, width - 2);
        if (!start.at && row->width + line->width <= width) {
            line_append(row, line);
            return;
        }
        struct line_step end = find_break(line, start, width - row->width, wrap->anywhere);

        line_append_bytes(row, line, start.at, end.at);
        for (joint = JOINT_NONE; !wrap->anywhere && is_space(line, &end); joint = JOINT_SPACE)
            line_next(line, &end);
        start = end;
        prefix = wrap->rest;
    } while (start.len);
}

void wrap_text(struct lines *out, struct style style, struct slice text, const struct wrap *wrap)
{
    struct wrap each = *wrap;
    struct line line = {0};

    for (struct slice piece; slice_line(&text, &piece); each.first = wrap->rest) {
        line_clear(&line);
        line_add(&line, style, piece);
        wrap_line(out, &line, &each);
    }
    line_release(&line);
}
