#include "cockpit/engine.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "cockpit/agents.h"
#include "cockpit/settings.h"
#include "cockpit/slots.h"
#include "cockpit/tracker.h"
#include "project/repo.h"
#include "session/bus.h"

enum { LOCK_TRIES = 5, LOCK_PAUSE_US = 2000 };

/* Looks for a project's todo issues. The file running/ID says that it does. */
struct poller {
    char *project_id;
    struct timer *timer;
    bool running, asking, ask_again;
    char *error;
};

static char *own_url;
static bool running, stopped;
static struct timer *announcer;
static struct map pollers;

static void announce(void *arg)
{
    (void)arg;
    bus_publish(NULL, "cockpit.updated", engine_state());
}

void engine_changed(void)
{
    if (running && !timer_pending(announcer))
        timer_start(announcer, 0);
}

static void conclude_poll(struct poller *poller, const json *project, const char *error)
{
    int64_t pause_ms = (int64_t)(1000 * json_num(project, "own.worktree.poll_seconds", 15));

    if (!str_is(poller->error, error))
        engine_changed();
    str_set(&poller->error, error);
    if (poller->running)
        timer_start(poller->timer,
                    poller->ask_again
                        ? 0
                        : MAX_OF(pause_ms, errands_pause_ms(json_str(project, "tracker"))));
    poller->asking = poller->ask_again = false;
}

static void on_issues(void *arg, const json *issues, const struct error *failure)
{
    struct poller *poller = arg;
    struct error err = {0};
    const json *project = settings_tracked_project(poller->project_id, &err);

    if (project && poller->running && !failure)
        slots_fill(project, issues);
    conclude_poll(poller, project, failure ? failure->message : err.message);
    error_release(&err);
}

static void poll_project(void *arg)
{
    struct poller *poller = arg;
    struct error err = {0};

    if (settings_refresh())
        engine_changed();
    const json *project = settings_tracked_project(poller->project_id, &err);

    poller->asking = project && slots_have_room(project);
    if (poller->asking)
        errand_start(project, tracker_issues, json_build("{status:'todo'}"), on_issues, poller);
    else
        conclude_poll(poller, project, err.message);
    error_release(&err);
}

void engine_poll(const char *project_id)
{
    struct poller *poller = map_get(&pollers, project_id);

    if (!running || !poller || !poller->running)
        return;
    poller->ask_again = poller->asking;
    if (!poller->asking)
        timer_start(poller->timer, 0);
}

static void set_poller(const char *project_id, bool on)
{
    struct poller *poller = map_get(&pollers, project_id);

    if (!poller) {
        map_put(&pollers, project_id, poller = xcalloc(1, sizeof(*poller)));
        poller->project_id = xstrdup(project_id);
        poller->timer = timer_new(poll_project, poller);
    }
    poller->running = on;
    str_set(&poller->error, NULL);
    timer_stop(poller->timer);
    engine_poll(project_id);
    engine_changed();
}

int engine_set_running(const char *project_id, bool on, struct error *err)
{
    if (!(on ? settings_tracked_project : settings_project)(project_id, err))
        return -1;
    char *folder = root_path(ROOT_DATA, "cockpit/running"), *path = path_join(folder, project_id);
    int rc = on ? file_replace(path, slice_of(""), 0600, err) : folder_remove(path, err);

    if (rc == 0)
        set_poller(project_id, on);
    free(path);
    free(folder);
    return rc;
}

json *engine_owner(void)
{
    char *folder = root_path(ROOT_DATA, "cockpit"), *path = path_join(folder, "engine.lock");
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *line =
        fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 ? repo_line(folder, "engine.lock") : NULL;
    json *owner = json_parse(slice_of(line), NULL);

    if (fd >= 0)
        close(fd);
    free(line);
    free(path);
    free(folder);
    return owner;
}

static int sign_lock(int fd)
{
    json *owner = json_build("{pid:i, url:s}", (int)getpid(), own_url);
    char *text = json_text(owner);
    int rc = ftruncate(fd, 0) < 0 ? -1 : fd_write_all(fd, slice_of(text));

    free(text);
    json_free(owner);
    return rc;
}

/* Someone in engine_owner holds the lock for an instant. */
static bool lock_patiently(int fd)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            return true;
        usleep(LOCK_PAUSE_US);
    }
    return false;
}

/* The descriptor stays open, so the lock ends with the process. */
static int take_lock(struct error *err)
{
    char *folder = root_path(ROOT_DATA, "cockpit"), *path = path_join(folder, "engine.lock");
    int rc = folder_make(folder, 0700, err);
    int fd = rc == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

    if (fd >= 0 && !lock_patiently(fd)) {
        json *owner = engine_owner();

        rc = error_set_kind(err, ERROR_BUSY, "the cockpit runs in another server, at %s",
                            json_str_or(owner, "url", "an unknown address"));
        json_free(owner);
    } else if (rc == 0 && (fd < 0 || sign_lock(fd) < 0)) {
        rc = error_errno(err, "cannot write %s", path);
    }
    if (rc < 0 && fd >= 0)
        close(fd);
    free(path);
    free(folder);
    return rc;
}

static void resume(void)
{
    char *scratch = root_path(ROOT_DATA, "cockpit/scratch");
    char *folder = root_path(ROOT_DATA, "cockpit/running");
    struct strv ids = {0};

    running = true;
    announcer = timer_new(announce, NULL);
    folder_remove(scratch, NULL);
    agents_watch();
    slots_resume();
    folder_list(&ids, folder, NULL);
    VEC_EACH (id, ids)
        if (settings_project(*id, NULL))
            set_poller(*id, true);
    strv_release(&ids);
    free(folder);
    free(scratch);
}

int engine_enter(struct error *err)
{
    if (!own_url || stopped)
        return error_set_kind(err, ERROR_BUSY,
                              "the cockpit runs only in a server; start one with `%s cockpit`",
                              identity()->name);
    if (settings_refresh())
        engine_changed();
    if (running)
        return 0;
    if (take_lock(err) < 0)
        return -1;
    resume();
    return 0;
}

void engine_offer(const char *url)
{
    struct error err = {0};

    str_set(&own_url, url);
    settings_refresh();
    if (settings_exist() && engine_enter(&err) < 0)
        log_line(LOG_INFO, "%s", err.message);
    error_release(&err);
}

void engine_stop(void)
{
    stopped = true;
    if (!running)
        return;
    running = false;
    timer_stop(announcer);
    MAP_EACH (entry, &pollers)
        timer_stop(((struct poller *)entry->value)->timer);
    agents_unwatch();
    errands_stop();
}

bool engine_is_running(void)
{
    return running;
}

json *engine_project(const json *project)
{
    const struct poller *poller = map_get(&pollers, json_str(project, "id"));
    json *shown = json_copy(project);

    json_set(shown, "own", NULL);
    json_set_bool(shown, "running", poller && poller->running);
    if (poller && poller->error)
        json_set_str(shown, "error", poller->error);
    return shown;
}

json *engine_state(void)
{
    json *projects = json_array(), *trackers = json_array();
    json *warnings = json_copy(json_get(settings(), "warnings"));

    agents_settle();
    slots_add_warnings(warnings);
    JSON_EACH (project, json_get(settings(), "projects"))
        json_append(projects, engine_project(project));
    JSON_EACH (tracker, json_get(settings(), "trackers")) {
        json *shown = json_build("{name:s, type:s, url:s}", json_key(tracker),
                                 json_str(tracker, "type"), json_str(tracker, "url"));

        errands_describe(shown, json_key(tracker));
        json_append(trackers, shown);
    }
    return json_build(
        "{projects:o, agents:o, slots:o, trackers:o, warnings:o, terminal:c, notification:c}",
        projects, agents_describe(), slots_list(), trackers, warnings,
        json_get(settings(), "terminal"), json_get(settings(), "notification"));
}
