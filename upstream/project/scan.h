/* Finds the lines of one file that match a regular expression. */
#pragma once

#include "project/regex.h"

enum { SCAN_MAX_LINE_MB = 64 };

struct scan_line {
    struct slice text; /* without its LF or CRLF, or a BOM before it */
    struct slice match;
    int64_t number, offset;
};

/* One thread's equipment, used for file after file. */
struct scanner {
    const struct regex *regex;
    /* Is lent each matching line, and returns whether to go on. */
    bool (*found)(void *arg, const struct scan_line *line);
    /* Asked now and then during long work. */
    bool (*is_over)(void *arg);
    void *arg;
    /* Read until the end is reported. Otherwise a short read counts as the end, which saves a
     * system call for each file and holds for all but such file systems as /proc. */
    bool reads_to_end;

    struct regex_cursor *cursor;
    struct window {
        char *data;
        size_t len, cap;
    } window;
};

enum scan_end { SCAN_DONE, SCAN_BINARY, SCAN_UNREADABLE, SCAN_LINE_TOO_LONG, SCAN_TOO_COSTLY };

/* A NUL makes a file binary from the block that holds it on. SCAN_BINARY may be left unsaid where
 * nothing matched. */
enum scan_end scanner_run(struct scanner *scanner, int fd);
void scanner_release(struct scanner *scanner);
