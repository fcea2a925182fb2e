/* What of a config may be shown. */
#pragma once

#include "config/config.h"

#define SECRET_MASK "********"

/* The config's values without keys, header values or the environments of the programs it runs. */
NEVER_NULL json *secrets_public_values(const struct config *config);
/* A copy of an agent's options, likewise. */
json *secrets_public_options(const json *options);
/* The config's `held` list. Only literal headers and credentials are masked here, since the user
 * must see what they are to trust. */
NEVER_NULL json *secrets_public_held(const struct config *config);
bool secrets_is_config_file(const char *path);
/* Masks, in `text`, the keys that are in use and, if the file at `path` is a config file, whatever
 * is written there as a credential. `text` is all or part of any version of the file, or a diff;
 * its lines stay in place. Safe on any thread. */
void secrets_mask_file(struct buf *text, const char *path);
void secrets_mask_file_in(struct buf *text, const char *folder, const char *name);
struct changes;
void secrets_mask_changes(struct changes *changes, const struct project *project);
/* Whether a file's settings, with placeholders as written, spell out a credential. */
bool secrets_written_in(const json *tree);
void secrets_hide_from_log(const json *values);
/* Keeps the trackers' tokens from the log and from every program that we start. */
void secrets_withhold_tokens(const json *values);
/* Fails if `tree`, as written and outside `mcp`, reads the token of a tracker in `own`. */
int secrets_refuse_tokens(const json *tree, const json *own, struct error *err);
/* Whether a key is named like a credential. */
bool secrets_names_credential(const char *key);
/* Masks an address's user and the values in its query, and what follows "--token=" and its kin. */
NEVER_NULL char *secrets_mask_address(const char *text);
