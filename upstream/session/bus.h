/* OpenCode's events, from the agent to whoever listens. */
#pragma once

#include "base/json.h"
#include "project/project.h"

/* Takes `properties`. A NULL project addresses every listener. */
void bus_publish(const struct project *project, const char *type, json *properties);

/* Is lent {id, type, properties} in the midst of the agent's work, so it must not call back in. */
typedef void (*bus_fn)(void *arg, const struct project *project, const json *event);

void bus_listen(bus_fn listener, void *arg);
/* Allowed inside a listener. */
void bus_leave(bus_fn listener, void *arg);
