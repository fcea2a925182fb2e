/* The shapes that transports put around the API's own. */
#pragma once

#include "base/json.h"

/* An event as /global/event gives it, with `payload`, which it takes, as the last member. */
static inline json *event_envelope(const char *directory, const char *project_id, json *payload)
{
    return json_build("{directory:s, project:s, payload:o}", directory ? directory : "global",
                      project_id, payload);
}

/* The body of a refusal, in the shape of the API's errors. */
static inline json *error_envelope(int status, const char *message)
{
    const char *name = status == 400   ? "BadRequest"
                       : status == 403 ? "ForbiddenError"
                                       : "UnknownError";

    return json_build("{name:s, data:{message:s}, _tag:s, message:s}", name, message, name,
                      message);
}
