/* Text being typed. Offsets are bytes of editor_text and lie between graphemes.
 *
 * A mark is a label in the text that stands for something else: a long paste or an attachment. It
 * is stepped over and deleted as a whole, and undo brings it back. */
#pragma once

#include "base/json.h"
#include "tui/term/key.h"
#include "tui/text/line.h"

enum {
    EDITOR_ONE_LINE = 1, /* one row that scrolls sideways; line ends become spaces */
    EDITOR_MASKED = 2,   /* for secrets: one line, shown as dots */
};

struct editor;

NEVER_NULL struct editor *editor_new(unsigned options);
void editor_free(struct editor *editor);

/* Types a character or does an input_* action other than submit, clear and paste. False if the key
 * is none of these, or is up on the first row or down on the last: those are the caller's. */
bool editor_key(struct editor *editor, struct key key);
/* Inserts at the caret. A long paste becomes a mark, which "input_paste_expand", or pasting the
 * same again, opens for editing. */
void editor_paste(struct editor *editor, struct slice text);
void editor_insert(struct editor *editor, struct slice text);
/* Replaces the bytes from `from` up to `to` and puts the caret after them: for completion. */
void editor_replace(struct editor *editor, size_t from, size_t to, struct slice text);
/* Replaces everything, with the caret at the end. It can be undone. NULL empties the editor. */
void editor_set(struct editor *editor, const char *text);
/* Inserts a mark such as "[Image 1]" that carries `value`, which it takes. */
void editor_attach(struct editor *editor, const char *label, json *value);

/* What is shown, with labels for marks. Lent until the next change. */
NEVER_NULL const char *editor_text(const struct editor *editor);
size_t editor_caret(const struct editor *editor);
/* What is to be sent: the text with its pastes in full. */
NEVER_NULL char *editor_expanded(const struct editor *editor);
/* A list of copies of the values whose marks are still in the text, in order. */
NEVER_NULL json *editor_attachments(const struct editor *editor);
/* Whether some paste is still a mark. */
bool editor_has_paste(const struct editor *editor);
/* The whole draft, marks included, to be put back later: for history, a queue or a stash. */
NEVER_NULL json *editor_save(const struct editor *editor);
/* As editor_set. Any object with a string "text" will do. */
void editor_restore(struct editor *editor, const json *draft);

struct editor_view {
    int width, max_rows;
    const char *placeholder;     /* shown while the text is empty; may be NULL */
    int caret_row, caret_column; /* set by editor_layout, within the rows it gave */
};

/* Appends 1 to max_rows rows, wrapped at words and scrolled to show the caret. */
void editor_layout(struct editor *editor, struct lines *out, struct editor_view *view);
/* Moves the caret to a place in the rows last given: for a click. */
void editor_point(struct editor *editor, int row, int column);
