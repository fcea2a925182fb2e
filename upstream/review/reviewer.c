#include "review/reviewer.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "review/report.h"
#include "session/agent.h"
#include "session/bus.h"
#include "session/duty.h"
#include "session/runner.h"
#include "session/sessions.h"
#include "session/workspace.h"
#include "store/store.h"

enum { DIFF_MAX_BYTES = 100000, FILE_MAX_BYTES = 30000, MAX_LISTED = 1000 };

struct run {
    char *session_id;
    struct review *review;
    struct rules rules; /* the agent's, before its limits */
    review_fn done;     /* NULL unless someone waits */
    void *arg;
};

static VEC(struct run *) runs;

static struct run *run_of(const char *session_id)
{
    VEC_EACH (run, runs)
        if (str_is((*run)->session_id, session_id))
            return *run;
    return NULL;
}

static struct run *run_on(const struct review *review)
{
    VEC_EACH (run, runs)
        if (str_is((*run)->review->root, review->root) &&
            str_is((*run)->review->whole.target.name, review->whole.target.name))
            return *run;
    return NULL;
}

struct review *reviewer_subject(const char *session_id)
{
    const struct run *run = run_of(session_id);

    return run ? run->review : NULL;
}

int reviewer_change(const struct review *review, record_edit_fn edit, const json *input,
                    struct error *err)
{
    if (record_change(review, edit, input, err) < 0)
        return -1;
    /* To everyone: clients in a subfolder or in the workspace above show the same review. */
    bus_publish(NULL, "review.updated",
                json_build("{root:s, target:s}", review->root, review->whole.target.name));
    return 0;
}

json *reviewer_state(const struct review *review, struct error *err)
{
    json *state = record_state(review, err);

    if (json_is(state, "run.status", "running") && !run_on(review))
        json_set_str(json_get(state, "run"), "status", "stopped");
    return state;
}

/* Nothing but reading, whatever the config allows. */
static void limit(struct rules *rules)
{
    json *limits = json_build("{$limits:{*:'deny', read:'allow', grep:'allow', glob:'allow', "
                              "external_directory:'allow'}}");

    for (;; rules = rules->limits) {
        VEC_EACH (rule, rules->list)
            rule->action = rule->action == ACTION_ASK ? ACTION_DENY : rule->action;
        if (!rules->limits)
            break;
    }
    rules_add_config(rules, limits);
    json_free(limits);
}

static const struct duty duty = {
    (const struct tool *const[]){&tool_review_comment, &tool_review_diff, NULL}, limit};

/* Starting a review answers a rule that asks about every read, but not one about certain files. */
static bool may_read(const struct rules *rules, const char *path)
{
    for (; rules && path; rules = rules->limits) {
        const struct rule *rule = rules_find(rules, "read", path);

        if (rule && (rule->action == ACTION_DENY ||
                     (rule->action == ACTION_ASK && !str_is(rule->pattern, "*"))))
            return false;
    }
    return true;
}

bool reviewer_may_see(const char *session_id, const struct change *change)
{
    const struct run *run = run_of(session_id);

    return run && may_read(&run->rules, change->file) && may_read(&run->rules, change->old_file);
}

static void add_diffs(struct buf *out, const struct run *run)
{
    const struct changes *changes = &run->review->shown->changes;
    struct buf rest = {0};
    size_t left_out = 0, start = out->len;

    VEC_EACH (change, changes->list) {
        bool visible = reviewer_may_see(run->session_id, change);

        if (change->patch.len <= FILE_MAX_BYTES &&
            out->len - start + change->patch.len <= DIFF_MAX_BYTES) {
            buf_add_str(out, "\n=== ");
            report_file_name(out, change);
            if (visible)
                report_hunks(out, change);
            else
                buf_add_str(out, "The user's rules withhold its content.\n");
        } else if (left_out++ < MAX_LISTED) {
            report_file_name(&rest, change);
        }
    }
    if (left_out)
        buf_printf(out, "\nThese changed too; get them with review_diff:\n%s", rest.data);
    if (left_out > MAX_LISTED)
        buf_printf(out, "and %zu more files, which your assessment must say were not reviewed.\n",
                   left_out - MAX_LISTED);
    buf_release(&rest);
}

static char *make_prompt(const struct run *run, const json *state)
{
    const struct target *target = &run->review->shown->target;
    struct buf out = {0}, earlier = {0};

    buf_printf(&out,
               "Review this: %s.\nPut each finding on its line with review_comment. Then answer "
               "with an overall "
               "assessment of two or three sentences that does not repeat them.\n"
               "Paths start at %s. A line is its mark, its number (the old one if removed) and its "
               "text.\n",
               target->title, run->review->root);
    if (target->head || target->pull)
        buf_add_str(&out, "The files on disk may be another version than the one under review.\n");
    if (json_first(target->commits))
        buf_add_str(&out, "\nCommits:\n");
    JSON_EACH (commit, target->commits)
        buf_printf(&out, "- %s\n", json_str(commit, "subject"));
    report_earlier(&earlier, state);
    if (earlier.len)
        buf_printf(&out, "\nSaid already; do not raise these again:\n%s", earlier.data);
    add_diffs(&out, run);
    buf_release(&earlier);
    return buf_detach(&out);
}

static void run_free(struct run *run)
{
    for (size_t i = runs.len; i--;)
        if (runs.at[i] == run)
            VEC_REMOVE(runs, i);
    duty_assign(run->session_id, NULL);
    review_drop(run->review);
    rules_release(&run->rules);
    free(run->session_id);
    free(run);
}

static void on_answer(void *arg, const struct prompt_result *result)
{
    struct run *run = arg;
    bool stopped = json_is(result->answer, "info.error.name", "MessageAbortedError");
    const char *failure = result->refusal ? result->refusal->message
                          : stopped       ? NULL
                                          : json_str(result->answer, "info.error.data.message");
    struct buf text = {0};
    struct error err = {0};

    stopped |= result->unfinished;
    JSON_EACH (part, stopped || failure ? NULL : json_get(result->answer, "parts"))
        buf_add_str(&text, json_is(part, "type", "text") ? json_str(part, "text") : NULL);

    json *outcome = json_build("{run:{sessionID:s, status:s, error:s}, summary:o}", run->session_id,
                               failure   ? "failed"
                               : stopped ? "stopped"
                                         : "done",
                               failure, text.len ? json_slice(slice_trim(buf_slice(&text))) : NULL);
    int rc = reviewer_change(run->review, record_set_run, outcome, &err);
    if (run->done)
        run->done(run->arg, rc < 0 ? NULL : run->review, &err);
    error_release(&err);
    json_free(outcome);
    buf_release(&text);
    run_free(run);
}

static void archive(json *session, const void *arg)
{
    (void)arg;
    json_set_num(json_ensure(session, "time"), "archived", (double)clock_now_ms());
}

/* The folder that the reviewer's session belongs to: a workspace above `instance`, or else that. */
static struct instance *home_of(struct instance *instance, const json *options, struct error *err)
{
    const char *parent_id = json_str(options, "sessionID");
    json *parent = parent_id ? store_get_session(parent_id, NULL) : NULL;
    const char *folder = json_str_or(parent, "directory", json_str(options, "workspace"));
    bool above =
        str_starts(folder, "/") && !str_blank(path_within(folder, instance->project->directory));
    struct instance *home = above ? instance_get(folder, err) : instance_hold(instance);

    json_free(parent);
    return home;
}

/* Without a parent it is archived, so that it is not the session that --continue finds. */
static json *open_session(const struct instance *home, const char *repository,
                          const struct review *review, const json *options, struct error *err)
{
    const char *parent_id = json_str(options, "sessionID");
    json *parent = parent_id ? store_get_session(parent_id, err) : NULL;

    if (parent_id && !parent)
        return NULL;

    json *named = model_reference(json_str(options, "model"));
    char *title = xasprintf("Review: %s", review->shown->target.title);
    json *model = named
                      ? json_build("{providerID:s, id:s, variant:s}", json_str(named, "providerID"),
                                   json_str(named, "modelID"), json_str(options, "variant"))
                      : json_copy(json_get(parent, "model"));
    json *fields = json_build("{parentID:s, title:s, agent:'review', model:o, permission:c}",
                              parent_id, title, model, json_get(parent, "permission"));
    if (repository)
        json_set(fields, "metadata", json_build("{workspace:{directory:s}}", repository));

    json *session = session_create(home, fields, err);
    if (session && !parent)
        json_free(session_change(json_str(session, "id"), archive, NULL, NULL));
    json_free(fields);
    free(title);
    json_free(named);
    json_free(parent);
    return session;
}

static int check_start(const struct review *review, struct error *err)
{
    if (run_on(review))
        return error_set_kind(err, ERROR_BUSY, "the agent is reviewing this already");
    if (!review->shown->changes.list.len)
        return error_set_kind(err, ERROR_INVALID, "there are no changes to review");
    return 0;
}

static json *begin(const struct review *review, const json *session, struct error *err)
{
    json *start = json_build("{run:{sessionID:s, status:'running'}}", json_str(session, "id"));
    json *state =
        reviewer_change(review, record_set_run, start, err) < 0 ? NULL : record_state(review, err);

    json_free(start);
    return state;
}

void reviewer_start(struct instance *instance, struct review *review, const json *options,
                    review_fn done, void *arg)
{
    struct error err = {0};
    struct agent *agent =
        check_start(review, &err) < 0 ? NULL : agent_find(instance, "review", &err);
    struct instance *home = agent ? home_of(instance, options, &err) : NULL;
    const char *repository = home == instance ? NULL : instance->project->directory;
    json *session = home ? open_session(home, repository, review, options, &err) : NULL;
    json *state = session ? begin(review, session, &err) : NULL;
    bool waits = state && json_bool(options, "wait", false);

    if (state) {
        struct run *run = *VEC_PUSH(runs) = xmalloc(sizeof *run);

        *run = (struct run){xstrdup(json_str(session, "id")), review_hold(review), agent->rules,
                            waits ? done : NULL, arg};
        agent->rules = (struct rules){0};
        rules_add_list(&run->rules, json_get(session, "permission"));
        if (repository)
            workspace_limit(&run->rules, home, instance->project, agent->name);

        char *text = make_prompt(run, state);
        json *prompt =
            json_build("{model:c, variant:c, parts:[{type:'text', text:s}]}",
                       json_at(options, "choice.model"), json_at(options, "choice.variant"), text);
        duty_assign(run->session_id, &duty);
        runner_prompt(session, prompt, NULL, WAIT_ANSWER, on_answer, run);
        free(text);
    }
    if (!waits)
        done(arg, state ? review : NULL, &err);
    json_free(state);
    json_free(session);
    instance_drop(home);
    agent_free(agent);
}

void reviewer_stop(const struct review *review, void (*stopped)(void *arg), void *arg)
{
    const struct run *run = run_on(review);

    if (run)
        runner_abort(run->session_id, stopped, arg);
    else
        stopped(arg);
}
