#include "store/catalog.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

struct catalog {
    sqlite3 *db;
};

/* NULL on failure, which sqlite3_step then reports. */
static sqlite3_stmt *query(struct catalog *catalog, const char *sql, const char *const *values,
                           int count)
{
    sqlite3_stmt *statement = NULL;

    if (!catalog || sqlite3_prepare_v2(catalog->db, sql, -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    for (int i = 0; i < count; i++)
        sqlite3_bind_text(statement, i + 1, values[i], -1, SQLITE_STATIC);
    return statement;
}

static const char *column(sqlite3_stmt *statement, int index)
{
    const char *text = (const char *)sqlite3_column_text(statement, index);

    return text ? text : "";
}

static char *query_text(struct catalog *catalog, const char *sql, const char *id)
{
    sqlite3_stmt *statement = query(catalog, sql, &id, id ? 1 : 0);
    char *text = sqlite3_step(statement) == SQLITE_ROW ? xstrdup(column(statement, 0)) : NULL;

    sqlite3_finalize(statement);
    return text;
}

static struct catalog *open_file(const char *path, int flags)
{
    struct catalog *catalog = xcalloc(1, sizeof(*catalog));

    if (sqlite3_open_v2(path, &catalog->db, flags, NULL) == SQLITE_OK)
        return catalog;
    catalog_close(catalog);
    return NULL;
}

struct catalog *catalog_open(const char *path)
{
    struct catalog *catalog = file_exists(path) ? open_file(path, SQLITE_OPEN_READONLY) : NULL;

    /* Nothing is read twice, so a page cache would only take memory. */
    if (catalog)
        sqlite3_exec(catalog->db, "PRAGMA cache_size = 16", NULL, NULL, NULL);
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (catalog)
        sqlite3_close(catalog->db);
    free(catalog);
}

int32_t catalog_stamp(struct catalog *catalog)
{
    char *text = query_text(catalog, "PRAGMA user_version", NULL);
    int32_t stamp = text ? (int32_t)strtol(text, NULL, 10) : 0;

    free(text);
    return stamp;
}

void catalog_ids(struct strv *out, struct catalog *catalog)
{
    sqlite3_stmt *rows = query(catalog, "SELECT id FROM provider ORDER BY id", NULL, 0);

    while (sqlite3_step(rows) == SQLITE_ROW)
        strv_add(out, column(rows, 0));
    sqlite3_finalize(rows);
}

json *catalog_provider(struct catalog *catalog, const char *id)
{
    char *text = query_text(catalog, "SELECT data FROM provider WHERE id = ?", id);
    json *provider = text ? json_parse(slice_of(text), NULL) : NULL;

    free(text);
    return provider;
}

json *catalog_models(struct catalog *catalog, const char *id, const char *only)
{
    const char *sql = only ? "SELECT id, data FROM model WHERE provider = ? AND id = ?"
                           : "SELECT id, data FROM model WHERE provider = ?";
    sqlite3_stmt *rows = query(catalog, sql, (const char *[]){id, only}, only ? 2 : 1);
    json *models = json_object();

    while (sqlite3_step(rows) == SQLITE_ROW)
        json_add(models, column(rows, 0), json_parse(slice_of(column(rows, 1)), NULL));
    sqlite3_finalize(rows);
    return models;
}

char *catalog_listing(struct catalog *catalog, const char *id)
{
    return query_text(catalog, "SELECT listing FROM provider WHERE id = ?", id);
}

static bool insert(sqlite3_stmt *statement, const char *first, const char *second, const json *data)
{
    sqlite3_bind_text(statement, 1, first, -1, SQLITE_TRANSIENT);
    sqlite3_bind_text(statement, 2, second, -1, SQLITE_TRANSIENT);
    sqlite3_bind_text(statement, 3, json_text(data), -1, free);
    bool done = sqlite3_step(statement) == SQLITE_DONE;

    sqlite3_reset(statement);
    return done;
}

static bool insert_provider(struct catalog *catalog, const char *id, json *provider,
                            catalog_prepare_fn prepare)
{
    char *listing = prepare(id, provider);
    json *models = json_detach(provider, json_get(provider, "models"));
    sqlite3_stmt *head =
        query(catalog, "REPLACE INTO provider (id, listing, data) VALUES (?, ?, ?)", NULL, 0);
    sqlite3_stmt *row = query(catalog, "REPLACE INTO model VALUES (?, ?, ?)", NULL, 0);
    bool ok = head && row && insert(head, id, listing, provider);

    JSON_EACH (model, models)
        ok = ok && insert(row, id, json_key(model), model);
    sqlite3_finalize(row);
    sqlite3_finalize(head);
    json_free(models);
    free(listing);
    return ok;
}

/* SQLite splits the text, so only one provider at a time becomes a tree. Returns how many there
 * were, or -1. */
static int insert_providers(struct catalog *catalog, struct slice text, catalog_prepare_fn prepare,
                            struct error *err)
{
    const char *sql = "SELECT key, value FROM json_each(?) "
                      "WHERE type = 'object' AND typeof(key) = 'text'";
    sqlite3_stmt *rows = query(catalog, sql, NULL, 0);
    int count = 0, step = SQLITE_OK;
    bool ok = true;

    sqlite3_bind_text64(rows, 1, text.data, text.len, SQLITE_STATIC, SQLITE_UTF8);
    while (ok && (step = sqlite3_step(rows)) == SQLITE_ROW) {
        json *provider = json_parse(slice_of(column(rows, 1)), NULL);

        if (json_kind(json_get(provider, "models")) == JSON_OBJECT) {
            ok = insert_provider(catalog, column(rows, 0), provider, prepare);
            count++;
        }
        json_free(provider);
    }
    if (step != SQLITE_DONE)
        count =
            error_set(err, "%s", ok ? sqlite3_errmsg(catalog->db) : "cannot write to the cache");
    sqlite3_finalize(rows);
    return count;
}

static int execute(struct catalog *catalog, const char *sql, struct error *err)
{
    if (sqlite3_exec(catalog->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        return error_set(err, "%s", sqlite3_errmsg(catalog->db));
    return 0;
}

static int fill(struct catalog *catalog, struct slice text, int32_t stamp,
                catalog_prepare_fn prepare, struct error *err)
{
    char *schema = xasprintf("PRAGMA journal_mode = OFF; PRAGMA cache_size = 64; BEGIN;"
                             "PRAGMA user_version = %d;"
                             "CREATE TABLE provider (id TEXT PRIMARY KEY, data TEXT, listing TEXT);"
                             "CREATE TABLE model (provider TEXT, id TEXT, data TEXT,"
                             " PRIMARY KEY (provider, id))",
                             (int)stamp);
    int count = execute(catalog, schema, err);

    free(schema);
    if (count == 0)
        count = insert_providers(catalog, slice_skip_bom(text), prepare, err);
    if (count == 0)
        return error_set_kind(err, ERROR_INVALID, "it lists no providers");
    return count < 0 ? -1 : execute(catalog, "COMMIT", err);
}

int catalog_import(const char *path, struct slice text, int32_t stamp, catalog_prepare_fn prepare,
                   struct error *err)
{
    char *folder = path_parent(path), *draft = xasprintf("%s.XXXXXX", path);
    int rc = folder_make(folder, 0700, err);
    int fd = rc < 0 ? -1 : mkostemp(draft, O_CLOEXEC);

    if (fd >= 0) {
        close(fd);
        struct catalog *catalog = open_file(draft, SQLITE_OPEN_READWRITE);

        rc = catalog ? fill(catalog, text, stamp, prepare, err)
                     : error_set(err, "cannot open %s", draft);
        catalog_close(catalog);
    }
    if (rc == 0 && (fd < 0 || rename(draft, path) < 0))
        rc = error_errno(err, "cannot write %s", path);
    if (rc < 0 && fd >= 0)
        unlink(draft);
    free(draft);
    free(folder);
    return rc;
}
