/* A file that the user attached to a message. */
#pragma once

#include "session/context.h"

/* Adds a prompt's file part to `message` (see input.h) in the form that the model can take: text as
 * a synthetic part beside it, an image as a data: URL. A file: URL goes through the read tool, and
 * may end in ?start=LINE&end=LINE. `done` comes from the loop, and releases the error if `rc` is
 * -1. */
void attach_file(const struct context *context, json *message, const json *part,
                 void (*done)(void *arg, int rc, struct error *err), void *arg);
