#pragma once

#include "base/error.h"

/* Shows an http address in the user's browser: $BROWSER, else the system's. Does not wait for it.
 */
int browser_open(const char *url, struct error *err);
