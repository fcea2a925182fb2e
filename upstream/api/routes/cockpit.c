/* docs/api.md has the shapes. */
#include "api/route.h"
#include "base/text.h"
#include "cockpit/agents.h"
#include "cockpit/engine.h"
#include "cockpit/issue.h"
#include "cockpit/roles.h"
#include "cockpit/settings.h"
#include "cockpit/slots.h"
#include "cockpit/tracker.h"

static const char *id_of(const struct api_request *request)
{
    return json_str(request->params, "id");
}

/* The project that the path names; NULL after answering with the error. */
static const json *find_project(struct api_request *request, bool tracked)
{
    struct error err = {0};
    const json *project = NULL;

    if (engine_enter(&err) == 0)
        project = (tracked ? settings_tracked_project : settings_project)(id_of(request), &err);
    if (!project)
        api_fail(request, &err);
    return project;
}

static void get_state(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, engine_enter(&err) == 0 ? engine_state() : NULL, &err);
}

static void add_project(struct api_request *request)
{
    struct error err = {0};
    char *id = engine_enter(&err) == 0 ? settings_add_project(request->body, &err) : NULL;
    const json *project = id && engine_enter(&err) == 0 ? settings_project(id, &err) : NULL;

    api_conclude(request, project ? engine_project(project) : NULL, &err);
    free(id);
}

static void remove_project(struct api_request *request)
{
    struct error err = {0};
    const char *id = id_of(request);

    if (!find_project(request, false))
        return;
    if (slots_count(id)) {
        api_refuse(request, 409, "the project \"%s\" has issues in flight", id);
        return;
    }
    bool failed = engine_set_running(id, false, &err) < 0 ||
                  settings_remove_project(id, &err) < 0 || engine_enter(&err) < 0;

    api_confirm(request, failed ? -1 : 0, &err);
}

static void set_loop(struct api_request *request)
{
    const json *project = find_project(request, false),
               *running = json_get(request->body, "running");
    struct error err = {0};

    if (!project)
        return;
    if (json_kind(running) != JSON_BOOL)
        api_refuse(request, 400, "\"running\" must be true or false");
    else if (engine_set_running(id_of(request), json_bool(running, NULL, false), &err) < 0)
        api_fail(request, &err);
    else
        api_reply(request, engine_project(project));
}

static void start_agent(struct api_request *request, const json *project, const char *role,
                        const char *text)
{
    struct error err = {0};
    char *title = role ? xasprintf("%s (%s)", json_str(project, "name"), role) : NULL;
    json *session = roles_open(project, role, json_str(project, "path"), title, NULL, &err);

    if (session)
        agents_add(json_str(session, "id"));
    if (session && !str_blank(text))
        roles_say(session, text);
    api_conclude(request, session, &err);
    free(title);
}

static void start_session(struct api_request *request)
{
    const json *project = find_project(request, false);

    if (project)
        start_agent(request, project, NULL, NULL);
}

static void start_clarifier(struct api_request *request)
{
    const json *project = find_project(request, false);

    if (project)
        start_agent(request, project, "clarifier", json_str(request->body, "text"));
}

static bool refused(struct api_request *request, const struct error *err)
{
    if (err)
        api_refuse(request, err->kind == ERROR_NOT_FOUND ? 404 : 502, "%s", err->message);
    return err != NULL;
}

static void review_against(void *arg, const json *issue, const struct error *err)
{
    struct api_request *request = arg;
    const json *project = refused(request, err) ? NULL : find_project(request, false);
    struct buf text = {0};

    if (!project)
        return;
    buf_printf(&text, "Review what this checkout has changed, committed or not, since it left %s.",
               json_str_or(project, "baseBranch", "the default branch"));
    buf_add_str(&text, issue ? "\n\n" : " There is no issue, so there are no criteria.");
    if (issue)
        issue_add_tagged(&text, "issue", json_str(issue, "body"));
    start_agent(request, project, "reviewer", text.data);
    buf_release(&text);
}

static void start_reviewer(struct api_request *request)
{
    int64_t number = json_int(request->body, "issue", 0);
    const json *project = find_project(request, number != 0);

    if (project && number)
        errand_start(project, tracker_issue, json_build("{number:I}", number), review_against,
                     request);
    else if (project)
        review_against(request, NULL, NULL);
}

static void relay(void *arg, const json *result, const struct error *err)
{
    if (!refused(arg, err))
        api_reply(arg, json_copy(result));
}

static void list_issues(struct api_request *request)
{
    const json *project = find_project(request, true);

    if (project)
        errand_start(project, tracker_issues, NULL, relay, request);
}

static void on_filed(void *arg, const json *issue, const struct error *err)
{
    struct api_request *request = arg;

    if (issue)
        agents_mark_filed(json_str(request->body, "sessionID"), issue);
    relay(request, issue, err);
}

static json *draft_of(const json *body)
{
    const char *title = json_str(body, "title"), *text = json_str_or(body, "body", "");

    if (!json_str(body, "sessionID") || title)
        return json_build("{title:s, body:S, problems:o}", title, slice_trim(slice_of(text)),
                          issue_problems(title, text));
    char *answer = roles_answer(json_str(body, "sessionID"));
    json *draft = issue_draft(answer);

    free(answer);
    return draft ? draft : json_build("{problems:[s]}", "The session's last reply is no draft.");
}

static void file_issue(struct api_request *request)
{
    const json *project = find_project(request, true);
    struct buf problems = {0};

    if (!project)
        return;
    json *draft = draft_of(request->body);

    JSON_EACH (problem, json_get(draft, "problems"))
        buf_printf(&problems, " %s", json_str(problem, NULL));
    if (problems.len)
        api_refuse(request, 400, "the issue was not filed.%s", problems.data);
    else
        errand_start(project, tracker_file, json_copy(draft), on_filed, request);
    buf_release(&problems);
    json_free(draft);
}

static void on_confirmed(void *arg, const json *issue, const struct error *err)
{
    struct api_request *request = arg;

    engine_poll(id_of(request));
    if (issue && !json_is(issue, "status", "todo"))
        api_refuse(request, 409, "#%s is not an open, pending issue",
                   json_str(request->params, "number"));
    else
        relay(request, issue, err);
}

static void confirm_issue(struct api_request *request)
{
    const json *project = find_project(request, true);
    int64_t number;

    if (!project)
        return;
    if (str_to_int(json_str(request->params, "number"), &number) && number > 0 &&
        number <= INT32_MAX)
        errand_start(project, tracker_mark,
                     json_build("{number:I, status:'todo', only_from:'pending'}", number),
                     on_confirmed, request);
    else
        api_refuse(request, 400, "an issue is named by its number");
}

static void act(struct api_request *request, int (*action)(const char *id, struct error *err))
{
    struct error err = {0};

    api_confirm(request, engine_enter(&err) == 0 ? action(id_of(request), &err) : -1, &err);
}

static void retry_slot(struct api_request *request)
{
    act(request, slots_retry);
}

static void drop_slot(struct api_request *request)
{
    act(request, slots_drop);
}

static void dismiss_agent(struct api_request *request)
{
    act(request, agents_dismiss);
}

#define PROJECT "/cockpit/project/{id}"

const struct api_route routes_cockpit[] = {
    {"GET", "/cockpit", get_state, "Get the cockpit's state", ROUTE_GLOBAL},
    {"POST", "/cockpit/project", add_project, "Add a project to the cockpit", ROUTE_GLOBAL},
    {"DELETE", PROJECT, remove_project, "Take a project out of the cockpit", ROUTE_GLOBAL},
    {"POST", PROJECT "/loop", set_loop, "Start or stop taking issues", ROUTE_GLOBAL},
    {"POST", PROJECT "/session", start_session, "Start a session in a project", ROUTE_GLOBAL},
    {"POST", PROJECT "/clarify", start_clarifier, "Start drafting an issue", ROUTE_GLOBAL},
    {"POST", PROJECT "/review", start_reviewer, "Start a review of the checkout", ROUTE_GLOBAL},
    {"GET", PROJECT "/issue", list_issues, "List open issues", ROUTE_GLOBAL},
    {"POST", PROJECT "/issue", file_issue, "File an issue as pending", ROUTE_GLOBAL},
    {"POST", PROJECT "/issue/{number}/confirm", confirm_issue, "Make a pending issue todo",
     ROUTE_GLOBAL},
    {"POST", "/cockpit/slot/{id}/retry", retry_slot, "Set a slot going again", ROUTE_GLOBAL},
    {"DELETE", "/cockpit/slot/{id}", drop_slot, "Give an issue up", ROUTE_GLOBAL},
    {"DELETE", "/cockpit/agent/{id}", dismiss_agent, "Take an agent off the list", ROUTE_GLOBAL},
    {0},
};
