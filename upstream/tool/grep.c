#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/map.h"
#include "tool/search_output.h"

enum {
    MAX_TEXT_BYTES = 400,
    MAX_SCANNED_BYTES = 256 << 10, /* in all, for the declarations around hits */
};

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

static bool may_read(const void *call, const char *path)
{
    return call_may_read(call, path);
}

/* Scans a file only as far as its last indented hit; one in the first column is in no body. */
static void scan_for_hits(struct source *source, const struct hit *hits, size_t count,
                          size_t *budget)
{
    size_t len = 0;

    *source = (struct source){0};
    for (const struct hit *hit = hits; hit < hits + count; hit++)
        if (hit->offset < (int64_t)*budget && (*hit->text == ' ' || *hit->text == '\t'))
            len = (size_t)hit->offset + strlen(hit->text);
    if (!len || !language_of(hits->path))
        return;
    *budget -= MIN_OF(len, *budget);
    source_load(source, hits->path, len, NULL);
}

static void add_file(struct buf *out, const struct call *call, const struct hit *hits, size_t count,
                     size_t *budget)
{
    const struct declaration *last = NULL;
    struct source source;

    scan_for_hits(&source, hits, count, budget);
    search_add_path(out, call, hits);
    buf_add_char(out, ':');
    for (const struct hit *hit = hits; hit < hits + count; hit++) {
        const struct declaration *around = outline_enclosing(&source.outline, (uint32_t)hit->line);

        buf_printf(out, "\n  Line %" PRId64, hit->line);
        if (around && around == last) {
            buf_add_str(out, " [same]");
        } else if (around) {
            buf_add_str(out, " [in ");
            outline_add_name(out, &source.outline, around);
            buf_add_char(out, ']');
        }
        last = around;
        buf_add_str(out, hit->cut_before ? ": …" : ": ");
        utf8_repair(out, slice_of(hit->text));
        buf_add_str(out, hit->cut_after ? "…" : "");
    }
    source_release(&source);
}

static void add_hits(struct buf *out, const struct call *call, const struct search_result *result)
{
    const struct hit *hits = result->hits.at;
    size_t budget = MAX_SCANNED_BYTES;

    buf_printf(out, "Found %zu matches%s", result->hits.len,
               result->more ? " (more matches available)" : "");
    for (size_t from = 0, to = 0; from < result->hits.len; from = to) {
        while (to < result->hits.len && str_is(hits[to].path, hits[from].path))
            to++;
        buf_add_str(out, from ? "\n\n" : "\n");
        add_file(out, call, hits + from, to - from, &budget);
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
