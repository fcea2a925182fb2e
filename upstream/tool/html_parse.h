/* For html.c: gumbo within limits. */
#pragma once

#include <gumbo.h>

#include "tool/html.h"

struct document;

/* Borrows `html`. `cancelled` may be NULL. */
struct document *document_parse(struct slice html, const atomic_bool *cancelled, struct error *err);
NEVER_NULL const GumboNode *document_root(const struct document *document);
void document_free(struct document *document);
