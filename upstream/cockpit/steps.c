/* The states of a slot, and the steps of theirs that talk to the tracker. */
#include "base/text.h"
#include "cockpit/issue.h"
#include "cockpit/slot.h"
#include "cockpit/tracker.h"

#define STEPS(...) ((const slot_step[]){__VA_ARGS__})

static void end(struct slot *slot, const char *outcome, const char *reason)
{
    json_set_str(slot->record, "outcome", outcome);
    json_set_str(slot->record, "reason", reason);
    json_set(slot->record, "detail", NULL);
    slot_enter(slot, "cleaning");
}

void slot_hand_back(struct slot *slot, const char *reason)
{
    end(slot, "returned", reason);
}

void slot_give_up(struct slot *slot)
{
    if (json_get(slot->record, "outcome"))
        slot_wait(slot, 0);
    else
        slot_hand_back(slot, "The work on this issue was given up.");
}

void slot_go_on(struct slot *slot)
{
    json *record = slot->record;
    bool out_of_rounds = json_is(record, "resume", "reporting");

    if (!json_is(record, "state", "needs_person")) {
        slot_wait(slot, 0);
        return;
    }
    json_set_num(record, "round", json_num(record, "round", 1) + out_of_rounds);
    json_set_num(record, "roundsBefore", json_num(record, "round", 1) - 1);
    json_set_num(record, "costBefore", slot_cost(slot));
    json_set(record, "reason", NULL);
    json_set(record, "detail", NULL);
    slot_enter(slot, out_of_rounds ? "coding" : json_str_or(record, "resume", "coding"));
}

static json *about_issue(const struct slot *slot)
{
    return json_build("{number:c}", json_get(slot->record, "issue"));
}

static void mark(struct slot *slot, const json *project, const char *status)
{
    json *input = about_issue(slot);

    json_set_str(input, "status", status);
    slot_errand(slot, project, tracker_mark, input, NULL);
}

/* Takes `key` and releases `text`. `where` is the record's path to a number. */
static void comment(struct slot *slot, const json *project, const char *where, char *key,
                    struct buf *text)
{
    slot_errand(
        slot, project, tracker_comment,
        json_build("{number:c, key:s, text:s}", json_at(slot->record, where), key, buf_str(text)),
        NULL);
    buf_release(text);
    free(key);
}

static void on_claimed(struct slot *slot, const json *issue)
{
    struct strv criteria = {0};
    char *branch = issue_branch(json_str(slot->record, "body"));

    issue_criteria(&criteria, json_str(slot->record, "body"));
    json_set_str(slot->record, "base", branch);
    if (!json_is(issue, "status", "wip") || !json_bool(issue, "open", false))
        end(slot, "left", "The issue was withdrawn before work began.");
    else if (!criteria.len)
        slot_hand_back(slot, "This issue cannot be worked on yet: it needs a section "
                             "`## ACCEPTANCE_CRITERIA` with lines like `AC-1: a condition`.");
    else if (branch && !issue_branch_is_valid(branch))
        slot_hand_back(
            slot,
            "This issue cannot be worked on yet: its `## BRANCH` must hold only a branch's name.");
    else
        slot_enter(slot, "preparing");
    strv_release(&criteria);
    free(branch);
}

static void claim(struct slot *slot, const json *project)
{
    slot_errand(
        slot, project, tracker_mark,
        json_build("{number:c, status:'wip', only_from:'todo'}", json_get(slot->record, "issue")),
        on_claimed);
}

static void on_repository(struct slot *slot, const json *repository)
{
    json_set_str(slot->record, "base", json_str_or(repository, "default_branch", "main"));
    slot_next(slot);
}

static void choose_base(struct slot *slot, const json *project)
{
    if (!json_get(slot->record, "base"))
        json_set_str(slot->record, "base", json_str(project, "baseBranch"));
    if (json_get(slot->record, "base"))
        slot_next(slot);
    else
        slot_errand(slot, project, tracker_repository, NULL, on_repository);
}

static void mark_resumed(struct slot *slot, const json *project)
{
    if (json_get(slot->record, "stops"))
        mark(slot, project, json_is(slot->record, "state", "coding") ? "wip" : "review");
    else
        slot_next(slot);
}

/* False if a person has merged or closed it, which ends the slot. */
static bool note_pull(struct slot *slot, const json *pull)
{
    json_set(slot->record, "pull",
             json_build("{number:c, url:c, head:c}", json_get(pull, "number"),
                        json_get(pull, "url"), json_get(pull, "head")));
    if (json_bool(pull, "merged", false)) {
        /* A push of ours may have come after the merge. */
        json_set_bool(slot->record, "keepBranch", json_is(slot->record, "state", "pushing"));
        end(slot, "merged", NULL);
    } else if (!json_bool(pull, "open", true)) {
        slot_hand_back(slot, "The pull request was closed without being merged. Its branch stays.");
    }
    return !json_get(slot->record, "outcome");
}

static void on_pull(struct slot *slot, const json *pull)
{
    if (note_pull(slot, pull))
        slot_next(slot);
}

static void check_pull(struct slot *slot, const json *project)
{
    if (json_get(slot->record, "pull"))
        slot_errand(slot, project, tracker_pull, json_copy(json_get(slot->record, "pull")),
                    on_pull);
    else
        slot_next(slot);
}

static void open_pull(struct slot *slot, const json *project)
{
    const json *record = slot->record;
    struct buf text = {0};

    if (json_get(record, "pull")) {
        check_pull(slot, project);
        return;
    }
    buf_printf(&text, "Closes #%d.\n\nWritten by a coding agent, which reports:\n\n",
               (int)json_int(record, "issue", 0));
    issue_add_fenced(&text, json_str(record, "summary"));
    slot_errand(slot, project, tracker_open_pull,
                json_build("{branch:s, base:s, title:s, text:s, key:s, since:c}",
                           json_str(record, "branch"), json_str(record, "base"),
                           json_str(record, "title"), text.data, slot->id,
                           json_get(record, "created")),
                on_pull);
    buf_release(&text);
}

static void mark_review(struct slot *slot, const json *project)
{
    mark(slot, project, "review");
}

static void start_review(struct slot *slot, const json *project)
{
    (void)project;
    slot_enter(slot, "reviewing");
}

static void post_report(struct slot *slot, const json *project)
{
    const json *record = slot->record;
    int round = (int)json_int(record, "round", 1);
    struct buf text = {0};

    buf_printf(&text, "**Review %d, of %.10s: %s.** A reviewing agent reports:\n\n", round,
               json_str_or(record, "pushed", ""),
               json_bool(record, "passed", false) ? "passed" : "needs changes");
    issue_add_fenced(&text, json_str(record, "report"));
    comment(slot, project, "pull.number", xasprintf("%s-review-%d", slot->id, round), &text);
}

static void mark_verdict(struct slot *slot, const json *project)
{
    mark(slot, project, json_bool(slot->record, "passed", false) ? "ai-review" : "needs-changes");
}

static void follow_verdict(struct slot *slot, const json *project)
{
    int64_t round = json_int(slot->record, "round", 1);

    (void)project;
    if (json_bool(slot->record, "passed", false)) {
        slot_enter(slot, "waiting_merge");
    } else if (round >= slot_last_round(slot)) {
        slot_stop(slot, "The review rounds are used up, and the reviewer still wants changes.",
                  NULL);
    } else {
        json_set_num(slot->record, "round", (double)round + 1);
        slot_enter(slot, "coding");
    }
}

static void on_watched_pull(struct slot *slot, const json *pull)
{
    if (note_pull(slot, pull))
        slot_wait(slot, slot_setting(slot, "pr_poll_seconds"));
}

static void on_watched_issue(struct slot *slot, const json *issue)
{
    if (json_bool(issue, "open", true))
        slot_wait(slot, slot_setting(slot, "pr_poll_seconds"));
    else
        end(slot, "left", "The issue was closed.");
}

static void watch(struct slot *slot, const json *project)
{
    if (json_get(slot->record, "pull"))
        slot_errand(slot, project, tracker_pull, json_copy(json_get(slot->record, "pull")),
                    on_watched_pull);
    else
        slot_errand(slot, project, tracker_issue, about_issue(slot), on_watched_issue);
}

/* Once that is said, a restart must not undo what the person has done to the labels. */
static void mark_stop(struct slot *slot, const json *project)
{
    if (json_get(slot->record, "told"))
        slot_next(slot);
    else
        mark(slot, project, "needs-human");
}

static void post_stop(struct slot *slot, const json *project)
{
    struct buf text = {0};

    if (json_get(slot->record, "told")) {
        slot_next(slot);
        return;
    }
    buf_printf(&text, "**This needs a person.** %s", json_str(slot->record, "reason"));
    comment(slot, project, "issue",
            xasprintf("%s-stop-%d", slot->id, (int)json_int(slot->record, "stops", 0)), &text);
}

static void note_told(struct slot *slot, const json *project)
{
    (void)project;
    json_set_bool(slot->record, "told", true);
    slot->unsaved = true;
    slot_next(slot);
}

static void post_return(struct slot *slot, const json *project)
{
    struct buf text = {0};

    if (!json_is(slot->record, "outcome", "returned")) {
        slot_next(slot);
        return;
    }
    buf_printf(&text, "%s Label the issue `todo` to start afresh.",
               json_str(slot->record, "reason"));
    comment(slot, project, "issue", xasprintf("%s-end", slot->id), &text);
}

/* A merge closes the issue by itself only on the default branch. */
static void mark_end(struct slot *slot, const json *project)
{
    if (json_get(slot->record, "swept") || json_is(slot->record, "outcome", "left"))
        slot_next(slot);
    else if (json_is(slot->record, "outcome", "merged"))
        slot_errand(slot, project, tracker_mark,
                    json_build("{number:c, close:true}", json_get(slot->record, "issue")), NULL);
    else
        mark(slot, project, "pending");
}

const struct slot_state slot_states[] = {
    {"claiming", STEPS(claim)},
    {"preparing", STEPS(choose_base, step_check_out)},
    {"coding", STEPS(mark_resumed, step_code, step_check_commits)},
    {"pushing", STEPS(check_pull, step_push, open_pull, mark_review, start_review)},
    {"reviewing", STEPS(mark_resumed, step_review)},
    {"reporting", STEPS(post_report, mark_verdict, follow_verdict)},
    {"waiting_merge", STEPS(watch)},
    {"needs_person", STEPS(post_stop, mark_stop, note_told, watch)},
    {"cleaning", STEPS(post_return, mark_end, step_delete_branch, step_remove_worktree)},
    {"done"},
    {"closed"},
    {"kept"},
    {0},
};
