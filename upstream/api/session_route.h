/* For the routes under /session/{sessionID}. */
#pragma once

#include "api/route.h"
#include "session/runner.h"

const char *route_session_id(const struct api_request *request);
/* That session's info; NULL after answering with the error. */
json *route_session(struct api_request *request);
/* The same, with the instance that the session works in, which the caller drops. */
json *route_session_at(struct api_request *request, struct instance **instance);
/* Gives the session a prompt, which it takes, and answers with the last message or, for
 * WAIT_ACCEPTED, with 204. */
void route_prompt(struct api_request *request, json *prompt, enum prompt_wait wait);
/* The same, answering true when the turn has ended well. */
void route_prompt_confirm(struct api_request *request, json *prompt);
