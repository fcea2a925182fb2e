/* A web page as text for a model. Safe on any thread. */
#pragma once

#include <stdatomic.h>

#include "base/buf.h"
#include "base/error.h"

struct html_options {
    const char *url; /* of the page, to make its links absolute */
    bool plain;      /* text without Markdown's marks */
    const atomic_bool *cancelled;
};

/* Appends what a reader would see of a page in UTF-8: its <main>, if it has one. Fails on a page
 * that takes too much time or memory to parse. */
int html_to_text(struct buf *out, struct slice html, const struct html_options *options,
                 struct error *err);

/* Appends a reply's body as valid UTF-8. The encoding is its BOM's, else the one in its
 * Content-Type, else the one that a page names near its start, else UTF-8. */
void web_decode(struct buf *out, struct slice body, const char *content_type);
