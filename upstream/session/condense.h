/* Condensing: the small model's digest takes the place of a long result. The whole is saved for
 * read_tool_result, and the lines that report errors are copied by us, so that nothing depends on
 * the digest's wording. If no digest comes, the result's start and end stand in for it. */
#pragma once

#include "base/loop.h"
#include "session/step.h"

struct condenser;

/* For a call that has ended and whose output is within the limits. NULL if it is to stay as it is.
 * Otherwise `done` comes from the loop, once the call has its new output and the step the cost. */
struct condenser *condense_start(struct step *step, struct call *call, loop_fn done, void *arg);
/* Stops waiting for the model. `done` still comes, from the loop. */
void condense_hurry(struct condenser *condenser);
