/* The API as JSON lines on stdin and stdout, for a program that embeds the agent.
 *
 *   in   {id, method, path, body?, directory?}
 *   out  {id, status, headers?, body?}, once for each request and in any order
 *        {id, event}, after a request for /event or /global/event
 */
#pragma once

#include "base/error.h"

/* Serves until *stop is set, or the input has ended and every request has its answer; then calls
 * api_shutdown. Not from a callback. */
int pipes_serve(bool *stop, struct error *err);
