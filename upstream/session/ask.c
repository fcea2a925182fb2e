#include "session/ask.h"

#include "base/id.h"
#include "base/map.h"
#include "base/text.h"
#include "session/sessions.h"
#include "store/store.h"

struct ask {
    enum ask_kind kind;
    json *request; /* as clients see it */
    json *session;
    const struct policy *policy;
    const struct need *need;
    ask_fn done;
    void *arg;
};

static VEC(struct ask *) open_asks;
/* By directory: the struct rules granted until the process ends. */
static struct map granted;

static const char kept_name[] = "permissions";

/* Kept grants go by directory, since every folder outside git has the same project id. */
static json *kept_grants(const char *directory)
{
    json *kept = store_get_project_value(directory, kept_name, NULL);

    return kept ? kept : json_array();
}

static json *rule_json(const struct rule *rule, bool kept)
{
    return json_build("{permission:s, pattern:s, action:'allow', exact:b, readOnly:b, kept:b}",
                      rule->permission, rule->pattern, rule->exact, rule->when_read_only, kept);
}

json *grants_list(const char *directory)
{
    const struct rules *rules = map_get(&granted, directory);
    json *list = kept_grants(directory);

    for (size_t i = 0; rules && i < rules->list.len; i++)
        json_append(list, rule_json(&rules->list.at[i], false));
    return list;
}

int grants_clear(const char *directory, struct error *err)
{
    struct rules *rules = map_remove(&granted, directory);

    if (rules)
        rules_release(rules);
    free(rules);
    return store_put_project_value(directory, kept_name, NULL, err);
}

enum action ask_judge(const json *session, const struct policy *policy, const struct need *need,
                      char **why)
{
    enum action action = policy_judge(policy, NULL, need, why);
    struct rules rules = {0};

    if (action != ACTION_ASK)
        return action;
    json *list = grants_list(json_str(session, "directory"));

    JSON_EACH (grant, list) {
        rules_add(&rules, json_str_or(grant, "permission", ""), json_str_or(grant, "pattern", ""),
                  ACTION_ALLOW);
        rules.list.at[rules.list.len - 1].exact = json_bool(grant, "exact", true);
        rules.list.at[rules.list.len - 1].when_read_only = json_bool(grant, "readOnly", false);
    }
    action = policy_judge(policy, &rules, need, NULL);
    rules_release(&rules);
    json_free(list);
    return action;
}

static int keep_grant(const char *directory, const struct need *need, struct error *err)
{
    struct rules rules = {0};

    if (store_begin(err) < 0)
        return -1;
    json *kept = kept_grants(directory);

    policy_grant(&rules, need);
    VEC_EACH (rule, rules.list)
        json_append(kept, rule_json(rule, true));
    int rc = store_end(store_put_project_value(directory, kept_name, kept, err), err);
    rules_release(&rules);
    json_free(kept);
    return rc;
}

static int grant(const struct ask *ask, bool keep, struct error *err)
{
    const char *directory = json_str(ask->session, "directory");

    if (keep)
        return keep_grant(directory, ask->need, err);
    if (!map_get(&granted, directory))
        map_put(&granted, directory, xcalloc(1, sizeof(struct rules)));
    policy_grant(map_get(&granted, directory), ask->need);
    return 0;
}

static struct ask *open_ask(struct ask fields, const json *session, json *request)
{
    bool is_question = fields.kind == ASK_QUESTION;
    struct ask *ask = xmalloc(sizeof(*ask));
    char *id = id_ascending(is_question ? "que" : "per");

    *ask = fields;
    ask->session = json_copy(session);
    ask->request = json_build("{id:s, sessionID:s}", id, json_str(session, "id"));
    json_update(ask->request, request);
    *VEC_PUSH(open_asks) = ask;
    session_publish(session, is_question ? "question.asked" : "permission.asked",
                    json_copy(ask->request));
    json_free(request);
    free(id);
    return ask;
}

struct ask *ask_permission(const json *session, const struct policy *policy,
                           const struct need *need, json *tool, ask_fn done, void *arg)
{
    char *why = NULL;

    policy_judge(policy, NULL, need, &why);
    json *request =
        json_build("{permission:s, patterns:o, always:o, metadata:o, tool:o, reason:s}",
                   need->permission, json_strings(&need->patterns), json_strings(&need->always),
                   need->metadata ? json_copy(need->metadata) : json_object(), tool, why);
    free(why);
    return open_ask(
        (struct ask){ASK_PERMISSION, .policy = policy, .need = need, .done = done, .arg = arg},
        session, request);
}

struct ask *ask_question(const json *session, const json *questions, json *tool, ask_fn done,
                         void *arg)
{
    return open_ask((struct ask){ASK_QUESTION, .done = done, .arg = arg}, session,
                    json_build("{questions:c, tool:o}", questions, tool));
}

static void close_ask(struct ask *ask, const json *reply)
{
    const json *answers = json_get(reply, "answers");
    json *properties = json_build("{requestID:s}", json_str(ask->request, "id"));

    for (size_t i = open_asks.len; i--;)
        if (open_asks.at[i] == ask)
            VEC_REMOVE(open_asks, i);
    if (ask->kind == ASK_PERMISSION)
        json_set_str(properties, "reply", json_str_or(reply, "reply", "reject"));
    else
        json_set(properties, "answers", json_copy(answers));
    session_publish(ask->session,
                    ask->kind == ASK_PERMISSION ? "permission.replied"
                    : answers                   ? "question.replied"
                                                : "question.rejected",
                    properties);
    if (reply)
        ask->done(ask->arg, reply);
    json_free(ask->request);
    json_free(ask->session);
    free(ask);
}

void ask_withdraw(struct ask *ask)
{
    if (ask)
        close_ask(ask, NULL);
}

json *asks_list(enum ask_kind kind, const char *directory)
{
    json *list = json_array();

    VEC_EACH (ask, open_asks)
        if ((*ask)->kind == kind && json_is((*ask)->session, "directory", directory))
            json_append(list, json_copy((*ask)->request));
    return list;
}

/* Each answer can open or close other asks, so the search starts over after it. */
static void release_granted(const json *reply)
{
    for (size_t i = 0; i < open_asks.len; i++) {
        struct ask *ask = open_asks.at[i];

        if (ask->kind == ASK_PERMISSION &&
            ask_judge(ask->session, ask->policy, ask->need, NULL) == ACTION_ALLOW) {
            close_ask(ask, reply);
            i = SIZE_MAX;
        }
    }
}

static int check_reply(enum ask_kind kind, const json *reply, struct error *err)
{
    static const char *const replies[] = {"once", "always", "reject", NULL};
    bool valid = json_kind(json_get(reply, "answers")) == JSON_ARRAY;

    if (kind == ASK_PERMISSION)
        return str_among(json_str(reply, "reply"), replies)
                   ? 0
                   : error_set_kind(err, ERROR_INVALID, "the reply must be once, always or reject");
    JSON_EACH (answer, json_get(reply, "answers")) {
        valid &= json_kind(answer) == JSON_ARRAY;
        JSON_EACH (label, answer)
            valid &= json_kind(label) == JSON_STRING;
    }
    if (valid || (json_is(reply, "reply", "reject") && !json_get(reply, "answers")))
        return 0;
    return error_set_kind(err, ERROR_INVALID,
                          "\"answers\" must hold a list of labels for each question");
}

int ask_answer(enum ask_kind kind, const char *id, const json *reply, struct error *err)
{
    struct ask *ask = NULL;

    VEC_EACH (each, open_asks)
        ask = (*each)->kind == kind && json_is((*each)->request, "id", id) ? *each : ask;
    if (!ask)
        return error_set_kind(err, ERROR_NOT_FOUND, "no request %s is waiting for an answer", id);
    bool always = kind == ASK_PERMISSION && json_is(reply, "reply", "always");

    if (check_reply(kind, reply, err) < 0 ||
        (always && grant(ask, json_bool(reply, "keep", false), err) < 0))
        return -1;
    close_ask(ask, reply);
    if (always)
        release_granted(reply);
    return 0;
}
