/* Connections that have not shown the password yet. evhttp reads a whole request before we see its
 * headers, so what they may hold together is limited here. */
#pragma once

#include "base/alloc.h"

struct bufferevent;
struct strangers;

enum { STRANGER_IDLE_SECONDS = 30 };

NEVER_NULL struct strangers *strangers_new(void);
/* For each new connection. */
void strangers_add(struct strangers *strangers, struct bufferevent *channel);
/* Lifts the limits, and the idle timeout, from one that has logged in. */
void strangers_admit(struct strangers *strangers, struct bufferevent *channel);
void strangers_free(struct strangers *strangers);
