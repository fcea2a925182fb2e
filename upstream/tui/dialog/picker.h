/* A list to filter and choose from. */
#pragma once

#include "tui/dialog/layer.h"

struct picker;

/* An item is {label, detail?, preview?, current?, tone?, keywords?} and whatever else its owner
 * wants back. The filter looks at the label and the keywords. */
struct picker_spec {
    const char *title;
    json *items; /* taken; NULL while they are on their way */
    /* The picker has closed by then. */
    void (*choose)(const json *item, const json *context);
    json *context; /* taken; optional, as is the rest */
    /* Sees each key first; `item` is the selected one or NULL. It may close the picker. */
    bool (*key)(struct picker *picker, struct key key, const json *item);
    /* The selection has moved; or, with NULL, the picker was closed without a choice. */
    void (*preview)(const json *item, const json *context);
    const char *const *hints; /* for put_hints */
    const char *intro, *query;
    /* Sees the agent's events while the picker is open, to keep its items true. */
    void (*event)(struct picker *picker, const char *type);
};

/* The picker is lent until it closes, and can own requests. */
NEVER_NULL struct picker *picker_open(const struct picker_spec *spec);
/* Takes `items`. The selection stays with its `value` if that is still there. */
void picker_fill(struct picker *picker, json *items);
