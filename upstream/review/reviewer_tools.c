/* The review agent's two tools. Neither needs leave: they touch only the review itself. */
#include "base/path.h"
#include "review/browse.h"
#include "review/lines.h"
#include "review/report.h"
#include "review/reviewer.h"

static const struct change *named_file(const struct call *call)
{
    const struct review *review = reviewer_subject(call->session_id);
    const char *path = json_str(call->input, "path");

    return review
               ? review_find(review->shown, *path == '/' ? path_shorten(review->root, path) : path)
               : NULL;
}

static int prepare(struct call *call, struct error *err)
{
    const struct change *change = named_file(call);

    call->title = xstrdup(json_str(call->input, "path"));
    if (!change)
        return error_set(err, "The diff has no file %s.", call->title);
    if (!reviewer_may_see(call->session_id, change))
        return error_set(err, "The user's rules withhold %s.", call->title);
    return 0;
}

static void comment(struct call *call)
{
    const struct change *change = named_file(call);
    json *input = json_copy(call->input);
    struct error err = {0};

    json_set_str(input, "path", change->file);
    if (!lines_hunks(change).len)
        json_set(input, "line", NULL);
    if (lines_hunks(change).len && !json_get(input, "line"))
        call_fail(call, "Give the line that the comment is about.");
    else if (reviewer_change(reviewer_subject(call->session_id), record_add_found, input, &err) < 0)
        call_fail_with(call, &err);
    else
        call_succeed(call, xstrdup("Noted."));
    json_free(input);
}

static char *read_whole(struct call *call, struct error *err)
{
    json *file = browse_file(call->project, json_str(call->state, "head"),
                             json_str(call->state, "path"), err);
    struct buf out = {0};
    size_t number = 0;

    if (!file)
        return NULL;
    for (struct slice rest = slice_of(json_str_or(file, "content", "(binary)")), line;
         slice_line(&rest, &line);)
        buf_printf(&out, "%zu %.*s\n", ++number, SLICE_ARGS(line));
    json_free(file);
    return buf_detach(&out);
}

static void show(struct call *call)
{
    const struct target *target = &reviewer_subject(call->session_id)->shown->target;
    const struct change *change = named_file(call);
    struct buf out = {0};

    if (!json_bool(call->input, "whole", false)) {
        report_file_name(&out, change);
        report_hunks(&out, change);
        call_succeed(call, buf_detach(&out));
    } else if (target->pull) {
        call_fail(call, "The pull request is not checked out, so there is only its diff.");
    } else {
        call->state = json_build("{head:s, path:s}", target->head, change->file);
        call_on_worker(call, read_whole);
    }
}

static void release(struct call *call)
{
    json_free(call->state);
}

static const struct tool_param comment_params[] = {
    {"path", "string", true},
    {"line", "integer", false, "Needed unless the file shows no lines"},
    {"endLine", "integer"},
    {"side", "string", false, "old for a removed line", (const char *const[]){"new", "old", NULL}},
    {"severity", "string", true, "bug: it is wrong; risk: it may go wrong; nit: minor",
     review_severities},
    {"text", "string", true},
    {0},
};

const struct tool tool_review_comment = {
    .name = "review_comment",
    .description = "Comment on a line that the diff shows.",
    .permission = "review_comment",
    .flags = TOOL_READ_ONLY,
    .params = comment_params,
    .prepare = prepare,
    .run = comment,
};

static const struct tool_param diff_params[] = {
    {"path", "string", true},
    {"whole", "boolean", false, "All of the file after the change, instead"},
    {0},
};

const struct tool tool_review_diff = {
    .name = "review_diff",
    .description = "The diff of one changed file.",
    .permission = "review_diff",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL,
    .params = diff_params,
    .prepare = prepare,
    .run = show,
    .release = release,
};
