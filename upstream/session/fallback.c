#include "session/fallback.h"

#include "base/text.h"
#include "provider/providers.h"
#include "session/sessions.h"
#include "session/tools.h"

struct fallback {
    struct step *step;
    char *name;
    void (*switched)(struct turn *turn);
    void (*declined)(struct step *step);
};

/* The history is loaded again for the new model, as when the user changes it between turns. */
static void switch_model(struct turn *turn, struct model *model)
{
    struct context *context = turn->context;

    session_notice(context->session, "warning", "%s/%s is unavailable, so %s/%s takes over: %s",
                   context->model->provider_id, context->model->id, model->provider_id, model->id,
                   json_str_or(turn->step->error, "data.message", ""));
    step_discard(turn->step);
    model_free(context->model);
    context->model = model;
    if (!json_get(model->variants, context->variant))
        str_set(&context->variant, NULL);
    tools_offer(context);
    turn->stale = true;
    turn->events->status(turn->arg, json_build("{type:'busy'}"));
}

static struct model *find_model(const struct context *context, const char *name, struct error *err)
{
    struct model *model = providers_find(context_config(context), name, err);

    if (!model || model_is_hosted(context->model) || !model_is_hosted(model) ||
        json_bool(context_config(context), "fallback_to_hosted", false))
        return model;
    error_fill(err, ERROR_INVALID,
               "it would send a local conversation to a hosted service; "
               "\"fallback_to_hosted\": true allows that");
    model_free(model);
    return NULL;
}

static void have_providers(void *arg)
{
    struct fallback fallback = *(struct fallback *)arg;
    struct turn *turn = fallback.step->turn;
    struct error err = {0};
    struct model *model = turn->aborted ? NULL : find_model(turn->context, fallback.name, &err);

    free(arg);
    turn->fallback = NULL;
    if (err.message)
        session_notice(turn->context->session, "warning", "The fallback model %s is not used: %s",
                       fallback.name, err.message);
    error_release(&err);
    free(fallback.name);
    if (model) {
        switch_model(turn, model);
        fallback.switched(turn);
    } else {
        fallback.declined(fallback.step);
    }
}

bool fallback_start(struct step *step, void (*switched)(struct turn *turn),
                    void (*declined)(struct step *step))
{
    struct turn *turn = step->turn;
    const struct context *context = turn->context;
    const json *config = context_config(context);
    const char *name = json_str_or(json_get(json_get(config, "agent"), context->agent->name),
                                   "fallback_model", json_str(config, "fallback_model"));

    if (!step->unavailable || turn->tried_fallback || str_blank(name))
        return false;
    char *present = xasprintf("%s/%s", context->model->provider_id, context->model->id);
    bool same = str_is(name, present);

    free(present);
    if (same)
        return false;
    turn->tried_fallback = true;
    turn->fallback = xmalloc(sizeof(*turn->fallback));
    *turn->fallback = (struct fallback){step, xstrdup(name), switched, declined};
    providers_prepare(config, name, have_providers, turn->fallback);
    return true;
}

void fallback_hurry(const struct turn *turn)
{
    if (turn->fallback)
        providers_hurry(turn->fallback);
}
