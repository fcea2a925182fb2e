/* The pruning policy: what the model has finished with must fit a budget.
 *
 * The latest steps are the working set, and stay whole. Older payloads pile up until they exceed
 * the budget, and then all go at once. Between two such batches every request starts with the bytes
 * of the one before, which is what a provider's cache needs. */
#pragma once

#include "api/ui.h"
#include "extension.h"

/* The members of the config's opencodez.pruning. */
extern const struct config_key pruning_config_keys[];

/* The `prune` hook. */
bool pruning_decide(const struct turn_context *context, struct payload *payloads, size_t count);

/* The settings in force: the config's, under a session's {enabled, pruning_size}. */
NEVER_NULL json *pruning_settings(const json *config, const json *metadata);
/* The `pruning` member of a session's metadata after `changes`, in which null removes an override.
 */
json *pruning_override(const json *metadata, const json *changes, struct error *err);

json *ui_pruning(const struct ui_scope *scope, const char *arguments, struct error *err);
void route_get_pruning(struct api_request *request);
void route_set_pruning(struct api_request *request);
