#include "base/sse.h"

enum { MAX_STRAY_BYTES = 64 * 1024 };

static void field_keep(struct sse_field *field)
{
    if (!field->text.len || field->text.data == field->kept.data)
        return;
    buf_set_len(&field->kept, 0);
    buf_add_slice(&field->kept, field->text);
    field->text = buf_slice(&field->kept);
}

static void add_data(struct sse *sse, struct slice value)
{
    struct sse_field *data = &sse->data;

    if (!sse->has_data) {
        data->text = value;
        sse->has_data = true;
        return;
    }
    field_keep(data);
    buf_set_len(&data->kept, data->text.len);
    buf_add_char(&data->kept, '\n');
    buf_add_slice(&data->kept, value);
    data->text = buf_slice(&data->kept);
}

static inline bool field_value(struct slice line, const char *name, struct slice *value)
{
    size_t at = strlen(name);

    if (line.len < at || memcmp(line.data, name, at) != 0)
        return false;
    if (at < line.len && line.data[at++] != ':')
        return false;
    at += at < line.len && line.data[at] == ' ';
    *value = (struct slice){line.data + at, line.len - at};
    return true;
}

static void dispatch(struct sse *sse, sse_fn on_event, void *arg)
{
    struct sse_event event = {sse->name.text.len ? sse->name.text : slice_of(""), sse->data.text};

    if (sse->id.len) {
        buf_release(&sse->last_id);
        sse->last_id = sse->id;
        sse->id = (struct buf){0};
    }
    if (sse->has_data)
        on_event(arg, &event);
    sse->name.text = sse->data.text = slice_of("");
    sse->has_data = false;
}

static void take_line(struct sse *sse, struct slice line, sse_fn on_event, void *arg)
{
    struct slice value;

    if (!sse->started)
        line = slice_skip_bom(line);
    sse->started = true;
    line.len -= line.len && line.data[line.len - 1] == '\r';
    if (!line.len) {
        dispatch(sse, on_event, arg);
    } else if (field_value(line, "data", &value)) {
        add_data(sse, value);
    } else if (field_value(line, "event", &value)) {
        sse->name.text = value;
    } else if (field_value(line, "id", &value)) {
        buf_set_len(&sse->id, 0);
        buf_add_slice(&sse->id, value);
    } else if (field_value(line, "retry", &value)) {
        char *digits = slice_dup(value);

        sse->retry_ms = MAX_OF(strtol(digits, NULL, 10), 0);
        free(digits);
    } else if (line.data[0] != ':' && sse->stray.len < MAX_STRAY_BYTES) {
        buf_add_slice(&sse->stray, slice_part(line, 0, MAX_STRAY_BYTES));
        buf_add_char(&sse->stray, '\n');
    }
}

static void keep_fields(struct sse *sse)
{
    field_keep(&sse->name);
    field_keep(&sse->data);
}

static void take_held_line(struct sse *sse, sse_fn on_event, void *arg)
{
    take_line(sse, buf_slice(&sse->line), on_event, arg);
    keep_fields(sse);
    buf_set_len(&sse->line, 0);
}

int sse_feed(struct sse *sse, struct slice input, sse_fn on_event, void *arg, struct error *err)
{
    size_t most = sse->max_bytes ? sse->max_bytes : SSE_MAX_EVENT_BYTES;

    while (input.len) {
        const char *end = memchr(input.data, '\n', input.len);
        struct slice line = {input.data, end ? (size_t)(end - input.data) : input.len};

        if (sse->data.text.len + sse->line.len + line.len > most)
            return error_set(err, "an event is larger than %zu bytes", most);
        if (!end || sse->line.len)
            buf_add_slice(&sse->line, line);
        if (!end)
            break;
        if (sse->line.len)
            take_held_line(sse, on_event, arg);
        else
            take_line(sse, line, on_event, arg);
        input = (struct slice){end + 1, input.len - line.len - 1};
    }
    keep_fields(sse);
    return 0;
}

void sse_finish(struct sse *sse, sse_fn on_event, void *arg)
{
    if (sse->line.len)
        take_held_line(sse, on_event, arg);
    dispatch(sse, on_event, arg);
}

void sse_release(struct sse *sse)
{
    buf_release(&sse->stray);
    buf_release(&sse->line);
    buf_release(&sse->id);
    buf_release(&sse->last_id);
    buf_release(&sse->name.kept);
    buf_release(&sse->data.kept);
    *sse = (struct sse){0};
}
