#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/search_output.h"

/* The folders that a pattern spells out are moved from it to `folder`. So they are judged like any
 * path, nothing beside them is walked, and naming an ignored one looks into it. */
struct listing {
    char *base; /* the "path" argument */
    char *folder;
    struct glob glob;
};

static int glob_prepare(struct call *call, struct error *err)
{
    const char *pattern = json_str(call->input, "pattern");
    struct listing *listing = call->state = xcalloc(1, sizeof *listing);
    size_t folder_len = glob_folder_len(pattern);

    if (!*pattern)
        return error_set_kind(err, ERROR_INVALID, "The pattern is empty.");
    listing->base = path_resolve(call->project->directory, search_path_argument(call));
    str_set(&call->title, call_path_pattern(call, listing->base));
    needs_add(&call->needs, "glob", pattern, "*", json_copy(call->input));

    char *spelt = xstrndup(pattern, folder_len), *folder = path_resolve(listing->base, spelt);
    /* The slash keeps the rest anchored to that folder. */
    const char *rest = !pattern[folder_len] ? "*" : pattern + folder_len - (folder_len > 0);
    listing->folder = call_reach(call, folder, true);
    free(spelt);
    free(folder);
    return glob_parse(&listing->glob, rest, err);
}

static char *glob_work(struct call *call, struct error *err)
{
    const struct listing *listing = call->state;
    struct search_spec spec = {.project = call->project,
                               .path = listing->folder,
                               .glob = &listing->glob,
                               .max_hits = SEARCH_MAX_HITS,
                               .cancelled = &call->cancelled};
    struct search_result result = {0};
    struct buf out = {0};
    bool only_pattern_misses = folder_exists(listing->base) && !folder_exists(listing->folder);

    if (!only_pattern_misses && search_run(&result, &spec, err) < 0) {
        search_result_release(&result);
        return NULL;
    }
    VEC_EACH (hit, result.hits) {
        buf_add_str(&out, out.len ? "\n" : "");
        search_add_path(&out, call, hit);
    }
    return search_conclude(&out, call, &result, "count");
}

static void glob_run(struct call *call)
{
    call_on_worker(call, glob_work);
}

static void release_listing(struct call *call)
{
    struct listing *listing = call->state;

    if (!listing)
        return;
    free(listing->base);
    free(listing->folder);
    glob_release(&listing->glob);
    free(listing);
}

static const struct tool_param params[] = {
    {"pattern", "string", true},
    {"path", "string", false, "Folder"},
    {0},
};

const struct tool tool_glob = {
    .name = "glob",
    .description =
        "List files matching a glob such as src/**/*.{c,h}. Skips ignored files. Up to 100.",
    .permission = "glob",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL,
    .params = params,
    .prepare = glob_prepare,
    .run = glob_run,
    .release = release_listing,
};
