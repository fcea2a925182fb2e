/* Full-text search. Writing a part indexes nothing: a search first indexes the parts above the mark
 * in search_mark, and triggers lower that mark when a part below it changes. The index is of
 * trigrams, which find part of an identifier and text that is written without spaces. */
#include "base/text.h"
#include "store/schema.h"
#include "store/store.h"

enum { TRIGRAM_CHARS = 3, SNIPPET_LEAD_BYTES = 40, SNIPPET_CHARS = 160, BATCH_PARTS = 2000 };

#define MARK "(SELECT part FROM search_mark)"

static int index_batch(struct db *db, struct error *err)
{
    int64_t last = db_get_int(db, err,
                              "SELECT ifnull(max(key), " MARK ") FROM"
                              " (SELECT key FROM part WHERE key > " MARK " ORDER BY key LIMIT ?1)",
                              "i", BATCH_PARTS);

    if (last < 0 ||
        db_run(db, err, "DELETE FROM search WHERE rowid > " MARK " AND rowid <= ?1", "I", last) <
            0 ||
        db_run(db, err,
               "INSERT INTO search (rowid, text) SELECT key, json_extract(data, '$.text') FROM part"
               " WHERE key > " MARK " AND key <= ?1 AND type = 'text'"
               " AND json_extract(data, '$.synthetic') IS NOT 1",
               "I", last) < 0)
        return -1;
    return db_run(db, err, "UPDATE search_mark SET part = ?1", "I", last);
}

/* In batches, so that other processes get their turn to write. */
static int catch_up(struct db *db, struct error *err)
{
    int64_t behind;

    while ((behind = db_get_int(db, err, "SELECT max(key) > " MARK " FROM part", "")) > 0)
        if (db_begin(db, err) < 0 || db_end(db, index_batch(db, err), err) < 0)
            return -1;
    return (int)behind;
}

struct terms {
    struct buf match;  /* for FTS5, with each word quoted so that none is an operator */
    json *short_words; /* those that no trigram can find */
    char *first;
};

static void add_term(struct terms *terms, struct slice word)
{
    if (!terms->first)
        terms->first = slice_dup(word);
    if (utf8_count(word) < TRIGRAM_CHARS) {
        json_append(terms->short_words, json_slice(word));
        return;
    }
    buf_add_char(&terms->match, '"');
    for (size_t i = 0; i < word.len; i++)
        buf_add_repeat(&terms->match, word.data[i], word.data[i] == '"' ? 2 : 1);
    buf_add_str(&terms->match, "\" ");
}

static json *snippet(const char *text, const char *word)
{
    const char *hit = strcasestr(text, word);
    size_t at =
        hit && hit - text > SNIPPET_LEAD_BYTES ? (size_t)(hit - text) - SNIPPET_LEAD_BYTES : 0;
    char *line = text_one_line(text + utf8_boundary(slice_of(text), at), SNIPPET_CHARS);
    char *marked = xasprintf("%s%s", at ? "…" : "", line);
    json *value = json_string(marked);

    free(line);
    free(marked);
    return value;
}

#define FIND(match_test)                                                                           \
    "SELECT s.id, s.title, s.directory, m.id, m.role, m.created, p.id, search.text FROM search"    \
    " CROSS JOIN part p ON p.key = search.rowid CROSS JOIN message m ON m.key = p.message"         \
    " CROSS JOIN session s ON s.key = m.session WHERE " match_test                                 \
    " AND NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE NOT instr(lower(text), lower(value)))"     \
    " AND (?3 IS NULL OR s.project_id = ?3) AND (?4 IS NULL OR s.directory = ?4)"                  \
    " ORDER BY search.rowid DESC LIMIT ?5"

static json *find(struct db *db, const struct terms *terms, const struct session_query *scope,
                  struct error *err)
{
    sqlite3_stmt *rows = db_query(db, err, terms->match.len ? FIND("search MATCH ?1") : FIND("1"),
                                  "sjssI", terms->match.data, terms->short_words, scope->project_id,
                                  scope->directory, scope->limit > 0 ? scope->limit : -1);
    json *hits = json_array();
    int rc;

    while ((rc = db_step(db, rows, err)) > 0)
        json_append(hits, json_build("{sessionID:s, title:s, directory:s, messageID:s, role:s,"
                                     " time:I, partID:s, snippet:o}",
                                     db_column_str(rows, 0), db_column_str(rows, 1),
                                     db_column_str(rows, 2), db_column_str(rows, 3),
                                     db_column_str(rows, 4), (int64_t)sqlite3_column_int64(rows, 5),
                                     db_column_str(rows, 6),
                                     snippet(db_column_str(rows, 7), terms->first)));
    if (rc == 0)
        return hits;
    json_free(hits);
    return NULL;
}

json *store_search(const char *text, const struct session_query *scope, struct error *err)
{
    struct terms terms = {.short_words = json_array()};
    struct slice rest = slice_of(text), word;
    json *hits = NULL;

    while (slice_split(&rest, ' ', &word))
        if (slice_trim(word).len)
            add_term(&terms, slice_trim(word));
    if (!terms.first)
        error_fill(err, ERROR_INVALID, "there is nothing to search for");
    else if (catch_up(store_db(err), err) == 0)
        hits = find(store_db(err), &terms, scope, err);
    buf_release(&terms.match);
    json_free(terms.short_words);
    free(terms.first);
    return hits;
}
