/* File completion. A directory's list is made when it is first asked for, and is stale once it is
 * many times older than its making took; nothing is watched. So a small project is listed afresh
 * for each key, and a large one answers from the old list while a new one is made. */
#include "api/job.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/worker.h"
#include "project/finder.h"
#include "session/instance.h"

enum {
    KEPT_DIRECTORIES = 4,
    QUICK_MS = 15,
    FRESH_FACTOR = 20,
    MAX_LIMIT = 1000,
};

/* Counted, since queries on workers may outlast its replacement. */
struct listing {
    struct finder *finder;
    int holders;
    int64_t made_ms, took_ms;
};

struct query {
    struct api_request *request;
    json *(*shape)(const struct project *project, const struct strv *paths);
    unsigned kinds;
    size_t limit;
    struct listing *listing;
    struct strv paths;
};

struct directory {
    char *path;
    struct listing *listing;
    /* While a new listing is being made: */
    struct instance *instance;
    struct listing *next;
    struct error err;
    VEC(struct query *) waiting;
};

/* The most recently used comes last. */
static VEC(struct directory *) directories;

static void listing_drop(struct listing *listing)
{
    if (!listing || --listing->holders > 0)
        return;
    finder_free(listing->finder);
    free(listing);
}

static void query_work(void *arg)
{
    struct query *query = arg;

    finder_query(&query->paths, query->listing->finder, json_str(query->request->query, "query"),
                 query->kinds, query->limit);
}

static void query_done(void *arg)
{
    struct query *query = arg;
    const char *gap = finder_gap(query->listing->finder);

    if (gap)
        api_mark_partial(query->request, gap);
    api_reply(query->request, query->shape(api_project(query->request), &query->paths));
    listing_drop(query->listing);
    strv_release(&query->paths);
    free(query);
}

static void query_start(struct query *query, struct listing *listing)
{
    query->listing = listing;
    listing->holders++;
    worker_submit(query_work, query_done, query);
}

static void refresh_work(void *arg)
{
    struct directory *directory = arg;
    int64_t started_ms = clock_steady_ms();
    struct finder *finder = finder_new(directory->instance->project, &directory->err);

    if (!finder)
        return;

    int64_t now_ms = clock_steady_ms();
    directory->next = xmalloc(sizeof *directory->next);
    *directory->next = (struct listing){finder, 1, now_ms, now_ms - started_ms};
}

static void refresh_done(void *arg)
{
    struct directory *directory = arg;
    struct directory ended = *directory;

    *directory = (struct directory){ended.path, ended.next};
    VEC_EACH (query, ended.waiting) {
        if (ended.next) {
            query_start(*query, ended.next);
        } else {
            api_refuse((*query)->request, 500, "%s", ended.err.message);
            free(*query);
        }
    }
    free(ended.waiting.at);
    error_release(&ended.err);
    listing_drop(ended.listing);
    instance_drop(ended.instance);
}

static void forget_oldest(void)
{
    for (size_t i = 0; directories.len >= KEPT_DIRECTORIES && i < directories.len;) {
        struct directory *directory = directories.at[i];
        if (directory->instance) {
            i++;
            continue;
        }
        VEC_REMOVE(directories, i);
        listing_drop(directory->listing);
        free(directory->path);
        free(directory);
    }
}

static struct directory *directory_for(const char *path)
{
    struct directory *directory = NULL;

    for (size_t i = 0; !directory && i < directories.len; i++) {
        if (str_is(directories.at[i]->path, path)) {
            directory = directories.at[i];
            VEC_REMOVE(directories, i);
        }
    }
    if (!directory) {
        forget_oldest();
        directory = xcalloc(1, sizeof *directory);
        directory->path = xstrdup(path);
    }
    return *VEC_PUSH(directories) = directory;
}

static void answer(struct query *query)
{
    struct directory *directory = directory_for(api_project(query->request)->directory);
    struct listing *listing = directory->listing;
    bool waits = !listing || listing->took_ms < QUICK_MS;

    if (!directory->instance &&
        (waits || clock_steady_ms() - listing->made_ms > FRESH_FACTOR * listing->took_ms)) {
        directory->instance = instance_hold(query->request->instance);
        worker_submit(refresh_work, refresh_done, directory);
    }
    if (waits)
        *VEC_PUSH(directory->waiting) = query;
    else
        query_start(query, listing);
}

static void find(struct api_request *request, int64_t usual_limit,
                 json *(*shape)(const struct project *project, const struct strv *paths))
{
    const char *type = json_str(request->query, "type");
    int64_t limit = api_query_int(request, "limit", usual_limit);
    unsigned kinds =
        json_is(request->query, "dirs", "false") ? FIND_FILES : FIND_FILES | FIND_FOLDERS;

    if (type)
        kinds = str_is(type, "file") ? FIND_FILES : str_is(type, "directory") ? FIND_FOLDERS : 0;
    if (!json_str(request->query, "query")) {
        api_refuse(request, 400, "the query parameter \"query\" is missing");
    } else if (!kinds) {
        api_refuse(request, 400, "type must be file or directory");
    } else if (limit < 1 || limit > MAX_LIMIT) {
        api_refuse(request, 400, "limit must be from 1 to %d", MAX_LIMIT);
    } else {
        struct query *query = xmalloc(sizeof *query);
        *query = (struct query){request, shape, kinds, (size_t)limit};
        answer(query);
    }
}

static json *as_paths(const struct project *project, const struct strv *paths)
{
    (void)project;
    return json_strings(paths);
}

static json *as_entries(const struct project *project, const struct strv *paths)
{
    json *entries = json_array();

    for (size_t i = 0; i < paths->len; i++)
        json_append(entries, json_build("{path:s, type:s}", paths->at[i],
                                        str_ends(paths->at[i], "/") ? "directory" : "file"));
    return json_build("{location:{directory:s, project:{id:s, directory:s}}, data:o}",
                      project->directory, project->id, project->root, entries);
}

static void find_paths(struct api_request *request)
{
    find(request, 10, as_paths);
}

static void find_entries(struct api_request *request)
{
    find(request, 50, as_entries);
}

const struct api_route routes_find_file[] = {
    {"GET", "/find/file", find_paths, "The paths that best fit a few letters"},
    {"GET", "/api/fs/find", find_entries, "The files and folders that best fit a few letters"},
    {0},
};
