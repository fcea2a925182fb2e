#include "tool/diagnostics.h"

#include "base/path.h"
#include "base/text.h"
#include "lsp/position.h"
#include "tool/search_output.h"

enum { MAX_OWN_ERRORS = 10, MAX_OTHER_ERRORS = 3, MAX_OTHER_FILES = 3, MAX_MESSAGE_CHARS = 300 };

bool diagnostics_may_quote(const struct call *call, const char *path)
{
    char *real = path_real(path);
    bool allowed = call_may_read(call, path) && call_may_read(call, real) &&
                   (project_holds(call->project, real) ||
                    (!project_file_is_secret(real) &&
                     policy_decide(call->policy, "external_directory", real) == ACTION_ALLOW));

    free(real);
    return allowed;
}

size_t diagnostics_locate(struct slice text, const json *position, struct slice *line)
{
    size_t units = (size_t)MAX_OF(json_int(position, "character", 0), 0);

    if (document_line(text, json_int(position, "line", 0), line))
        return utf8_count(utf16_prefix(*line, units)) + 1;
    *line = slice_of("");
    return units + 1;
}

static void add_error(struct buf *out, json *kept, struct slice text, const json *error)
{
    char *message = text_one_line(json_str_or(error, "message", ""), MAX_MESSAGE_CHARS);
    struct slice line;

    buf_printf(out, "\n%lld:%zu %s", (long long)json_int(error, "range.start.line", 0) + 1,
               diagnostics_locate(text, json_at(error, "range.start"), &line), message);
    json_append(kept, json_build("{range:c, severity:1, message:s, code:c, source:c}",
                                 json_get(error, "range"), message, json_get(error, "code"),
                                 json_get(error, "source")));
    free(message);
}

static bool add_file(struct buf *out, struct call *call, const json *list, size_t most)
{
    char *path = xstrdup(json_key(list));
    struct buf text = {0};
    json *kept = NULL;
    size_t count = 0;

    JSON_EACH (each, list) {
        if (json_int(each, "severity", 1) != 1 || count++ >= most)
            continue;
        if (!kept) {
            json_set(json_ensure(call->metadata, "diagnostics"), path, kept = json_array());
            document_read(&text, path);
            buf_add_str(out, "\nErrors in ");
            search_add_path(out, call, &(struct hit){path});
            buf_add_char(out, ':');
        }
        add_error(out, kept, buf_slice(&text), each);
    }
    if (count > most)
        buf_printf(out, "\n(%zu more)", count - most);
    buf_release(&text);
    free(path);
    return count > 0;
}

void diagnostics_add(struct buf *out, struct call *call, const json *answer,
                     const struct strv *asked)
{
    size_t others = 0;

    JSON_EACH (list, answer)
        if (strv_has(asked, json_key(list)))
            add_file(out, call, list, MAX_OWN_ERRORS);
    JSON_EACH (list, answer)
        if (others < MAX_OTHER_FILES && !strv_has(asked, json_key(list)) &&
            project_holds(call->project, json_key(list)) &&
            diagnostics_may_quote(call, json_key(list)))
            others += add_file(out, call, list, MAX_OTHER_ERRORS);
}
