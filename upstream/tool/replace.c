#include "tool/replace.h"

#include "project/diff.h"
#include "tool/match.h"

struct search {
    struct matcher matcher;
    struct splices *splices;
    struct buf old_text, new_text;
    bool all;
    struct matches matches;
};

static void find_exact(struct search *search)
{
    struct slice view = search->matcher.view, old_text = buf_slice(&search->old_text);
    size_t from = 0, counted = 0, line = 0;
    const char *found;

    while ((search->all || search->matches.starts.len <= MATCH_MAX_CANDIDATES) &&
           (found = slice_find(slice_part(view, from, view.len), old_text))) {
        size_t at = (size_t)(found - view.data);

        line += slice_count(slice_part(view, counted, at), '\n');
        counted = at;
        *VEC_PUSH(search->matches.starts) = line;
        *VEC_PUSH(search->splices->list) =
            (struct splice){at, old_text.len, xstrdup(buf_str(&search->new_text))};
        from = at + (search->all ? old_text.len : 1);
    }
}

static void add_lines(struct hunk *hunk, char op, struct slice lines)
{
    struct slice line;

    while (slice_split(&lines, '\n', &line))
        *VEC_PUSH(hunk->lines) = (struct hunk_line){op, line};
}

static struct hunk hunk_between(struct slice old_text, struct slice new_text)
{
    struct diff_runs runs = diff_lines(old_text, new_text);
    struct hunk hunk = {0};
    size_t old_at = 0;

    VEC_EACH (run, runs.list) {
        add_lines(&hunk, ' ', diff_take_lines(&old_text, run->old_start - old_at));
        diff_take_lines(&new_text, run->old_start - old_at);
        add_lines(&hunk, '-', diff_take_lines(&old_text, run->old_count));
        add_lines(&hunk, '+', diff_take_lines(&new_text, run->new_count));
        old_at = run->old_start + run->old_count;
    }
    add_lines(&hunk, ' ', old_text);
    free(runs.list.at);
    return hunk;
}

/* Blank lines around the old text, which the file may lack, go, and with them any that the new text
 * has in the same place. Both texts then end in LF. */
static void trim_to_lines(struct buf *old_text, struct buf *new_text)
{
    struct slice before = buf_slice(old_text), after = buf_slice(new_text);
    size_t old_head = 0, new_head = 0;

    for (; slice_starts(before, "\n"); old_head++) {
        before = slice_part(before, 1, before.len);
        new_head += new_head < after.len && after.data[new_head] == '\n';
    }
    buf_splice(old_text, 0, old_head, slice_of(""));
    buf_splice(new_text, 0, new_head, slice_of(""));
    while (slice_ends(buf_slice(old_text), "\n")) {
        buf_set_len(old_text, old_text->len - 1);
        buf_set_len(new_text, new_text->len - slice_ends(buf_slice(new_text), "\n"));
    }
    buf_add_char(old_text, '\n');
    buf_add_str(new_text, new_text->len ? "\n" : "");
}

/* Looks for the old text as whole lines. With `nearest`, a miss adds the closest lines to it. */
static void find_loose(struct search *search, struct buf *nearest)
{
    struct match_query query = {.most = MATCH_MAX_CANDIDATES + 1, .loosest = MATCH_MIDDLE};
    struct buf old_text = {0}, new_text = {0};
    struct hunk hunk;

    if (!slice_trim(buf_slice(&search->old_text)).len)
        return;
    if (search->all)
        query = (struct match_query){.most = SIZE_MAX, .loosest = MATCH_SPACING};
    buf_add_slice(&old_text, buf_slice(&search->old_text));
    buf_add_slice(&new_text, buf_slice(&search->new_text));
    trim_to_lines(&old_text, &new_text);
    hunk = hunk_between(buf_slice(&old_text), buf_slice(&new_text));
    free(search->matches.starts.at);
    search->matches = matcher_find(&search->matcher, &hunk, query);
    VEC_EACH (start, search->matches.starts)
        matcher_apply(&search->matcher, &hunk, *start, search->splices);
    if (!search->matches.starts.len && nearest)
        matcher_show_nearest(nearest, &search->matcher, &hunk);
    free(hunk.lines.at);
    buf_release(&old_text);
    buf_release(&new_text);
}

/* Undoes one level of backslash escapes, and says whether there were any. */
static bool unescape(struct buf *text)
{
    static const char escaped[] = "nt\"'`$\\", meant[] = "\n\t\"'`$\\";
    size_t len = 0, old_len = text->len;

    for (size_t at = 0; at < old_len; at++) {
        const char *escape =
            text->data[at] == '\\' && at + 1 < old_len ? strchr(escaped, text->data[at + 1]) : NULL;

        if (escape)
            text->data[++at] = meant[escape - escaped];
        text->data[len++] = text->data[at];
    }
    buf_set_len(text, len);
    return len != old_len;
}

static void search_run(struct search *search, bool *loose, struct buf *nearest)
{
    find_exact(search);
    *loose = !search->matches.starts.len;
    if (*loose)
        find_loose(search, nearest);
    if (search->matches.starts.len || !unescape(&search->old_text))
        return;
    /* New text with real line breaks was not escaped along with the old. */
    if (!slice_count(buf_slice(&search->new_text), '\n') ||
        slice_count(buf_slice(&search->old_text), '\n') == 0)
        unescape(&search->new_text);
    find_exact(search);
    if (!search->matches.starts.len)
        find_loose(search, NULL);
}

int replace_in_view(struct splices *splices, struct slice view,
                    const struct replacement *replacement, bool *loose, struct error *err)
{
    struct search search = {
        .matcher = {view, replacement->quotable}, .splices = splices, .all = replacement->all};
    struct buf lines = {0};
    int places;

    text_add_lf(&search.old_text, slice_of(replacement->old_text));
    text_add_lf(&search.new_text, slice_of(replacement->new_text));
    search_run(&search, loose, &lines);
    places = (int)search.matches.starts.len;
    if (!places) {
        places = error_set(err, "oldString was not found.%s", buf_str(&lines));
    } else if (places > 1 && !search.all) {
        buf_set_len(&lines, 0);
        matcher_show_candidates(&lines, &search.matcher, &search.matches);
        places = error_set(err,
                           "oldString matches more than once. Add surrounding lines, or set "
                           "replaceAll.%s",
                           buf_str(&lines));
    }
    free(search.matches.starts.at);
    matcher_release(&search.matcher);
    buf_release(&search.old_text);
    buf_release(&search.new_text);
    buf_release(&lines);
    return places;
}
