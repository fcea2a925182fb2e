#include "project/diff.h"

#include "project/libgit.h"

/* Comparing buffers fails only when memory runs out. */
static git_patch *compare(struct slice before, struct slice after, unsigned context_lines)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    git_patch *patch = NULL;

    options.flags = GIT_DIFF_FORCE_TEXT;
    options.context_lines = context_lines;
    libgit_start();
    if (git_patch_from_buffers(&patch, before.data, before.len, NULL, after.data, after.len, NULL,
                               &options) < 0)
        abort();
    return patch;
}

static int print_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                      const git_diff_line *line, void *arg)
{
    struct buf *out = arg;

    (void)delta;
    switch (line->origin) {
    case GIT_DIFF_LINE_FILE_HDR:
        return 0;
    case GIT_DIFF_LINE_HUNK_HDR:
        buf_printf(out, "@@ -%d,%d +%d,%d @@\n", hunk->old_start, hunk->old_lines, hunk->new_start,
                   hunk->new_lines);
        return 0;
    case GIT_DIFF_LINE_CONTEXT:
    case GIT_DIFF_LINE_ADDITION:
    case GIT_DIFF_LINE_DELETION:
        buf_add_char(out, line->origin);
        break;
    default:
        break;
    }
    buf_add(out, line->content, line->content_len);
    return 0;
}

static bool is_binary(struct slice bytes)
{
    return bytes.len && memchr(bytes.data, 0, bytes.len);
}

struct diff diff_unified(const char *name, struct slice before, struct slice after)
{
    struct diff diff = {0};
    struct buf out = {0};

    buf_printf(&out, "Index: %s\n", name);
    buf_add_repeat(&out, '=', 67);
    buf_printf(&out, "\n--- %s\n+++ %s\n", name, name);
    if (!is_binary(before) && !is_binary(after)) {
        git_patch *patch = compare(before, after, 3);

        git_patch_line_stats(NULL, &diff.additions, &diff.deletions, patch);
        git_patch_print(patch, print_line, &out);
        git_patch_free(patch);
    }
    diff.patch = buf_detach(&out);
    return diff;
}

struct diff_runs diff_lines(struct slice before, struct slice after)
{
    git_patch *patch = compare(before, after, 0);
    struct diff_runs runs = {0};
    const git_diff_hunk *hunk;

    for (size_t i = 0; i < git_patch_num_hunks(patch); i++) {
        git_patch_get_hunk(&hunk, NULL, patch, i);
        /* An empty range is numbered by the line before it. */
        *VEC_PUSH(runs.list) = (struct diff_run){
            (size_t)hunk->old_start - (hunk->old_lines > 0), (size_t)hunk->old_lines,
            (size_t)hunk->new_start - (hunk->new_lines > 0), (size_t)hunk->new_lines};
    }
    git_patch_free(patch);
    return runs;
}
