/* Subagents: a call that runs a turn in a child session, under its parent's limits. */
#include "base/text.h"
#include "session/calls.h"
#include "session/runner.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

static bool is_offered(const struct context *context, const json *agent)
{
    return !json_is(agent, "mode", "primary") && !json_bool(agent, "hidden", false) &&
           policy_decide(&context->policy, "task", json_str(agent, "name")) != ACTION_DENY;
}

bool task_describe_agents(struct buf *out, const struct context *context)
{
    json *agents = agents_list(context->instance, false);
    int64_t depth = 0;
    bool any = false;

    for (const struct policy *policy = context->policy.parent; policy; policy = policy->parent)
        depth++;
    /* Denied ones are listed too, so that the tool's text is the same in plan and build mode. */
    JSON_EACH (agent, agents) {
        any |= is_offered(context, agent);
        if (!json_is(agent, "mode", "primary") && !json_bool(agent, "hidden", false) &&
            (is_offered(context, agent) || context->agent->read_only))
            buf_printf(out, "\n%s: %s", json_str(agent, "name"),
                       json_str_or(agent, "description", "only when the user asks"));
    }
    json_free(agents);
    return any && depth < json_int(context_config(context), "subagent_depth", 1);
}

static int prepare(struct call *call, struct error *err)
{
    const struct step *step = call_step(call);
    const char *name = json_str(call->input, "subagent_type");
    struct agent *agent = agent_find(step->turn->context->instance, name, err);

    call->state = agent;
    if (!agent)
        return -1;
    if (json_is(agent->info, "mode", "primary") && !step->scripted)
        return error_set(err, "%s is not a subagent", name);
    call->title = xstrdup(json_str(call->input, "description"));
    needs_add(&call->needs, "task", name, name,
              json_build("{description:s, subagent_type:s}", call->title, name));
    return 0;
}

static json *inherited_metadata(const json *parent)
{
    json *metadata = json_object();

    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->inherit)
            json_set(metadata, (*each)->name,
                     (*each)->inherit(json_get(json_get(parent, "metadata"), (*each)->name)));
    return metadata;
}

static void inherit_again(json *child, const void *metadata)
{
    json_merge(json_ensure(child, "metadata"), metadata);
}

static json *open_child(const struct call *call, const struct context *parent, struct error *err)
{
    const struct agent *agent = call->state;
    const char *id = json_str(call->input, "task_id");
    char *title = xasprintf("%s (@%s subagent)", call->title, agent->name);
    json *fields = json_build("{parentID:s, title:s, agent:s, metadata:o, "
                              "permission:[{permission:'question', pattern:'*', action:'deny'}]}",
                              parent->id, title, agent->name, inherited_metadata(parent->session));
    const struct instance *home = parent->workspace ? parent->workspace : parent->instance;
    json *child = NULL, *old = str_blank(id) ? NULL : store_get_session(id, NULL);

    if (parent->workspace || json_at(old, "metadata.workspace"))
        json_set(json_get(fields, "metadata"), "workspace",
                 json_build("{directory:s}", parent->instance->project->directory));
    if (str_blank(id))
        child = session_create(home, fields, err);
    else if (json_is(old, "parentID", parent->id))
        child = session_change(id, inherit_again, json_get(fields, "metadata"), err);
    else
        error_fill(err, ERROR_INVALID,
                   "this session has no task %s; leave task_id out to start a new one", id);
    json_free(old);
    json_free(fields);
    free(title);
    return child;
}

static void on_answer(void *arg, const struct prompt_result *result)
{
    struct call *call = arg;
    const char *id = json_str(call->metadata, "sessionId");
    const char *failure = result->refusal ? result->refusal->message
                                          : json_str(result->answer, "info.error.data.message");
    struct buf text = {0};

    if (failure) {
        call_fail(call, "The subagent (task_id %s) did not finish: %s", id, failure);
        return;
    }
    buf_printf(&text, "<task id=\"%s\" state=\"%s\">\n<task_result>\n", id,
               result->unfinished ? "stopped" : "completed");
    /* One that stopped before its first step has only its prompt to show. */
    JSON_EACH (part, json_is(result->answer, "info.role", "assistant")
                         ? json_get(result->answer, "parts")
                         : NULL)
        buf_add_str(&text, json_is(part, "type", "text") ? json_str(part, "text") : NULL);
    if (result->unfinished)
        buf_add_str(&text, "\n(It stopped early, at a limit or because the user refused a call.)");
    buf_add_str(&text, "\n</task_result>\n</task>");
    call_succeed(call, buf_detach(&text));
}

static void run(struct call *call)
{
    struct step *step = call_step(call);
    const struct context *context = step->turn->context;
    const struct agent *agent = call->state;
    const json *own = step->scripted ? json_get(call->input, "model") : NULL;
    struct error err = {0};
    json *child = open_child(call, context, &err);

    if (!child) {
        call_fail_with(call, &err);
        return;
    }
    own = own ? own : json_get(agent->info, "model");
    json *model = own ? json_copy(own)
                      : json_build("{providerID:s, modelID:s}", context->model->provider_id,
                                   context->model->id);
    json *prompt =
        json_build("{agent:s, model:o, variant:s, parts:[{type:'text', text:s}]}", agent->name,
                   model, own || json_get(agent->info, "variant") ? NULL : context->variant,
                   json_str(call->input, "prompt"));

    json_set_str(call->metadata, "sessionId", json_str(child, "id"));
    json_set_str(call->metadata, "parentSessionId", context->id);
    json_set(call->metadata, "model", json_copy(model));
    call->host->progressed(call);
    runner_prompt(child, prompt, step->turn, WAIT_ANSWER, on_answer, call);
    json_free(child);
}

static void cancel(struct call *call)
{
    runner_abort(json_str(call->metadata, "sessionId"), NULL, NULL);
}

static void release(struct call *call)
{
    agent_free(call->state);
}

static const struct tool_param params[] = {
    {"description", "string", true, "3-5 words"},
    {"prompt", "string", true},
    {"subagent_type", "string", true},
    {"task_id", "string", false, "Continues an earlier task"},
    {0},
};

const struct tool tool_task = {
    .name = "task",
    .description = "Hand work to a subagent, which sees only your prompt and reports back to you. "
                   "Several calls run at once. Types:",
    .permission = "task",
    /* What the subagent writes is saved for undo by its own calls. */
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_KEPT_IN_TURN,
    .params = params,
    .prepare = prepare,
    .run = run,
    .cancel = cancel,
    .release = release,
};
