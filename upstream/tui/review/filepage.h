/* One file of a review as rows: its diff, with the comments under their lines. */
#pragma once

#include "base/json.h"
#include "tui/text/line.h"

/* Where the cursor can be: the file's heading, a line or a comment. */
struct stop {
    size_t row, rows;
    long line; /* 0 unless it is a line, or a comment under one */
    bool old;
    char *comment_id;
};

struct filepage {
    struct lines rows;
    VEC(struct stop) stops; /* never empty once laid out */
    int width;
};

/* `patch` is NULL while it is on its way. */
void filepage_lay_out(struct filepage *page, const json *file, const char *patch,
                      const json *comments, int width);
void filepage_release(struct filepage *page);
/* Appends the letter for a file's status. */
void filepage_put_status(struct line *line, const json *file);
