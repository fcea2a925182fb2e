#include "session/context.h"

#include <time.h>

#include "base/path.h"
#include "base/text.h"
#include "config/instructions.h"
#include "config/skill_index.h"
#include "mcp/mcp.h"
#include "provider/providers.h"
#include "session/duty.h"
#include "session/role.h"
#include "session/servers.h"
#include "session/skill.h"
#include "session/tools.h"
#include "session/workspace.h"
#include "store/store.h"

enum { MAX_RETIRED = 4 };

struct retired {
    char *session_id;
    int64_t updated;
    struct history *history;
};

static VEC(struct retired) retired;

struct opening {
    struct context *context;
    char *model_name;
    context_fn done;
    void *arg;
    json *instructions; /* the workspace's, while the repository's are loading */
    int awaited;        /* of the two */
};

/* Those that wait for a provider or for MCP servers. */
static VEC(struct opening *) preparing;

const json *context_config(const struct context *context)
{
    return context->instance->config->values;
}

void context_set_session(struct context *context, json *session)
{
    json_free(context->session);
    context->session = session;
    context->id = json_str(session, "id");
}

char *context_model_name(const json *choice, const struct agent *agent, const json *session)
{
    const json *own = json_get(agent->info, "model"), *chosen = json_get(choice, "model");

    return model_reference_name(chosen ? chosen : own ? own : json_get(session, "model"));
}

json *context_describe_model(const struct model *model)
{
    if (!model)
        return json_build("{providerID:'', id:'', apiID:'', family:'', protocol:''}");
    return json_build("{providerID:s, id:s, apiID:s, family:s, protocol:s}", model->provider_id,
                      model->id, model->api_id, model->family ? model->family : "",
                      protocol_name(model->protocol));
}

static struct history *unretire(size_t index)
{
    struct history *history = retired.at[index].history;

    free(retired.at[index].session_id);
    VEC_REMOVE(retired, index);
    return history;
}

static struct history *get_history(const struct context *context, struct error *err)
{
    for (size_t i = 0; i < retired.len; i++) {
        if (!str_is(retired.at[i].session_id, context->id))
            continue;
        bool current = retired.at[i].updated == json_int(context->session, "time.updated", 0);
        struct history *history = unretire(i);

        if (current && history_suits(history, context->model))
            return history;
        history_free(history);
        break;
    }
    return history_load(context->session, context->model, err);
}

void context_retire(struct context *context)
{
    if (retired.len == MAX_RETIRED)
        history_free(unretire(0));
    *VEC_PUSH(retired) = (struct retired){
        xstrdup(context->id), json_int(context->session, "time.updated", 0), context->history};
    context->history = NULL;
    context_free(context);
}

static int choose_variant(struct context *context, struct error *err)
{
    const struct model *model = context->model;
    const json *last = json_get(context->session, "model");
    const char *name = json_str(context->choice, "variant");
    struct strv known = {0};

    if (!name) {
        name = json_str(context->agent->info, "variant");
        if (!name && !json_get(context->choice, "model") && json_is(last, "id", model->id))
            name = json_str(last, "variant");
        context->variant = xstrdup(json_get(model->variants, name) ? name : NULL);
        return 0;
    }
    if (json_get(model->variants, name))
        context->variant = xstrdup(name);
    if (context->variant || !*name || str_is(name, "default"))
        return 0;
    JSON_EACH (variant, model->variants)
        strv_add(&known, json_key(variant));
    char *list = strv_join(&known, ", ");
    error_fill(err, ERROR_INVALID, "%s/%s has no variant \"%s\"; it has %s", model->provider_id,
               model->id, name, known.len ? list : "none");
    free(list);
    strv_release(&known);
    return -1;
}

void context_heed_approvals(struct context *context)
{
    if (context->asks_first || !json_is(context->session, "metadata.approvals.mode", "ask"))
        return;
    /* Nested, so that it adds to the limits of an untrusted project and replaces none. */
    json *limits = json_build("{$limits:{$limits:{edit:'ask', webfetch:'ask', websearch:'ask'}}}");

    rules_add_config(&context->policy.rules, limits);
    context->asks_first = context->policy.read_only = true;
    json_free(limits);
}

static void build_policy(struct context *context)
{
    struct rules *rules = &context->policy.rules;

    *rules = context->agent->rules;
    context->agent->rules = (struct rules){0};
    context->policy.read_only = context->agent->read_only;
    rules_add_list(rules, json_get(context->session, "permission"));
    context_heed_approvals(context);
    role_restrict(&context->policy, context->session);
    JSON_EACH (tool, json_get(context->choice, "tools"))
        if (!json_bool(tool, NULL, true))
            rules_add(rules, json_key(tool), "*", ACTION_DENY);
    JSON_EACH (tool, json_at(context_config(context), "experimental.primary_tools"))
        if (context->policy.parent)
            rules_add(rules, json_str_or(tool, NULL, ""), "*", ACTION_DENY);
    if (context->workspace)
        workspace_limit(rules, context->workspace, context->instance->project,
                        context->agent->name);
    if (duty_of(context->id))
        duty_of(context->id)->limit(rules);
}

static json *today(void)
{
    time_t now = time(NULL);
    struct tm fields;
    char text[32];

    tzset();
    strftime(text, sizeof(text), "%Y-%m-%d", localtime_r(&now, &fields));
    return json_string(text);
}

static void conclude(struct opening *opening, int rc, struct error *err)
{
    if (rc < 0)
        context_free(opening->context);
    opening->done(opening->arg, rc < 0 ? NULL : opening->context, err);
    free(opening->model_name);
    free(opening);
}

static void have_instructions(void *arg, json *files, const struct strv *warnings)
{
    struct opening *opening = arg;
    struct context *context = opening->context;
    struct error err = {0};

    for (size_t i = 0; warnings && i < warnings->len; i++)
        strv_add(&context->warnings, warnings->at[i]);
    context->present =
        json_build("{date:o, instructions:o, repository:s}", today(), files,
                   context->workspace ? context->instance->project->directory : NULL);
    context->preamble = context->id ? store_get_value(context->id, "preamble", NULL) : NULL;
    build_policy(context);
    servers_refresh(context);
    if (!context->preamble && !context->policy.parent)
        servers_warn(context);
    tools_offer(context);
    skills_offer(context);
    context->history = get_history(context, &err);
    conclude(opening, context->history ? 0 : -1, &err);
}

static void have_both(void *arg, json *files, const struct strv *warnings)
{
    struct opening *opening = arg;

    JSON_EACH (file, files) {
        bool known = false;

        JSON_EACH (other, opening->instructions)
            known |= json_is(other, "path", json_str(file, "path"));
        if (!known)
            json_append(opening->instructions, json_copy(file));
    }
    json_free(files);
    have_instructions(opening, opening->instructions, warnings);
}

/* A workspace's instructions hold in each of its repositories. */
static void have_workspace(void *arg, json *files, const struct strv *warnings)
{
    struct opening *opening = arg;
    const struct instance *instance = opening->context->instance;

    (void)warnings;
    opening->instructions = files ? files : json_array();
    instructions_load(instance->config, instance->project, have_both, opening);
}

static void have_prepared(void *arg)
{
    struct opening *opening = arg;
    struct context *context = opening->context;
    struct error err = {0};

    if (--opening->awaited)
        return;
    for (size_t i = 0; i < preparing.len; i++)
        if (preparing.at[i] == opening)
            VEC_REMOVE(preparing, i);
    context->model = providers_find(context_config(context), opening->model_name, &err);
    if (!context->model || choose_variant(context, &err) < 0) {
        err.kind = ERROR_INVALID;
        conclude(opening, -1, &err);
        return;
    }
    const struct instance *first = context->workspace ? context->workspace : context->instance;

    instructions_load(first->config, first->project,
                      context->workspace ? have_workspace : have_instructions, opening);
}

void context_open(struct instance *instance, const json *session, const json *choice,
                  const struct policy *parent, context_fn done, void *arg)
{
    struct opening *opening = xmalloc(sizeof(*opening));
    struct context *context = xcalloc(1, sizeof(*context));
    struct error err = {0};

    *opening = (struct opening){context, NULL, done, arg, .awaited = 3};
    context->instance = instance_hold(instance);
    context_set_session(context, json_copy(session));
    context->choice = json_object();
    JSON_EACH (member, choice)
        if (!str_is(json_key(member), "parts"))
            json_add(context->choice, json_key(member), json_copy(member));
    context->policy.parent = parent;
    context->agent =
        agent_find(instance, json_str_or(choice, "agent", json_str(session, "agent")), &err);
    bool moved = json_str(session, "directory") &&
                 !json_is(session, "directory", instance->project->directory) &&
                 path_within(json_str(session, "directory"), instance->project->directory);

    if (!context->agent ||
        (moved && !(context->workspace = instance_get(json_str(session, "directory"), &err)))) {
        conclude(opening, -1, &err);
        return;
    }
    opening->model_name = context_model_name(choice, context->agent, session);
    *VEC_PUSH(preparing) = opening;
    servers_prepare(instance, have_prepared, opening);
    skill_index_update(instance->config, have_prepared, opening);
    providers_prepare(context_config(context), opening->model_name, have_prepared, opening);
}

void context_hurry(const void *arg)
{
    VEC_EACH (opening, preparing)
        if ((*opening)->arg == arg) {
            mcp_wait_hurry(*opening);
            providers_hurry(*opening);
            skill_index_hurry(*opening);
        }
}

void context_move(struct context *context, struct context *there)
{
    struct context old = *context, new = *there;

    *context = new;
    *there = old;
    context->history = old.history;
    there->history = NULL;
    history_free(new.history);
    context->model = old.model;
    there->model = new.model;
    context->variant = old.variant;
    there->variant = new.variant;
    context->left = there;
}

void context_free(struct context *context)
{
    if (!context)
        return;
    history_free(context->history);
    strv_release(&context->warnings);
    json_free(context->preamble);
    json_free(context->present);
    tools_release(context);
    rules_release(&context->policy.rules);
    json_free(context->policy.sandbox);
    free(context->variant);
    model_free(context->model);
    agent_free(context->agent);
    json_free(context->choice);
    json_free(context->session);
    instance_drop(context->instance);
    instance_drop(context->workspace);
    context_free(context->left);
    free(context);
}
