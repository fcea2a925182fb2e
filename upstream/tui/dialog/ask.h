/* The agent's permission requests and questions, which take the composer's place. */
#pragma once

#include "tui/dialog/layer.h"

/* Opens the first request of the session on the screen, and closes one that is over. It waits
 * while the user is typing, so that no key meant for the draft answers it: the result is after how
 * many ms to try again, or 0. */
int ask_update(void);

/* Whether the open request appeared too short a time ago for the user to have read it. */
bool ask_is_new(void);
/* Before a key or paste is handed out: a new request for permission steps back, and so does a new
 * question over an unfinished draft. */
void ask_yield(void);

/* For ask.c. Each copies the request and gives its layer's self. */
void *permit_open(const json *request);
void *quiz_open(const json *request);
/* For those two: sends `body` to POST /KIND/ID/VERB and closes the layer. */
void ask_reply(const char *kind, const char *verb, json *body);
/* And: the layer has closed. */
void ask_closed(void);
/* Appends "from the subagent ..." if the request is not the session's own. */
void ask_put_origin(struct line *line, const json *request);
