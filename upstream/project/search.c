/* The best hits so far are kept in order, one more than were asked for. Once that list is full,
 * whatever sorts after its last path is not even opened. */
#include "project/search.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/locked.h"
#include "base/path.h"
#include "base/text.h"
#include "project/scan.h"

enum { MAX_COSTLY_FILES = 3 };

enum gap { GAP_WITHHELD, GAP_UNREADABLE, GAP_LONG_LINE, GAP_COSTLY, GAP_KINDS };

struct search;

struct seat {
    _Alignas(WALK_CACHE_LINE_BYTES) struct search *search;
    struct scanner scanner;
    const char *path;
    bool path_checked;
};

struct search {
    struct seat seats[WALK_MAX_THREADS];
    const struct search_spec *spec;
    struct search_result *result;
    struct walk walk;
    pthread_mutex_t lock; /* over `result` and `gaps` */
    atomic_bool full, given_up;
    struct {
        size_t files;
        char *first;
    } gaps[GAP_KINDS];
};

static void hit_release(struct hit *hit)
{
    free(hit->path);
    free(hit->text);
}

static bool is_past_last_hit(struct search *search, const char *path)
{
    if (!search->full)
        return false;
    pthread_mutex_lock(&search->lock);
    bool past = strcmp(path, search->result->hits.at[search->spec->max_hits].path) > 0;
    pthread_mutex_unlock(&search->lock);
    return past;
}

/* Takes the hit, and says whether a later one from the same file could still be kept. */
static bool add_hit(struct search *search, struct hit hit)
{
    __typeof__(search->result->hits) *hits = &search->result->hits;
    size_t most = search->spec->max_hits;

    pthread_mutex_lock(&search->lock);
    size_t at = hits->len;
    for (VEC_PUSH(*hits); at > 0 && strcmp(hits->at[at - 1].path, hit.path) > 0; at--)
        hits->at[at] = hits->at[at - 1];
    hits->at[at] = hit;
    if (hits->len > most + 1)
        hit_release(&hits->at[--hits->len]);
    search->full = hits->len > most;
    pthread_mutex_unlock(&search->lock);
    return at < most;
}

static void add_gap(struct search *search, enum gap kind, const char *path)
{
    pthread_mutex_lock(&search->lock);
    if (!search->gaps[kind].files++ || strcmp(path, search->gaps[kind].first) < 0)
        str_set(&search->gaps[kind].first, path);
    search->given_up = search->gaps[GAP_COSTLY].files >= MAX_COSTLY_FILES;
    pthread_mutex_unlock(&search->lock);
}

static bool line_found(void *arg, const struct scan_line *line)
{
    struct seat *seat = arg;
    size_t most = seat->search->spec->max_text_bytes, from = 0, to = line->text.len;

    if (!seat->path_checked && project_file_is_secret(seat->path))
        return false;
    seat->path_checked = true;
    if (to > most) {
        size_t match_at = (size_t)(line->match.data - line->text.data);
        if (match_at + MIN_OF(line->match.len, most / 2) > most)
            from = utf8_boundary(line->text, MIN_OF(match_at - most / 4, to - most));
        to = to - from > most + 3 ? utf8_boundary(line->text, from + most) : to;
    }
    return add_hit(seat->search, (struct hit){.path = xstrdup(seat->path),
                                              .line = line->number,
                                              .offset = line->offset + (int64_t)from,
                                              .text = slice_dup(slice_part(line->text, from, to)),
                                              .cut_before = from > 0,
                                              .cut_after = to < line->text.len});
}

static bool is_over(void *arg)
{
    struct search *search = ((struct seat *)arg)->search;

    return search->given_up || walk_is_over(&search->walk);
}

static bool is_withheld(struct search *search, const char *path)
{
    const struct search_spec *spec = search->spec;
    bool withheld = spec->may_read && !spec->may_read(spec->arg, path);

    if (withheld)
        add_gap(search, GAP_WITHHELD, path);
    return withheld;
}

/* `fd` is what opening `path` gave just now. */
static enum scan_end scan_file(struct seat *seat, const char *path, int fd)
{
    /* EBUSY is our own store, which no search shows. */
    enum scan_end end = fd < 0 && errno != ENOENT && errno != EBUSY ? SCAN_UNREADABLE : SCAN_DONE;

    seat->path = path;
    seat->path_checked = false;
    if (fd >= 0)
        end = scanner_run(&seat->scanner, fd);
    if (end == SCAN_UNREADABLE)
        add_gap(seat->search, GAP_UNREADABLE, path);
    else if (end == SCAN_LINE_TOO_LONG || end == SCAN_TOO_COSTLY)
        add_gap(seat->search, end == SCAN_TOO_COSTLY ? GAP_COSTLY : GAP_LONG_LINE, path);
    return end;
}

static bool visit(void *arg, const struct walk_entry *entry)
{
    struct search *search = arg;
    const struct search_spec *spec = search->spec;

    if (search->given_up || is_past_last_hit(search, entry->path))
        return false;
    if (entry->kind == WALK_FOLDER)
        return glob_may_pick_below(spec->glob, entry->relative);
    if (!glob_picks(spec->glob, entry->relative))
        return false;
    if (!spec->regex)
        add_hit(search, (struct hit){xstrdup(entry->path)});
    else if (entry->kind == WALK_FILE && !is_withheld(search, entry->path))
        scan_file(&search->seats[entry->thread], entry->path, walk_open(entry));
    return false;
}

static int search_one_file(struct search *search, struct error *err)
{
    const char *path = search->spec->path;
    struct seat *seat = &search->seats[0];
    int fd = guarded_open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0)
        return error_errno(err, "cannot search %s", path);
    seat->scanner.reads_to_end = true;

    enum scan_end end = scan_file(seat, path, fd);
    close(fd);
    if (end == SCAN_BINARY && !search->result->hits.len)
        return error_set_kind(err, ERROR_INVALID, "cannot search %s: it is a binary file", path);
    return 0;
}

static int search_path(struct search *search, struct error *err)
{
    const struct search_spec *spec = search->spec;
    struct stat info;

    if (stat(spec->path, &info) < 0)
        return error_errno(err, "cannot search %s", spec->path);
    if (S_ISDIR(info.st_mode))
        return walk_run(&search->walk, err);
    if (!spec->regex || !S_ISREG(info.st_mode))
        return error_set_kind(err, ERROR_INVALID, "cannot search %s: it is not a %s", spec->path,
                              spec->regex ? "regular file or a folder" : "folder");

    return is_withheld(search, spec->path) ? 0 : search_one_file(search, err);
}

static void describe_gap(struct search *search, enum gap kind, const char *why)
{
    size_t files = search->gaps[kind].files;
    struct buf text = {0};

    if (!files)
        return;
    buf_printf(&text, "Skipped %s",
               path_shorten(search->spec->project->directory, search->gaps[kind].first));
    if (files > 1)
        buf_printf(&text, " and %zu more", files - 1);
    buf_printf(&text, ": %s.", why);
    strv_take(&search->result->gaps, buf_detach(&text));
}

static void describe_gaps(struct search *search)
{
    struct search_result *result = search->result;
    char *reason = walk_stop_reason(&search->walk);
    size_t unreadable = search->walk.unreadable;

    if (reason)
        strv_take(&result->gaps, xasprintf("The search %s; give a narrower path.", reason));
    free(reason);
    describe_gap(search, GAP_COSTLY,
                 "the pattern backtracks too much there; avoid nested or repeated * and +");
    if (search->given_up)
        strv_add(&result->gaps, "The search was given up.");
    /* A full list is known to be partial, and what else was met on the way is a matter of timing.
     */
    if (result->more)
        return;
    describe_gap(search, GAP_WITHHELD, "reading needs permission");
    describe_gap(search, GAP_UNREADABLE, "cannot be read");
    describe_gap(search, GAP_LONG_LINE, "a line is longer than 64 MB");
    _Static_assert(SCAN_MAX_LINE_MB == 64, "the message names the limit");
    if (unreadable)
        strv_take(&result->gaps, xasprintf("Skipped %zu unreadable folder%s.", unreadable,
                                           unreadable > 1 ? "s" : ""));
}

int search_run(struct search_result *out, const struct search_spec *spec, struct error *err)
{
    struct search search = {
        .spec = spec,
        .result = out,
        .walk = {spec->project, spec->path, spec->cancelled, visit, &search,
                 .started_ms = clock_steady_ms()},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };

    *out = (struct search_result){0};
    for (struct seat *seat = search.seats; seat < search.seats + WALK_MAX_THREADS; seat++)
        *seat = (struct seat){&search, {spec->regex, line_found, is_over, seat}};

    int rc = search_path(&search, err);
    if (search.walk.end == WALK_CANCELLED)
        rc = error_set(err, "The search was cancelled.");
    out->some_ignored = search.walk.ignored > 0;
    out->more = search.full;
    if (out->more)
        hit_release(&out->hits.at[--out->hits.len]);
    if (rc == 0)
        describe_gaps(&search);
    for (size_t i = 0; i < WALK_MAX_THREADS; i++)
        scanner_release(&search.seats[i].scanner);
    for (size_t i = 0; i < GAP_KINDS; i++)
        free(search.gaps[i].first);
    pthread_mutex_destroy(&search.lock);
    return rc;
}

void search_result_release(struct search_result *result)
{
    VEC_EACH (hit, result->hits)
        hit_release(hit);
    free(result->hits.at);
    strv_release(&result->gaps);
}
