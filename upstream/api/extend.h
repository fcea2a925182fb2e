/* What an extension's routes can do with sessions. */
#pragma once

#include "api/route.h"
#include "extension.h"

/* A session's info. */
json *api_session(const char *id, struct error *err);

/* Sets the members of `changes` under one key of a session's metadata, removing those that are
 * null, in one step that leaves all other keys alone. Every client is told. Returns the new info.
 * The route PATCH /session/{sessionID}/metadata/{key} does the same. */
json *api_session_change(const char *id, const char *key, const json *changes, struct error *err);

/* The segments that the system_prompt hooks would leave for the next request. `session` is NULL for
 * a draft. `choice` may be NULL, or hold a `model` ("provider/model"), an `agent` and, in place of
 * the session's, `metadata`. With no model set up, the hooks see one whose members are empty. */
int api_plan_prompts(const struct api_request *request, const json *session, const json *choice,
                     struct prompt_plan *out, struct error *err);
