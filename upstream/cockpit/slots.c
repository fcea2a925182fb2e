#include "cockpit/slots.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "cockpit/engine.h"
#include "cockpit/settings.h"
#include "cockpit/slot.h"
#include "permission/fence.h"
#include "session/runner.h"
#include "store/store.h"

enum { FORMAT = 1, MAX_RECORD_BYTES = 16 << 20, MAX_ENDED = 20, MAX_BACKOFF_SECONDS = 300 };

static VEC(struct slot *) slots;
static struct strv unreadable;

static const struct slot_state *find_state(const char *name)
{
    const struct slot_state *state = slot_states;

    while (state->name && !str_is(state->name, name))
        state++;
    return state->name ? state : NULL;
}

static char *record_path(const char *id)
{
    char *name = xasprintf("cockpit/slots/%s.json", id), *path = root_path(ROOT_DATA, name);

    free(name);
    return path;
}

static void remove_slot(size_t index)
{
    struct slot *slot = slots.at[index];

    VEC_REMOVE(slots, index);
    timer_free(slot->timer);
    json_free(slot->record);
    free(slot->error);
    free(slot);
    engine_changed();
}

double slot_setting(const struct slot *slot, const char *name)
{
    const json *project = settings_project(json_str(slot->record, "project"), NULL);

    return json_num(json_at(project, "own.worktree"), name, 1);
}

int64_t slot_last_round(const struct slot *slot)
{
    return json_int(slot->record, "roundsBefore", 0) +
           (int64_t)slot_setting(slot, "max_review_rounds");
}

double slot_cost(const struct slot *slot)
{
    double cost = 0;

    JSON_EACH (id, json_get(slot->record, "sessions")) {
        json *session = store_get_session(json_str_or(id, NULL, ""), NULL);

        cost += json_num(session, "cost", 0);
        json_free(session);
    }
    return cost;
}

static void schedule(struct slot *slot, int64_t after_ms)
{
    slot->in_step = false;
    timer_start(slot->timer, slot->wish && !slot->unsaved ? 0 : after_ms);
}

void slot_wait(struct slot *slot, double seconds)
{
    if (slot->error)
        engine_changed();
    str_set(&slot->error, NULL);
    slot->failures = 0;
    schedule(slot, (int64_t)(1000 * seconds));
}

void slot_next(struct slot *slot)
{
    slot->step++;
    slot_wait(slot, 0);
}

void slot_fail(struct slot *slot, const char *why)
{
    const json *project = settings_project(json_str(slot->record, "project"), NULL);
    int64_t pause_ms = errands_pause_ms(json_str(project, "tracker"));
    double seconds = slot_setting(slot, "poll_seconds");

    /* A tracker that is left alone has a wait of its own, for all its slots. */
    if (!pause_ms)
        seconds *= 1 << MIN_OF(slot->failures, 10);
    slot->failures += !pause_ms;
    log_line(LOG_WARN, "cockpit: %s, %s: %s", slot->id, slot->state->name, why);
    str_set(&slot->error, why);
    engine_changed();
    schedule(slot, MAX_OF(pause_ms, (int64_t)(1000 * MIN_OF(seconds, MAX_BACKOFF_SECONDS))));
}

void slot_enter(struct slot *slot, const char *state)
{
    if (!str_is(state, slot->state->name)) {
        json_set(slot->record, "reminder", NULL);
        json_set_num(slot->record, "since", (double)clock_now_ms());
    }
    json_set(slot->record, "messageID", NULL);
    json_set_str(slot->record, "state", state);
    slot->state = find_state(state);
    slot->step = 0;
    log_line(LOG_INFO, "cockpit: %s is %s", slot->id, state);
    slot->unsaved = true;
    engine_changed();
    slot_wait(slot, 0);
}

void slot_stop(struct slot *slot, const char *reason, const char *detail)
{
    json *record = slot->record;

    json_set_str(record, "reason", reason);
    json_set_str(record, "detail", detail);
    json_set_str(record, "resume", slot->state->name);
    json_increase(record, "stops", 1);
    json_set(record, "told", NULL);
    slot_enter(slot, "needs_person");
}

static void on_errand(void *arg, const json *result, const struct error *err)
{
    struct slot *slot = arg;

    if (err && err->kind == ERROR_NOT_FOUND && json_get(slot->record, "outcome"))
        slot_next(slot); /* what is gone needs no cleaning up */
    else if (err)
        slot_fail(slot, err->message);
    else if (slot->then)
        slot->then(slot, result);
    else
        slot_next(slot);
}

void slot_errand(struct slot *slot, const json *project, errand_plan plan, json *input,
                 void (*then)(struct slot *slot, const json *result))
{
    slot->then = then;
    errand_start(project, plan, input, on_errand, slot);
}

struct saving {
    struct slot *slot;
    char *path, *text; /* without text, the file is removed */
    struct error err;
};

static void write_record(void *arg)
{
    struct saving *saving = arg;

    if (saving->text)
        file_replace(saving->path, slice_of(saving->text), 0600, &saving->err);
    else
        folder_remove(saving->path, &saving->err);
}

static void on_saved(void *arg)
{
    struct saving *saving = arg;

    saving->slot->unsaved = saving->err.message != NULL;
    if (saving->err.message)
        slot_fail(saving->slot, saving->err.message);
    else
        slot_wait(saving->slot, 0);
    error_release(&saving->err);
    free(saving->text);
    free(saving->path);
    free(saving);
}

/* One whose work tree was kept stays on record until the user has seen to it. */
static bool is_over(const struct slot *slot)
{
    return !slot->state->steps && !json_is(slot->record, "state", "kept");
}

/* On a worker, since it waits for the disk. */
static void save(struct slot *slot)
{
    struct saving *saving = xmalloc(sizeof(*saving));

    *saving = (struct saving){slot, record_path(slot->id),
                              is_over(slot) ? NULL : json_text(slot->record)};
    worker_submit(write_record, on_saved, saving);
}

static void forget(struct slot *slot)
{
    char *path = record_path(slot->id);

    folder_remove(path, NULL);
    free(path);
    for (size_t i = 0; i < slots.len; i++)
        if (slots.at[i] == slot) {
            remove_slot(i);
            return;
        }
}

static void clean_again(struct slot *slot)
{
    slot_enter(slot, "cleaning");
}

static void retire(struct slot *slot)
{
    size_t ended = 0;

    slot->in_step = false;
    json_set(slot->record, "body", NULL);
    json_set(slot->record, "report", NULL);
    json_set(slot->record, "summary", NULL);
    engine_poll(json_str(slot->record, "project"));
    for (size_t i = slots.len; i--;)
        if (is_over(slots.at[i]) && !slots.at[i]->unsaved && ++ended > MAX_ENDED)
            remove_slot(i);
}

static void run_step(void *arg)
{
    struct slot *slot = arg;
    void (*wish)(struct slot * slot) = slot->wish;
    struct error err = {0};

    if (!engine_is_running())
        return;
    slot->in_step = true;
    if (slot->unsaved) {
        save(slot);
        return;
    }
    const json *project = settings_tracked_project(json_str(slot->record, "project"), &err);

    slot->wish = NULL;
    if (wish)
        wish(slot);
    else if (!slot->state->steps)
        retire(slot);
    else if (!project)
        slot_fail(slot, err.message);
    else if (!json_is(project, "url", json_str(slot->record, "site")))
        slot_fail(slot, "the project's tracker or repo has changed since this issue was taken");
    else
        slot->state->steps[slot->step](slot, project);
    error_release(&err);
}

/* Takes `record`. */
static void add_slot(json *record, bool unsaved)
{
    struct slot *slot = xmalloc(sizeof(*slot));

    *slot = (struct slot){record,
                          json_str(record, "id"),
                          find_state(json_str(record, "state")),
                          .timer = timer_new(run_step, slot),
                          .unsaved = unsaved,
                          .shown_cost = -1};
    *VEC_PUSH(slots) = slot;
    slot_wait(slot, 0);
    engine_changed();
}

static bool is_whole(const json *record)
{
    static const char *const texts[] = {"id",     "project",  "site", "path",
                                        "branch", "worktree", "title"};

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        if (!json_str(record, texts[i]))
            return false;
    return json_int(record, "format", 0) == FORMAT && find_state(json_str(record, "state"));
}

void slots_resume(void)
{
    char *folder = root_path(ROOT_DATA, "cockpit/slots");
    struct strv names = {0};

    folder_list(&names, folder, NULL);
    VEC_EACH (name, names) {
        char *path = path_join(folder, *name);
        struct buf text = {0};
        bool ours = str_ends(path, ".json");
        json *record = ours && file_read(&text, path, MAX_RECORD_BYTES, NULL) == 0
                           ? json_parse(buf_slice(&text), NULL)
                           : NULL;

        if (is_whole(record))
            add_slot(json_copy(record), false);
        else if (ours)
            strv_take(&unreadable,
                      xasprintf("%s is damaged or from a newer version, and is left alone", path));
        json_free(record);
        buf_release(&text);
        free(path);
    }
    strv_release(&names);
    free(folder);
}

/* With an `issue` of 0, any. */
static int64_t count_in_flight(const char *project_id, int64_t issue)
{
    int64_t count = 0;

    VEC_EACH (slot, slots)
        count += (*slot)->state->steps && json_is((*slot)->record, "project", project_id) &&
                 (!issue || json_int((*slot)->record, "issue", 0) == issue);
    return count;
}

int64_t slots_count(const char *project_id)
{
    return count_in_flight(project_id, 0);
}

bool slots_have_room(const json *project)
{
    return slots_count(json_str(project, "id")) <
           json_int(project, "own.worktree.max_per_project", 0);
}

/* The random part makes branch, folder and comment keys this attempt's alone. */
static json *new_record(const json *project, const json *issue)
{
    const char *project_id = json_str(project, "id");
    int64_t now = clock_now_ms();
    struct buf name = {0};

    buf_printf(&name, "%d-", (int)json_int(issue, "number", 0));
    random_word(&name, 6);
    for (char *at = name.data; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *id = xasprintf("%s-%s", project_id, name.data);
    char *branch = xasprintf(FENCE_BRANCH_FOLDER "/%s", name.data);
    char *worktree = path_join(json_str(project, "own.worktree.base_dir"), id);
    json *record = json_build(
        "{format:i, id:s, project:s, site:s, path:s, issue:c, title:c, body:c, url:c, created:I,"
        "branch:s, worktree:s, state:'claiming', since:I, round:1, sessions:{}}",
        FORMAT, id, project_id, json_str(project, "url"), json_str(project, "path"),
        json_get(issue, "number"), json_get(issue, "title"), json_get(issue, "body"),
        json_get(issue, "url"), now, branch, worktree, now);

    free(worktree);
    free(branch);
    free(id);
    buf_release(&name);
    return record;
}

void slots_fill(const json *project, const json *issues)
{
    while (slots_have_room(project)) {
        const json *oldest = NULL;

        JSON_EACH (issue, issues) {
            int64_t number = json_int(issue, "number", 0);

            if (number > 0 && number < json_int(oldest, "number", INT32_MAX) &&
                !count_in_flight(json_str(project, "id"), number))
                oldest = issue;
        }
        if (!oldest)
            break;
        add_slot(new_record(project, oldest), true);
    }
}

void slots_recount(const char *id)
{
    VEC_EACH (slot, slots)
        if (str_is((*slot)->id, id))
            (*slot)->shown_cost = -1;
}

static json *describe(struct slot *slot)
{
    static const char *const shown[] = {"id",     "project",  "issue",     "title",
                                        "url",    "state",    "since",     "round",
                                        "branch", "worktree", "sessionID", "pull"};
    const json *record = slot->record;
    const char *reason = json_str(record, "reason"), *detail = json_str(record, "detail");
    char *why =
        reason && detail ? xasprintf("%s %s", reason, detail) : xstrdup(reason ? reason : detail);

    if (slot->shown_cost < 0)
        slot->shown_cost = slot_cost(slot);
    json *view = json_build("{maxRounds:I, cost:f, maxCost:f, reason:s, error:s}",
                            slot_last_round(slot), slot->shown_cost,
                            json_num(record, "costBefore", 0) + slot_setting(slot, "max_cost"), why,
                            slot->error);

    for (size_t i = 0; i < ARRAY_LEN(shown); i++)
        json_add(view, shown[i], json_copy(json_get(record, shown[i])));
    free(why);
    return view;
}

json *slots_list(void)
{
    json *list = json_array();

    VEC_EACH (slot, slots)
        json_append(list, describe(*slot));
    return list;
}

void slots_add_warnings(json *warnings)
{
    VEC_EACH (text, unreadable)
        json_append(warnings, json_string(*text));
}

static struct slot *find_slot(const char *id, struct error *err)
{
    VEC_EACH (slot, slots)
        if (str_is((*slot)->id, id))
            return *slot;
    error_fill(err, ERROR_NOT_FOUND, "there is no slot \"%s\"", id);
    return NULL;
}

static void make_wish(struct slot *slot, void (*wish)(struct slot *slot))
{
    slot->wish = wish;
    if (!slot->in_step)
        schedule(slot, 0);
}

int slots_retry(const char *id, struct error *err)
{
    struct slot *slot = find_slot(id, err);

    if (!slot)
        return -1;
    if (json_is(slot->record, "state", "kept"))
        make_wish(slot, clean_again);
    else if (json_is(slot->record, "state", "needs_person"))
        make_wish(slot, slot_go_on);
    else if (slot->error)
        make_wish(slot, slot->wish);
    else
        return error_set_kind(err, ERROR_BUSY, "%s is %s, and has not failed", id,
                              slot->state->name);
    return 0;
}

int slots_drop(const char *id, struct error *err)
{
    struct slot *slot = find_slot(id, err);

    if (!slot)
        return -1;
    bool ending = json_get(slot->record, "outcome") != NULL;

    if (slot->state->steps && !ending) {
        make_wish(slot, slot_give_up);
        if (json_str(slot->record, "sessionID"))
            runner_abort(json_str(slot->record, "sessionID"), NULL, NULL);
        return 0;
    }
    if (slot->state->steps && (slot->in_step || !slot->error))
        return error_set_kind(err, ERROR_BUSY, "%s is being cleaned up", id);
    if (slot->in_step)
        make_wish(slot, forget);
    else
        forget(slot);
    return 0;
}
