#include "provider/refresh.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/codec.h"
#include "base/file.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/worker.h"
#include "provider/builtin.h"
#include "provider/entry.h"
#include "provider/shape.h"

enum { CATALOG_MAX_BYTES = 64 << 20, FRESH_SECONDS = 24 * 3600, RETRY_SECONDS = 600 };

struct refresh {
    char *source, *path;
    bool from_file;
    int32_t stamp;
    struct http *http;
    struct buf text;
    struct error err;
    void (*done)(void *arg, const char *failure);
    void *arg;
};

static VEC(struct refresh *) downloads;
static char *latest_failure;

static const char *source_file(void)
{
    return env_get("OPENCODE_MODELS_PATH");
}

static char *source_name(void)
{
    const char *url = env_get("OPENCODE_MODELS_URL");

    if (source_file() || str_ends(url, ".json"))
        return xstrdup(source_file() ? source_file() : url);
    return xasprintf("%s%sapi.json", url ? url : "https://models.dev",
                     str_ends(url, "/") ? "" : "/");
}

char *refresh_catalog_path(void)
{
    char *source = source_name();
    char *name = xasprintf("catalog-%08x.db", (unsigned)hash_bytes(slice_of(source)));
    char *path = root_path(ROOT_CACHE, name);

    free(name);
    free(source);
    return path;
}

/* Changes with the source file, and with this program, which shapes what is stored. */
static int32_t wanted_stamp(void)
{
    struct stat info = {0};

    if (source_file())
        stat(source_file(), &info);
    char *facts = xasprintf("%s %lld %lld %lld", identity()->version, (long long)info.st_mtime,
                            (long long)info.st_size, (long long)info.st_ino);
    int32_t stamp = (int32_t)(hash_bytes(slice_of(facts)) & INT32_MAX) | 1;

    free(facts);
    return stamp;
}

bool refresh_source_is_file(void)
{
    return source_file() != NULL;
}

bool refresh_file_changed(struct catalog *catalog)
{
    return catalog_stamp(catalog) != wanted_stamp();
}

bool refresh_may_fetch(void)
{
    return !source_file() && !env_is_on(env_get("OPENCODE_DISABLE_MODELS_FETCH"));
}

static bool changed_within(const char *path, time_t seconds)
{
    struct stat info;

    return stat(path, &info) == 0 && labs((long)(time(NULL) - info.st_mtime)) < seconds;
}

/* Of many processes that start at once, or one after another while offline, only one tries. */
static bool claim_attempt(const char *path)
{
    char *folder = path_parent(path), *mark = xasprintf("%s.tried", path);
    int fd = -1;

    if (!changed_within(mark, RETRY_SECONDS) && folder_make(folder, 0700, NULL) == 0) {
        if (file_exists(mark) && !changed_within(mark, RETRY_SECONDS))
            unlink(mark);
        fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (fd >= 0)
        close(fd);
    free(mark);
    free(folder);
    return fd >= 0;
}

static char *own_program(void)
{
#ifdef __APPLE__
    char path[PATH_MAX];

    return _NSGetExecutablePath(path, &(uint32_t){sizeof(path)}) == 0 ? realpath(path, NULL) : NULL;
#else
    return realpath("/proc/self/exe", NULL);
#endif
}

static void start_detached(const char *program)
{
    /* The shell leaves at once, so the refresh is nobody's child and holds none of our pipes. */
    const char *argv[] = {"/bin/sh", "-c", "nice \"$0\" models --refresh --quiet >/dev/null 2>&1 &",
                          program, NULL};
    const char *env[] = {"OPENCODE_DISABLE_MODELS_FETCH=1", NULL};
    struct process_capture capture = {.max_bytes = 4096, .timeout_ms = 1000};
    struct error err = {0};

    if (process_run(&(struct process_spec){argv, "/", env}, &capture, &err) < 0)
        log_line(LOG_WARN, "cannot refresh the model catalog: %s", err.message);
    error_release(&err);
    buf_release(&capture.out);
    buf_release(&capture.errors);
}

void refresh_in_background(struct catalog *catalog)
{
    if (!refresh_may_fetch())
        return;
    char *path = refresh_catalog_path(), *program = NULL;
    bool fresh = changed_within(path, FRESH_SECONDS) && catalog_stamp(catalog) == wanted_stamp();

    if (!fresh && claim_attempt(path))
        program = own_program();
    if (program)
        start_detached(program);
    free(program);
    free(path);
}

/* Keeps only what is read later. A catalog cannot add options or headers, nor move a built-in
 * provider's models elsewhere. */
static char *prepare_provider(const char *id, json *provider)
{
    static const char *const provider_keys[] = {"name", "env", "npm", "api", "models", NULL};
    static const char *const dropped[] = {"description", "experimental", "options", "headers"};
    json *models = json_get(provider, "models");

    for (json *member = json_first(provider), *next; member; member = next) {
        next = json_next(member);
        if (!str_among(json_key(member), provider_keys))
            json_free(json_detach(provider, member));
    }
    JSON_EACH (entry, models) {
        for (size_t i = 0; i < ARRAY_LEN(dropped); i++)
            json_set(entry, dropped[i], NULL);
        if (str_among(id, builtin_ids))
            json_set(entry, "provider", NULL);
    }
    json_set_str(provider, "default", json_key(entry_best(provider, models)));
    return shape_models(id, provider, models);
}

static void import(void *arg)
{
    struct refresh *refresh = arg;

    if (!refresh->from_file ||
        file_read(&refresh->text, refresh->source, CATALOG_MAX_BYTES, &refresh->err) == 0)
        catalog_import(refresh->path, buf_slice(&refresh->text), refresh->stamp, prepare_provider,
                       &refresh->err);
}

static void conclude(void *arg)
{
    struct refresh *refresh = arg;

    if (refresh->err.message) {
        error_fill_prefix(&refresh->err, "cannot load the model catalog from %s", refresh->source);
        log_line(LOG_WARN, "%s", refresh->err.message);
    }
    str_set(&latest_failure, refresh->err.message);
    buf_release(&refresh->text);
    refresh->done(refresh->arg, refresh->err.message);
    error_release(&refresh->err);
    free(refresh->path);
    free(refresh->source);
    free(refresh);
}

static void on_download(void *arg, struct http_reply *reply)
{
    struct refresh *refresh = arg;

    for (size_t i = 0; i < downloads.len; i++)
        if (downloads.at[i] == refresh)
            VEC_REMOVE(downloads, i);
    if (reply->failure)
        error_fill(&refresh->err, ERROR_FAILED, "%s", reply->failure);
    else if (reply->status != 200)
        error_fill(&refresh->err, ERROR_FAILED, "status %d", reply->status);
    if (refresh->err.message) {
        conclude(refresh);
        return;
    }
    refresh->text = reply->body;
    reply->body = (struct buf){0};
    worker_submit(import, conclude, refresh);
}

void refresh_now(int timeout_ms, void (*done)(void *arg, const char *failure), void *arg)
{
    struct refresh *refresh = xmalloc(sizeof(*refresh));

    *refresh = (struct refresh){.source = source_name(),
                                .path = refresh_catalog_path(),
                                .from_file = source_file() != NULL,
                                .stamp = wanted_stamp(),
                                .done = done,
                                .arg = arg};
    if (refresh->from_file) {
        worker_submit(import, conclude, refresh);
        return;
    }
    struct http_spec spec = {
        .url = refresh->source, .timeout_ms = timeout_ms, .follow_redirects = true};

    refresh->http = http_fetch(&spec, CATALOG_MAX_BYTES, on_download, refresh);
    *VEC_PUSH(downloads) = refresh;
}

const char *refresh_failure(void)
{
    return latest_failure;
}

void refresh_stop(void)
{
    while (downloads.len) {
        http_cancel(downloads.at[0]->http);
        on_download(downloads.at[0], &(struct http_reply){.failure = "the program is ending"});
    }
}
