/* Ranks declarations by keywords. A word counts most in the name, and a rare word more than a
 * common one; which are rare is known only at the end, so each match keeps its weights till then.
 * A stem is the start of its word, so only text near where one is spelled needs a closer look. */
#include <ctype.h>
#include <math.h>
#include <pthread.h>

#include "base/path.h"
#include "base/text.h"
#include "project/literals.h"
#include "tool/map.h"
#include "tool/search_output.h"

enum { MAX_TERMS = 12, MAX_WORD = 32, MAX_FIELD_BYTES = 600, MAX_SHOWN = 20, MAX_KEPT = 4000 };
enum { CELL_BYTES = 16, BYTES_A_DECLARATION = 400 };
enum { IN_PATH = 2, IN_DOC = 3, IN_SIGNATURE = 4, IN_PARENT = 4, IN_NAME = 10 };

struct word {
    char text[MAX_WORD];
    size_t len;
};

struct weights {
    unsigned char of[MAX_TERMS];
};

struct match {
    struct weights weights;
    double name_share; /* of the name's words, those asked for */
    double score;
    char *path, *row;
    uint32_t line;
};

struct ranking {
    const struct call *call;
    char *path;
    struct word terms[MAX_TERMS];
    struct literal stems[MAX_TERMS];
    size_t term_count;
    pthread_mutex_t lock; /* over the rest */
    VEC(struct match) matches;
    size_t declarations; /* judged by their size for files that were passed over */
    size_t holding[MAX_TERMS], matching, withheld;
};

struct scanned {
    struct source source;
    bool *
        cells; /* for each CELL_BYTES of the file, whether a stem starts there; NULL if none does */
};

/* So that parse, parser, parsed and parsing are one word. */
static void stem(struct word *word)
{
    static const char *const endings[] = {"ing", "ies", "ied", "ers", "er",
                                          "ed",  "es",  "s",   "e",   "y"};

    for (size_t i = 0; word->len > 3 && i < ARRAY_LEN(endings); i++) {
        size_t len = strlen(endings[i]);

        if (word->len >= len + 3 && memcmp(word->text + word->len - len, endings[i], len) == 0) {
            word->len -= len;
            break;
        }
    }
    word->len -= word->len > 3 && word->text[word->len - 1] == word->text[word->len - 2];
}

static bool is_letter(char byte)
{
    return is_word_byte(byte) && byte != '_' && byte != '$';
}

/* Takes the next word off *rest, parting snake_case, camelCase and HTTPServer. */
static bool next_word(struct slice *rest, struct word *word)
{
    const unsigned char *text = (const unsigned char *)rest->data;
    size_t at = 0;

    while (at < rest->len && !is_letter(rest->data[at]))
        at++;
    for (word->len = 0; at < rest->len && is_letter(rest->data[at]); at++) {
        if (word->len && isupper(text[at]) &&
            (!isupper(text[at - 1]) || (at + 1 < rest->len && islower(text[at + 1]))))
            break;
        if (word->len < MAX_WORD)
            word->text[word->len++] = (char)tolower(text[at]);
    }
    *rest = slice_part(*rest, at, rest->len);
    return word->len > 0;
}

static size_t term_index(const struct ranking *ranking, const struct word *word)
{
    size_t i = 0;

    while (i < ranking->term_count && (ranking->terms[i].len != word->len ||
                                       memcmp(ranking->terms[i].text, word->text, word->len) != 0))
        i++;
    return i;
}

static void add_terms(struct ranking *ranking, struct slice query)
{
    for (struct word word; ranking->term_count < MAX_TERMS && next_word(&query, &word);) {
        struct token token = {TOKEN_WORD, .text = {word.text, word.len}};

        if (token_among(&token, "a an and are do does how in is of the that to what where which "))
            continue;
        stem(&word);
        if (term_index(ranking, &word) < ranking->term_count)
            continue;
        ranking->stems[ranking->term_count] = literal_of((struct slice){word.text, word.len}, true);
        ranking->terms[ranking->term_count++] = word;
    }
}

/* Returns the share of the field's words that are terms. */
static double weigh(struct weights *weights, const struct ranking *ranking, struct slice field,
                    unsigned char weight)
{
    size_t words = 0, found = 0;

    field = slice_part(field.len ? field : slice_of(""), 0, MAX_FIELD_BYTES);
    for (struct word word; next_word(&field, &word); words++) {
        stem(&word);
        size_t i = term_index(ranking, &word);

        if (i < ranking->term_count) {
            weights->of[i] = MAX_OF(weights->of[i], weight);
            found++;
        }
    }
    return found ? (double)found / (double)words : 0;
}

static int best_first(const void *left, const void *right)
{
    const struct match *a = left, *b = right;
    int by_path = strcmp(a->path, b->path);

    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return by_path ? by_path : (a->line > b->line) - (a->line < b->line);
}

static void keep_best(struct ranking *ranking, size_t count)
{
    double rarity[MAX_TERMS];

    for (size_t i = 0; i < ranking->term_count; i++)
        rarity[i] = log(1 + (double)ranking->declarations / (double)(1 + ranking->holding[i]));
    VEC_EACH (match, ranking->matches) {
        double sum = 0, covered = 0;

        for (size_t i = 0; i < ranking->term_count; i++) {
            sum += rarity[i] * match->weights.of[i];
            covered += match->weights.of[i] > 0;
        }
        match->score = sum * covered * (2 + match->name_share);
    }
    if (ranking->matches.len)
        qsort(ranking->matches.at, ranking->matches.len, sizeof(struct match), best_first);
    while (ranking->matches.len > count) {
        free(ranking->matches.at[--ranking->matches.len].path);
        free(ranking->matches.at[ranking->matches.len].row);
    }
}

static void add_match(struct ranking *ranking, struct match match, const char *path,
                      const struct outline *outline, const struct declaration *declaration)
{
    struct buf row = {0};

    buf_printf(&row, ":%u-%u ", declaration->first_line, declaration->last_line);
    outline_add_signature(&row, declaration);
    if (declaration->parent) {
        buf_add_str(&row, " [in ");
        outline_add_name(&row, outline, &outline->list.at[declaration->parent - 1]);
        buf_add_char(&row, ']');
    }
    match.path = xstrdup(path);
    match.row = buf_detach(&row);
    pthread_mutex_lock(&ranking->lock);
    ranking->matching++;
    for (size_t i = 0; i < ranking->term_count; i++)
        ranking->holding[i] += match.weights.of[i] > 0;
    *VEC_PUSH(ranking->matches) = match;
    if (ranking->matches.len == 2 * (size_t)MAX_KEPT)
        keep_best(ranking, MAX_KEPT);
    pthread_mutex_unlock(&ranking->lock);
}

static void find_stems(struct scanned *file, const struct ranking *ranking)
{
    const char *start = file->source.bytes.data, *end = start + file->source.bytes.len;

    for (size_t i = 0; i < ranking->term_count; i++) {
        for (const char *at = start; (at = literal_find(&ranking->stems[i], at, end)) < end; at++) {
            if (!file->cells)
                file->cells = xcalloc(file->source.bytes.len / CELL_BYTES + 1, sizeof(bool));
            file->cells[(at - start) / CELL_BYTES] = true;
        }
    }
}

/* `field`, which is part of the file, or nothing if no stem is near. */
static struct slice if_promising(const struct scanned *file, struct slice field)
{
    if (!field.len)
        return field;
    size_t at = (size_t)(field.data - file->source.bytes.data);
    size_t first = at / CELL_BYTES, last = (at + field.len) / CELL_BYTES;

    return memchr(file->cells + first, true, last - first + 1) ? field : slice_of("");
}

static void rank_file(struct ranking *ranking, const struct walk_entry *entry,
                      const struct scanned *file)
{
    const struct outline *outline = &file->source.outline;
    struct weights of_path = {0};

    weigh(&of_path, ranking, slice_of(entry->relative), IN_PATH);
    VEC_EACH (each, outline->list) {
        struct match match = {of_path, .line = each->first_line};
        double share = match.name_share =
            weigh(&match.weights, ranking, if_promising(file, each->name), IN_NAME);

        share += weigh(&match.weights, ranking, if_promising(file, each->signature), IN_SIGNATURE);
        share += weigh(&match.weights, ranking, if_promising(file, each->doc), IN_DOC);
        if (share == 0)
            continue;
        if (each->parent)
            weigh(&match.weights, ranking, outline->list.at[each->parent - 1].name, IN_PARENT);
        add_match(ranking, match, entry->path, outline, each);
    }
}

static bool visit(void *arg, const struct walk_entry *entry)
{
    struct ranking *ranking = arg;
    enum language language = entry->kind == WALK_FILE ? language_of(entry->name) : LANGUAGE_NONE;
    struct scanned file = {0};

    if (!language)
        return true;
    bool allowed = call_may_read(ranking->call, entry->path);

    if (allowed && source_read(&file.source, walk_open(entry), LANGUAGE_NONE, SIZE_MAX, NULL) == 0)
        find_stems(&file, ranking);
    if (file.cells)
        file.source.outline = outline_scan(language, buf_slice(&file.source.bytes));
    pthread_mutex_lock(&ranking->lock);
    ranking->withheld += !allowed;
    ranking->declarations +=
        file.cells ? file.source.outline.list.len : file.source.bytes.len / BYTES_A_DECLARATION;
    pthread_mutex_unlock(&ranking->lock);
    if (file.cells)
        rank_file(ranking, entry, &file);
    source_release(&file.source);
    free(file.cells);
    return false;
}

static char *code_search_work(struct call *call, struct error *err)
{
    struct ranking *ranking = call->state;
    struct walk walk = {call->project, ranking->path, &call->cancelled, visit, ranking};
    struct buf out = {0};

    if (walk_run(&walk, err) < 0)
        return NULL;
    char *stopped = walk_stop_reason(&walk);

    keep_best(ranking, MAX_SHOWN);
    buf_printf(&out, "%zu declarations match%s", ranking->matching,
               ranking->matching ? "; best first:" : ".");
    VEC_EACH (match, ranking->matches) {
        buf_add_char(&out, '\n');
        search_add_path(&out, call, &(struct hit){match->path});
        buf_add_str(&out, match->row);
    }
    if (stopped)
        buf_printf(&out, "\n(Partial results. The search %s; give a narrower path.)", stopped);
    if (ranking->withheld)
        buf_printf(&out, "\n(Files skipped because reading needs permission: %zu.)",
                   ranking->withheld);
    json_set_num(call->metadata, "matches", (double)ranking->matching);
    free(stopped);
    return buf_detach(&out);
}

static int code_search_prepare(struct call *call, struct error *err)
{
    struct ranking *ranking = call->state = xmalloc(sizeof(*ranking));
    const char *query = json_str(call->input, "query");

    *ranking = (struct ranking){call, .lock = PTHREAD_MUTEX_INITIALIZER};
    str_set(&call->title, query);
    add_terms(ranking, slice_of(query));
    if (!ranking->term_count)
        return error_set_kind(err, ERROR_INVALID, "The query has no keywords.");
    needs_add(&call->needs, "grep", query, "*", json_copy(call->input));
    ranking->path = call_reach(call, search_path_argument(call), true);
    return 0;
}

static void code_search_run(struct call *call)
{
    call_on_worker(call, code_search_work);
}

static void code_search_release(struct call *call)
{
    struct ranking *ranking = call->state;

    if (!ranking)
        return;
    keep_best(ranking, 0);
    pthread_mutex_destroy(&ranking->lock);
    free(ranking->matches.at);
    free(ranking->path);
    free(ranking);
}

const struct tool tool_code_search = {
    .name = "code_search",
    .description = "Find functions and types by keywords, when you do not know their names. Ranks "
                   "declarations by name, signature, comment and path.",
    .permission = "grep",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_RARE,
    .params = (const struct tool_param[]){{"query", "string", true},
                                          {"path", "string", false, "Folder"},
                                          {0}},
    .prepare = code_search_prepare,
    .run = code_search_run,
    .release = code_search_release,
};
