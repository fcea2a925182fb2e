/* The overlay as an extension. A plugin's program lists it first, and then its own. */
#pragma once

#include "extension.h"

extern const struct extension opencodez_extension;
