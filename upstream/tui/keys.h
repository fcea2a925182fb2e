/* Decides who gets each key, paste and click. */
#pragma once

#include "tui/term/input.h"

void keys_handle(const struct input *input);
