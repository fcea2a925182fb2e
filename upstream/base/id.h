/* OpenCode's ids: a prefix, "_", 12 hex digits from the clock and 14 random characters. They sort
 * by age only roughly, since the clock part wraps; the store has its own order. Loop thread only.
 */
#pragma once

#include "base/alloc.h"

NEVER_NULL char *id_ascending(const char *prefix);
/* Newer sorts first, as session ids do. */
NEVER_NULL char *id_descending(const char *prefix);
