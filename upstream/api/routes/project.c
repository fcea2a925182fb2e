/* The projects that the agent has worked in. A project's record is made when a client first asks
 * about it, so that starting the agent writes nothing. */
#include "store/project.h"
#include "api/job.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "project/git.h"
#include "session/bus.h"
#include "session/instance.h"
#include "store/store.h"

#define RECORD "info"

static void get_paths(struct api_request *request)
{
    const struct project *project = api_project(request);
    char *state = root_path(ROOT_STATE, NULL), *config = root_path(ROOT_CONFIG, NULL);

    api_reply(request, json_build("{home:s, state:s, config:s, worktree:s, directory:s}",
                                  path_home(), state, config, project->root, project->directory));
    free(state);
    free(config);
}

/* Further checkouts of one repository are its sandboxes. All folders outside git share one record,
 * which names the latest. */
static void note_checkout(json *record, const struct project *project)
{
    const char *worktree = json_str(record, "worktree");
    struct strv sandboxes = {0};

    if (!project->git_dir || !worktree || !folder_exists(worktree))
        json_set_str(record, "worktree", project->root);
    JSON_EACH (sandbox, json_get(record, "sandboxes")) {
        const char *folder = json_str(sandbox, NULL);
        if (folder && folder_exists(folder) && !json_is(record, "worktree", folder))
            strv_add(&sandboxes, folder);
    }
    if (!json_is(record, "worktree", project->root))
        strv_add_once(&sandboxes, project->root);
    json_set(record, "sandboxes", json_strings(&sandboxes));
    strv_release(&sandboxes);
}

/* Ends the caller's transaction, and gives the record back only if it is stored. */
static json *commit(json *record, bool changed, struct error *err)
{
    int rc = record ? 0 : -1;

    if (record && changed) {
        json_set_num(json_ensure(record, "time"), "updated", (double)clock_now_ms());
        rc = store_put_project_value(json_str(record, "id"), RECORD, record, err);
    }
    if (store_end(rc, err) == 0)
        return record;
    json_free(record);
    return NULL;
}

static json *record_project(const struct project *project, struct error *err)
{
    if (store_begin(err) < 0)
        return NULL;

    json *stored = store_get_project_value(project->id, RECORD, err), *record = json_copy(stored);
    if (!stored && err->kind == ERROR_NOT_FOUND) {
        error_release(err);
        record = json_build("{id:s, worktree:s, vcs:s, time:{created:I}}", project->id,
                            project->root, project->git_dir ? "git" : NULL, clock_now_ms());
    }
    if (record)
        note_checkout(record, project);
    record = commit(record, !stored || !json_equal(stored, record), err);
    json_free(stored);
    return record;
}

static void get_current(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, record_project(api_project(request), &err), &err);
}

static int ensure_record(const struct project *project, struct error *err)
{
    json *record = record_project(project, err);

    json_free(record);
    return record ? 0 : -1;
}

/* Covers the request's own project, and those known only by their sessions. */
static int record_all(const struct api_request *request, struct error *err)
{
    json *unrecorded = store_projects_without_value(RECORD, err);
    int rc = unrecorded ? 0 : -1;

    JSON_EACH (directory, unrecorded) {
        struct project *project = project_open(json_str_or(directory, NULL, ""), NULL);
        if (project && rc == 0)
            rc = ensure_record(project, err);
        project_free(project);
    }
    json_free(unrecorded);
    return rc < 0 ? -1 : ensure_record(api_project(request), err);
}

static void list_projects(struct api_request *request)
{
    struct error err = {0};
    json *records = record_all(request, &err) < 0 ? NULL : store_list_project_values(RECORD, &err);
    json *list = records ? json_array() : NULL;

    JSON_EACH (record, records)
        json_append(list, json_copy(record));
    json_free(records);
    api_conclude(request, list, &err);
}

static void conclude_for_id(struct api_request *request, json *body, struct error *err)
{
    if (body || err->kind != ERROR_NOT_FOUND) {
        api_conclude(request, body, err);
        return;
    }

    const char *id = json_str(request->params, "projectID");
    char *message = xasprintf("Project not found: %s", id);
    api_reply_status(
        request, 404,
        json_build("{_tag:'ProjectNotFoundError', projectID:s, message:s}", id, message));
    free(message);
    error_release(err);
}

static void list_directories(struct api_request *request)
{
    const char *id = json_str(request->params, "projectID");
    struct error err = {0};
    json *record = record_all(request, &err) < 0 ? NULL : store_get_project_value(id, RECORD, &err);
    json *list = record ? json_build("[{directory:s}]", json_str(record, "worktree")) : NULL;

    JSON_EACH (sandbox, json_get(record, "sandboxes"))
        json_append(list, json_build("{directory:c}", sandbox));
    json_free(record);
    conclude_for_id(request, list, &err);
}

/* Copies the listed members, which must be strings. */
static int copy_strings(json *into, const json *from, const char *const *keys, struct error *err)
{
    if (json_kind(from) != JSON_OBJECT)
        return error_set_kind(err, ERROR_INVALID, "%s must be an object",
                              from && json_key(from) ? json_key(from) : "the body");
    for (; *keys; keys++) {
        const json *value = json_get(from, *keys);
        if (json_kind(value) == JSON_STRING)
            json_set(into, *keys, json_copy(value));
        else if (json_kind(value) != JSON_NULL)
            return error_set_kind(err, ERROR_INVALID, "%s must be a string", *keys);
    }
    return 0;
}

static int apply_update(json *record, const json *body, struct error *err)
{
    static const char *const top_keys[] = {"name", NULL};
    static const char *const icon_keys[] = {"url", "override", "color", NULL};
    static const char *const command_keys[] = {"start", NULL};
    const json *icon = json_get(body, "icon"), *commands = json_get(body, "commands");

    if (copy_strings(record, body, top_keys, err) < 0 ||
        (icon && copy_strings(json_ensure(record, "icon"), icon, icon_keys, err) < 0))
        return -1;
    return commands ? copy_strings(json_ensure(record, "commands"), commands, command_keys, err)
                    : 0;
}

static void update_project(struct api_request *request)
{
    struct error err = {0};
    json *record = NULL;

    if (record_all(request, &err) == 0 && store_begin(&err) == 0) {
        record = store_get_project_value(json_str(request->params, "projectID"), RECORD, &err);
        if (record && apply_update(record, request->body, &err) < 0) {
            json_free(record);
            record = NULL;
        }
        record = commit(record, true, &err);
    }
    if (record)
        bus_publish(NULL, "project.updated", json_copy(record));
    conclude_for_id(request, record, &err);
}

static json *init_repository(struct api_request *request, struct error *err)
{
    int rc = git_run(NULL, api_project(request), GIT_ARGS("init", "--quiet"), slice_of(""), err);

    return rc < 0 ? NULL : json_null();
}

static void finish_init(struct api_request *request, json *done, struct error *err)
{
    const struct project *before = api_project(request);
    struct project *project = done ? project_open(before->directory, err) : NULL;
    json *record = project ? record_project(project, err) : NULL;

    if (done)
        instance_forget(before->directory);
    if (record) {
        bus_publish(NULL, "project.updated", json_copy(record));
        bus_publish(before, "server.instance.disposed",
                    json_build("{directory:s}", before->directory));
    }
    json_free(done);
    project_free(project);
    api_conclude(request, record, err);
}

static void post_init(struct api_request *request)
{
    if (api_project(request)->git_dir)
        get_current(request);
    else
        api_on_worker_then(request, init_repository, finish_init);
}

const struct api_route routes_project[] = {
    {"GET", "/path", get_paths, "The home, state, config, project and working folders"},
    {"GET", "/project", list_projects, "The projects worked in so far"},
    {"GET", "/project/current", get_current, "The directory's project"},
    {"GET", "/project/{projectID}/directories", list_directories, "A project's checkouts"},
    {"PATCH", "/project/{projectID}", update_project, "Set a project's name, icon or commands"},
    {"POST", "/project/git/init", post_init, "Make the directory a git repository"},
    {0},
};
