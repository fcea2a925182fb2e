/* A session's events as the output of `run`: the answer on stdout and the activity on stderr, or
 * OpenCode's JSON lines. */
#pragma once

#include "base/json.h"
#include "base/map.h"

struct printer {
    bool as_json, shows_thinking;
    struct map parts;    /* those that are being printed, by id */
    struct map messages; /* the ids of the answers' messages */
    struct buf voided;   /* printed of a reply that was then tried again */
    bool introduced, mid_line, failed;
};

/* An event of the session being run. Nothing is flushed. */
void printer_event(struct printer *printer, const char *type, const json *properties);
/* An event of one of its subagents. */
void printer_child_event(struct printer *printer, const char *type, const json *properties);
/* Reports an error in OpenCode's shape, unless one was reported already. */
void printer_error(struct printer *printer, const char *session_id, const json *error);
void printer_release(struct printer *printer);
