/* Other programs drive the interface through the server's tui.* events. */
#pragma once

#include "base/json.h"

void remote_obey(const char *type, const json *properties);
