/* A file passes through a window that always starts at a line's start. Most files fit it whole and
 * hold none of the pattern's literals: for those, lines are never split or counted. */
#include "project/scan.h"

#include <unistd.h>

enum { PAGE_BYTES = 4096, BLOCK_BYTES = 128 * 1024, BYTES_PER_CLOCK_CHECK = 16 * 1024 };

struct progress {
    int64_t line;   /* the number of the line at `counted` */
    int64_t offset; /* of the window in the file */
    const char *counted;
    size_t matched_bytes; /* since the clock was last checked */
    bool is_text;         /* the window is known to hold no NUL */
    bool stopped;
    enum scan_end end;
};

static void stop(struct progress *progress, enum scan_end end)
{
    progress->stopped = true;
    progress->end = end;
}

static void check_text(const struct scanner *scanner, struct progress *progress)
{
    if (!progress->is_text && memchr(scanner->window.data, '\0', scanner->window.len))
        stop(progress, SCAN_BINARY);
    progress->is_text = true;
}

static void count_lines(struct progress *progress, const char *up_to)
{
    struct slice passed = {progress->counted, (size_t)(up_to - progress->counted)};

    progress->line += (int64_t)slice_count(passed, '\n');
    progress->counted = up_to;
}

/* The start of the line that `at` is in, which is not before `floor`. */
static const char *line_start(const char *floor, const char *at)
{
    while (at > floor && at[-1] != '\n')
        at--;
    return at;
}

/* The first literal from `at` on. `next` remembers where each was last found. */
static const char *next_literal(const struct literals *literals, const char **next, const char *at,
                                const char *end)
{
    const char *first = literals->len ? end : at;

    for (size_t i = 0; i < literals->len; i++) {
        if (!next[i] || next[i] < at)
            next[i] = literal_find(&literals->at[i], at, end);
        first = MIN_OF(first, next[i]);
    }
    return first;
}

static void try_line(struct scanner *scanner, struct progress *progress, struct slice text)
{
    struct scan_line line = {text};

    if (!scanner->cursor)
        scanner->cursor = regex_cursor_new(scanner->regex);

    enum regex_outcome match = regex_find(scanner->cursor, text, 0, &line.match);
    if (match == REGEX_TOO_COSTLY) {
        stop(progress, SCAN_TOO_COSTLY);
    } else if (match == REGEX_FOUND) {
        count_lines(progress, text.data);
        line.number = progress->line;
        line.offset = progress->offset + (text.data - scanner->window.data);
        progress->stopped = !scanner->found(scanner->arg, &line);
    }
    if ((progress->matched_bytes += text.len + 1) >= BYTES_PER_CLOCK_CHECK) {
        progress->matched_bytes = 0;
        progress->stopped |= scanner->is_over(scanner->arg);
    }
}

static void scan_lines(struct scanner *scanner, struct progress *progress, const char *end)
{
    const struct literals *literals = regex_literals(scanner->regex);
    const char *next[LITERALS_MAX] = {0}, *at = scanner->window.data;

    progress->counted = at;
    if (progress->offset == 0)
        at = slice_skip_bom((struct slice){at, (size_t)(end - at)}).data;
    while (at < end && !progress->stopped) {
        const char *literal = next_literal(literals, next, at, end);
        if (literal == end)
            break;
        check_text(scanner, progress);
        if (progress->stopped)
            break;

        const char *start = line_start(at, literal);
        const char *newline = memchr(literal, '\n', (size_t)(end - literal));
        struct slice text = {start, (size_t)((newline ? newline : end) - start)};
        text.len -= newline && text.len && newline[-1] == '\r';
        try_line(scanner, progress, text);
        at = newline ? newline + 1 : end;
    }
}

/* Scans the window's whole lines and drops them. The first `old_len` bytes hold no line's end. */
static void scan_block(struct scanner *scanner, struct progress *progress, size_t old_len)
{
    struct window *window = &scanner->window;
    const char *end = line_start(window->data + old_len, window->data + window->len);

    check_text(scanner, progress);
    if (end > window->data + old_len) {
        scan_lines(scanner, progress, end);
        count_lines(progress, end);
        progress->offset += end - window->data;
        window->len -= (size_t)(end - window->data);
        memmove(window->data, end, window->len);
    } else if (window->len >= (size_t)SCAN_MAX_LINE_MB << 20) {
        stop(progress, SCAN_LINE_TOO_LONG);
    }
    progress->stopped |= scanner->is_over(scanner->arg);
}

/* Not a struct buf, because the kernel copies a third faster to the start of a page. */
static void make_room(struct window *window)
{
    if (window->len < window->cap / 2)
        return;
    window->cap = MAX_OF(BLOCK_BYTES, 2 * window->cap);

    char *data = aligned_alloc(PAGE_BYTES, window->cap);
    if (!data)
        abort();
    if (window->len)
        memcpy(data, window->data, window->len);
    free(window->data);
    window->data = data;
}

enum scan_end scanner_run(struct scanner *scanner, int fd)
{
    struct progress progress = {.line = 1};
    struct window *window = &scanner->window;

    window->len = 0;
    while (!progress.stopped) {
        make_room(window);

        size_t old_len = window->len,
               room = MIN_OF(window->cap - old_len, MAX_OF(BLOCK_BYTES, old_len));
        /* Unlike read, pread takes no lock on the file's position. */
        ssize_t got = pread(fd, window->data + old_len, room, progress.offset + (off_t)old_len);
        if (got < 0)
            return SCAN_UNREADABLE;
        window->len += (size_t)got;
        progress.is_text = false;
        if (got == 0 || ((size_t)got < room && !scanner->reads_to_end)) {
            scan_lines(scanner, &progress, window->data + window->len);
            break;
        }
        scan_block(scanner, &progress, old_len);
    }
    return progress.end;
}

void scanner_release(struct scanner *scanner)
{
    regex_cursor_free(scanner->cursor);
    free(scanner->window.data);
}
