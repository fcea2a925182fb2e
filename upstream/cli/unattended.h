/* One turn with nobody there to answer: it is printed as it happens, and never waits for a person.
 */
#pragma once

#include "api/client.h"

struct unattended {
    bool as_json, shows_thinking;
    bool allows_asks; /* what would ask is allowed once, instead of refused */
};

/* Sends `body`, which it takes, to the session's "message" or "command" route. Returns the exit
 * status; *started says whether the prompt was accepted. */
int unattended_turn(struct api_client *client, const char *session_id, const char *route,
                    json *body, const struct unattended *options, bool *started);
