/* A tool part as ACP's tool call. Its id is the part's, since some providers repeat their own. */
#include "acp/editor.h"
#include "base/path.h"
#include "base/text.h"

enum { MAX_TITLE_CHARS = 200 };

static const struct tool_look {
    const char *name, *kind;
    const char *subject; /* the parameter that says most */
} looks[] = {
    {"read", "read", "filePath"},
    {"edit", "edit", "filePath"},
    {"write", "edit", "filePath"},
    {"apply_patch", "edit"},
    {"bash", "execute", "command"},
    {"terminal", "execute", "command"},
    {"glob", "search", "pattern"},
    {"grep", "search", "pattern"},
    {"lsp", "search", "operation"},
    {"webfetch", "fetch", "url"},
    {"websearch", "fetch", "query"},
    {"task", "think", "description"},
    {"todowrite", "think"},
    {"skill", "read", "name"},
    {NULL, "other"},
};

static json *list_in(json *call, const char *key)
{
    if (!json_get(call, key))
        json_set(call, key, json_array());
    return json_get(call, key);
}

/* Editors render content as Markdown, hence a fence longer than any in the text. */
void acp_show_text(json *call, const char *text)
{
    struct buf fence = {0};

    if (str_blank(text))
        return;
    text_fence(&fence, text, 3);
    char *fenced =
        xasprintf("%s\n%s%s%s", fence.data, text, str_ends(text, "\n") ? "" : "\n", fence.data);

    json_append(list_in(call, "content"),
                json_build("{type:'content', content:{type:'text', text:s}}", fenced));
    free(fenced);
    buf_release(&fence);
}

/* Reads the lines of one hunk off *rest. */
static void add_hunk(json *call, struct slice path, struct slice header, struct slice *rest)
{
    const char *plus = memchr(header.data, '+', header.len);
    int64_t line = plus ? strtol(plus + 1, NULL, 10) : 1;
    struct buf before = {0}, after = {0};
    bool changed = false;
    char last = 0;

    for (struct slice row;
         rest->len && strchr(" +-\\", *rest->data) && slice_split(rest, '\n', &row);) {
        char mark = *row.data;
        struct buf *sides[] = {(mark == '\\' ? last : mark) == '+' ? NULL : &before,
                               (mark == '\\' ? last : mark) == '-' ? NULL : &after};

        for (size_t i = 0; i < ARRAY_LEN(sides); i++) {
            if (sides[i] && mark != '\\')
                buf_printf(sides[i], "%.*s\n", SLICE_ARGS(slice_part(row, 1, SIZE_MAX)));
            else if (sides[i] && sides[i]->len) /* "\ No newline at end of file" */
                buf_set_len(sides[i], sides[i]->len - 1);
        }
        changed |= mark != ' ';
        line += !changed;
        last = mark;
    }
    json_append(list_in(call, "content"), json_build("{type:'diff', path:S, oldText:s, newText:s}",
                                                     path, before.data, buf_str(&after)));
    json_append(list_in(call, "locations"), json_build("{path:S, line:I}", path, line));
    buf_release(&before);
    buf_release(&after);
}

void acp_show_patch(json *call, const char *patch)
{
    struct slice path = slice_of("");

    if (str_holds(patch, "\n@@ "))
        json_set(call, "locations", NULL);
    for (struct slice rest = slice_of(patch), line; slice_split(&rest, '\n', &line);) {
        if (slice_starts(line, "Index: "))
            path = slice_part(line, strlen("Index: "), SIZE_MAX);
        else if (slice_starts(line, "@@ "))
            add_hunk(call, path, line, &rest);
    }
}

static void show_outcome(json *call, const json *state)
{
    const json *metadata = json_get(state, "metadata");

    acp_show_patch(call, json_str(metadata, "diff"));
    if (json_is(call, "name", "write") && !json_get(call, "content") &&
        !json_bool(metadata, "exists", true))
        json_append(list_in(call, "content"),
                    json_build("{type:'diff', path:c, newText:c}", json_get(metadata, "filepath"),
                               json_at(state, "input.content")));
    if (!json_get(call, "content"))
        acp_show_text(call,
                      json_str_or(state, "error",
                                  json_str_or(state, "output", json_str(metadata, "output"))));
    JSON_EACH (file, json_get(state, "attachments"))
        json_append(list_in(call, "content"),
                    json_build("{type:'content', content:o}", acp_content_of(file)));
    if (json_get(metadata, "exit"))
        json_set(call, "rawOutput", json_build("{exit:c}", json_get(metadata, "exit")));
}

static const char *status_of(const json *part)
{
    if (json_is(part, "state.status", "error") || json_is(part, "tool", "invalid") ||
        json_int(part, "state.metadata.exit", 0))
        return "failed";
    return json_is(part, "state.status", "running") ? "in_progress"
                                                    : json_str(part, "state.status");
}

static char *title_of(const struct chat *chat, const json *part, const struct tool_look *look)
{
    const char *tool = json_str_or(part, "tool", "");
    const char *subject =
        look->subject ? json_str(json_at(part, "state.input"), look->subject) : NULL;

    if (subject && str_is(look->kind, "execute"))
        return xstrdup(subject);
    subject =
        subject ? path_shorten(chat->directory, subject) : json_str_or(part, "state.title", "");
    char *whole = xasprintf("%s%s%s", tool, *subject ? " " : "", subject),
         *title = text_one_line(whole, MAX_TITLE_CHARS);

    free(whole);
    return title;
}

json *acp_call_describe(const struct chat *chat, const json *part)
{
    const json *input = json_at(part, "state.input");
    const char *file = json_str_or(input, "filePath", json_str(input, "path"));
    const struct tool_look *look = looks;

    while (look->name && !json_is(part, "tool", look->name))
        look++;
    char *title = title_of(chat, part, look),
         *path = file ? path_resolve(chat->directory, file) : NULL;
    json *call = json_build("{toolCallId:c, name:c, title:s, kind:s, status:s, rawInput:c}",
                            json_get(part, "id"), json_get(part, "tool"), title, look->kind,
                            status_of(part), input);

    if (path)
        json_append(
            list_in(call, "locations"),
            json_build("{path:s, line:c}", path,
                       json_int(input, "offset", 0) > 0 ? json_get(input, "offset") : NULL));
    show_outcome(call, json_get(part, "state"));
    free(path);
    free(title);
    return call;
}
