/* Keeps the catalog current, from models.dev, OPENCODE_MODELS_URL or OPENCODE_MODELS_PATH. */
#pragma once

#include "store/catalog.h"

/* Each source has a file of its own in the cache root. */
NEVER_NULL char *refresh_catalog_path(void);
bool refresh_source_is_file(void);
/* Whether that file has changed since `catalog`, which may be NULL, was made. */
bool refresh_file_changed(struct catalog *catalog);
/* Whether the source is a URL that may be fetched unasked. */
bool refresh_may_fetch(void);

/* If `catalog` is stale, starts this program again, detached, as `models --refresh --quiet`. That
 * outlives a short run, delays no exit, and keeps the import's memory out of this process. */
void refresh_in_background(struct catalog *catalog);

/* Reads the source in this process. `done` comes once, later; `failure` is NULL on success. */
void refresh_now(int timeout_ms, void (*done)(void *arg, const char *failure), void *arg);
/* Why the latest refresh_now failed, or NULL. */
const char *refresh_failure(void);
/* Ends the downloads under way, as failures. */
void refresh_stop(void);
