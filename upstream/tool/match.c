/* Every line is reduced to a hash for each leniency, so a search is one memmem over the hashes. */
#include "tool/match.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/codec.h"
#include "base/text.h"
#include "tool/indent.h"

enum {
    MAX_ANCHORED = 100,   /* blocks with the right first and last line that are compared */
    MAX_SLIPS = 8,        /* lines that may differ in one of them */
    MAX_SLIP_BYTES = 300, /* of such a line */
    MAX_NEAREST_LINES = 30,
    MAX_QUOTED_BYTES = 300,
};

/* The old side of a hunk. */
struct wanted {
    VEC(struct slice) lines;
};

static struct wanted wanted_by(const struct hunk *hunk)
{
    struct wanted wanted = {0};

    VEC_EACH (line, hunk->lines)
        if (line->op != '+')
            *VEC_PUSH(wanted.lines) = line->text;
    return wanted;
}

/* Appends `line` with plain punctuation and one space for each run of blanks. */
static void add_plain(struct buf *out, struct slice line)
{
    static const char *const plain[][2] = {
        {"\u2018", "'"}, {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""},
        {"\u2010", "-"}, {"\u2011", "-"}, {"\u2013", "-"},  {"\u2014", "-"},
        {"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "},  {"\u3000", " "},
    };

    for (size_t at = 0, len; at < line.len; at += len) {
        char byte = line.data[at];

        len = 1;
        for (size_t i = 0; (byte & 0x80) && i < ARRAY_LEN(plain); i++) {
            if (slice_starts(slice_part(line, at, line.len), plain[i][0])) {
                byte = plain[i][1][0];
                len = strlen(plain[i][0]);
            }
        }
        if (byte != ' ' && byte != '\t')
            buf_add_char(out, byte);
        else if (!slice_ends(buf_slice(out), " "))
            buf_add_char(out, ' ');
    }
}

/* Joins letters with their accents, which macOS stores apart and a model writes as one. */
static void compose(struct buf *line)
{
    utf8proc_uint8_t *composed = NULL;

    if (utf8_count(buf_slice(line)) == line->len ||
        utf8proc_map((const utf8proc_uint8_t *)line->data, (utf8proc_ssize_t)line->len, &composed,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE) < 0)
        return;
    buf_splice(line, 0, line->len, slice_of((const char *)composed));
    free(composed);
}

static uint64_t *keys_of(const struct slice *lines, size_t count, enum leniency leniency)
{
    uint64_t *keys = xcalloc(count + 1, sizeof(*keys));
    struct buf plain = {0};

    for (size_t i = 0; i < count; i++) {
        struct slice line = lines[i];

        if (leniency == MATCH_SPACING) {
            buf_set_len(&plain, 0);
            add_plain(&plain, line);
            compose(&plain);
            line = buf_slice(&plain);
        }
        if (leniency >= MATCH_INDENTATION)
            line = slice_trim(line);
        while (leniency != MATCH_EXACT && line.len &&
               isspace((unsigned char)line.data[line.len - 1]))
            line.len--;
        keys[i] = hash_bytes(line);
    }
    buf_release(&plain);
    return keys;
}

size_t matcher_line_count(struct matcher *matcher)
{
    struct slice rest = matcher->view, line;

    if (!matcher->lines.len)
        while (slice_split(&rest, '\n', &line))
            *VEC_PUSH(matcher->lines) = line;
    return matcher->lines.len;
}

size_t matcher_offset(struct matcher *matcher, size_t line)
{
    if (line >= matcher_line_count(matcher))
        return matcher->view.len;
    return (size_t)(matcher->lines.at[line].data - matcher->view.data);
}

static uint32_t *last_line_with(const struct matcher *matcher, enum leniency leniency, uint64_t key)
{
    size_t size = 2 * matcher->lines.len + 1, slot = key % size;
    uint32_t *table = matcher->last_lines[leniency];

    while (table[slot] && matcher->keys[leniency][table[slot] - 1] != key)
        slot = (slot + 1) % size;
    return &table[slot];
}

static const uint64_t *file_keys(struct matcher *matcher, enum leniency leniency)
{
    size_t count = matcher_line_count(matcher);

    if (matcher->keys[leniency])
        return matcher->keys[leniency];
    matcher->keys[leniency] = keys_of(matcher->lines.at, count, leniency);
    matcher->last_lines[leniency] = xcalloc(2 * count + 1, sizeof(uint32_t));
    for (size_t at = 0; at < count; at++)
        *last_line_with(matcher, leniency, matcher->keys[leniency][at]) = (uint32_t)at + 1;
    return matcher->keys[leniency];
}

static void find_equal(struct matches *matches, struct matcher *matcher,
                       const struct wanted *wanted, struct match_query query)
{
    const uint64_t *keys = file_keys(matcher, matches->leniency);
    uint64_t *sought = keys_of(wanted->lines.at, wanted->lines.len, matches->leniency);
    size_t count = wanted->lines.len, total = matcher->lines.len;

    /* Or else each of a patch's hunks could search all the rest of the file in vain. */
    for (size_t i = 0; i < count; i++) {
        size_t end = *last_line_with(matcher, matches->leniency, sought[i]) + count - i - 1;

        total = MIN_OF(total, end);
    }
    if (query.settles && matches->leniency == MATCH_EXACT)
        query.most = 1;
    for (size_t at = query.from; at + count <= total && matches->starts.len < query.most;) {
        const char *found =
            memmem(keys + at, (total - at) * sizeof(*keys), sought, count * sizeof(*keys));

        if (!found)
            break;
        at = (size_t)(found - (const char *)keys) / sizeof(*keys);
        if (found == (const char *)(keys + at))
            *VEC_PUSH(matches->starts) = at;
        at += query.most == SIZE_MAX ? count : 1;
    }
    free(sought);
}

static bool is_slip(struct slice a, struct slice b)
{
    size_t longer;

    a = slice_trim(a);
    b = slice_trim(b);
    longer = MAX_OF(a.len, b.len);
    return longer <= MAX_SLIP_BYTES && text_distance(a, b) * 4 <= longer;
}

static void find_similar(struct matches *matches, struct matcher *matcher,
                         const struct wanted *wanted, struct match_query query)
{
    const uint64_t *keys = file_keys(matcher, MATCH_SPACING);
    uint64_t *sought = keys_of(wanted->lines.at, wanted->lines.len, MATCH_SPACING);
    size_t count = wanted->lines.len, anchored = 0;

    for (size_t at = query.from; at + count <= matcher->lines.len; at++) {
        size_t spare = MIN_OF(MAX_OF(count / 4, 1), MAX_SLIPS), i = 1;

        if (keys[at] != sought[0] || keys[at + count - 1] != sought[count - 1])
            continue;
        if (++anchored > MAX_ANCHORED) {
            matches->starts.len = 0;
            break;
        }
        while (i < count && (keys[at + i] == sought[i] ||
                             (spare-- && is_slip(matcher->lines.at[at + i], wanted->lines.at[i]))))
            i++;
        if (i == count && matches->starts.len < query.most)
            *VEC_PUSH(matches->starts) = at;
    }
    free(sought);
}

struct matches matcher_find(struct matcher *matcher, const struct hunk *hunk,
                            struct match_query query)
{
    struct wanted wanted = wanted_by(hunk);
    struct matches matches = {0};

    for (enum leniency leniency = MATCH_EXACT;
         leniency <= query.loosest && wanted.lines.len && !matches.starts.len; leniency++) {
        matches.leniency = leniency;
        if (leniency == MATCH_MIDDLE)
            find_similar(&matches, matcher, &wanted, query);
        else
            find_equal(&matches, matcher, &wanted, query);
    }
    free(wanted.lines.at);
    return matches;
}

size_t matcher_apply(struct matcher *matcher, const struct hunk *hunk, size_t start,
                     struct splices *splices)
{
    size_t at = start, total = matcher_line_count(matcher);
    struct indenter *indenter = indenter_new(hunk, matcher->lines.at, total, start);

    for (size_t i = 0; i < hunk->lines.len;) {
        size_t from = matcher_offset(matcher, at);
        struct buf text = {0};

        if (hunk->lines.at[i].op == ' ') {
            indenter_pass(indenter, hunk->lines.at[i++].text, matcher->lines.at[at++]);
            continue;
        }
        for (; i < hunk->lines.len && hunk->lines.at[i].op != ' '; i++) {
            if (hunk->lines.at[i].op == '-')
                indenter_pass(indenter, hunk->lines.at[i].text, matcher->lines.at[at++]);
            else
                indenter_add(indenter, &text, hunk->lines.at[i].text);
        }
        *VEC_PUSH(splices->list) =
            (struct splice){from, matcher_offset(matcher, at) - from, buf_detach(&text)};
    }
    free(indenter);
    return at;
}

static unsigned pair_at(struct slice text, size_t at)
{
    return (text.data[at] & 63) << 6 | (text.data[at + 1] & 63);
}

/* Scores every start by how many pairs of adjacent bytes its line `offset` shares with `sought`. */
static void score_line(float *scores, const struct matcher *matcher, struct slice sought,
                       size_t offset)
{
    bool pairs[1 << 12] = {0};

    sought = slice_trim(sought);
    for (size_t i = 0; i + 1 < sought.len; i++)
        pairs[pair_at(sought, i)] = true;
    for (size_t at = 0; at < matcher->lines.len; at++) {
        struct slice line = slice_trim(matcher->lines.at[at]);
        size_t shared = 0;

        for (size_t i = 0; i + 1 < line.len; i++)
            shared += pairs[pair_at(line, i)];
        if (at >= offset || shared * 2 > line.len)
            scores[at >= offset ? at - offset : 0] +=
                (float)MIN_OF(shared, sought.len) / (float)(line.len + sought.len + 1);
    }
}

static void show_lines(struct buf *out, const struct matcher *matcher, size_t from, size_t to)
{
    for (size_t at = from; at < to && at < matcher->lines.len; at++)
        text_add_numbered(out, at + 1, matcher->lines.at[at], MAX_QUOTED_BYTES);
}

/* The start at which most of the first lines are equal, ties going to the closest likeness of the
 * longest of them; SIZE_MAX if nothing is alike. */
static size_t nearest_start(struct matcher *matcher, const struct slice *lines, size_t count)
{
    const uint64_t *keys = file_keys(matcher, MATCH_SPACING);
    uint64_t *sought = keys_of(lines, count, MATCH_SPACING);
    float *scores = xcalloc(matcher->lines.len + 1, sizeof(*scores));
    size_t longest = 0, best = 0;

    for (size_t i = 0; i < count; i++) {
        size_t len = slice_trim(lines[i]).len;

        if (len > slice_trim(lines[longest]).len)
            longest = i;
        for (size_t at = i; at < matcher->lines.len; at++)
            if (keys[at] == sought[i])
                scores[at - i] += (float)MIN_OF(len, 20) / 40;
    }
    score_line(scores, matcher, lines[longest], longest);
    for (size_t at = 0; at < matcher->lines.len; at++)
        if (scores[at] > scores[best])
            best = at;
    if (scores[best] < 0.15F)
        best = SIZE_MAX;
    free(scores);
    free(sought);
    return best;
}

void matcher_show_nearest(struct buf *out, struct matcher *matcher, const struct hunk *hunk)
{
    struct wanted wanted = wanted_by(hunk);
    size_t count = MIN_OF(wanted.lines.len, MAX_NEAREST_LINES), start = SIZE_MAX;

    if (matcher->quotable && count)
        start = nearest_start(matcher, wanted.lines.at, count);
    if (start != SIZE_MAX) {
        buf_add_str(out, " The nearest lines are:\n");
        show_lines(out, matcher, start - (start > 0), start + count + 1);
    }
    free(wanted.lines.at);
}

void matcher_show_candidates(struct buf *out, struct matcher *matcher,
                             const struct matches *matches)
{
    if (!matcher->quotable || !matcher_line_count(matcher))
        return;
    buf_add_str(out, matches->starts.len > MATCH_MAX_CANDIDATES ? " The first places are:\n"
                                                                : " The places are:\n");
    for (size_t i = 0; i < MIN_OF(matches->starts.len, MATCH_MAX_CANDIDATES); i++) {
        size_t start = matches->starts.at[i];

        buf_add_str(out, i ? "--\n" : "");
        show_lines(out, matcher, start - (start > 0), start + 2);
    }
}

void matcher_release(struct matcher *matcher)
{
    for (size_t i = 0; i < ARRAY_LEN(matcher->keys); i++) {
        free(matcher->keys[i]);
        free(matcher->last_lines[i]);
    }
    free(matcher->lines.at);
}
