#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/search_output.h"

enum { MAX_TEXT_BYTES = 400 };

struct grep {
    char *path;
    struct glob include;
    struct regex *regex;
};

static int grep_prepare(struct call *call, struct error *err)
{
    const char *pattern = json_str(call->input, "pattern");
    const char *include = json_str(call->input, "include");
    struct grep *grep = call->state = xcalloc(1, sizeof *grep);

    str_set(&call->title, pattern);
    if (!*pattern)
        return error_set_kind(err, ERROR_INVALID, "The pattern is empty.");
    if (strchr(pattern, '\n'))
        return error_set_kind(err, ERROR_INVALID,
                              "A pattern is matched against one line at a time.");
    if (!(grep->regex = regex_new(pattern, err)))
        return -1;
    if (!str_blank(include) && glob_parse(&grep->include, include, err) < 0)
        return -1;
    needs_add(&call->needs, "grep", pattern, "*", json_copy(call->input));

    char *path = path_resolve(call->project->directory, search_path_argument(call));
    grep->path = call_reach(call, path, folder_exists(path));
    free(path);
    return 0;
}

static bool may_read(const void *arg, const char *path)
{
    const struct call *call = arg;

    return policy_decide(call->policy, "read", call_path_pattern(call, path)) == ACTION_ALLOW;
}

static void add_hits(struct buf *out, const struct call *call, const struct search_result *result)
{
    const char *last_path = NULL;

    buf_printf(out, "Found %zu matches%s", result->hits.len,
               result->more ? " (more matches available)" : "");
    VEC_EACH (hit, result->hits) {
        if (!str_is(hit->path, last_path)) {
            buf_add_str(out, last_path ? "\n\n" : "\n");
            search_add_path(out, call, hit);
            buf_add_char(out, ':');
        }
        last_path = hit->path;
        buf_printf(out, "\n  Line %" PRId64 ": %s", hit->line, hit->cut_before ? "…" : "");
        utf8_repair(out, slice_of(hit->text));
        buf_add_str(out, hit->cut_after ? "…" : "");
    }
}

static char *grep_work(struct call *call, struct error *err)
{
    const struct grep *grep = call->state;
    struct search_spec spec = {.project = call->project,
                               .path = grep->path,
                               .glob = &grep->include,
                               .regex = grep->regex,
                               .max_hits = SEARCH_MAX_HITS,
                               .max_text_bytes = MAX_TEXT_BYTES,
                               .cancelled = &call->cancelled,
                               .may_read = may_read,
                               .arg = call};
    struct search_result result;
    struct buf out = {0};

    if (search_run(&result, &spec, err) < 0) {
        search_result_release(&result);
        return NULL;
    }
    if (result.hits.len)
        add_hits(&out, call, &result);
    return search_conclude(&out, call, &result, "matches");
}

static void grep_run(struct call *call)
{
    call_on_worker(call, grep_work);
}

static void grep_release(struct call *call)
{
    struct grep *grep = call->state;

    if (!grep)
        return;
    free(grep->path);
    glob_release(&grep->include);
    regex_free(grep->regex);
    free(grep);
}

static const struct tool_param params[] = {
    {"pattern", "string", true},
    {"path", "string", false, "File or folder"},
    {"include", "string", false, "Glob such as *.{c,h}"},
    {0},
};

const struct tool tool_grep = {
    .name = "grep",
    .description = "Find lines by regex (PCRE; (?i) ignores case). Skips ignored and binary files. "
                   "Up to 100 matches.",
    .permission = "grep",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL,
    .params = params,
    .prepare = grep_prepare,
    .run = grep_run,
    .release = grep_release,
};
