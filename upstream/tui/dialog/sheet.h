/* Rows to read and scroll. Inline, one that asks nothing of the user is simply printed. */
#pragma once

#include "tui/dialog/layer.h"

struct sheet;

struct sheet_spec {
    const char *title;
    /* Called again when the width or the data changes. */
    void (*draw)(struct lines *out, const json *data, int width);
    json *data; /* taken */
    bool fills_screen;
    /* The rest is optional. `key` sees each key first, and may close the sheet. */
    bool (*key)(struct sheet *sheet, struct key key, const json *data);
    const char *const *hints;
    /* A static, NULL-terminated list; the first is selected. The sheet has closed by `choose`. */
    const char *const *buttons;
    void (*choose)(int button, const json *data);
    void (*closed)(void);
};

/* The sheet is lent until it closes, and can own requests. NULL if it was printed. */
struct sheet *sheet_open(const struct sheet_spec *spec);
/* Takes `data`, and keeps the place. */
void sheet_update(struct sheet *sheet, json *data);
/* Plain text, exactly as it is. */
void sheet_show_text(const char *title, const char *text);

/* Moves `top` for an arrow, a page key or the wheel. The caller clamps it. */
bool scroll_by_input(const struct input *input, int *top, int page);
