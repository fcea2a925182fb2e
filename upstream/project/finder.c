#include "project/finder.h"

#include "base/text.h"
#include "project/walk.h"

enum { QUERY_MAX_BYTES = 1024 };

struct item {
    uint64_t letters; /* a bit for each kind of byte in the path */
    size_t offset;
    uint16_t len, name_at;
    unsigned char kind;
    bool hidden;
};

/* Each thread of the walk fills one. */
struct shelf {
    struct buf paths;
    VEC(struct item) items;
};

struct finder {
    struct shelf shelves[WALK_MAX_THREADS];
    char *gap;
};

static char fold(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
}

static uint64_t letters_of(const char *text)
{
    uint64_t letters = 0;

    for (; *text; text++)
        letters |= 1ULL << (*text >= 'A' ? *text & 31 : 32 + (*text & 31));
    return letters;
}

static bool add_item(void *arg, const struct walk_entry *entry)
{
    struct shelf *shelf = &((struct finder *)arg)->shelves[entry->thread];
    bool is_folder = entry->kind == WALK_FOLDER;
    size_t offset = shelf->paths.len;

    buf_add_str(&shelf->paths, entry->relative);
    buf_add_str(&shelf->paths, is_folder ? "/" : "");
    *VEC_PUSH(shelf->items) = (struct item){
        .letters = letters_of(shelf->paths.data + offset),
        .offset = offset,
        .len = (uint16_t)(shelf->paths.len - offset),
        .name_at = (uint16_t)(entry->name - entry->relative),
        .kind = is_folder ? FIND_FOLDERS : FIND_FILES,
        .hidden = *entry->relative == '.' || strstr(entry->relative, "/."),
    };
    buf_add_char(&shelf->paths, '\0');
    return true;
}

struct finder *finder_new(const struct project *project, struct error *err)
{
    struct finder *finder = xcalloc(1, sizeof *finder);
    struct walk walk = {project, project->directory, .visit = add_item, .arg = finder};

    if (walk_run(&walk, err) < 0) {
        finder_free(finder);
        return NULL;
    }
    finder->gap = walk_stop_reason(&walk);
    if (!finder->gap && walk.unreadable)
        finder->gap = xstrdup("skipped unreadable folders");
    return finder;
}

void finder_free(struct finder *finder)
{
    if (!finder)
        return;
    for (size_t i = 0; i < WALK_MAX_THREADS; i++) {
        buf_release(&finder->shelves[i].paths);
        free(finder->shelves[i].items.at);
    }
    free(finder->gap);
    free(finder);
}

const char *finder_gap(const struct finder *finder)
{
    return finder->gap;
}

/* From the best to the worst. */
enum fit {
    FIT_WHOLE, /* a whole name or the end of the path, with or without its extension */
    FIT_NAME_START,
    FIT_IN_NAME,
    FIT_IN_PATH,
    FIT_ACROSS_NAME,
    FIT_ACROSS_PATH,
};

/* Lower is better. */
static uint64_t rank_of(enum fit fit, size_t breaks, const struct item *item)
{
    return (uint64_t)fit << 48 | (uint64_t)breaks << 32 | (uint64_t)item->hidden << 16 | item->len;
}

/* Where the query last stands in one piece, or -1. */
static int find_piece(const char *path, int len, struct slice query)
{
    for (int at = len - (int)query.len; at >= 0; at--) {
        size_t same = 0;
        while (same < query.len && fold(path[at + same]) == query.data[same])
            same++;
        if (same == query.len)
            return at;
    }
    return -1;
}

static enum fit fit_of_piece(const char *path, const struct item *item, int at, size_t len)
{
    const char *after = path + at + len;
    bool starts_name = at == 0 || path[at - 1] == '/';

    if (at + len <= item->name_at)
        return FIT_IN_PATH;
    if (!starts_name)
        return FIT_IN_NAME;
    return !*after || *after == '.' || *after == '/' ? FIT_WHOLE : FIT_NAME_START;
}

/* UINT64_MAX if the path does not match. Letters are taken from the end, where the name is. */
static uint64_t rank_item(const char *path, const struct item *item, struct slice query)
{
    int at = item->len;
    size_t breaks = 0;

    if (!query.len)
        return rank_of(FIT_WHOLE, 0, item);
    for (size_t left = query.len; left > 0; left--) {
        int previous = at;
        while (--at >= 0 && fold(path[at]) != query.data[left - 1])
            ;
        if (at < 0)
            return UINT64_MAX;
        breaks += left < query.len && at != previous - 1;
    }

    /* The name's start is tried first, since the last piece found may lie further on. */
    int name_len = MIN_OF(item->len - item->name_at, (int)query.len);
    int piece = find_piece(path + item->name_at, name_len, query) == 0 ? item->name_at
                : breaks ? find_piece(path, MIN_OF(item->len, at + (int)query.len), query)
                         : at;
    if (piece >= 0)
        return rank_of(fit_of_piece(path, item, piece, query.len), 0, item);
    return rank_of(at >= item->name_at ? FIT_ACROSS_NAME : FIT_ACROSS_PATH, breaks, item);
}

struct ranked {
    uint64_t rank;
    const char *path;
};

static bool is_before(struct ranked a, struct ranked b)
{
    return a.rank != b.rank ? a.rank < b.rank : strcmp(a.path, b.path) < 0;
}

/* `best` has room for one more than `most`. Returns its new length. */
static size_t keep_best(struct ranked *best, size_t len, size_t most, struct ranked next)
{
    size_t at = len;

    for (; at > 0 && is_before(next, best[at - 1]); at--)
        best[at] = best[at - 1];
    best[at] = next;
    return MIN_OF(len + 1, most);
}

void finder_query(struct strv *out, const struct finder *finder, const char *query, unsigned kinds,
                  size_t most)
{
    struct ranked *best = xcalloc(most + 1, sizeof *best);
    struct buf folded = {0};
    size_t len = 0;

    for (query += str_starts(query, "./") ? 2 : 0; *query && folded.len < QUERY_MAX_BYTES; query++)
        if (*query != ' ')
            buf_add_char(&folded, fold(*query));

    uint64_t letters = letters_of(buf_str(&folded));
    struct slice wanted = buf_slice(&folded);
    for (size_t i = 0; i < WALK_MAX_THREADS; i++) {
        const struct shelf *shelf = &finder->shelves[i];
        VEC_EACH (item, shelf->items) {
            if (!(item->kind & kinds) || (item->letters & letters) != letters)
                continue;
            struct ranked next = {.path = shelf->paths.data + item->offset};
            if ((next.rank = rank_item(next.path, item, wanted)) != UINT64_MAX)
                len = keep_best(best, len, most, next);
        }
    }
    for (size_t i = 0; i < len; i++)
        strv_add(out, best[i].path);
    buf_release(&folded);
    free(best);
}
