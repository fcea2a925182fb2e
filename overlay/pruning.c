#include "pruning.h"

#include <math.h>

#include "api/extend.h"
#include "base/text.h"
#include "overlay.h"

#define SECTION OVERLAY_NAME ".pruning"

enum { DEFAULT_SIZE = 20000, DEFAULT_KEEP_STEPS = 6, WORKING_SET_SIZES = 5, MAX_SIZE = 1000000000 };

static bool is_whole(const json *value, double least)
{
    double number = json_num(value, NULL, -1);

    return number >= least && number <= MAX_SIZE && number == floor(number);
}

static const char *check_size(const json *value)
{
    return is_whole(value, 0) ? NULL : "must be a whole number of characters from 0 to 1000000000";
}

static const char *check_steps(const json *value)
{
    return is_whole(value, 1) ? NULL : "must be a whole number of at least 1";
}

const struct config_key pruning_config_keys[] = {
    {"enabled", JSON_BOOL},
    {"pruning_size", JSON_NUMBER, .check = check_size},
    {"keep_steps", JSON_NUMBER, .check = check_steps},
    {"prune", JSON_OBJECT,
     (const struct config_key[]){{"reasoning", JSON_BOOL}, {"tool", JSON_BOOL}, {0}}},
    {"preserve_tools", JSON_ARRAY, (const struct config_key[]){{"*", JSON_STRING}, {0}}},
    {0},
};

json *pruning_settings(const json *config, const json *metadata)
{
    const json *own = json_at(metadata, SECTION), *size = json_get(own, "pruning_size");
    json *settings = json_build("{enabled:true, pruning_size:i, keep_steps:i, "
                                "prune:{reasoning:true, tool:true}, preserve_tools:[]}",
                                DEFAULT_SIZE, DEFAULT_KEEP_STEPS);

    json_merge(settings, json_at(config, SECTION));
    json_set_bool(settings, "enabled",
                  json_bool(own, "enabled", json_bool(settings, "enabled", true)));
    /* Any client can write metadata, so it is not taken on trust. */
    if (!check_size(size))
        json_set(settings, "pruning_size", json_copy(size));
    return settings;
}

struct budget {
    size_t size, keep_steps;
    bool prunes_reasoning, prunes_results;
    const json *preserved;
    size_t working_room; /* left in the working set */
    size_t counted;      /* by the whole payloads outside it */
};

static bool is_covered(const struct budget *budget, const struct payload *payload)
{
    if (!payload->tool)
        return budget->prunes_reasoning;
    JSON_EACH (pattern, budget->preserved)
        if (text_wildcard(json_str_or(pattern, NULL, ""), payload->tool))
            return false;
    return budget->prunes_results;
}

static bool joins_working_set(struct budget *budget, const struct payload *payload)
{
    if (!budget->size || payload->age >= budget->keep_steps || payload->size > budget->working_room)
        return false;
    budget->working_room -= payload->size;
    return true;
}

/* A pruned payload is marked with the size that was in force. After a raise it returns if it fits.
 */
static bool stays_pruned(const struct budget *budget, struct payload *payload)
{
    bool raised = payload->mark < (int64_t)budget->size;
    bool fits = (payload->age < budget->keep_steps && payload->size <= budget->working_room) ||
                budget->counted + payload->size <= budget->size;

    payload->mark = (int64_t)budget->size;
    payload->pruned = !raised || !fits;
    return payload->pruned;
}

/* Whether a payload counts against the budget. They come newest first. */
static bool weigh(struct budget *budget, struct payload *payload)
{
    if (payload->required || !is_covered(budget, payload)) {
        payload->pruned = false;
        return false;
    }
    if (payload->pruned && stays_pruned(budget, payload))
        return false;
    if (payload->in_use || (budget->size && payload->size <= payload->placeholder_size))
        return false;
    payload->doomed = true;
    if (joins_working_set(budget, payload) || payload->unseen)
        return false;
    budget->counted += payload->size;
    return true;
}

bool pruning_decide(const struct turn_context *context, struct payload *payloads, size_t count)
{
    json *settings = pruning_settings(context->config, context->metadata);
    bool enabled = json_bool(settings, "enabled", true);
    size_t size = (size_t)json_int(settings, "pruning_size", 0);
    struct budget budget = {size,
                            (size_t)json_int(settings, "keep_steps", 1),
                            json_bool(settings, "prune.reasoning", true),
                            json_bool(settings, "prune.tool", true),
                            json_get(settings, "preserve_tools"),
                            .working_room = WORKING_SET_SIZES * size};
    VEC(size_t) counted = {0};

    for (size_t i = count; enabled && i--;)
        if (weigh(&budget, &payloads[i]))
            *VEC_PUSH(counted) = i;
    VEC_EACH (index, counted) {
        payloads[*index].pruned = budget.counted > size || !size;
        payloads[*index].mark = (int64_t)size;
    }
    free(counted.at);
    json_free(settings);
    return enabled;
}

static const char *override_fault(const json *change)
{
    if (!str_is(json_key(change), "enabled") && !str_is(json_key(change), "pruning_size"))
        return "cannot be set for a session; enabled and pruning_size can";
    if (json_kind(change) == JSON_NULL)
        return NULL;
    if (str_is(json_key(change), "pruning_size"))
        return check_size(change);
    return json_kind(change) == JSON_BOOL ? NULL : "must be true or false";
}

json *pruning_override(const json *metadata, const json *changes, struct error *err)
{
    if (json_kind(changes) != JSON_OBJECT) {
        error_fill(err, ERROR_INVALID, "give an object with enabled, pruning_size or both");
        return NULL;
    }
    JSON_EACH (change, changes) {
        if (override_fault(change)) {
            error_fill(err, ERROR_INVALID, "%s %s", json_key(change), override_fault(change));
            return NULL;
        }
    }
    json *override = json_object();

    json_update(override, json_at(metadata, SECTION));
    json_update(override, changes);
    return override;
}

/* Takes `session`, which is NULL after an error. */
static void reply_with_settings(struct api_request *request, json *session, struct error *err)
{
    const json *metadata = json_get(session, "metadata"), *own = json_at(metadata, SECTION);
    json *settings = session ? pruning_settings(api_config(request), metadata) : NULL;

    if (settings)
        json_set(settings, "session", own ? json_copy(own) : json_object());
    api_conclude(request, settings, err);
    json_free(session);
}

void route_get_pruning(struct api_request *request)
{
    const char *id = json_str(request->params, "sessionID");
    struct error err = {0};

    reply_with_settings(request, id ? api_session(id, &err) : json_object(), &err);
}

void route_set_pruning(struct api_request *request)
{
    const char *id = json_str(request->params, "sessionID");
    struct error err = {0};
    json *session = api_session(id, &err);
    json *override =
        session ? pruning_override(json_get(session, "metadata"), request->body, &err) : NULL;
    json *changes = override ? json_build("{pruning:o}", override) : NULL;

    reply_with_settings(request,
                        changes ? api_session_change(id, OVERLAY_NAME, changes, &err) : NULL, &err);
    json_free(changes);
    json_free(session);
}
