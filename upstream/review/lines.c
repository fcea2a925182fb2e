/* A comment's `anchor` lists digests of its lines between those of two neighbours on each side, and
 * `twins` counts the places that read the same. If there are fewer now, ours may be the one that
 * went, and so the neighbours have to vouch for it. */
#include "review/lines.h"

#include <inttypes.h>

#include "base/codec.h"
#include "base/text.h"

enum { AROUND = 2, TRIVIAL_BYTES = 4, COMMON_BYTES = 40, CODE_MAX_BYTES = 4000 };

struct slice lines_header(const struct change *change)
{
    struct slice patch = buf_slice(&change->patch);
    const char *hunk = slice_find(patch, slice_of("\n@@ "));

    return hunk ? slice_part(patch, 0, hunk + 1 - patch.data) : patch;
}

struct slice lines_hunks(const struct change *change)
{
    return slice_part(buf_slice(&change->patch), lines_header(change).len, change->patch.len);
}

static int64_t hunk_start(struct slice header, const char *sign)
{
    const char *at = slice_find(header, slice_of(sign));

    return at ? (int64_t)MIN_OF(strtoull(at + strlen(sign), NULL, 10), INT32_MAX) : 0;
}

struct patch_lines lines_of(const struct change *change)
{
    struct patch_lines lines = {0};
    int64_t old = 0, new = 0;
    bool in_hunk = false;

    for (struct slice rest = lines_hunks(change), text; slice_split(&rest, '\n', &text);) {
        text = text.len ? text : slice_of(" ");

        char mark = text.data[0];
        if (mark == '@') {
            old = hunk_start(text, " -");
            new = hunk_start(text, " +");
        }
        /* A file that became a link has a second header amid its hunks. */
        in_hunk = mark == '@' || (in_hunk && mark != 'd');
        if (in_hunk)
            *VEC_PUSH(lines.list) =
                (struct patch_line){text, mark == ' ' || mark == '-' ? old++ : 0,
                                    mark == ' ' || mark == '+' ? new ++ : 0};
    }
    return lines;
}

struct side_line {
    int64_t number;
    uint32_t digest; /* of the text without its indentation */
    struct slice text;
};

struct side {
    VEC(struct side_line) list;
};

static struct side side_of(const json *comment, const struct change *change)
{
    struct patch_lines lines = lines_of(change);
    bool old = json_is(comment, "side", "old");
    struct side side = {0};

    VEC_EACH (line, lines.list) {
        struct slice text =
            slice_part(line->text, 1, line->text.len - slice_ends(line->text, "\r"));
        int64_t number = old ? line->old : line->new;

        if (number)
            *VEC_PUSH(side.list) =
                (struct side_line){number, (uint32_t)hash_bytes(slice_trim(text)), text};
    }
    free(lines.list.at);
    return side;
}

/* 0 beyond either end, which an index that has wrapped around is too. */
static uint32_t digest_at(const struct side *side, size_t index)
{
    return index < side->list.len ? side->list.at[index].digest : 0;
}

/* How many neighbours agree if the anchored lines start at `at`; -1 if those lines do not. */
static int fit(const struct side *side, size_t at, const json *anchor, size_t count)
{
    size_t i = 0;
    int agreeing = 0;

    if (at + count > side->list.len)
        return -1;
    JSON_EACH (digest, anchor) {
        bool same = json_int(digest, NULL, 0) == digest_at(side, at + i - AROUND);
        bool own = i >= AROUND && i < AROUND + count;

        if (own && !same)
            return -1;
        agreeing += !own && same;
        i++;
    }
    return agreeing;
}

static size_t index_of(const struct side *side, int64_t number)
{
    for (size_t i = 0; i < side->list.len; i++)
        if (side->list.at[i].number == number)
            return i;
    return SIZE_MAX;
}

static int refuse_line(const json *comment, const struct side *side, int64_t number,
                       struct error *err)
{
    struct buf ranges = {0};

    for (size_t i = 0, first = 0; i < side->list.len; i++) {
        if (i + 1 < side->list.len && side->list.at[i + 1].number == side->list.at[i].number + 1)
            continue;
        buf_printf(&ranges, "%s%" PRId64 "-%" PRId64, first ? ", " : "",
                   side->list.at[first].number, side->list.at[i].number);
        first = i + 1;
    }
    error_fill(err, ERROR_INVALID,
               "line %" PRId64 " of %s is not in the diff; its %s side has %s%s", number,
               json_str(comment, "path"), json_str(comment, "side"),
               ranges.len ? "lines " : "no lines", buf_str(&ranges));
    buf_release(&ranges);
    return -1;
}

static void record_anchor(json *comment, const struct side *side, size_t first, size_t count)
{
    json *anchor = json_array();
    struct buf code = {0};
    size_t twins = 0;

    for (size_t i = 0; i < count + AROUND + AROUND; i++)
        json_append(anchor, json_number(digest_at(side, first + i - AROUND)));
    for (size_t i = 0; i < side->list.len; i++) {
        twins += fit(side, i, anchor, count) >= 0;
        if (i >= first && i < first + count && code.len <= CODE_MAX_BYTES)
            buf_printf(&code, "%s%.*s", i > first ? "\n" : "", SLICE_ARGS(side->list.at[i].text));
    }
    if (code.len > CODE_MAX_BYTES) {
        buf_set_len(&code, utf8_boundary(buf_slice(&code), CODE_MAX_BYTES));
        buf_add_str(&code, "…");
    }
    json_set_str(comment, "code", buf_str(&code));
    json_set(comment, "anchor", anchor);
    json_set_num(comment, "twins", (double)twins);
    buf_release(&code);
}

int lines_anchor(json *comment, const struct change *change, struct error *err)
{
    struct side side = side_of(comment, change);
    int64_t line = json_int(comment, "line", 0), end = json_int(comment, "endLine", line);
    size_t first = index_of(&side, line), last = index_of(&side, end);
    int rc = 0;

    if (first == SIZE_MAX || last == SIZE_MAX)
        rc = refuse_line(comment, &side, first == SIZE_MAX ? line : end, err);
    else if (last < first)
        rc = error_set_kind(err, ERROR_INVALID, "the last line comes before the first");
    else
        record_anchor(comment, &side, first, last - first + 1);
    free(side.list.at);
    return rc;
}

/* Whether a neighbour that says more than a brace is still near the lines at `at`, if they had any.
 */
static bool keeps_company(const struct side *side, size_t at, const json *anchor, size_t count)
{
    size_t recorded = 0;

    JSON_EACH (digest, anchor)
        recorded += json_int(digest, NULL, 0) != 0;
    for (size_t i = at - MIN_OF(at, AROUND); i < MIN_OF(at + count + AROUND, side->list.len); i++) {
        if ((i >= at && i < at + count) || slice_trim(side->list.at[i].text).len < TRIVIAL_BYTES)
            continue;
        JSON_EACH (digest, anchor)
            if (json_int(digest, NULL, 0) == side->list.at[i].digest)
                return true;
    }
    return recorded <= count;
}

bool lines_follow(json *comment, const struct change *change)
{
    const json *anchor = json_get(comment, "anchor");
    size_t count = MAX_OF(json_count(anchor), AROUND + AROUND + 1) - AROUND - AROUND, best = 0;
    struct side side = side_of(comment, change);
    int64_t was = json_int(comment, "line", 0), twins = 0;
    int best_fit = -1;

    for (size_t i = 0; i < side.list.len; i++) {
        int agreeing = fit(&side, i, anchor, count);

        twins += agreeing >= 0;
        if (agreeing > best_fit ||
            (agreeing == best_fit &&
             imaxabs(side.list.at[i].number - was) < imaxabs(side.list.at[best].number - was))) {
            best = i;
            best_fit = agreeing;
        }
    }

    size_t bytes = slice_trim(slice_of(json_str(comment, "code"))).len;
    int needed = twins < json_int(comment, "twins", 1) ? 3 : bytes < TRIVIAL_BYTES ? 2 : 0;
    /* A line such as "return 0;" may have gone while its like came into the diff elsewhere. */
    bool found = side.list.len && best_fit >= needed &&
                 (bytes >= COMMON_BYTES || best_fit == AROUND + AROUND ||
                  side.list.at[best].number == was || keeps_company(&side, best, anchor, count));
    if (found) {
        json_set_num(comment, "line", (double)side.list.at[best].number);
        json_set(comment, "endLine",
                 count > 1 ? json_number((double)side.list.at[best + count - 1].number) : NULL);
    }
    free(side.list.at);
    return found;
}
