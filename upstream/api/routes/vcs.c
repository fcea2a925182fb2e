/* The state of the user's git repository. */
#include "api/job.h"
#include "base/text.h"
#include "config/secrets.h"
#include "project/changes.h"
#include "project/git.h"

enum { WHOLE_FILE_CONTEXT = 10000000, USUAL_CONTEXT = 3 };

static json *branches(struct api_request *request, struct error *err)
{
    char *branch = project_branch(api_project(request));
    char *default_branch = project_default_branch(api_project(request));
    json *body = json_build("{branch:s, default_branch:s}", branch, default_branch);

    (void)err;
    free(branch);
    free(default_branch);
    return body;
}

static json *as_status(const struct change *change)
{
    return json_build("{file:s, additions:z, deletions:z, status:s}", change->file,
                      change->additions, change->deletions, change->status);
}

static json *as_file_status(const struct change *change)
{
    return json_build("{path:s, added:z, removed:z, status:s}", change->file, change->additions,
                      change->deletions, change->status);
}

static json *as_diff(const struct change *change)
{
    json *diff = as_status(change);

    json_add(diff, "patch", json_slice(buf_slice(&change->patch)));
    return diff;
}

static json *list_changes(struct api_request *request, bool on_branch, int context,
                          json *(*shape)(const struct change *change), struct error *err)
{
    struct changes changes;
    json *list = NULL;

    if ((on_branch ? changes_on_branch : changes_uncommitted)(&changes, api_project(request),
                                                              context, err) == 0) {
        if (shape == as_diff) /* the others serve no patch */
            secrets_mask_changes(&changes, api_project(request));
        list = json_array();
        VEC_EACH (change, changes.list)
            json_append(list, shape(change));
    }
    changes_release(&changes);
    return list;
}

static json *status(struct api_request *request, struct error *err)
{
    return list_changes(request, false, 0, as_status, err);
}

static json *file_status(struct api_request *request, struct error *err)
{
    return list_changes(request, false, 0, as_file_status, err);
}

static json *diff(struct api_request *request, struct error *err)
{
    bool on_branch = json_is(request->query, "mode", "branch");
    int64_t context = api_query_int(request, "context", WHOLE_FILE_CONTEXT);

    if (!on_branch && !json_is(request->query, "mode", "git"))
        error_fill(err, ERROR_INVALID, "mode must be git or branch");
    else if (context < 0)
        error_fill(err, ERROR_INVALID, "context must not be negative");
    else
        return list_changes(request, on_branch, (int)MIN_OF(context, WHOLE_FILE_CONTEXT), as_diff,
                            err);
    return NULL;
}

/* A masked patch would still apply, and write the mask over the key. */
static int join_patches(struct buf *out, const struct changes *changes, struct error *err)
{
    VEC_EACH (change, changes->list) {
        if (change->masked)
            return error_set_kind(
                err, ERROR_INVALID,
                "the change to %s may hold a key, so no patch is served; use git diff",
                change->file);
        buf_add_slice(out, buf_slice(&change->patch));
    }
    return 0;
}

static json *raw_diff(struct api_request *request, struct error *err)
{
    struct changes changes;
    struct buf text = {0};
    json *body = NULL;
    int rc = changes_uncommitted(&changes, api_project(request), USUAL_CONTEXT, err);

    secrets_mask_changes(&changes, api_project(request));
    if (rc == 0 && join_patches(&text, &changes, err) == 0) {
        body = json_slice(buf_slice(&text));
        api_set_header(request, "Content-Type", "text/x-diff; charset=utf-8");
    }
    changes_release(&changes);
    buf_release(&text);
    return body;
}

/* git applies all of a patch or none, and refuses paths that leave the work tree. */
static json *apply(struct api_request *request, struct error *err)
{
    if (git_run(NULL, api_project(request), GIT_ARGS("apply", "--whitespace=nowarn", "-"),
                slice_of(json_str(request->body, "patch")), err) < 0)
        return NULL;
    return json_build("{applied:true}");
}

static void refuse_patch(struct api_request *request, const char *message, const char *reason)
{
    api_reply_status(
        request, 400,
        json_build("{name:'VcsApplyError', data:{message:s, reason:s}}", message, reason));
}

static void finish_apply(struct api_request *request, json *body, struct error *err)
{
    if (!body && err->kind == ERROR_INVALID)
        refuse_patch(request, err->message, "not-clean");
    else
        api_conclude(request, body, err);
}

static void post_apply(struct api_request *request)
{
    if (!json_str(request->body, "patch"))
        api_refuse(request, 400, "patch must be a string");
    else if (!api_project(request)->git_dir)
        refuse_patch(request, "the project is not a git repository", "non-git");
    else
        api_on_worker_then(request, apply, finish_apply);
}

static void get_branches(struct api_request *request)
{
    api_on_worker(request, branches);
}

static void get_status(struct api_request *request)
{
    api_on_worker(request, status);
}

static void get_file_status(struct api_request *request)
{
    api_on_worker(request, file_status);
}

static void get_diff(struct api_request *request)
{
    api_on_worker(request, diff);
}

static void get_raw_diff(struct api_request *request)
{
    api_on_worker(request, raw_diff);
}

const struct api_route routes_vcs[] = {
    {"GET", "/vcs", get_branches, "The present and the default branch"},
    {"GET", "/vcs/status", get_status, "Files with uncommitted changes"},
    {"GET", "/file/status", get_file_status, "Files with uncommitted changes"},
    {"GET", "/vcs/diff", get_diff, "A patch for each changed file; mode is git or branch"},
    {"GET", "/vcs/diff/raw", get_raw_diff, "The uncommitted changes as one patch"},
    {"POST", "/vcs/apply", post_apply, "Apply a patch to the work tree"},
    {0},
};
