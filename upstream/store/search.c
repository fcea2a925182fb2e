/* Full-text search. Writing a part indexes nothing: a search first indexes the parts above the mark
 * in search_mark, and triggers lower that mark when a part below it changes. The index is of
 * trigrams, which find part of an identifier and text that is written without spaces. It
 * keeps no positions, to stay small, so it only names candidates and their text decides. */
#include <utf8proc.h>

#include "base/loop.h"
#include "base/text.h"
#include "store/schema.h"
#include "store/store.h"

enum {
    TRIGRAM_CHARS = 3,
    QUERY_MAX_BYTES = 1000,
    SNIPPET_LEAD_CHARS = 30,
    SNIPPET_CHARS = 160,
    BATCH_PARTS = 2000,
    PURGE_DELAY_MS = 1000,
};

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

static struct timer *purge_timer;

void store_purge_index_if_due(void)
{
    if (!purge_timer)
        return;
    struct db *db = store_db(NULL);

    timer_free(purge_timer);
    purge_timer = NULL;
    if (db_run(db, NULL, "INSERT INTO search (search) VALUES ('optimize')", "") >= 0)
        db_shrink(db);
}

static void on_purge_time(void *arg)
{
    (void)arg;
    store_purge_index_if_due();
}

void store_purge_index_soon(void)
{
    if (!purge_timer)
        purge_timer = timer_new(on_purge_time, NULL);
    timer_start(purge_timer, PURGE_DELAY_MS);
}

/* Character by character, so that the Nth of the result is the Nth of `text`. */
static void add_lower_case(struct buf *out, struct slice text)
{
    char *start = buf_reserve(out, text.len * 2), *to = start;

    for (size_t at = 0; at < text.len;) {
        const utf8proc_uint8_t *from = (const utf8proc_uint8_t *)text.data + at;
        utf8proc_int32_t letter = *from;
        utf8proc_ssize_t len =
            letter < 0x80 ? 0 : utf8proc_iterate(from, (utf8proc_ssize_t)(text.len - at), &letter);

        if (len > 0)
            to += utf8proc_encode_char(utf8proc_tolower(letter), (utf8proc_uint8_t *)to);
        else
            *to++ = (char)(*from >= 'A' && *from <= 'Z' ? *from + 'a' - 'A' : *from);
        at += len > 0 ? (size_t)len : 1;
    }
    buf_set_len(out, out->len + (size_t)(to - start));
}

static struct slice skip_chars(struct slice text, size_t count)
{
    for (; count && text.len; count--)
        text = slice_part(text, MAX_OF(utf8_char_len(text), 1), text.len);
    return text;
}

/* Each is quoted, so that none is an operator. */
static void add_trigrams(struct buf *match, struct slice word)
{
    for (size_t left = utf8_count(word); left >= TRIGRAM_CHARS; left--) {
        buf_add_char(match, '"');
        for (size_t i = 0, len = word.len - skip_chars(word, TRIGRAM_CHARS).len; i < len; i++)
            buf_add_repeat(match, word.data[i], word.data[i] == '"' ? 2 : 1);
        buf_add_str(match, "\" ");
        word = skip_chars(word, 1);
    }
}

/* The text around the first word, or NULL unless it holds them all. */
static json *snippet(const char *text, const struct strv *words)
{
    struct buf lower = {0};
    const char *hit = NULL;

    add_lower_case(&lower, slice_of(text));
    for (size_t i = words->len; i-- > 0 && (hit = strstr(lower.data, words->at[i]));)
        continue;
    size_t at = hit ? utf8_count((struct slice){lower.data, (size_t)(hit - lower.data)}) : 0;
    bool found = hit != NULL;
    buf_release(&lower);
    if (!found)
        return NULL;

    size_t skipped = at > SNIPPET_LEAD_CHARS ? at - SNIPPET_LEAD_CHARS : 0;
    char *line = text_one_line(skip_chars(slice_of(text), skipped).data, SNIPPET_CHARS);
    char *marked = xasprintf("%s%s", skipped ? "…" : "", line);
    json *value = json_string(marked);
    free(line);
    free(marked);
    return value;
}

#define CANDIDATES(match_test)                                                                     \
    "SELECT s.id, s.title, s.directory, m.id, m.role, m.created, p.id, search.text FROM search"    \
    " CROSS JOIN part p ON p.key = search.rowid CROSS JOIN message m ON m.key = p.message"         \
    " CROSS JOIN session s ON s.key = m.session WHERE " match_test                                 \
    " AND (?2 IS NULL OR s.project_id = ?2) AND (?3 IS NULL OR s.directory = ?3)"                  \
    " ORDER BY search.rowid DESC"

static json *hit_for(sqlite3_stmt *row, const struct strv *words)
{
    json *around = snippet(db_column_str(row, 7), words);

    if (!around)
        return NULL;
    return json_build(
        "{sessionID:s, title:s, directory:s, messageID:s, role:s, time:I, partID:s, snippet:o}",
        db_column_str(row, 0), db_column_str(row, 1), db_column_str(row, 2), db_column_str(row, 3),
        db_column_str(row, 4), (int64_t)sqlite3_column_int64(row, 5), db_column_str(row, 6),
        around);
}

/* With no word long enough for a trigram, every text is a candidate. */
static json *find(struct db *db, const struct strv *words, const char *match,
                  const struct session_query *scope, struct error *err)
{
    sqlite3_stmt *rows = db_query(db, err, match ? CANDIDATES("search MATCH ?1") : CANDIDATES("1"),
                                  "sss", match, scope->project_id, scope->directory);
    int64_t wanted = scope->limit > 0 ? scope->limit : INT64_MAX;
    json *hits = json_array();
    int rc = 0;

    while (wanted && (rc = db_step(db, rows, err)) > 0) {
        json *hit = hit_for(rows, words);

        wanted -= hit != NULL;
        json_append(hits, hit);
    }
    db_done(rows);
    if (rc >= 0)
        return hits;
    json_free(hits);
    return NULL;
}

json *store_search(const char *text, const struct session_query *scope, struct error *err)
{
    struct slice rest = slice_of(text), word;
    struct strv words = {0};
    struct buf match = {0};
    json *hits = NULL;

    if (rest.len > QUERY_MAX_BYTES) {
        error_fill(err, ERROR_INVALID, "a search takes at most %d bytes", QUERY_MAX_BYTES);
        return NULL;
    }
    while (slice_split(&rest, ' ', &word)) {
        struct buf lower = {0};

        if (!slice_trim(word).len)
            continue;
        add_trigrams(&match, slice_trim(word));
        add_lower_case(&lower, slice_trim(word));
        strv_take(&words, buf_detach(&lower));
    }
    if (!words.len)
        error_fill(err, ERROR_INVALID, "there is nothing to search for");
    else if (catch_up(store_db(err), err) == 0)
        hits = find(store_db(err), &words, match.data, scope, err);
    buf_release(&match);
    strv_release(&words);
    return hits;
}
