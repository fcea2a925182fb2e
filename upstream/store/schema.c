/* The tables, and the process's one connection to them.
 *
 * A record is its JSON text; the columns beside it are copies to find it by. Message and part ids
 * are unique within their session only, so nothing written to one session can reach another. Every
 * index is one more page to write at each commit, so there are few. */
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/identity.h"
#include "base/locked.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

static const char *const migrations[] = {
    "CREATE TABLE session (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project_id TEXT,"
    " parent_id TEXT, directory TEXT, path TEXT, title TEXT, updated INTEGER NOT NULL,"
    " info TEXT NOT NULL);"
    "CREATE INDEX session_updated ON session (updated);"
    "CREATE INDEX session_parent ON session (parent_id) WHERE parent_id IS NOT NULL;"

    "CREATE TABLE message (key INTEGER PRIMARY KEY,"
    " session INTEGER NOT NULL REFERENCES session ON DELETE CASCADE, id TEXT NOT NULL, role TEXT,"
    " created INTEGER NOT NULL, info TEXT NOT NULL, UNIQUE (session, id));"
    "CREATE INDEX message_order ON message (session);"

    "CREATE TABLE part (key INTEGER PRIMARY KEY,"
    " message INTEGER NOT NULL REFERENCES message ON DELETE CASCADE, session INTEGER NOT NULL,"
    " id TEXT NOT NULL, type TEXT, data TEXT NOT NULL, UNIQUE (session, id));"
    "CREATE INDEX part_order ON part (message);"

    "CREATE TABLE note (part INTEGER PRIMARY KEY REFERENCES part ON DELETE CASCADE,"
    " session INTEGER NOT NULL, handle INTEGER, data TEXT NOT NULL);"
    "CREATE UNIQUE INDEX note_handle ON note (session, handle) WHERE handle IS NOT NULL;"

    "CREATE TABLE session_value (session INTEGER REFERENCES session ON DELETE CASCADE, name TEXT,"
    " data TEXT NOT NULL, PRIMARY KEY (session, name)) WITHOUT ROWID;"
    "CREATE TABLE project_value (project_id TEXT, name TEXT, data TEXT NOT NULL,"
    " PRIMARY KEY (project_id, name)) WITHOUT ROWID;"

    /* The index is right for every part up to the mark; see search.c. */
    "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = trigram, detail = none,"
    " columnsize = 0);"
    "CREATE TABLE search_mark (part INTEGER NOT NULL);"
    "INSERT INTO search_mark VALUES (0);"
    "CREATE TRIGGER part_added AFTER INSERT ON part WHEN new.type = 'text' BEGIN"
    " UPDATE search_mark SET part = new.key - 1 WHERE part >= new.key; END;"
    "CREATE TRIGGER part_changed AFTER UPDATE ON part WHEN 'text' IN (old.type, new.type) BEGIN"
    " UPDATE search_mark SET part = new.key - 1 WHERE part >= new.key; END;"
    "CREATE TRIGGER part_removed AFTER DELETE ON part BEGIN"
    " DELETE FROM search WHERE rowid = old.key; END;",
    NULL,
};

static struct db *db;
static int claims = -1;
static struct map own_claims;

char *store_path(void)
{
    const char *named = env_own("DB");

    if (str_is(named, ":memory:"))
        return xstrdup(named);
    char *root = root_path(ROOT_DATA, NULL);
    char *path = path_resolve(root, named ? named : "sessions.db");
    free(root);
    return path;
}

struct db *store_db(struct error *err)
{
    if (!db) {
        char *path = store_path();

        db = db_open(&(struct db_spec){path, migrations, .user_named = env_own("DB") != NULL}, err);
        if (db)
            locked_declare(db_path(db));
        free(path);
    }
    return db;
}

void store_close(void)
{
    store_purge_index_if_due();
    db_close(db);
    db = NULL;
    if (claims >= 0)
        close(claims);
    claims = -1;
    map_release(&own_claims, NULL);
}

int store_begin(struct error *err)
{
    return db_begin(store_db(err), err);
}

int store_end(int rc, struct error *err)
{
    return db_end(db, rc, err);
}

void store_name_missing(struct error *err, const char *what, const char *id)
{
    if (!err || !err->message || err->kind != ERROR_NOT_FOUND || !db)
        return;
    error_release(err);
    error_fill(err, ERROR_NOT_FOUND, "%s not found: %s", what, id ? id : "");
}

int store_expect_change(int changed, const char *what, const char *id, struct error *err)
{
    if (changed == 0)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s not found: %s", what, id ? id : "");
    return changed < 0 ? -1 : 0;
}

/* A claim is a lock on one byte, chosen by the id, of a file that stays empty. */
static struct flock claim_range(const char *id, short type)
{
    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(hash_bytes(slice_of(id)) >> 2),
                          .l_len = 1};
}

/* A store in memory has no such file, and needs none. */
static int open_claims(struct error *err)
{
    if (!store_db(err))
        return -1;
    if (claims >= 0 || str_is(db_path(db), ":memory:"))
        return 0;
    char *path = xasprintf("%s.claims", db_path(db));
    claims = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int rc = claims < 0 ? error_errno(err, "cannot open %s", path) : 0;
    free(path);
    return rc;
}

int store_claim_session(const char *id, struct error *err)
{
    struct flock range = claim_range(id, F_WRLCK);

    if (open_claims(err) < 0)
        return -1;
    if (claims < 0 || fcntl(claims, F_SETLK, &range) == 0) {
        map_put(&own_claims, id, &own_claims);
        return 0;
    }
    if (errno == EAGAIN || errno == EACCES)
        return error_set_kind(err, ERROR_BUSY, "session %s is running in another process", id);
    return error_errno(err, "cannot claim session %s", id);
}

void store_release_session(const char *id)
{
    struct flock range = claim_range(id, F_UNLCK);

    if (map_remove(&own_claims, id) && claims >= 0)
        fcntl(claims, F_SETLK, &range);
}

bool store_session_is_claimed(const char *id)
{
    struct flock range = claim_range(id, F_WRLCK);

    return map_get(&own_claims, id) ||
           (open_claims(NULL) == 0 && claims >= 0 && fcntl(claims, F_GETLK, &range) == 0 &&
            range.l_type != F_UNLCK);
}
