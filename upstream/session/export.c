#include "base/text.h"
#include "session/transfer.h"
#include "store/store.h"

json *transfer_export(const char *id, struct error *err)
{
    json *info = store_get_session(id, err), *messages = NULL;
    struct buf text = {0};

    if (info && store_list_messages(&text, id, NULL, 0, NULL, err) == 0)
        messages = json_parse(buf_slice(&text), err);
    buf_release(&text);
    if (messages)
        return json_build("{info:o, messages:o}", info, messages);
    json_free(info);
    return NULL;
}

/* A list of what stays rather than of what goes, so that a new field cannot leak. */
static const char *const plain_keys[] = {
    "action",     "agent",   "callID",  "finish",    "id",     "messageID",  "mime",
    "mode",       "modelID", "name",    "parentID",  "partID", "permission", "projectID",
    "providerID", "reason",  "role",    "sessionID", "slug",   "status",     "tail_start_id",
    "tool",       "type",    "variant", "version",   NULL};
/* Objects whose very keys come from outside. */
static const char *const free_form_keys[] = {"input",  "metadata",   "responseHeaders",
                                             "schema", "structured", NULL};

static json *redacted(const json *value, const char *key)
{
    enum json_kind kind = json_kind(value);

    if (str_is(key, "structured") || (kind == JSON_OBJECT && str_among(key, free_form_keys)))
        return json_build("{redacted:s}", key);
    if (kind == JSON_STRING && *json_str(value, NULL) && !str_among(key, plain_keys))
        return json_string("[redacted]");
    if (kind != JSON_OBJECT && kind != JSON_ARRAY)
        return json_copy(value);
    json *copy = kind == JSON_OBJECT ? json_object() : json_array();
    JSON_EACH (member, value) {
        if (kind == JSON_OBJECT)
            json_add(copy, json_key(member), redacted(member, json_key(member)));
        else
            json_append(copy, redacted(member, ""));
    }
    return copy;
}

void transfer_sanitize(json *exported)
{
    json_set(exported, "info", redacted(json_get(exported, "info"), ""));
    json_set(exported, "messages", redacted(json_get(exported, "messages"), ""));
}

static void add_block(struct buf *out, const char *language, const char *text)
{
    if (!text || str_blank(text))
        return;
    buf_add_char(out, '\n');
    text_fence(out, text, 3);
    buf_printf(out, "%s\n%s%s", language, text, str_ends(text, "\n") ? "" : "\n");
    text_fence(out, text, 3);
    buf_add_char(out, '\n');
}

static void add_line(struct buf *out, const char *label, const char *text)
{
    char *line = text_one_line(text, 500);

    buf_printf(out, "\n%s %s\n", label, line);
    free(line);
}

static void add_quote(struct buf *out, const char *text)
{
    struct slice rest = slice_trim(slice_of(text)), line;

    if (rest.len)
        buf_add_char(out, '\n');
    while (slice_line(&rest, &line))
        buf_printf(out, ">%s%.*s\n", line.len ? " " : "", SLICE_ARGS(line));
}

static void add_call(struct buf *out, const json *part)
{
    const char *failure = json_str(part, "state.error");
    struct buf input = {0};

    add_line(out, failure ? "**Tool (failed):**" : "**Tool:**", json_str_or(part, "tool", ""));
    if (json_first(json_at(part, "state.input")))
        json_write_pretty(&input, json_at(part, "state.input"));
    add_block(out, "json", input.data);
    add_block(out, "", failure ? failure : json_str(part, "state.output"));
    buf_release(&input);
}

static void add_part(struct buf *out, const json *part)
{
    const char *text = json_str(part, "text");

    if (json_is(part, "type", "text") && !str_blank(text) && !json_bool(part, "synthetic", false))
        buf_printf(out, "\n%s%s", text, str_ends(text, "\n") ? "" : "\n");
    else if (json_is(part, "type", "reasoning"))
        add_quote(out, text);
    else if (json_is(part, "type", "tool"))
        add_call(out, part);
    else if (json_is(part, "type", "file"))
        add_line(out, "**Attached:**",
                 json_str_or(part, "filename", json_str_or(part, "mime", "")));
    else if (json_is(part, "type", "subtask"))
        add_line(out, "**Subtask:**", json_str_or(part, "description", ""));
    else if (json_is(part, "type", "compaction"))
        buf_add_str(out, "\n*The conversation was summarised here.*\n");
}

void transfer_markdown(struct buf *out, const json *exported)
{
    char *title = text_one_line(json_str_or(exported, "info.title", "Session"), 200);
    const char *speaker = NULL;

    buf_printf(out, "# %s\n\nSession `%s`\n", title, json_str(exported, "info.id"));
    free(title);
    JSON_EACH (message, json_get(exported, "messages")) {
        const json *info = json_get(message, "info");
        const char *model = json_str_or(info, "modelID", "");

        /* The steps of one turn share a heading. */
        if (json_is(info, "role", "user"))
            buf_add_str(out, "\n## User\n");
        else if (!str_is(speaker, model))
            add_line(out, "## Assistant ·", model);
        speaker = json_is(info, "role", "user") ? NULL : model;
        JSON_EACH (part, json_get(message, "parts"))
            add_part(out, part);
        if (json_get(info, "error"))
            add_line(out, "**Error:**",
                     json_str_or(info, "error.data.message", json_str_or(info, "error.name", "")));
    }
}
