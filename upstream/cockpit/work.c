/* Having an agent do a slot's task. The id of the task's message is saved before it is sent, so the
 * store tells after a restart whether the task is still to be given, was cut off, or is done. */
#include "base/id.h"
#include "base/path.h"
#include "base/text.h"
#include "cockpit/engine.h"
#include "cockpit/issue.h"
#include "cockpit/roles.h"
#include "cockpit/slot.h"
#include "project/repo.h"
#include "store/store.h"

static const char capped[] = "The spending cap for this issue is reached.";

static bool is_coding(const struct slot *slot)
{
    return json_is(slot->record, "state", "coding");
}

void slot_remind(struct slot *slot, const char *reminder, const char *reason)
{
    if (json_get(slot->record, "reminder")) {
        slot_stop(slot, reason, NULL);
        return;
    }
    json_set_str(slot->record, "reminder", reminder);
    slot_enter(slot, slot->state->name);
}

static void take_answer(struct slot *slot, const char *answer)
{
    if (is_coding(slot)) {
        if (!json_get(slot->record, "reminder") || !json_get(slot->record, "summary"))
            json_set_str(slot->record, "summary", answer);
        slot_next(slot);
        return;
    }
    enum review_verdict verdict = issue_verdict(json_str(slot->record, "body"), answer);

    if (verdict == REVIEW_UNCLEAR) {
        slot_remind(slot,
                    "Give the whole report again, with a PASS or FAIL line for every criterion and "
                    "a VERDICT line.",
                    "The reviewer gave no clear verdict.");
        return;
    }
    json_set_str(slot->record, "report", answer);
    json_set_bool(slot->record, "passed", verdict == REVIEW_PASS);
    slot_enter(slot, "reporting");
}

static double budget_left(const struct slot *slot)
{
    return json_num(slot->record, "costBefore", 0) + slot_setting(slot, "max_cost") -
           slot_cost(slot);
}

static void on_turn_over(void *arg, const struct prompt_result *result)
{
    struct slot *slot = arg;
    const char *id = json_str(slot->record, "sessionID");

    if (!engine_is_running())
        return;
    char *answer = result->refusal || result->unfinished ? NULL : roles_answer(id);
    char *failure = result->refusal ? xstrdup(result->refusal->message) : roles_failure(id);

    /* In the last two cases a person has the session, and the step looks again when they are done.
     */
    if (slot->wish || runner_is_busy(id) ||
        (result->refusal && result->refusal->kind == ERROR_BUSY))
        slot_wait(slot, 1);
    else if (answer)
        take_answer(slot, answer);
    else if (budget_left(slot) <= 0)
        slot_stop(slot, capped, NULL);
    else
        slot_stop(slot,
                  is_coding(slot) ? "The coding agent stopped early."
                                  : "The reviewer stopped early.",
                  failure);
    free(failure);
    free(answer);
}

/* A session that was made just before a crash is in the store, but not in the record. */
static json *find_unrecorded(const char *directory, const char *key)
{
    struct buf text = {0};
    json *found = NULL;

    store_list_sessions(&text, &(struct session_query){.directory = directory}, NULL);
    json *sessions = json_parse(buf_slice(&text), NULL);

    JSON_EACH (session, sessions)
        if (!found && json_is(session, "metadata.role.key", key))
            found = json_copy(session);
    json_free(sessions);
    buf_release(&text);
    return found;
}

/* Where the project is a folder within its repository, the agent starts in that folder. */
static char *working_directory(const json *record)
{
    struct repo repo;
    const char *below = repo_find(&repo, json_str(record, "path"))
                            ? path_shorten(repo.root, json_str(record, "path"))
                            : ".";
    char *directory = path_resolve(json_str(record, "worktree"), below);

    repo_release(&repo);
    return directory;
}

static json *open_session(struct slot *slot, const json *project, const char *role, const char *key,
                          struct error *err)
{
    json *sessions = json_ensure(slot->record, "sessions");
    json *session =
        json_str(sessions, key) ? store_get_session(json_str(sessions, key), NULL) : NULL;
    char *directory = working_directory(slot->record);
    char *line = text_one_line(json_str(slot->record, "title"), 80);
    char *title = xasprintf("#%d %s (%s)", (int)json_int(slot->record, "issue", 0), line, key);

    if (!session)
        session = find_unrecorded(directory, key);
    if (!session)
        session = roles_open(project, role, directory, title,
                             json_build("{slot:s, key:s}", slot->id, key), err);
    if (session) {
        json_set_str(sessions, key, json_str(session, "id"));
        json_set_str(slot->record, "sessionID", json_str(session, "id"));
    }
    free(title);
    free(line);
    free(directory);
    return session;
}

static char *describe_task(const struct slot *slot)
{
    const json *record = slot->record;
    const char *base = json_str_or(record, "baseCommit", "");
    char *issue = xasprintf("#%d %s\n\n%s", (int)json_int(record, "issue", 0),
                            json_str(record, "title"), json_str_or(record, "body", ""));
    struct buf text = {0};

    if (!is_coding(slot))
        buf_printf(&text, "Review the change for this issue. `git diff %.12s HEAD` shows it.\n\n",
                   base);
    else if (json_get(record, "report"))
        buf_add_str(&text, "The reviewer wants changes. Make them, and commit.\n\n");
    else
        buf_add_str(&text, "Implement this issue, and commit.\n\n");
    if (is_coding(slot) && json_get(record, "report"))
        issue_add_tagged(&text, "review", json_str(record, "report"));
    issue_add_tagged(&text, "issue", issue);
    free(issue);
    return buf_detach(&text);
}

static void send_task(struct slot *slot, const json *session, bool given_before)
{
    const char *reminder = json_str(slot->record, "reminder");
    double left = budget_left(slot);

    if (left <= 0) {
        slot_stop(slot, capped, NULL);
        return;
    }
    char *text =
        given_before
            ? xstrdup("You were interrupted. See how far you had come, and finish the task.")
        : reminder ? xstrdup(reminder)
                   : describe_task(slot);
    json *prompt = roles_prompt(session, text);

    json_set_str(prompt, "messageID", given_before ? NULL : json_str(slot->record, "messageID"));
    json_set_num(prompt, "maxCost", left);
    runner_prompt(session, prompt, NULL, WAIT_ANSWER, on_turn_over, slot);
    free(text);
}

static void drive(struct slot *slot, const json *session)
{
    const char *id = json_str(session, "id");
    json *task = store_get_message(id, json_str(slot->record, "messageID"), NULL);
    char *answer = task ? roles_answer(id) : NULL;

    if (store_session_is_claimed(id))
        slot_wait(slot, 1);
    else if (answer)
        take_answer(slot, answer);
    else
        send_task(slot, session, task != NULL);
    free(answer);
    json_free(task);
}

static void work(struct slot *slot, const json *project, const char *role, const char *key)
{
    struct error err = {0};
    json *session = open_session(slot, project, role, key, &err);

    if (!session) {
        slot_stop(slot, "The agent could not be started.", err.message);
    } else if (json_get(slot->record, "messageID")) {
        drive(slot, session);
    } else {
        char *message_id = id_ascending("msg");

        json_set_str(slot->record, "messageID", message_id);
        free(message_id);
        slot->unsaved = true;
        engine_changed();
        slot_wait(slot, 0);
    }
    error_release(&err);
    json_free(session);
}

void step_code(struct slot *slot, const json *project)
{
    work(slot, project, "coder", "coder");
}

/* Each round has a fresh reviewer, who has not talked itself into anything. */
void step_review(struct slot *slot, const json *project)
{
    char *key = xasprintf("review %d", (int)json_int(slot->record, "round", 1));

    work(slot, project, "reviewer", key);
    free(key);
}
