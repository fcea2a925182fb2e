/* The bus's listener only notes what happened, since it runs in the midst of a turn. */
#include "cockpit/agents.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "cockpit/engine.h"
#include "cockpit/issue.h"
#include "cockpit/roles.h"
#include "cockpit/settings.h"
#include "cockpit/slots.h"
#include "session/bus.h"
#include "store/store.h"

enum { MAX_ENDED = 20, MAX_IDLE = 100, MAX_QUESTION_BYTES = 300, MAX_MENDS = 2 };

struct watched {
    char *id;
    json *info; /* {directory, title, parentID, role, project, slot, cost}; NULL until it is read */
    bool busy;
    bool unread; /* its turn has ended, and its reply has not been looked at */
    char *said;
    json *draft;
    int mends;
    const char *state;
    int64_t since;
};

static VEC(struct watched) agents;
/* The open requests, oldest first: {id, sessionID, state, text}. */
static json *asks;

static struct watched *find(const char *id)
{
    VEC_EACH (agent, agents)
        if (str_is(agent->id, id))
            return agent;
    return NULL;
}

static struct watched *find_or_add(const char *id)
{
    struct watched *agent = find(id);

    if (!agent)
        *(agent = VEC_PUSH(agents)) = (struct watched){xstrdup(id)};
    return agent;
}

static void forget(struct watched *agent)
{
    free(agent->id);
    free(agent->said);
    json_free(agent->info);
    json_free(agent->draft);
    VEC_REMOVE(agents, (size_t)(agent - agents.at));
}

static bool set_info(struct watched *agent, const json *session)
{
    const json *role = json_at(session, "metadata.role");
    json *info = json_build("{directory:s, title:s, parentID:s, role:s, project:s, slot:s, cost:c}",
                            json_str(session, "directory"), json_str(session, "title"),
                            json_str(session, "parentID"), json_str(role, "name"),
                            json_str(role, "project"), json_str(role, "slot"),
                            json_get(role, "slot") ? json_get(session, "cost") : NULL);
    bool changed = !agent->info || !json_equal(info, agent->info);

    if (changed)
        slots_recount(json_str(role, "slot"));
    json_free(agent->info);
    agent->info = info;
    return changed;
}

static void add_ask(const json *request, bool is_question)
{
    char *text =
        is_question
            ? xstrdup(json_str_or(json_first(json_get(request, "questions")), "question", ""))
            : xasprintf("%s: %s", json_str(request, "permission"),
                        json_str_or(json_first(json_get(request, "patterns")), NULL, ""));
    char *line = text_one_line(text, MAX_QUESTION_BYTES);

    json_append(asks, json_build("{id:s, sessionID:s, state:s, text:s}", json_str(request, "id"),
                                 json_str(request, "sessionID"),
                                 is_question ? "waiting" : "permission", line));
    free(line);
    free(text);
}

static void remove_ask(const char *id)
{
    json_free(json_detach(asks, json_find(asks, "id", id)));
}

static bool set_busy(const char *id, bool busy)
{
    struct watched *agent = find_or_add(id);
    bool changed = agent->busy != busy;

    agent->busy = busy;
    agent->unread = !busy;
    return changed;
}

static void on_event(void *arg, const struct project *project, const json *event)
{
    const char *type = json_str(event, "type");
    const json *properties = json_get(event, "properties");
    const char *id = json_str(properties, "sessionID");
    bool changed = true;

    (void)arg, (void)project;
    if (!id || str_starts(type, "message."))
        return;
    if (str_is(type, "session.status"))
        changed = set_busy(id, !json_is(properties, "status.type", "idle"));
    else if (str_is(type, "permission.asked") || str_is(type, "question.asked"))
        add_ask(properties, str_starts(type, "question."));
    else if (str_starts(type, "permission.") || str_starts(type, "question."))
        remove_ask(json_str(properties, "requestID"));
    else if (str_is(type, "session.updated") && find(id))
        changed = set_info(find(id), json_get(properties, "info"));
    else if (str_is(type, "session.error") && find(id))
        str_set(&find(id)->said, json_str(properties, "error.data.message"));
    else if (str_is(type, "session.deleted") && find(id))
        forget(find(id));
    else
        changed = false;
    if (changed)
        engine_changed();
}

/* A reply's question is at its end. */
static char *ending(const char *reply)
{
    struct slice text = slice_trim(slice_of(reply));
    size_t from =
        text.len > MAX_QUESTION_BYTES ? utf8_boundary(text, text.len - MAX_QUESTION_BYTES) : 0;
    char *tail = xasprintf("%s%s", from ? "…" : "", text.data + from);
    char *line = text_one_line(tail, MAX_QUESTION_BYTES + 4);

    free(tail);
    return line;
}

static void ask_to_mend(const char *id, const json *problems)
{
    json *session = store_get_session(id, NULL);
    struct buf text = {0};

    buf_add_str(&text, "The issue cannot be filed as it is. Reply with all of it again, mended:");
    JSON_EACH (problem, problems)
        buf_printf(&text, "\n- %s", json_str(problem, NULL));
    if (session)
        roles_say(session, text.data);
    buf_release(&text);
    json_free(session);
}

static void read_reply(struct watched *agent)
{
    char *answer = roles_answer(agent->id), *failure = answer ? NULL : roles_failure(agent->id);

    agent->unread = false;
    free(agent->said);
    agent->said = answer || failure ? ending(answer ? answer : failure) : NULL;
    json_free(agent->draft);
    agent->draft = answer && json_is(agent->info, "role", "clarifier") ? issue_draft(answer) : NULL;
    free(failure);
    free(answer);
    if (!json_first(json_get(agent->draft, "problems")))
        agent->mends = 0;
    else if (agent->mends++ < MAX_MENDS)
        ask_to_mend(agent->id, json_get(agent->draft, "problems"));
}

/* A subagent's requests count as those of the session at the top. */
static const json *open_ask(const struct watched *agent)
{
    JSON_EACH (ask, asks)
        for (const struct watched *asker = find(json_str(ask, "sessionID")); asker;
             asker = find(json_str(asker->info, "parentID")))
            if (asker == agent)
                return ask;
    return NULL;
}

static const char *state_of(const struct watched *agent)
{
    const json *ask = open_ask(agent);

    if (ask)
        return json_is(ask, "state", "permission") ? "permission" : "waiting";
    if (agent->busy || (agent->mends && runner_is_busy(agent->id)))
        return "working";
    return json_get(agent->info, "slot") || json_at(agent->draft, "issue") ? "ended" : "waiting";
}

static void prune(void)
{
    size_t ended = 0, idle = 0;

    for (size_t i = agents.len; i--;) {
        struct watched *agent = &agents.at[i];

        if (!agent->busy &&
            (!agent->info || json_get(agent->info, "parentID") ||
             (str_is(agent->state, "ended") ? ++ended > MAX_ENDED : ++idle > MAX_IDLE)))
            forget(agent);
    }
}

void agents_settle(void)
{
    for (size_t i = 0; i < agents.len; i++) {
        json *session = agents.at[i].info ? NULL : store_get_session(agents.at[i].id, NULL);

        if (session)
            set_info(&agents.at[i], session);
        json_free(session);
        if (agents.at[i].unread && !json_get(agents.at[i].info, "parentID"))
            read_reply(&agents.at[i]);
    }
    VEC_EACH (agent, agents) {
        const char *state = state_of(agent);

        agent->since = str_is(state, agent->state) ? agent->since : clock_now_ms();
        agent->state = state;
    }
    prune();
}

/* The innermost project that holds the folder. */
static const char *project_of(const char *directory)
{
    const json *best = NULL;

    JSON_EACH (project, json_get(settings(), "projects"))
        if (path_within(json_str(project, "path"), directory) &&
            (!best || path_within(json_str(best, "path"), json_str(project, "path"))))
            best = project;
    return json_str(best, "id");
}

json *agents_describe(void)
{
    json *list = json_array();

    VEC_EACH (agent, agents) {
        const json *info = agent->info, *ask = open_ask(agent);
        const char *directory = json_str(info, "directory");
        /* One that was just asked to mend its draft is not yet busy. */
        bool at_work = agent->busy || str_is(agent->state, "working");

        if (!directory || json_get(info, "parentID"))
            continue;
        json_append(
            list,
            json_build("{sessionID:s, directory:s, title:s, project:s, slot:s, role:s, state:s,"
                       "since:I, question:s, requestID:s, draft:c}",
                       agent->id, directory, json_str(info, "title"),
                       json_str_or(info, "project", project_of(directory)), json_str(info, "slot"),
                       json_str(info, "role"), agent->state, agent->since,
                       json_str_or(ask, "text", at_work ? NULL : agent->said), json_str(ask, "id"),
                       at_work ? NULL : agent->draft));
    }
    return list;
}

void agents_watch(void)
{
    asks = json_array();
    bus_listen(on_event, NULL);
}

void agents_unwatch(void)
{
    bus_leave(on_event, NULL);
}

void agents_add(const char *session_id)
{
    find_or_add(session_id);
    engine_changed();
}

int agents_dismiss(const char *session_id, struct error *err)
{
    struct watched *agent = find(session_id);

    if (!agent)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s is not on the list", session_id);
    if (agent->busy)
        return error_set_kind(err, ERROR_BUSY, "%s is at work; stop it first", session_id);
    forget(agent);
    engine_changed();
    return 0;
}

void agents_mark_filed(const char *session_id, const json *issue)
{
    struct watched *agent = find(session_id);

    if (agent && agent->draft)
        json_set(agent->draft, "issue", json_copy(json_get(issue, "number")));
    engine_changed();
}
