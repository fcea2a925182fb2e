/* Going on with `fallback_model` when a turn's model is unavailable. It lasts for that turn. */
#pragma once

#include "session/step.h"

/* False unless the step's model was unavailable and the turn has a fallback yet to try. Otherwise
 * one of the two follows: `switched`, with the step discarded and the model changed, or `declined`,
 * with the step as it was. */
bool fallback_start(struct step *step, void (*switched)(struct turn *turn),
                    void (*declined)(struct step *step));
/* Makes a fallback that waits for its provider go on at once. */
void fallback_hurry(const struct turn *turn);
