/* libgit2 gets only the lines between the first and the last that differ, since it hashes all that
 * it is given twice over. Most edits leave it nothing to decide. */
#include "project/diff.h"

#include "base/text.h"
#include "project/libgit.h"

enum { CONTEXT_LINES = 3, KEPT_BYTES = 200, BLOCK_BYTES = 256 };

struct slice diff_take_lines(struct slice *rest, size_t count)
{
    struct slice all = *rest;
    size_t len = 0;

    for (; count && len < all.len; count--) {
        const char *lf = memchr(all.data + len, '\n', all.len - len);

        len = lf ? (size_t)(lf - all.data) + 1 : all.len;
    }
    *rest = slice_part(all, len, all.len);
    return slice_part(all, 0, len);
}

static size_t shared_head(struct slice a, struct slice b)
{
    size_t most = MIN_OF(a.len, b.len), len = 0;

    while (len + BLOCK_BYTES <= most && !memcmp(a.data + len, b.data + len, BLOCK_BYTES))
        len += BLOCK_BYTES;
    while (len < most && a.data[len] == b.data[len])
        len++;
    return len;
}

static size_t shared_tail(struct slice a, struct slice b)
{
    size_t most = MIN_OF(a.len, b.len), len = 0;

    while (len + BLOCK_BYTES <= most && !memcmp(a.data + a.len - len - BLOCK_BYTES,
                                                b.data + b.len - len - BLOCK_BYTES, BLOCK_BYTES))
        len += BLOCK_BYTES;
    while (len < most && a.data[a.len - len - 1] == b.data[b.len - len - 1])
        len++;
    return len;
}

static bool starts_line(struct slice text, size_t at)
{
    return !at || text.data[at - 1] == '\n';
}

static size_t count_lines(struct slice text)
{
    return slice_count(text, '\n') + !starts_line(text, text.len);
}

/* Takes the lines that both start or end with off them, and gives the number of the former. */
static size_t drop_shared_lines(struct slice *before, struct slice *after)
{
    size_t skipped = slice_count(slice_part(*before, 0, shared_head(*before, *after)), '\n');

    *after = slice_part(*after, diff_take_lines(before, skipped).len, after->len);
    struct slice tail =
        slice_part(*before, before->len - shared_tail(*before, *after), before->len);

    if (!starts_line(*before, before->len - tail.len) ||
        !starts_line(*after, after->len - tail.len))
        diff_take_lines(&tail, 1);
    before->len -= tail.len;
    after->len -= tail.len;
    return skipped;
}

static void compare(struct diff_runs *runs, struct slice before, struct slice after, size_t skipped)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    const git_diff_hunk *hunk;
    git_patch *patch = NULL;

    options.flags = GIT_DIFF_FORCE_TEXT;
    options.context_lines = 0;
    libgit_start();
    /* Comparing buffers fails only when memory runs out. */
    if (git_patch_from_buffers(&patch, before.data, before.len, NULL, after.data, after.len, NULL,
                               &options) < 0)
        abort();
    for (size_t i = 0; i < git_patch_num_hunks(patch); i++) {
        git_patch_get_hunk(&hunk, NULL, patch, i);
        /* An empty range is numbered by the line before it. */
        *VEC_PUSH(runs->list) = (struct diff_run){
            skipped + (size_t)hunk->old_start - (hunk->old_lines > 0), (size_t)hunk->old_lines,
            skipped + (size_t)hunk->new_start - (hunk->new_lines > 0), (size_t)hunk->new_lines};
    }
    git_patch_free(patch);
}

struct diff_runs diff_lines(struct slice before, struct slice after)
{
    size_t skipped = drop_shared_lines(&before, &after);
    struct diff_run whole = {skipped, count_lines(before), skipped, count_lines(after)};
    struct diff_runs runs = {0};

    if (whole.old_count && whole.new_count && whole.old_count + whole.new_count > 2)
        compare(&runs, before, after, skipped);
    else if (whole.old_count || whole.new_count)
        *VEC_PUSH(runs.list) = whole;
    return runs;
}

struct printer {
    struct buf out;
    struct slice before, after; /* what is left of each */
    size_t passed, total;       /* lines of `before` */
    size_t max_unchanged;       /* bytes in a row that one line shows */
};

/* The first `head` and the last `tail` bytes of `line` are unchanged. */
static void add_line(struct printer *printer, char mark, struct slice line, size_t head,
                     size_t tail)
{
    bool ended = slice_ends(line, "\n");
    size_t from = head > printer->max_unchanged ? utf8_boundary(line, head - KEPT_BYTES) : 0;
    size_t to = tail > printer->max_unchanged ? utf8_boundary(line, line.len - tail + KEPT_BYTES)
                                              : line.len - ended;

    buf_add_char(&printer->out, mark);
    buf_add_str(&printer->out, from ? "…" : "");
    buf_add_slice(&printer->out, slice_part(line, from, to));
    buf_add_str(&printer->out, to < line.len - ended ? "…\n" : "\n");
    buf_add_str(&printer->out, ended ? "" : "\\ No newline at end of file\n");
}

static void add_lines(struct printer *printer, char mark, struct slice lines, size_t head,
                      size_t tail)
{
    for (; lines.len; head = 0) {
        struct slice line = diff_take_lines(&lines, 1);

        add_line(printer, mark, line, MIN_OF(head, line.len),
                 mark == ' ' ? line.len
                 : lines.len ? 0
                             : MIN_OF(tail, line.len));
    }
}

/* Passes the unchanged lines before `line`, and gives them. */
static struct slice pass_to(struct printer *printer, size_t line)
{
    struct slice lines = diff_take_lines(&printer->before, line - printer->passed);

    printer->after = slice_part(printer->after, lines.len, printer->after.len);
    printer->passed = line;
    return lines;
}

static void add_run(struct printer *printer, const struct diff_run *run)
{
    add_lines(printer, ' ', pass_to(printer, run->old_start), 0, 0);

    struct slice old = diff_take_lines(&printer->before, run->old_count);
    struct slice new = diff_take_lines(&printer->after, run->new_count);
    size_t head = shared_head(old, new);
    size_t tail = shared_tail(slice_part(old, head, old.len), slice_part(new, head, new.len));

    add_lines(printer, '-', old, head, tail);
    add_lines(printer, '+', new, head, tail);
    printer->passed += run->old_count;
}

static size_t old_end(const struct diff_run *run)
{
    return run->old_start + run->old_count;
}

static void add_hunk(struct printer *printer, const struct diff_run *first,
                     const struct diff_run *last)
{
    size_t lead = MIN_OF(first->old_start, CONTEXT_LINES);
    size_t trail = MIN_OF(printer->total - old_end(last), CONTEXT_LINES);
    size_t old_from = first->old_start - lead, old_count = old_end(last) + trail - old_from;
    size_t new_from = first->new_start - lead;
    size_t new_count = last->new_start + last->new_count + trail - new_from;

    buf_printf(&printer->out, "@@ -%zu,%zu +%zu,%zu @@\n", old_from + (old_count > 0), old_count,
               new_from + (new_count > 0), new_count);
    pass_to(printer, old_from);
    for (const struct diff_run *run = first; run <= last; run++)
        add_run(printer, run);
    add_lines(printer, ' ', pass_to(printer, old_from + old_count), 0, 0);
}

static bool is_binary(struct slice bytes)
{
    return bytes.len && memchr(bytes.data, 0, bytes.len);
}

static struct diff print(const char *name, struct slice before, struct slice after,
                         size_t max_unchanged)
{
    struct printer printer = {{0}, before, after, 0, count_lines(before), max_unchanged};
    struct diff_runs runs = {0};
    struct diff diff = {0};

    buf_printf(&printer.out, "Index: %s\n", name);
    buf_add_repeat(&printer.out, '=', 67);
    buf_printf(&printer.out, "\n--- %s\n+++ %s\n", name, name);
    diff.header_len = printer.out.len;
    if (!is_binary(before) && !is_binary(after))
        runs = diff_lines(before, after);
    for (size_t first = 0, i = 0; i < runs.list.len; i++) {
        const struct diff_run *run = &runs.list.at[i];

        diff.deletions += run->old_count;
        diff.additions += run->new_count;
        if (i + 1 < runs.list.len && run[1].old_start - old_end(run) <= 2 * (size_t)CONTEXT_LINES)
            continue;
        add_hunk(&printer, &runs.list.at[first], run);
        first = i + 1;
    }
    free(runs.list.at);
    diff.patch = buf_detach(&printer.out);
    return diff;
}

struct diff diff_unified(const char *name, struct slice before, struct slice after)
{
    return print(name, before, after, SIZE_MAX);
}

struct diff diff_abridged(const char *name, struct slice before, struct slice after)
{
    return print(name, before, after, DIFF_MAX_UNCHANGED_BYTES);
}
