#include "tui/edit/draft.h"

#include "base/text.h"
#include "tui/text/grapheme.h"

void draft_add_text(struct draft *draft, struct slice text, char line_end)
{
    size_t len = draft->text.len;

    utf8_repair(&draft->text, text);
    char *bytes = draft->text.data;
    for (size_t at = len; at < draft->text.len; at++)
        if (bytes[at] != '\r' || bytes[at + 1] != '\n')
            bytes[len++] = bytes[at] == '\r' || bytes[at] == '\n' ? line_end : bytes[at];
    buf_set_len(&draft->text, len);
}

void draft_add_mark(struct draft *draft, struct slice label, json *value, bool is_paste)
{
    struct payload *payload = xmalloc(sizeof(*payload));
    size_t from = draft->text.len;

    *payload = (struct payload){value, is_paste, 1};
    draft_add_text(draft, label.len ? label : slice_of("[]"), ' ');
    *VEC_PUSH(draft->marks) = (struct mark){from, draft->text.len, payload};
}

void draft_add_part(struct draft *draft, const struct draft *other, size_t from, size_t to)
{
    size_t start = draft->text.len;

    buf_add_slice(&draft->text, slice_part(buf_slice(&other->text), from, to));
    VEC_EACH (mark, other->marks)
        if (mark->from >= from && mark->to <= to) {
            mark->payload->holders++;
            *VEC_PUSH(draft->marks) =
                (struct mark){start + mark->from - from, start + mark->to - from, mark->payload};
        }
}

void draft_splice(struct draft *draft, size_t from, size_t to, const struct draft *with)
{
    struct draft result = {0};

    draft_add_part(&result, draft, 0, from);
    draft_add_part(&result, with, 0, with->text.len);
    result.caret = result.text.len;
    draft_add_part(&result, draft, to, draft->text.len);
    draft_release(draft);
    *draft = result;
}

void draft_release(struct draft *draft)
{
    VEC_EACH (mark, draft->marks)
        if (--mark->payload->holders == 0) {
            json_free(mark->payload->value);
            free(mark->payload);
        }
    free(draft->marks.at);
    buf_release(&draft->text);
    *draft = (struct draft){0};
}

const struct mark *draft_mark_at(const struct draft *draft, size_t at)
{
    VEC_EACH (mark, draft->marks)
        if (mark->from <= at && at < mark->to)
            return mark;
    return NULL;
}

size_t draft_next(const struct draft *draft, size_t at)
{
    struct slice text = buf_slice(&draft->text);
    size_t next = at + grapheme_first(slice_part(text, at, text.len)).len;
    const struct mark *mark = next > at ? draft_mark_at(draft, next - 1) : NULL;

    return mark ? mark->to : next;
}

size_t draft_previous(const struct draft *draft, size_t at)
{
    size_t previous = grapheme_before(buf_slice(&draft->text), at);
    const struct mark *mark = draft_mark_at(draft, previous);

    return mark ? mark->from : previous;
}

json *draft_to_json(const struct draft *draft)
{
    json *marks = json_array();

    VEC_EACH (mark, draft->marks) {
        const struct payload *payload = mark->payload;

        json_append(marks, json_build("{from:z, to:z, paste:c, value:c}", mark->from, mark->to,
                                      payload->is_paste ? payload->value : NULL,
                                      payload->is_paste ? NULL : payload->value));
    }
    return json_build("{text:S, marks:o}", buf_slice(&draft->text), marks);
}

void draft_from_json(struct draft *out, const json *saved, char line_end)
{
    struct slice text = slice_of(json_str(saved, "text"));
    size_t done = 0;

    JSON_EACH (mark, json_get(saved, "marks")) {
        size_t from = json_int(mark, "from", 0), to = json_int(mark, "to", 0);
        bool is_paste = json_str(mark, "paste");
        const json *value = json_get(mark, is_paste ? "paste" : "value");

        if (from < done || from >= to || to > text.len || !value)
            continue;
        draft_add_text(out, slice_part(text, done, from), line_end);
        draft_add_mark(out, slice_part(text, from, to), json_copy(value), is_paste);
        done = to;
    }
    draft_add_text(out, slice_part(text, done, text.len), line_end);
}
