/* A skill's files are held until all have come, so that a failure leaves its old copy whole. */
#include "config/skill_index.h"

#include <sys/stat.h>
#include <time.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#define RECORD ".entry.json"

enum {
    WAIT_MS = 10000,
    INDEX_TIMEOUT_MS = 5000,
    FILE_TIMEOUT_MS = 30000,
    MAX_FILE_BYTES = 4 << 20,
    MAX_FILES = 200, /* of one skill */
    MAX_SKILLS = 1000,
    SKILLS_AT_ONCE = 8,
    UNVERSIONED_SECONDS = 24 * 60 * 60,
};

struct source {
    char *base; /* with no final slash */
    char *folder, *problem;
    json *index;
    const json *next; /* the entry to look at */
    int copying;
};

struct copy {
    struct source *source;
    const json *entry, *file;
    VEC(struct buf) bodies;
};

struct waiter {
    struct timer *timer;
    loop_fn done;
    void *arg;
};

static struct map sources; /* by address */
static size_t unfinished;
static VEC(struct waiter *) waiters;

char *skill_index_folder(const char *url)
{
    char *digest = sha256_hex(slice_of(url)), *name = xasprintf("skills/%.16s", digest);
    char *folder = root_path(ROOT_CACHE, name);

    free(name);
    free(digest);
    return folder;
}

const char *skill_index_problem(const char *url)
{
    const struct source *source = map_get(&sources, url);

    return source ? source->problem : NULL;
}

static void note_problem(struct source *source, const char *subject, const char *why)
{
    char *text = xasprintf("%s: %s", subject, why);

    if (!source->problem)
        source->problem = text_one_line(text, 300);
    free(text);
}

/* Whether the reply is the file; if not, the source's problem says why. */
static bool accept_reply(struct source *source, const char *subject, const struct http_reply *reply)
{
    char *status = xasprintf("the server answered %d", reply->status);
    bool good = !reply->failure && reply->status == 200;

    if (!good)
        note_problem(source, subject, reply->failure ? reply->failure : status);
    free(status);
    return good;
}

static bool stays_below(const char *path)
{
    struct slice rest = slice_of(path), step;

    while (slice_split(&rest, '/', &step))
        if (!step.len || slice_is(step, ".") || slice_is(step, ".."))
            return false;
    return !str_blank(path);
}

static const char *entry_fault(const json *entry)
{
    const char *name = json_str(entry, "name");
    bool has_text = false;

    if (!stays_below(name) || strchr(name, '/'))
        return "its name is not that of a folder";
    JSON_EACH (file, json_get(entry, "files")) {
        if (!stays_below(json_str(file, NULL)))
            return "a file of it lies outside its folder";
        has_text |= json_is(file, NULL, "SKILL.md");
    }
    if (json_count(json_get(entry, "files")) > MAX_FILES)
        return "it has over 200 files";
    return has_text ? NULL : "it has no SKILL.md";
}

static bool is_current(const struct source *source, const json *entry)
{
    char *path = xasprintf("%s/%s/" RECORD, source->folder, json_str(entry, "name"));
    char *listed = json_text(entry);
    struct buf kept = {0};
    struct stat info;
    bool current = stat(path, &info) == 0 && file_read(&kept, path, MAX_FILE_BYTES, NULL) == 0 &&
                   str_is(kept.data, listed) &&
                   (json_get(entry, "version") || time(NULL) - info.st_mtime < UNVERSIONED_SECONDS);

    buf_release(&kept);
    free(listed);
    free(path);
    return current;
}

static int save_file(const char *folder, const char *name, struct slice bytes, struct error *err)
{
    char *path = path_join(folder, name);
    int rc = file_replace(path, bytes, slice_starts(bytes, "#!") ? 0755 : 0644, err);

    free(path);
    return rc;
}

static void save(const struct copy *copy)
{
    const char *name = json_str(copy->entry, "name");
    char *folder = path_join(copy->source->folder, name), *listed = json_text(copy->entry);
    const struct buf *body = copy->bodies.at;
    struct error err = {0};
    int rc = folder_remove(folder, &err);

    JSON_EACH (file, json_get(copy->entry, "files"))
        rc = rc < 0 ? rc : save_file(folder, json_str(file, NULL), buf_slice(body++), &err);
    if (rc < 0 || save_file(folder, RECORD, slice_of(listed), &err) < 0)
        note_problem(copy->source, name, err.message);
    error_release(&err);
    free(listed);
    free(folder);
}

static void advance(struct source *source);
static void fetch_file(struct copy *copy);

static void on_file(void *arg, struct http_reply *reply)
{
    struct copy *copy = arg;
    struct source *source = copy->source;

    if (accept_reply(source, json_str(copy->entry, "name"), reply)) {
        *VEC_PUSH(copy->bodies) = reply->body;
        reply->body = (struct buf){0};
        if ((copy->file = json_next(copy->file))) {
            fetch_file(copy);
            return;
        }
        save(copy);
    }
    VEC_EACH (body, copy->bodies)
        buf_release(body);
    free(copy->bodies.at);
    free(copy);
    source->copying--;
    advance(source);
}

static void fetch_file(struct copy *copy)
{
    struct buf url = {0};

    buf_printf(&url, "%s/", copy->source->base);
    url_encode(&url, json_str(copy->entry, "name"), "");
    buf_add_char(&url, '/');
    url_encode(&url, json_str(copy->file, NULL), "/");
    http_fetch(&(struct http_spec){.url = url.data,
                                   .timeout_ms = FILE_TIMEOUT_MS,
                                   .follow_redirects = true},
               MAX_FILE_BYTES, on_file, copy);
    buf_release(&url);
}

static void advance(struct source *source)
{
    for (; source->next && source->copying < SKILLS_AT_ONCE;
         source->next = json_next(source->next)) {
        const json *entry = source->next;
        const char *fault = entry_fault(entry);

        if (fault) {
            note_problem(source, json_str_or(entry, "name", "a skill"), fault);
        } else if (!is_current(source, entry)) {
            struct copy *copy = xmalloc(sizeof(*copy));

            *copy = (struct copy){source, entry, json_first(json_get(entry, "files"))};
            source->copying++;
            fetch_file(copy);
        }
    }
    if (source->copying)
        return;
    json_free(source->index);
    source->index = NULL;
    if (!--unfinished)
        VEC_EACH (waiter, waiters)
            timer_start((*waiter)->timer, 0);
}

static void remove_unlisted(const struct source *source, const json *entries)
{
    struct strv names = {0};

    folder_list(&names, source->folder, NULL);
    for (size_t i = 0; i < names.len; i++) {
        char *path = path_join(source->folder, names.at[i]);
        bool listed = false;

        JSON_EACH (entry, entries)
            listed |= json_is(entry, "name", names.at[i]);
        if (!listed)
            folder_remove(path, NULL);
        free(path);
    }
    strv_release(&names);
}

static void on_index(void *arg, struct http_reply *reply)
{
    struct source *source = arg;

    if (accept_reply(source, "index.json", reply))
        source->index = json_parse(buf_slice(&reply->body), NULL);
    const json *entries = json_get(source->index, "skills");

    if (json_kind(entries) != JSON_ARRAY || json_count(entries) > MAX_SKILLS) {
        note_problem(source, "index.json", "it has no list \"skills\" of up to 1,000 entries");
    } else {
        remove_unlisted(source, entries);
        source->next = json_first(entries);
    }
    advance(source);
}

static void start_source(const char *url)
{
    struct source *source = xmalloc(sizeof(*source));

    *source =
        (struct source){xstrndup(url, strlen(url) - str_ends(url, "/")), skill_index_folder(url)};
    char *address = xasprintf("%s/index.json", source->base);

    map_put(&sources, url, source);
    unfinished++;
    http_fetch(&(struct http_spec){.url = address,
                                   .timeout_ms = INDEX_TIMEOUT_MS,
                                   .follow_redirects = true},
               MAX_FILE_BYTES, on_index, source);
    free(address);
}

static void wake(void *arg)
{
    struct waiter waiter = *(struct waiter *)arg;

    for (size_t i = waiters.len; i--;)
        if (waiters.at[i] == arg)
            VEC_REMOVE(waiters, i);
    timer_free(waiter.timer);
    free(arg);
    waiter.done(waiter.arg);
}

void skill_index_update(const struct config *config, loop_fn done, void *arg)
{
    const json *urls = json_at(config->values, "skills.urls");

    JSON_EACH (url, urls)
        if (!map_get(&sources, json_str_or(url, NULL, "")))
            start_source(json_str_or(url, NULL, ""));
    if (!json_first(urls) || !unfinished) {
        done(arg);
        return;
    }
    struct waiter *waiter = xmalloc(sizeof(*waiter));

    *waiter = (struct waiter){timer_new(wake, waiter), done, arg};
    *VEC_PUSH(waiters) = waiter;
    timer_start(waiter->timer, WAIT_MS);
}

void skill_index_hurry(const void *arg)
{
    VEC_EACH (waiter, waiters)
        if ((*waiter)->arg == arg)
            timer_start((*waiter)->timer, 0);
}
