#include "cli/printer.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/text.h"

enum { MAX_DETAIL_CHARS = 160 };

struct shown {
    struct buf text;
    bool is_reasoning, finished;
    bool repeats; /* so far it only repeats the voided text, which is not printed twice */
};

static void print_line(const char *type, const char *session_id, const char *key, const json *value)
{
    json *line = json_build("{type:s, timestamp:I, sessionID:s}", type, clock_now_ms(), session_id);
    struct buf text = {0};

    json_add(line, key, json_lend(value));
    json_write(&text, line);
    buf_add_char(&text, '\n');
    console_write(buf_slice(&text));
    buf_release(&text);
    json_free(line);
}

static void write_answer(struct printer *printer, struct slice text)
{
    console_write(text);
    if (text.len)
        printer->mid_line = text.data[text.len - 1] != '\n';
}

static void end_line(struct printer *printer)
{
    if (printer->mid_line)
        write_answer(printer, slice_of("\n"));
}

static void add_text(struct printer *printer, struct shown *shown, struct slice more)
{
    size_t from = shown->text.len;

    buf_add_slice(&shown->text, more);
    if (shown->is_reasoning || printer->as_json)
        return;
    if (shown->repeats) {
        struct slice old = slice_part(buf_slice(&printer->voided), from, shown->text.len);
        bool same = slice_equal(old, slice_part(more, 0, old.len));

        if (same && shown->text.len < printer->voided.len)
            return;
        if (!same)
            end_line(printer);
        from = same ? printer->voided.len : 0;
        shown->repeats = false;
        buf_release(&printer->voided);
    }
    write_answer(printer, slice_part(buf_slice(&shown->text), from, SIZE_MAX));
}

static struct shown *shown_for(struct printer *printer, const json *part)
{
    struct shown *shown = map_get(&printer->parts, json_str(part, "id"));

    if (!shown) {
        shown = xcalloc(1, sizeof(*shown));
        shown->is_reasoning = json_is(part, "type", "reasoning");
        shown->repeats = json_is(part, "type", "text") && printer->voided.len;
        map_put(&printer->parts, json_str_or(part, "id", ""), shown);
    }
    return shown;
}

static void shown_free(void *arg)
{
    struct shown *shown = arg;

    if (shown)
        buf_release(&shown->text);
    free(shown);
}

static void on_text(struct printer *printer, const json *part)
{
    struct shown *shown = shown_for(printer, part);
    const char *text = json_str_or(part, "text", "");

    if (shown->finished || !json_at(part, "time.end"))
        return;
    add_text(printer, shown, slice_part(slice_of(text), shown->text.len, SIZE_MAX));
    shown->finished = true;
    if (shown->is_reasoning && !printer->shows_thinking)
        return;
    if (!printer->as_json && !shown->is_reasoning && !shown->repeats)
        end_line(printer);
    else if (printer->as_json && *text)
        print_line(json_str(part, "type"), json_str(part, "sessionID"), "part", part);
    else if (shown->is_reasoning && !str_blank(text))
        console_note("Thinking: %.*s", SLICE_ARGS(slice_trim(slice_of(text))));
}

static void describe_call(const json *part, const char *indent)
{
    const json *state = json_get(part, "state"), *input = json_get(state, "input"),
               *metadata = json_get(state, "metadata");
    const char *subject =
        json_str_or(input, "command", json_str_or(input, "pattern", json_str(input, "filePath")));
    const char *failure =
        json_is(part, "tool", "invalid") ? json_str(input, "error") : json_str(state, "error");
    char *title = text_one_line(str_blank(json_str(state, "title")) || json_get(input, "pattern")
                                    ? subject
                                    : json_str(state, "title"),
                                MAX_DETAIL_CHARS);
    char *cause = text_one_line(failure, MAX_DETAIL_CHARS);
    struct buf result = {0};

    if (failure)
        buf_printf(&result, ": %s", cause);
    else if (json_int(metadata, "exit", 0))
        buf_printf(&result, " (exit %d)", (int)json_int(metadata, "exit", 0));
    else if (json_get(metadata, "filediff"))
        buf_printf(&result, " (+%d -%d)", (int)json_int(metadata, "filediff.additions", 0),
                   (int)json_int(metadata, "filediff.deletions", 0));
    console_note("%s%s %s%s%s%s", indent, failure ? "✗" : "→", json_str_or(part, "tool", ""),
                 *title ? " " : "", title, buf_str(&result));
    buf_release(&result);
    free(cause);
    free(title);
}

static bool is_finished_call(const json *part)
{
    return json_is(part, "state.status", "completed") || json_is(part, "state.status", "error");
}

static void on_part(struct printer *printer, const json *part)
{
    const char *session_id = json_str(part, "sessionID");

    if (!map_get(&printer->messages, json_str(part, "messageID")))
        return;
    if (json_is(part, "type", "text") || json_is(part, "type", "reasoning")) {
        on_text(printer, part);
    } else if (is_finished_call(part) && !printer->as_json) {
        end_line(printer);
        describe_call(part, "");
    } else if (is_finished_call(part)) {
        print_line("tool_use", session_id, "part", part);
    } else if (printer->as_json &&
               (json_is(part, "type", "step-start") || json_is(part, "type", "step-finish"))) {
        print_line(json_is(part, "type", "step-start") ? "step_start" : "step_finish", session_id,
                   "part", part);
    }
}

static void on_message(struct printer *printer, const json *info)
{
    const char *id = json_str_or(info, "id", "");

    if (!json_is(info, "role", "assistant"))
        return;
    if (json_at(info, "time.completed")) {
        map_remove(&printer->messages, id);
        map_release(&printer->parts, shown_free);
        buf_release(&printer->voided);
    } else if (json_bool(info, "summary", false)) {
        if (!json_get(info, "finish"))
            console_note("Compacting the conversation");
    } else {
        map_put(&printer->messages, id, printer);
        if (!printer->introduced && !printer->as_json)
            console_note("> %s · %s", json_str_or(info, "agent", ""),
                         json_str_or(info, "modelID", ""));
        printer->introduced = true;
    }
}

static void on_removed(struct printer *printer, const char *part_id)
{
    struct shown *shown = part_id ? map_remove(&printer->parts, part_id) : NULL;

    if (shown && !shown->is_reasoning && !shown->repeats) {
        buf_release(&printer->voided);
        buf_add_slice(&printer->voided, buf_slice(&shown->text));
    }
    shown_free(shown);
}

static void on_status(const json *status)
{
    double seconds = (double)(json_int(status, "next", 0) - clock_now_ms()) / 1000;

    if (json_is(status, "type", "retry"))
        console_warn("%s; retry %d in %.1f s", json_str_or(status, "message", ""),
                     (int)json_int(status, "attempt", 0), MAX_OF(seconds, 0));
}

static void on_notice(struct printer *printer, const json *notice)
{
    const char *message = json_str_or(notice, "message", "");

    end_line(printer);
    if (json_is(notice, "level", "info"))
        console_note("%s", message);
    else
        console_warn("%s", message);
}

void printer_error(struct printer *printer, const char *session_id, const json *error)
{
    if (printer->failed)
        return;
    printer->failed = true;
    end_line(printer);
    if (printer->as_json)
        print_line("error", session_id, "error", error);
    console_error(
        "%s", json_str_or(error, "data.message", json_str_or(error, "name", "the turn failed")));
}

void printer_event(struct printer *printer, const char *type, const json *properties)
{
    if (str_is(type, "message.part.delta")) {
        struct shown *shown = map_get(&printer->parts, json_str(properties, "partID"));

        if (shown)
            add_text(printer, shown, slice_of(json_str(properties, "delta")));
    } else if (str_is(type, "message.part.updated")) {
        on_part(printer, json_get(properties, "part"));
    } else if (str_is(type, "message.updated")) {
        on_message(printer, json_get(properties, "info"));
    } else if (str_is(type, "message.part.removed")) {
        on_removed(printer, json_str(properties, "partID"));
    } else if (str_is(type, "session.status")) {
        on_status(json_get(properties, "status"));
    } else if (str_is(type, "session.notice")) {
        on_notice(printer, properties);
    } else if (str_is(type, "session.error")) {
        printer_error(printer, json_str(properties, "sessionID"), json_get(properties, "error"));
    }
}

void printer_child_event(struct printer *printer, const char *type, const json *properties)
{
    if (str_is(type, "message.part.updated") && !printer->as_json &&
        is_finished_call(json_get(properties, "part")))
        describe_call(json_get(properties, "part"), "  ");
    else if (str_is(type, "session.status"))
        on_status(json_get(properties, "status"));
    else if (str_is(type, "session.notice"))
        on_notice(printer, properties);
}

void printer_release(struct printer *printer)
{
    end_line(printer);
    map_release(&printer->parts, shown_free);
    map_release(&printer->messages, NULL);
    buf_release(&printer->voided);
}
