/* What the model knows of files, as tools ask it of their host. */
#pragma once

#include "session/context.h"

/* Sets the members of a call that come from its session. */
void knowledge_init_call(struct call *call, const struct context *context,
                         const struct call_host *host, void *host_data);

struct sighting knowledge_of(const struct history *history, const char *path);
/* Adds what a finished call, not yet in the history, showed of `path`. */
void knowledge_update(struct sighting *sighting, const struct call *call, const char *path);
int64_t knowledge_shown(const struct history *history, const char *path, uint64_t hash,
                        int64_t first_line, int64_t last_line);
bool knowledge_instructed(const struct context *context, const char *path);
