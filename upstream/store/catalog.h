/* The model catalog, in a SQLite file of its own, so that one model is read without parsing the
 * rest. The file is replaced whole and never changed, so readers take no locks and a reader or
 * writer may be on any thread. It is a cache: whatever cannot be read counts as absent, and the
 * readers accept a NULL catalog. */
#pragma once

#include "base/json.h"

struct catalog;

struct catalog *catalog_open(const char *path);
void catalog_close(struct catalog *catalog);
/* What catalog_import was given; 0 if there is no catalog. */
int32_t catalog_stamp(struct catalog *catalog);

/* Adds the providers' ids, sorted. */
void catalog_ids(struct strv *out, struct catalog *catalog);
/* A provider without its models, or NULL. */
json *catalog_provider(struct catalog *catalog, const char *id);
/* A provider's models by id: all of them, or with `only` just that one. */
NEVER_NULL json *catalog_models(struct catalog *catalog, const char *id, const char *only);
/* The text that the import's `prepare` made for the provider, or NULL. */
char *catalog_listing(struct catalog *catalog, const char *id);

/* May change a provider before it is stored. Returns its listing. */
typedef char *(*catalog_prepare_fn)(const char *id, json *provider);

/* Replaces the file at `path` with the content of models.dev's api.json. After a failure the old
 * file is as it was. */
int catalog_import(const char *path, struct slice text, int32_t stamp, catalog_prepare_fn prepare,
                   struct error *err);
