/* A slot's git work, on workers. Two commands on one repository would trip over each other's locks,
 * so each repository gets one job at a time. */
#include "base/identity.h"
#include "base/text.h"
#include "base/worker.h"
#include "cockpit/engine.h"
#include "cockpit/remote.h"
#include "cockpit/slot.h"
#include "project/worktree.h"
#include "session/runner.h"

enum { MAX_RUNNING = 4 };

struct job {
    struct slot *slot;
    int (*work)(struct job *job);
    void (*then)(struct slot *slot, const struct job *job);
    bool started;
    /* The worker's own. */
    json *record;
    char *token;
    struct remote remote;
    int rc;
    struct error err;
    char *commit;
};

static VEC(struct job *) jobs;

static void start_jobs(void);

static void run(void *arg)
{
    struct job *job = arg;
    struct project *project = project_open(json_str(job->record, "path"), &job->err);
    char *url = xasprintf("%s.git", json_str(job->record, "site"));

    job->remote = (struct remote){project, url, job->token};
    job->rc = project ? job->work(job) : -1;
    if (!project)
        job->err.kind = ERROR_FAILED;
    project_free(project);
    free(url);
}

static void finish(void *arg)
{
    struct job *job = arg;

    for (size_t i = 0; i < jobs.len; i++)
        if (jobs.at[i] == job)
            VEC_REMOVE(jobs, i);
    if (engine_is_running()) {
        job->then(job->slot, job);
        start_jobs();
    }
    error_release(&job->err);
    json_free(job->record);
    free(job->commit);
    free(job->token);
    free(job);
}

static void start_jobs(void)
{
    VEC_EACH (job, jobs) {
        size_t running = 0;
        bool blocked = (*job)->started;

        VEC_EACH (other, jobs) {
            running += (*other)->started;
            blocked |= (*other)->started &&
                       json_is((*other)->record, "path", json_str((*job)->record, "path"));
        }
        if (!blocked && running < MAX_RUNNING) {
            (*job)->started = true;
            worker_submit(run, finish, *job);
        }
    }
}

static void submit(struct slot *slot, const json *project, int (*work)(struct job *job),
                   void (*then)(struct slot *slot, const struct job *job))
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){slot, work, then, .record = json_copy(slot->record),
                        .token = xstrdup(env_get(json_str(project, "own.tracker.token_env")))};
    *VEC_PUSH(jobs) = job;
    start_jobs();
}

static int check_out(struct job *job)
{
    job->commit = remote_fetch(&job->remote, json_str(job->record, "base"), &job->err);
    return job->commit ? worktree_add(job->remote.project, json_str(job->record, "worktree"),
                                      json_str(job->record, "branch"), job->commit, &job->err)
                       : -1;
}

static void on_checked_out(struct slot *slot, const struct job *job)
{
    json_set_str(slot->record, "baseCommit", job->commit);
    if (job->rc == 0)
        slot_enter(slot, "coding");
    else if (!job->commit && str_holds(job->err.message, "find remote ref"))
        slot_hand_back(
            slot, "This issue cannot be worked on yet: the branch that it targets does not exist.");
    else
        slot_fail(slot, job->err.message);
}

void step_check_out(struct slot *slot, const json *project)
{
    submit(slot, project, check_out, on_checked_out);
}

/* Gives 1 if there are uncommitted changes. */
static int inspect(struct job *job)
{
    char *ref = xasprintf("refs/heads/%s", json_str(job->record, "branch"));

    job->commit = worktree_commit(job->remote.project, ref, &job->err);
    free(ref);
    return job->commit ? worktree_is_dirty(json_str(job->record, "worktree"), &job->err) : -1;
}

static void on_inspected(struct slot *slot, const struct job *job)
{
    json *record = slot->record;

    if (job->rc < 0) {
        slot_stop(slot, "The work tree cannot be read.", job->err.message);
    } else if (job->rc) {
        slot_remind(slot,
                    "There are changed or untracked files. Commit what belongs to the change and "
                    "remove the rest.",
                    "The coding agent left changes uncommitted.");
    } else if (json_is(record, "baseCommit", job->commit) ||
               json_is(record, "pushed", job->commit)) {
        slot_remind(slot,
                    "There is no new commit. Make the change and commit it, or say why that cannot "
                    "be done.",
                    "The coding agent made no commit.");
    } else {
        json_set_str(record, "head", job->commit);
        slot_enter(slot, "pushing");
    }
}

void step_check_commits(struct slot *slot, const json *project)
{
    submit(slot, project, inspect, on_inspected);
}

static int push(struct job *job)
{
    return remote_push(&job->remote, json_str(job->record, "head"), json_str(job->record, "branch"),
                       json_str(job->record, "pushed"), &job->err);
}

static void on_pushed(struct slot *slot, const struct job *job)
{
    if (job->rc < 0 && job->err.kind == ERROR_BUSY) {
        slot_stop(slot,
                  "Someone else has pushed to the branch, so the agent's new commits were not.",
                  NULL);
    } else if (job->rc < 0) {
        slot_fail(slot, job->err.message);
    } else {
        json_set_str(slot->record, "pushed", json_str(job->record, "head"));
        slot->unsaved = true;
        slot_next(slot);
    }
}

void step_push(struct slot *slot, const json *project)
{
    submit(slot, project, push, on_pushed);
}

static int delete_branch(struct job *job)
{
    return remote_push(&job->remote, "", json_str(job->record, "branch"),
                       json_str(job->record, "pushed"), &job->err);
}

/* One that is not where we left it is gone already, or holds a person's commits. */
static void on_deleted(struct slot *slot, const struct job *job)
{
    if (job->rc < 0 && job->err.kind != ERROR_BUSY)
        slot_fail(slot, job->err.message);
    else
        slot_next(slot);
}

void step_delete_branch(struct slot *slot, const json *project)
{
    if (json_is(slot->record, "outcome", "merged") && !json_get(slot->record, "swept") &&
        !json_bool(slot->record, "keepBranch", false))
        submit(slot, project, delete_branch, on_deleted);
    else
        slot_next(slot);
}

static int remove_worktree(struct job *job)
{
    static const char *const places[] = {"baseCommit", "pushed", "pull.head"};
    struct strv pushed = {0};

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        const char *commit = json_str(job->record, places[i]);

        if (commit && *commit != '-')
            strv_add(&pushed, commit);
    }
    int rc = worktree_remove(job->remote.project, json_str(job->record, "worktree"),
                             json_str(job->record, "branch"), &pushed, &job->err);

    strv_release(&pushed);
    return rc;
}

static void on_removed(struct slot *slot, const struct job *job)
{
    json_set_bool(slot->record, "swept", true);
    json_set_str(slot->record, "detail", job->rc < 0 ? job->err.message : NULL);
    if (job->rc < 0)
        slot_enter(slot, "kept");
    else
        slot_enter(slot, json_is(slot->record, "outcome", "merged") ? "done" : "closed");
}

void step_remove_worktree(struct slot *slot, const json *project)
{
    const char *session_id = json_str(slot->record, "sessionID");

    /* A person may be at work in it through the agent. */
    if (session_id && runner_is_busy(session_id))
        slot_wait(slot, 1);
    else
        submit(slot, project, remove_worktree, on_removed);
}
