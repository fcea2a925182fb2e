/* Opening and closing. Three things keep a short run fast and many runs at once safe:
 *
 * - A file is built under another name and renamed into place, by one process at a time. So a file
 *   that exists is whole and has our mark in its header, which is read before SQLite may touch it.
 * - Commits go to the write-ahead log unsynced. They outlive a killed process; after a power loss
 *   the last ones may be missing, but the file is sound.
 * - The log stays at exit unless it is long, since folding it in costs several syncs. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#else
#include <sys/mount.h>
#endif

#include "base/clock.h"
#include "base/console.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "store/connection.h"

#define QUOTE(text) #text
#define AS_TEXT(macro) QUOTE(macro)
#define APPLICATION_ID 0x4F435A44

enum {
    BUSY_TIMEOUT_MS = 30000,
    /* The next process reads the whole log when it starts, so less is left than is run with. */
    LOG_PAGES_RUNNING = 2000,
    LOG_PAGES_LEFT = 400,
};

static const char *const companions[] = {"-wal", "-shm", "-journal"};

bool db_is_network_type(uint32_t type)
{
    static const uint32_t types[] = {
        0x6969,     /* NFS */
        0x517B,     /* SMB */
        0xFE534D42, /* SMB2 */
        0xFF534D42, /* CIFS */
        0x01021997, /* 9P, as for Windows drives under WSL */
        0x65735546, /* FUSE: sshfs, virtiofs, cloud drives */
        0x00C36400, /* Ceph */
        0x5346414F, /* OpenAFS */
        0x6B414653, /* kAFS */
        0x73757245, /* Coda */
        0x0BD00BD0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x01161970, /* GFS2 */
        0x7461636F, /* OCFS2 */
        0x786F4256, /* VirtualBox shared folders */
    };

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (types[i] == type)
            return true;
    return false;
}

static bool may_use_log(const char *path)
{
    const char *forced = env_own("DB_WAL");
    struct statfs info;

    if (env_is_on(forced) || env_is_off(forced))
        return env_is_on(forced);
    if (statfs(path, &info) < 0)
        return false;
#ifdef __linux__
    return !db_is_network_type((uint32_t)info.f_type);
#else
    return info.f_flags & MNT_LOCAL;
#endif
}

static int64_t latest_version(const struct db_spec *spec)
{
    int64_t count = 0;

    while (spec->migrations[count])
        count++;
    return count;
}

static int check_version(const struct db_spec *spec, int64_t version, struct error *err)
{
    if (version <= latest_version(spec))
        return 0;
    return error_set(err, "%s was written by a newer %s (format %lld; this one knows %lld)",
                     spec->path, identity()->name, (long long)version,
                     (long long)latest_version(spec));
}

enum state { STATE_REFUSED = -1, STATE_SOUND, STATE_MISSING, STATE_DAMAGED };

static uint32_t big_endian(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Reads through SQLite's own file object: closing a descriptor of ours would drop the locks of
 * every other connection that this process has to the file. */
static enum state inspect(struct db *db, const struct db_spec *spec, bool *has_log,
                          struct error *err)
{
    unsigned char header[100] = {0};
    sqlite3_file *file = NULL;

    sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    int code = file->pMethods->xRead(file, header, sizeof(header), 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ)
        return error_set(err, "cannot read %s: %s", spec->path, sqlite3_errstr(code));
    if (memcmp(header, "SQLite format 3", 16) != 0)
        return spec->user_named ? error_set(err, "%s is not a database", spec->path)
                                : STATE_DAMAGED;
    if (code != SQLITE_OK)
        return STATE_DAMAGED;
    if (big_endian(header + 68) != APPLICATION_ID)
        return error_set(err, "%s is another program's database; it was left as it is", spec->path);
    *has_log = header[18] == 2;
    return check_version(spec, big_endian(header + 60), err);
}

static int run_migrations(struct db *db, const struct db_spec *spec, struct error *err)
{
    int64_t version = db_get_int(db, err, "PRAGMA user_version", "");

    if (version < 0 || check_version(spec, version, err) < 0)
        return -1;
    for (; spec->migrations[version]; version++)
        if (db_script(db, spec->migrations[version], err) < 0)
            return -1;
    char *sql = xasprintf("PRAGMA user_version = %lld", (long long)version);
    int rc = db_script(db, sql, err);
    free(sql);
    return rc;
}

static int migrate(struct db *db, const struct db_spec *spec, struct error *err)
{
    int64_t version = db_get_int(db, err, "PRAGMA user_version", "");

    if (version == latest_version(spec))
        return 0;
    if (version < 0 || check_version(spec, version, err) < 0 || db_begin(db, err) < 0)
        return -1;
    return db_end(db, run_migrations(db, spec, err), err);
}

static int on_commit(void *arg, sqlite3 *sqlite, const char *name, int pages)
{
    struct db *db = arg;

    db->log_pages = pages;
    if (pages >= LOG_PAGES_RUNNING)
        sqlite3_wal_checkpoint(sqlite, name);
    return SQLITE_OK;
}

static int attach(struct db *db, const char *path, struct error *err)
{
    /* Counting takes a lock at every allocation. Once SQLite has started, this is refused. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sqlite3_open_v2(path, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return db_fail(db, err);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    sqlite3_wal_hook(db->sqlite, on_commit, db);
    return 0;
}

static void detach(struct db *db)
{
    VEC_EACH (cached, db->cache)
        sqlite3_finalize(cached->statement);
    free(db->cache.at);
    sqlite3_close(db->sqlite);
    *db = (struct db){.path = db->path};
}

static int configure(struct db *db, bool has_log, struct error *err)
{
    bool wants_log = may_use_log(db->path);

    if (db_script(db, "PRAGMA cache_size = -256; PRAGMA secure_delete = FAST", err) < 0)
        return -1;
    if (wants_log != has_log &&
        db_script(db, wants_log ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = DELETE",
                  err) < 0)
        return -1;
    return db_script(db,
                     wants_log ? "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216"
                               : "PRAGMA synchronous = FULL",
                     err);
}

/* Leaves the connection open only if the file is sound. */
static enum state try_open(struct db *db, const struct db_spec *spec, struct error *err)
{
    struct error why = {0};
    struct stat info;
    bool has_log = false;

    if (stat(db->path, &info) < 0)
        return errno == ENOENT ? STATE_MISSING : error_errno(err, "cannot open %s", db->path);
    if (!S_ISREG(info.st_mode))
        return error_set(err, "cannot open %s: it is not a file", db->path);
    if (info.st_size == 0)
        return STATE_MISSING;
    enum state state = attach(db, db->path, &why);
    if (state == STATE_SOUND)
        state = inspect(db, spec, &has_log, &why);
    if (state == STATE_SOUND && (configure(db, has_log, &why) < 0 || migrate(db, spec, &why) < 0))
        state = db->damaged ? STATE_DAMAGED : STATE_REFUSED;
    if (state == STATE_REFUSED)
        error_fill(err, why.kind, "%s", why.message);
    if (state != STATE_SOUND)
        detach(db);
    error_release(&why);
    return state;
}

static int move_if_there(const char *from, const char *to, const char *suffix, struct error *err)
{
    char *old_name = xasprintf("%s%s", from, suffix), *new_name = xasprintf("%s%s", to, suffix);
    int rc = 0;

    if (rename(old_name, new_name) < 0 && errno != ENOENT)
        rc = error_errno(err, "cannot set %s aside", old_name);
    free(old_name);
    free(new_name);
    return rc;
}

/* A log whose database has gone is moved too: SQLite would play it into the new one. */
static int set_aside(const char *path, enum state state, struct error *err)
{
    char *aside = xasprintf("%s.damaged-%lld", path, (long long)clock_now_ms());
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(companions); i++)
        rc = move_if_there(path, aside, companions[i], err);
    if (rc == 0 && state == STATE_DAMAGED && (rc = move_if_there(path, aside, "", err)) == 0)
        console_warn("%s was damaged; it is kept as %s and a new one takes its place", path, aside);
    free(aside);
    return rc;
}

static int build(struct db *db, const struct db_spec *spec, const char *path, struct error *err)
{
    static const char start[] = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = MEMORY;"
                                "PRAGMA synchronous = OFF; BEGIN;"
                                "PRAGMA application_id = " AS_TEXT(APPLICATION_ID);

    if (attach(db, path, err) < 0 || db_script(db, start, err) < 0 ||
        run_migrations(db, spec, err) < 0)
        return -1;
    return db_script(db, "COMMIT", err);
}

static int create(struct db *db, const struct db_spec *spec, struct error *err)
{
    char *draft = xasprintf("%s.new", db->path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    int rc = fd < 0 ? error_errno(err, "cannot create %s", db->path) : build(db, spec, draft, err);

    if (rc == 0 && may_use_log(draft))
        rc = db_script(db, "PRAGMA journal_mode = WAL", err);
    detach(db);
    if (rc == 0 && fsync(fd) < 0)
        rc = error_errno(err, "cannot create %s", db->path);
    if (fd >= 0)
        close(fd);
    if (rc == 0 && rename(draft, db->path) < 0)
        rc = error_errno(err, "cannot create %s", db->path);
    if (rc < 0)
        unlink(draft);
    free(draft);
    return rc;
}

static int set_up(struct db *db, const struct db_spec *spec, struct error *err)
{
    int lock = file_lock(db->path, err);

    if (lock < 0)
        return -1;
    enum state state = try_open(db, spec, err);
    if (state > STATE_SOUND) {
        bool made = set_aside(db->path, state, err) == 0 && create(db, spec, err) == 0;
        state = made ? try_open(db, spec, err) : STATE_REFUSED;
    }
    close(lock);
    return state > STATE_SOUND ? error_set(err, "cannot create a sound %s", db->path) : state;
}

struct db *db_open(const struct db_spec *spec, struct error *err)
{
    struct db *db = xcalloc(1, sizeof(*db));
    bool in_memory = str_is(spec->path, ":memory:");

    db->path = in_memory ? xstrdup(spec->path) : path_real(spec->path);
    int rc = in_memory ? build(db, spec, db->path, err) : try_open(db, spec, err);
    if (rc > STATE_SOUND)
        rc = set_up(db, spec, err);
    if (rc == 0)
        return db;
    db_close(db);
    return NULL;
}

/* Gives way to other processes: a later checkpoint will do as well. */
static void empty_log(struct db *db)
{
    sqlite3_busy_timeout(db->sqlite, 0);
    if (sqlite3_wal_checkpoint_v2(db->sqlite, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) == 0)
        db->log_pages = 0;
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
}

void db_shrink(struct db *db)
{
    db->shrink_due = db->depth > 0;
    if (db->shrink_due)
        return;
    db_script(db, "PRAGMA incremental_vacuum", NULL);
    empty_log(db);
}

void db_close(struct db *db)
{
    if (!db)
        return;
    if (db->log_pages >= LOG_PAGES_LEFT)
        empty_log(db);
    detach(db);
    free(db->path);
    free(db);
}
