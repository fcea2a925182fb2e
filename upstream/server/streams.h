/* Events as server-sent events. Listeners to the same directory share a feed: an event is encoded
 * once, and all that one turn of the loop brings leaves as one piece. With nobody listening,
 * nothing is encoded and no timer runs. */
#pragma once

#include "base/alloc.h"

struct evhttp_request;
struct streams;

NEVER_NULL struct streams *streams_new(void);
/* Answers `request` with the events of `scope` (from target_stream_scope) until its client leaves
 * or falls too far behind. */
void streams_open(struct streams *streams, struct evhttp_request *request, const char *scope);
/* Sends what is waiting and ends every stream. */
void streams_free(struct streams *streams);
