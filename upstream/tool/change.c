#include "tool/change.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "lsp/format.h"
#include "lsp/lsp.h"
#include "project/save.h"
#include "tool/diagnostics.h"

enum { MAX_FORMATTED_LINES = 20 };

struct change *change_start(struct call *call)
{
    call->state = xcalloc(1, sizeof(struct change));
    return call->state;
}

/* The resolved path of a symlink itself, or NULL if `path` is none. */
static char *reach_link(struct call *call, const char *path)
{
    char *given = path_resolve(call->project->directory, path), *link = NULL;
    struct stat info;

    if (lstat(given, &info) == 0 && S_ISLNK(info.st_mode)) {
        char *parent = path_parent(given), *folder = call_reach(call, parent, true);

        link = path_join(folder, path_name(given));
        free(folder);
        free(parent);
    }
    free(given);
    return link;
}

struct target *change_target(struct call *call, const char *path, bool follow)
{
    struct change *change = call->state;
    char *link = follow ? NULL : reach_link(call, path);
    char *resolved = link ? link : call_reach(call, path, false);
    struct target *target;

    VEC_EACH (other, change->targets) {
        if (str_is((*other)->path, resolved)) {
            free(resolved);
            return *other;
        }
    }
    target = xcalloc(1, sizeof(*target));
    target->path = resolved;
    target->name = path_shorten(call->project->directory, resolved);
    target->is_link = link != NULL;
    target->readable = policy_decide(call->policy, "read", call_path_pattern(call, resolved));
    *VEC_PUSH(change->targets) = target;
    return target;
}

static int read_target(struct target *target, struct error *err)
{
    struct stat info;

    buf_release(&target->before);
    target->existed = lstat(target->path, &info) == 0;
    target->mode = target->existed ? info.st_mode & 07777 : 0;
    if (!target->existed)
        return errno == ENOENT || errno == ENOTDIR
                   ? 0
                   : error_errno(err, "cannot change %s", target->name);
    if (target->is_link && S_ISLNK(info.st_mode))
        return 0;
    if (!S_ISREG(info.st_mode))
        return error_set(err, "cannot change %s: it is %s", target->name,
                         S_ISDIR(info.st_mode) ? "a folder" : "not a regular file");
    if (info.st_size > TEXTFILE_MAX_BYTES)
        return error_set(err, "cannot change %s: it is over %d MB. Use a shell command",
                         target->name, TEXTFILE_MAX_BYTES >> 20);
    return file_read(&target->before, target->path, TEXTFILE_MAX_BYTES, err);
}

/* Whether leave given for a path still means the same place. */
static bool stays_put(const struct target *target)
{
    char *path = target->is_link ? path_parent(target->path) : xstrdup(target->path);
    char *real = path_real(path);
    bool same = str_is(path, real);

    free(path);
    free(real);
    return same;
}

static int load_target(struct target *target, bool previewed, struct error *err)
{
    bool existed = target->existed;
    uint64_t hash = target->hash;

    if (read_target(target, err) < 0)
        return -1;
    target->hash = textfile_hash(0, buf_slice(&target->before));
    if (!stays_put(target) || (previewed && (existed != target->existed || hash != target->hash)))
        return error_set(err,
                         "%s changed while this call awaited approval, so nothing was written. "
                         "Read it again.",
                         target->name);
    target->exists = target->existed;
    target->known = target->moved = false;
    target->origin = NULL;
    buf_release(&target->after);
    buf_add_slice(&target->after, buf_slice(&target->before));
    return 0;
}

static int run_plan(struct call *call, struct error *err)
{
    struct change *change = call->state;

    VEC_EACH (target, change->targets)
        if (load_target(*target, change->previewed, err) < 0)
            return -1;
    return change->plan(call, change, err);
}

static void take_sightings(struct call *call)
{
    struct change *change = call->state;

    VEC_EACH (target, change->targets)
        (*target)->sighting = call->host->sighting(call, (*target)->path);
}

static void preview(struct change *change, json *metadata)
{
    struct buf patches = {0};

    VEC_EACH (target, change->targets) {
        struct diff diff;

        if ((*target)->moved)
            continue;
        diff = target_preview(*target);
        buf_add_str(&patches, diff.patch);
        free(diff.patch);
    }
    json_set_str(metadata, "diff", buf_str(&patches));
    change->previewed = true;
    buf_release(&patches);
}

static bool would_ask(const struct call *call)
{
    enum action strictest = ACTION_ALLOW;

    VEC_EACH (need, call->needs.list) {
        enum action action = policy_judge(call->policy, NULL, need, NULL);

        strictest = MAX_OF(strictest, action);
    }
    return strictest == ACTION_ASK;
}

int change_ask(struct call *call, struct error *err)
{
    struct change *change = call->state;
    const char *first = change->targets.at[0]->path;
    struct need *need = needs_add(&call->needs, "edit", call_path_pattern(call, first), "*",
                                  json_build("{filepath:s}", first));
    bool trespasses = false;

    VEC_EACH (target, change->targets)
        strv_add_once(&need->patterns, call_path_pattern(call, (*target)->path));
    if (!would_ask(call))
        return 0;
    take_sightings(call);
    VEC_EACH (target, change->targets)
        trespasses |= !project_holds(call->project, (*target)->path) && !(*target)->sighting.seen;
    /* Why a plan fails tells something of the file, which must wait for leave to go there. */
    if (run_plan(call, trespasses ? NULL : err) < 0)
        return trespasses ? 0 : -1;
    preview(change, need->metadata);
    return 0;
}

static int save_targets(const struct change *change, struct error *err)
{
    VEC(struct save) saves = {0};
    int rc;

    VEC_EACH (each, change->targets) {
        const struct target *target = *each;
        struct save save = {SAVE_REPLACE, target->path, buf_slice(&target->before),
                            buf_slice(&target->after), target->mode};

        if (target->exists != target->existed)
            save.action = target->exists ? SAVE_CREATE : SAVE_REMOVE;
        else if (!target->exists || slice_equal(save.before, save.after))
            continue;
        *VEC_PUSH(saves) = save;
    }
    rc = save_files(saves.at, saves.len, err);
    free(saves.at);
    return rc;
}

static bool was_written(const struct target *target)
{
    return target->exists && !target->is_link &&
           (!target->existed ||
            !slice_equal(buf_slice(&target->before), buf_slice(&target->after)));
}

/* Makes `after` what the formatters leave on disk, and tells the model what they did. */
static void format_target(struct buf *notes, const struct call *call, struct target *target)
{
    struct target formatted = {.readable = target->readable};

    buf_add_slice(&formatted.before, buf_slice(&target->after));
    char *names = format_file(&target->after, notes, call->config, call->project, target->path);

    formatted.after = target->after;
    if (names) {
        buf_printf(notes, "\n%s then reformatted %s\n", names, target->name);
        /* The report on an edit shows its lines as they are now; that on a whole file does not. */
        if (target->known)
            target_show_changes(notes, &formatted, MAX_FORMATTED_LINES);
        buf_set_len(notes, notes->len - 1);
    }
    buf_release(&formatted.before);
    free(names);
}

static int plan_and_save(struct call *call, struct error *err)
{
    /* Sessions of one process must not slip a write between another's check and its save. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int rc;

    pthread_mutex_lock(&lock);
    rc = run_plan(call, err);
    if (rc == 0)
        rc = call->cancelled ? error_set(err, "Interrupted; nothing was written.")
                             : save_targets(call->state, err);
    pthread_mutex_unlock(&lock);
    return rc;
}

static void change_work(void *arg)
{
    struct call *call = arg;
    struct change *change = call->state;
    /* A formatter runs the project's code, and would do so outside a role's sandbox. */
    bool formats = json_get(call->config->values, "formatter") && !call->policy->fences;

    if (plan_and_save(call, &change->err) < 0)
        return;
    VEC_EACH (each, change->targets) {
        struct target *target = *each;

        if (formats && was_written(target) && !call->cancelled)
            format_target(&change->out, call, target);
        if (was_written(target) && (target->readable == ACTION_ALLOW ||
                                    (target->readable == ACTION_ASK && target->sighting.seen)))
            strv_add(&change->written, target->path);
        if (target->exists &&
            (target->known || target_is_current(target->origin ? target->origin : target)))
            call_saw_file(call, target->path, textfile_hash(0, buf_slice(&target->after)), 0, 0);
    }
    char *report = change->report(call, change);

    buf_splice(&change->out, 0, 0, slice_of(report));
    free(report);
}

static void on_diagnostics(void *arg, const json *answer, const char *trouble)
{
    struct call *call = arg;
    struct change *change = call->state;

    change->query = NULL;
    diagnostics_add(&change->out, call, answer, &change->written);
    if (trouble && !call->cancelled)
        buf_printf(&change->out, "\n(Not checked by language server %s)", trouble);
    call_succeed(call, buf_detach(&change->out));
}

static void change_done(void *arg)
{
    struct call *call = arg;
    struct change *change = call->state;

    if (change->err.message) {
        call_fail(call, "%s", change->err.message);
        return;
    }
    if (!call->cancelled)
        change->query =
            lsp_diagnose(call->config, call->project, &change->written, on_diagnostics, call);
    if (!change->query)
        call_succeed(call, buf_detach(&change->out));
}

void change_run(struct call *call)
{
    take_sightings(call);
    worker_submit(change_work, change_done, call);
}

void change_cancel(struct call *call)
{
    struct change *change = call->state;

    if (change->query)
        lsp_hurry(change->query);
}

void change_release(struct call *call)
{
    struct change *change = call->state;

    if (!change)
        return;
    VEC_EACH (target, change->targets) {
        buf_release(&(*target)->before);
        buf_release(&(*target)->after);
        free((*target)->path);
        free(*target);
    }
    free(change->targets.at);
    buf_release(&change->out);
    error_release(&change->err);
    strv_release(&change->written);
    free(change);
}
