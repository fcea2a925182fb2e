/* For the editor alone: text with marks in it. The text being typed, each undo step and each killed
 * piece is one of these. */
#pragma once

#include "base/json.h"

/* What a mark stands for; the drafts that hold the mark share it. */
struct payload {
    json *value; /* a string for a paste */
    bool is_paste;
    size_t holders;
};

struct mark {
    size_t from, to;
    struct payload *payload;
};

/* All zeroes is empty. The text is valid UTF-8 and the marks are in order. */
struct draft {
    struct buf text;
    VEC(struct mark) marks;
    size_t caret;
};

/* Repairs the text and turns its line ends into `line_end`. */
void draft_add_text(struct draft *draft, struct slice text, char line_end);
/* Takes `value`. */
void draft_add_mark(struct draft *draft, struct slice label, json *value, bool is_paste);
/* Appends the bytes of `other` from `from` up to `to`, and the marks that lie wholly there. */
void draft_add_part(struct draft *draft, const struct draft *other, size_t from, size_t to);
/* Puts the caret after what was put in. Marks in the way are lost. */
void draft_splice(struct draft *draft, size_t from, size_t to, const struct draft *with);
void draft_release(struct draft *draft);

/* The mark that the byte at `at` belongs to, or NULL. */
const struct mark *draft_mark_at(const struct draft *draft, size_t at);
/* One grapheme or mark away, stopping at the ends. */
size_t draft_next(const struct draft *draft, size_t at);
size_t draft_previous(const struct draft *draft, size_t at);

NEVER_NULL json *draft_to_json(const struct draft *draft);
/* Marks that do not fit the text are left out. */
void draft_from_json(struct draft *out, const json *saved, char line_end);
