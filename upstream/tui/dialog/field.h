#pragma once

#include "base/json.h"

/* Asks for one line. `done` gets it, unless it is blank, after the dialog has closed; `context` is
 * taken. */
void field_open(const char *title, const char *value, bool masked,
                void (*done)(const char *text, const json *context), json *context);
