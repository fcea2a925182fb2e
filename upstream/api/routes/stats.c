#include "api/route.h"
#include "base/clock.h"
#include "base/text.h"
#include "session/inspect.h"
#include "store/notes.h"
#include "store/store.h"

struct tally {
    json *stats;
    char *session_id; /* the last one seen */
    int64_t sessions;
    int64_t born_ms;
};

static int add_reply(void *arg, const json *session, const json *info, struct error *err)
{
    struct tally *tally = arg;

    (void)err;
    if (!json_is(session, "id", tally->session_id)) {
        str_set(&tally->session_id, json_str(session, "id"));
        tally->sessions++;
        tally->born_ms = json_int(session, "time.created", 0);
    }
    /* A fork holds copies of older replies, which were paid for once. */
    if (json_int(info, "time.created", 0) < tally->born_ms)
        return 0;
    char *model =
        xasprintf("%s/%s", json_str_or(info, "providerID", ""), json_str_or(info, "modelID", ""));

    inspect_add_usage(tally->stats, info, NULL);
    inspect_add_usage(json_ensure(json_ensure(tally->stats, "models"), model), info, NULL);
    free(model);
    return 0;
}

static json *gather(const char *project_id, int64_t since, struct error *err)
{
    struct tally tally = {json_build("{models:{}}")};

    inspect_add_usage(tally.stats, NULL, NULL);
    int rc = store_each_reply(project_id, since, add_reply, &tally, err);
    json *saved = rc < 0 ? NULL : store_sum_savings(project_id, since, err);
    json *tools = saved ? store_count_tools(project_id, since, err) : NULL;

    free(tally.session_id);
    json_set_num(tally.stats, "sessions", (double)tally.sessions);
    json_set(tally.stats, "saved", saved);
    json_set(tally.stats, "tools", tools);
    JSON_EACH (model, json_get(tally.stats, "models"))
        json_set(model, "saved", NULL);
    if (tools)
        return tally.stats;
    json_free(tally.stats);
    return NULL;
}

static void stats(struct api_request *request)
{
    const int64_t day_ms = 86400000;
    int64_t days = MIN_OF(api_query_int(request, "days", 0), 100000);
    const char *project = json_str(request->query, "project");
    struct error err = {0};

    if (str_is(project, "current") || str_is(project, ""))
        project = request->instance->project->id;
    api_conclude(request, gather(project, days > 0 ? clock_now_ms() - days * day_ms : 0, &err),
                 &err);
}

const struct api_route routes_stats[] = {
    {"GET", "/stats", stats, "Totals of tokens, cost and savings; ?days and ?project narrow them"},
    {0},
};
