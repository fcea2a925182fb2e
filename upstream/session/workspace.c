#include "session/workspace.h"

#include "base/path.h"
#include "base/text.h"
#include "project/repo.h"
#include "project/repos.h"
#include "session/calls.h"
#include "session/sessions.h"
#include "session/undo.h"

enum { MAX_NAMED = 200 };

struct instance *workspace_instance(const json *session, struct error *err)
{
    const char *own = json_str(session, "directory"),
               *chosen = json_str(session, "metadata.workspace.directory");
    char *real = own && str_starts(chosen, "/") ? path_real(chosen) : NULL;
    /* A session that was imported or forked elsewhere may bring a choice that means nothing here.
     */
    struct instance *instance = instance_get(real && path_within(own, real) ? real : own, err);

    free(real);
    return instance;
}

void workspace_enter(struct instance **instance, const json *session)
{
    struct instance *there = workspace_instance(session, NULL);

    if (there) {
        instance_drop(*instance);
        *instance = there;
    }
}

static void describe(struct buf *out, const struct strv *names, bool whole)
{
    for (size_t i = 0; i < MIN_OF(names->len, MAX_NAMED); i++)
        buf_printf(out, "%s%s", i ? ", " : "", names->at[i]);
    buf_add_str(out, names->len ? "" : "none");
    if (!whole || names->len > MAX_NAMED)
        buf_add_str(out, " (the list is partial; a path works too)");
}

static char *find_by_name(const struct project *workspace, const char *name, struct error *err)
{
    struct strv all = {0}, alike = {0};
    struct buf listed = {0};
    bool whole = repos_list(&all, workspace);

    VEC_EACH (each, all)
        if (str_is(path_name(*each), name))
            strv_add(&alike, *each);

    char *path = alike.len == 1 ? path_join(workspace->directory, alike.at[0]) : NULL;
    describe(&listed, alike.len ? &alike : &all, whole);
    if (!path)
        error_fill(err, ERROR_INVALID, "\"%s\" is %s repository in %s; there are: %s", name,
                   alike.len ? "more than one" : "no", workspace->directory, listed.data);
    buf_release(&listed);
    strv_release(&alike);
    strv_release(&all);
    return path;
}

char *workspace_find(const struct project *workspace, const char *name, struct error *err)
{
    char *written = path_resolve(workspace->directory, name), *path = path_real(written);
    const char *below = path_within(workspace->directory, path);
    struct repo repo = {0};
    bool found = below && (!*below || (!workspace->git_dir && repo_at(&repo, path)));

    repo_release(&repo);
    free(written);
    if (found)
        return path;
    free(path);
    return find_by_name(workspace, name, err);
}

static struct rules *last_of(struct rules *rules)
{
    while (rules->limits)
        rules = rules->limits;
    return rules;
}

/* What the user's global config says is in the repository's too, which may loosen it once trusted.
 */
static void add_limits(struct rules *rules, const json *permission, const json *global)
{
    json *limits = json_build("{$limits:{}}");

    JSON_EACH (entry, permission)
        if (!json_equal(entry, json_get(global, json_key(entry))))
            json_set(json_first(limits), json_key(entry), json_copy(entry));
    if (json_first(json_first(limits)))
        rules_add_config(last_of(rules), limits);
    json_free(limits);
}

static const char *paths_start(const struct project *project)
{
    return project->git_dir ? project->root : project->directory;
}

void workspace_limit(struct rules *rules, const struct instance *workspace,
                     const struct project *repository, const char *agent)
{
    struct rules *last = last_of(rules);
    struct config *config = config_load_global(NULL);
    const json *own = workspace->config->values, *global = config ? config->values : NULL;

    add_limits(rules, json_get(own, "permission"), json_get(global, "permission"));
    add_limits(rules, json_get(json_get(json_get(own, "agent"), agent), "permission"),
               json_get(json_get(json_get(global, "agent"), agent), "permission"));
    for (struct rules *added = last->limits; added; added = added->limits) {
        added->written_in = xstrdup(paths_start(workspace->project));
        added->asked_in = xstrdup(paths_start(repository));
    }
    config_free(config);
}

bool workspace_is_open(const struct context *context)
{
    return !context->policy.parent &&
           (context->workspace || repos_are_several(context->instance->project));
}

static const struct project *workspace_of(const struct call *call)
{
    const struct context *context = call_step(call)->turn->context;

    return (context->workspace ? context->workspace : context->instance)->project;
}

static int prepare(struct call *call, struct error *err)
{
    const char *name = json_str(call->input, "name");

    call->title = xstrdup(name);
    if (str_blank(name))
        return 0;
    if (!(call->state = workspace_find(workspace_of(call), name, err)))
        return -1;
    needs_add(&call->needs, "project", path_shorten(workspace_of(call)->directory, call->state),
              NULL, json_object());
    return 0;
}

static void set_choice(json *session, const void *directory)
{
    json_set_str(json_ensure(json_ensure(session, "metadata"), "workspace"), "directory",
                 directory);
}

struct arrival {
    struct call *call;
    struct context *there;
};

static void settle(void *arg)
{
    struct arrival arrival = *(struct arrival *)arg;
    struct call *call = arrival.call;
    struct error err = {0};
    json *session = session_change(arrival.there->id, set_choice, call->state, &err);

    free(arg);
    call_step(call)->turn->moves++; /* its record for undo is closed either way */
    if (!session) {
        context_free(arrival.there);
        call_fail_with(call, &err);
        return;
    }
    VEC_EACH (warning, arrival.there->instance->config->warnings)
        session_notice(session, "warning", "%s: %s", path_name(call->state), *warning);
    context_set_session(arrival.there, session);
    calls_move(call, arrival.there);
    call_succeed(call, xstrdup("Moved."));
}

static void arrive(void *call, struct context *there, struct error *err)
{
    if (!there) {
        call_fail_with(call, err);
        return;
    }

    struct arrival *arrival = xmalloc(sizeof *arrival);
    *arrival = (struct arrival){call, there};
    undo_finish(call_step(call)->turn, settle, arrival);
}

/* The session moves only once it is known that a turn can go on there. */
static void move(struct call *call)
{
    const struct context *here = call_step(call)->turn->context;
    struct error err = {0};
    struct instance *instance = instance_get(call->state, &err);

    if (!instance) {
        call_fail_with(call, &err);
        return;
    }

    json *choice = json_copy(here->choice);
    json_set_str(choice, "agent", here->agent->name);
    json_set(choice, "model",
             json_build("{providerID:s, modelID:s}", here->model->provider_id, here->model->id));
    context_open(instance, here->session, choice, NULL, arrive, call);
    json_free(choice);
    instance_drop(instance);
}

static void run(struct call *call)
{
    struct strv names = {0};
    struct buf out = {0};

    if (call->state) {
        move(call);
        return;
    }

    bool whole = repos_list(&names, workspace_of(call));
    describe(&out, &names, whole);
    strv_release(&names);
    call_succeed(call, buf_detach(&out));
}

static void cancel(struct call *call)
{
    context_hurry(call);
}

static void release(struct call *call)
{
    free(call->state);
}

static const struct tool_param params[] = {{"name", "string"}, {0}};

const struct tool tool_project = {
    .name = "project",
    .description = "This folder holds several repositories. Move into the one that the task is "
                   "about before you work on it; without a name, list them.",
    .permission = "project",
    .flags = TOOL_READ_ONLY,
    .params = params,
    .prepare = prepare,
    .run = run,
    .cancel = cancel,
    .release = release,
};
