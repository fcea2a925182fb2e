/* read_tool_result: an earlier result again, after it was pruned, truncated or summarised away. */
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "session/calls.h"
#include "session/tools.h"
#include "store/store.h"
#include "tool/output.h"

enum {
    MAX_SAVED_BYTES = 128 << 20,
    DEFAULT_MAX_LINES = 2000,
    DEFAULT_MAX_BYTES = 51200,
    MATCH_CONTEXT_BYTES = 200
};

struct recall {
    json *part, *note;
    int64_t handle;
};

/* Of a long line, only the surroundings of the match. */
static void add_match(struct buf *out, struct slice line, int64_t number, const char *match)
{
    size_t at = match - line.data;
    size_t from = utf8_boundary(line, at > MATCH_CONTEXT_BYTES ? at - MATCH_CONTEXT_BYTES : 0);
    size_t to = utf8_boundary(line, at + 2 * (size_t)MATCH_CONTEXT_BYTES);

    buf_printf(out, "%" PRId64 ": %s%.*s%s\n", number, from ? "…" : "",
               SLICE_ARGS(slice_part(line, from, to)), to < line.len ? "…" : "");
}

/* A line over the size limit counts as several, so that all can be reached. */
static char *select_lines(const struct call *call, const struct buf *text)
{
    const char *search = json_str(call->input, "search");
    int64_t first = MAX_OF(json_int(call->input, "offset", 1), 1), number = 0;
    int64_t most = json_int(call->config->values, "tool_output.max_lines", DEFAULT_MAX_LINES);
    int64_t left = MIN_OF(MAX_OF(json_int(call->input, "limit", most), 1), most);
    size_t max_bytes =
        MAX_OF(json_int(call->config->values, "tool_output.max_bytes", DEFAULT_MAX_BYTES), 16);
    struct slice rest = buf_slice(text);
    struct buf out = {0};

    while (rest.len) {
        const char *end = memchr(rest.data, '\n', MIN_OF(rest.len, max_bytes));
        struct slice line = {rest.data,
                             end ? (size_t)(end + 1 - rest.data) : utf8_boundary(rest, max_bytes)};

        rest = slice_part(rest, line.len, rest.len);
        if (++number < first)
            continue;
        if (!left || (out.len && out.len + (str_blank(search) ? line.len : 0) > max_bytes)) {
            buf_printf(&out, "\n[More follows; go on with offset %" PRId64 ".]", number);
            break;
        }
        if (str_blank(search)) {
            buf_add_slice(&out, line);
            left--;
            continue;
        }
        char *copy = slice_dup(slice_part(line, 0, line.len - (end != NULL))),
             *match = strcasestr(copy, search);

        if (match)
            add_match(&out, slice_of(copy), number, match);
        left -= match != NULL;
        free(copy);
    }
    if (!out.len)
        buf_printf(&out, "%s; the result has %" PRId64 " lines.",
                   str_blank(search) ? "Nothing there" : "No line holds that", number);
    return buf_detach(&out);
}

static bool read_saved(struct buf *out, const char *path)
{
    char *real = output_saved_path(path);
    struct buf bytes = {0};
    bool found = real && file_read(&bytes, real, MAX_SAVED_BYTES, NULL) == 0;

    if (found)
        utf8_repair(out, buf_slice(&bytes));
    buf_release(&bytes);
    free(real);
    return found;
}

static char *work(struct call *call, struct error *err)
{
    const struct recall *recall = call->state;
    const json *state = json_get(recall->part, "state");
    const char *remark =
        json_first(json_at(state, "metadata.loaded")) ? NULL : json_str(recall->note, "remark");
    struct buf text = {0};

    (void)err;
    if (!read_saved(&text, json_str(state, "metadata.outputPath")))
        buf_add_str(&text, json_str_or(state, "output", json_str(state, "error")));
    char *output = select_lines(call, &text);

    call->remark = xstrdup(remark);
    if (call->sees_images)
        JSON_EACH (file, json_get(state, "attachments")) {
            call->attachments = call->attachments ? call->attachments : json_array();
            json_append(call->attachments,
                        json_build("{type:'file', mime:s, url:s}", json_str(file, "mime"),
                                   json_str(file, "url")));
        }
    buf_release(&text);
    return output;
}

static int prepare(struct call *call, struct error *err)
{
    const char *name = json_str(call->input, "handle");
    struct recall *recall = xcalloc(1, sizeof(*recall));

    call->state = recall;
    if (!str_to_int(name + (*name == '#'), &recall->handle))
        return error_set(err, "A handle is a number, as in #12.");
    call->title = xasprintf("#%" PRId64, recall->handle);
    char *id = store_find_handle(call->session_id, recall->handle, NULL);

    recall->part = id ? store_get_part(call->session_id, id, NULL) : NULL;
    recall->note = id ? store_get_note(call->session_id, id, NULL) : NULL;
    free(id);
    if (!json_at(recall->part, "state.time.end"))
        return error_set(err, "There is no result %s in this session.", call->title);
    return 0;
}

static void run(struct call *call)
{
    const struct recall *recall = call->state;
    const struct item *item =
        history_find_handle(call_step(call)->turn->context->history, recall->handle);

    if (!item || item->pruned)
        call_mark_again(call);
    call_on_worker(call, work);
}

static void release(struct call *call)
{
    struct recall *recall = call->state;

    json_free(recall->part);
    json_free(recall->note);
    free(recall);
}

static const struct tool_param params[] = {
    {"handle", "string", true},
    {"offset", "integer", false, "First line"},
    {"limit", "integer"},
    {"search", "string", false, "Only lines holding this text"},
    {0},
};

const struct tool tool_read_tool_result = {
    .name = "read_tool_result",
    .description = "Read a pruned or truncated tool result again, by its #handle.",
    .permission = "read_tool_result",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_CUTS_OUTPUT,
    .params = params,
    .prepare = prepare,
    .run = run,
    .release = release,
};
