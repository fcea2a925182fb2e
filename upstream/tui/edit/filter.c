#include "tui/edit/filter.h"

#include <ctype.h>
#include <strings.h>

/* Lower is better. */
enum cost {
    COST_WHOLE,
    COST_START = 1,
    COST_WORD_START = 3,
    COST_INSIDE = 8,
    COST_SCATTERED = 20, /* and more for each gap */
    COST_NO_MATCH = 1 << 20,
};

static bool starts_word(struct slice label, size_t at)
{
    return !at || !isalnum((unsigned char)label.data[at - 1]);
}

/* `hits`, if not NULL, gets a 1 for each byte of the label that is matched. */
static int match_piece(struct slice label, struct slice word, char *hits)
{
    int best = COST_NO_MATCH;
    size_t best_at = 0;

    for (size_t at = 0; at + word.len <= label.len && best > COST_WORD_START; at++) {
        if (strncasecmp(label.data + at, word.data, word.len) != 0)
            continue;
        bool leads = !at || (at == 1 && ispunct((unsigned char)label.data[0]));
        bool ends = !label.data[at + word.len] || label.data[at + word.len] == ' ';
        int cost = leads                    ? (ends ? COST_WHOLE : COST_START)
                   : starts_word(label, at) ? COST_WORD_START
                                            : COST_INSIDE;
        if (cost < best)
            best = cost, best_at = at;
    }
    if (hits && best < COST_NO_MATCH)
        memset(hits + best_at, 1, word.len);
    return best;
}

static int match_scattered(struct slice label, struct slice word, char *hits)
{
    int cost = COST_SCATTERED;

    for (size_t at = 0, len, done = 0; done < word.len; done += len, at += len) {
        size_t from = at;

        len = grapheme_first(slice_part(word, done, word.len)).len;
        while (at < label.len && strncasecmp(label.data + at, word.data + done, len) != 0)
            at++;
        if (at == label.len)
            return COST_NO_MATCH;
        cost += at == from ? 0 : starts_word(label, at) ? 1 : 4;
        if (hits)
            memset(hits + at, 1, len);
    }
    return cost;
}

static int match(const char *label, const char *query, char *hits)
{
    struct slice rest = slice_of(query), word;
    int total = 0;

    while (total < COST_NO_MATCH && slice_split(&rest, ' ', &word)) {
        int cost = word.len ? match_piece(slice_of(label), word, hits) : 0;
        total += cost < COST_NO_MATCH ? cost : match_scattered(slice_of(label), word, hits);
    }
    return total;
}

struct ranked {
    int cost;
    size_t index;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    return a->cost != b->cost ? a->cost - b->cost : a->index < b->index ? -1 : 1;
}

size_t filter_rank(size_t *order, const char *const *labels, size_t count, const char *query)
{
    struct ranked *ranked = xcalloc(count + 1, sizeof(*ranked));
    size_t len = 0;

    for (size_t i = 0; i < count; i++) {
        ranked[len] = (struct ranked){match(labels[i], query, NULL), i};
        len += ranked[len].cost < COST_NO_MATCH;
    }
    qsort(ranked, len, sizeof(*ranked), compare_ranked);
    for (size_t i = 0; i < len; i++)
        order[i] = ranked[i].index;
    free(ranked);
    return len;
}

void filter_show(struct line *out, struct style style, const char *label, const char *query)
{
    struct slice text = slice_of(label);
    char *hits = xcalloc(text.len + 1, 1);
    bool matches = match(label, query, hits) < COST_NO_MATCH;

    for (size_t at = 0, len; at < text.len; at += len) {
        struct style each = style;

        len = grapheme_first(slice_part(text, at, text.len)).len;
        each.attrs |= matches && hits[at] ? ATTR_BOLD : 0;
        line_add(out, each, slice_part(text, at, at + len));
    }
    free(hits);
}
