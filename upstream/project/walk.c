/* Threads share one stack of jobs. A job is a folder to list, or a share of a large listing, so
 * that a flat folder is spread out too. Taking the smallest name first lets a visitor that wants
 * only the first paths in order refuse most folders.
 *
 * Reading many small files is nearly all kernel time. On Linux each thread therefore takes an empty
 * descriptor table of its own, which needs no locking and lets one call close a run of files. */
#include "project/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/locked.h"
#include "base/path.h"
#include "base/text.h"
#include "project/ignore.h"

enum { SHARE_ENTRIES = 256, ENTRIES_PER_CLOCK_CHECK = 16, MAX_OPEN_FILES = 48, LEFT_OUT = -1 };

struct job {
    char *folder;
    struct ignore *ignore;
    bool rules_loaded;  /* `ignore` is the folder's own, not its parent's */
    struct buf listing; /* a share: for each entry its kind, its name and a NUL */
};

struct crew;

struct walk_member {
    _Alignas(WALK_CACHE_LINE_BYTES) struct crew *crew;
    pthread_t thread;
    struct buf path;
    bool started, own_table;
    int folder_fd;
    int first_fd, open_files; /* the files opened for visits have consecutive numbers */
};

struct crew {
    struct walk *walk;
    size_t folder_len;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VEC(struct job) jobs;
    size_t busy, size, max_size;
    struct walk_member members[WALK_MAX_THREADS];
};

static void *serve(void *arg);

/* ThreadSanitizer knows one table only, and takes equal numbers in two threads for a race. */
static bool close_from(int first, bool in_own_table)
{
#if defined(SYS_close_range) && !defined(THREAD_SANITIZER)
    enum { UNSHARE = 2 };
    return syscall(SYS_close_range, first, ~0U, in_own_table ? UNSHARE : 0) == 0;
#else
    (void)first, (void)in_own_table;
    return false;
#endif
}

static void close_files(struct walk_member *member)
{
    if (member->open_files && !(member->own_table && close_from(member->first_fd, false)))
        close(member->first_fd);
    member->open_files = 0;
}

int walk_open(const struct walk_entry *entry)
{
    struct walk_member *member = entry->member;

    if (member->open_files >= (member->own_table ? MAX_OPEN_FILES : 1))
        close_files(member);

    /* The flags matter if something else has taken the file's place since it was listed. */
    int fd = guarded_openat(member->folder_fd, entry->name, entry->path,
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0 && !member->open_files++)
        member->first_fd = fd;
    return fd;
}

int walk_stat(const struct walk_entry *entry, struct stat *info)
{
    return fstatat(entry->member->folder_fd, entry->name, info, AT_SYMLINK_NOFOLLOW);
}

static void *run_thread(void *arg)
{
    struct walk_member *member = arg;

    member->own_table = close_from(STDERR_FILENO + 1, true);
    return serve(member);
}

static void stop(struct walk *walk, enum walk_end end)
{
    enum walk_end running = WALK_COMPLETE;

    atomic_compare_exchange_strong(&walk->end, &running, end);
}

bool walk_is_over(struct walk *walk)
{
    int64_t max_ms = walk->project->limits.max_ms;

    if (walk->cancelled && *walk->cancelled)
        walk->end = WALK_CANCELLED;
    else if (max_ms && clock_steady_ms() - walk->started_ms > max_ms)
        stop(walk, WALK_TOO_SLOW);
    return walk->end == WALK_CANCELLED || walk->end == WALK_TOO_SLOW;
}

/* Takes the jobs, the first of which will be done first. */
static void submit(struct crew *crew, const struct job *jobs, size_t count)
{
    if (!count)
        return;
    pthread_mutex_lock(&crew->lock);
    while (count)
        *VEC_PUSH(crew->jobs) = jobs[--count];
    while (crew->size < MIN_OF(crew->max_size, crew->busy + crew->jobs.len)) {
        struct walk_member *member = &crew->members[crew->size];
        member->crew = crew;
        member->started = pthread_create(&member->thread, NULL, run_thread, member) == 0;
        if (member->started)
            crew->size++;
        else
            crew->max_size = crew->size;
    }
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

static int kind_of(DIR *dir, const struct dirent *entry)
{
    int type = entry->d_type;
    struct stat info;

    if (type == DT_UNKNOWN && fstatat(dirfd(dir), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(info.st_mode);
    if (type == DT_REG)
        return WALK_FILE;
    return type == DT_DIR ? WALK_FOLDER : type == DT_LNK ? WALK_LINK : LEFT_OUT;
}

/* Fills in the job's listing and rules. */
static void list(struct walk *walk, DIR *dir, struct job *job)
{
    unsigned sources = 0;

    for (size_t count = 1; count % 1024 || !walk_is_over(walk); count++) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        if (!entry) {
            walk->unreadable += errno != 0;
            break;
        }
        const char *name = entry->d_name;
        unsigned source = ignore_source(name);
        int kind = kind_of(dir, entry);
        sources |= source;
        if (kind == LEFT_OUT || source == HAS_GIT ||
            (*name == '.' && (str_is(name, ".") || str_is(name, ".."))))
            continue;
        buf_add_char(&job->listing, (char)kind);
        buf_add(&job->listing, name, strlen(name) + 1);
    }
    if (sources && !job->rules_loaded) {
        struct ignore *own = ignore_enter(job->ignore, job->folder, sources);
        ignore_drop(job->ignore);
        job->ignore = own;
    }
}

/* Keeps the first share of the listing and makes jobs of the others. */
static void share_out(struct crew *crew, struct job *job)
{
    VEC(struct job) shares = {0};
    size_t kept = 0;

    for (size_t at = 0, start = 0; at < job->listing.len; start = at) {
        for (int i = 0; i < SHARE_ENTRIES && at < job->listing.len; i++)
            at += strlen(job->listing.data + at + 1) + 2;
        if (!start) {
            kept = at;
            continue;
        }
        struct job *share = VEC_PUSH(shares);
        *share = (struct job){xstrdup(job->folder), ignore_hold(job->ignore), true};
        buf_add(&share->listing, job->listing.data + start, at - start);
    }
    if (shares.len)
        buf_set_len(&job->listing, kept);
    submit(crew, shares.at, shares.len);
    free(shares.at);
}

static int compare_jobs(const void *a, const void *b)
{
    return strcmp(((const struct job *)a)->folder, ((const struct job *)b)->folder);
}

/* Counts are added once a share, since threads that write one counter for each file slow each
 * other. The limit may so be passed by a few shares; the verdict is exact. */
static void count_share(struct walk *walk, size_t entries, size_t ignored)
{
    size_t max_entries = walk->project->limits.max_entries;

    walk->ignored += ignored;
    if (atomic_fetch_add(&walk->entries, entries) + entries > max_entries && max_entries)
        stop(walk, WALK_TOO_MANY);
}

static void visit_share(struct walk_member *member, const struct job *job)
{
    struct crew *crew = member->crew;
    struct walk *walk = crew->walk;
    struct buf *path = &member->path;
    VEC(struct job) folders = {0};
    size_t entries = 0, ignored = 0,
           folder_len = str_is(job->folder, "/") ? 0 : strlen(job->folder);

    path->len = 0;
    buf_add(path, job->folder, folder_len);
    buf_add_char(path, '/');
    for (size_t at = 0; at < job->listing.len; at += path->len - folder_len + 1) {
        enum walk_kind kind = (enum walk_kind)job->listing.data[at];
        buf_set_len(path, folder_len + 1);
        buf_add_str(path, job->listing.data + at + 1);
        struct walk_entry entry = {.path = path->data,
                                   .relative = path->data + crew->folder_len,
                                   .name = path->data + folder_len + 1,
                                   .member = member,
                                   .kind = kind,
                                   .thread = (unsigned)(member - crew->members)};
        if (job->ignore && ignore_matches(job->ignore, path->data, kind == WALK_FOLDER)) {
            ignored++;
            if (walk->visit_ignored)
                walk->visit_ignored(walk->arg, &entry);
            continue;
        }
        if (++entries % ENTRIES_PER_CLOCK_CHECK == 0 && walk_is_over(walk))
            break;
        if (walk->visit(walk->arg, &entry) && kind == WALK_FOLDER)
            *VEC_PUSH(folders) = (struct job){xstrdup(path->data), ignore_hold(job->ignore)};
    }
    count_share(walk, entries, ignored);
    if (folders.len)
        qsort(folders.at, folders.len, sizeof *folders.at, compare_jobs);
    submit(crew, folders.at, folders.len);
    free(folders.at);
}

static void do_job(struct walk_member *member, struct job *job)
{
    struct walk *walk = member->crew->walk;
    int fd = open(job->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *dir = fd < 0 ? NULL : fdopendir(fd);

    if (!dir) {
        walk->unreadable += errno != ENOENT;
        if (fd >= 0)
            close(fd);
        return;
    }
    if (!job->listing.len) {
        list(walk, dir, job);
        share_out(member->crew, job);
    }
    member->folder_fd = fd;
    visit_share(member, job);
    close_files(member);
    closedir(dir);
}

static void *serve(void *arg)
{
    struct walk_member *member = arg;
    struct crew *crew = member->crew;

    pthread_mutex_lock(&crew->lock);
    while (crew->jobs.len || crew->busy) {
        if (!crew->jobs.len) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        struct job job = crew->jobs.at[--crew->jobs.len];
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        if (crew->walk->end == WALK_COMPLETE && !walk_is_over(crew->walk))
            do_job(member, &job);
        free(job.folder);
        ignore_drop(job.ignore);
        buf_release(&job.listing);
        pthread_mutex_lock(&crew->lock);
        crew->busy--;
    }
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    buf_release(&member->path);
    return NULL;
}

/* A folder whose whole content is ignored, by "build/" followed by a star or by a lone star inside
 * it, is as good as ignored itself: whoever names it wants to see into it. */
static struct ignore *first_rules(const struct walk *walk)
{
    const struct project *project = walk->project;
    bool ignored;
    struct ignore *ignore = ignore_open(walk->folder, project->root, &ignored);
    char *any_name = path_join(walk->folder, "\1");

    if (!str_is(walk->folder, project->root) && ignore_matches(ignore, any_name, true)) {
        ignore_drop(ignore);
        ignore = NULL;
    }
    free(any_name);
    return ignore;
}

int walk_run(struct walk *walk, struct error *err)
{
    if (access(walk->folder, R_OK | X_OK) < 0)
        return error_errno(err, "cannot read %s", walk->folder);

    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    struct crew crew = {
        .walk = walk,
        .folder_len = str_is(walk->folder, "/") ? 1 : strlen(walk->folder) + 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,

        .max_size = (size_t)MIN_OF(MAX_OF(cores, 1), WALK_MAX_THREADS),
        .members = {{&crew}},
    };
    walk->started_ms = clock_steady_ms();
    submit(&crew, &(struct job){xstrdup(walk->folder), first_rules(walk), true}, 1);
    /* The first thread ends only when all work is done, so that no more can be started. */
    if (crew.members[0].started)
        pthread_join(crew.members[0].thread, NULL);
    else
        serve(&crew.members[0]);
    for (size_t i = 1; i < crew.size; i++)
        pthread_join(crew.members[i].thread, NULL);
    free(crew.jobs.at);
    pthread_cond_destroy(&crew.changed);
    pthread_mutex_destroy(&crew.lock);
    return 0;
}

char *walk_stop_reason(const struct walk *walk)
{
    const struct walk_limits *limits = &walk->project->limits;

    if (walk->end == WALK_TOO_MANY)
        return xasprintf("stopped after %zu files and folders", limits->max_entries);
    if (walk->end == WALK_TOO_SLOW)
        return xasprintf("stopped after %g seconds", (double)limits->max_ms / 1000);
    return walk->end == WALK_CANCELLED ? xstrdup("was cancelled") : NULL;
}
