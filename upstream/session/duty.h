/* A special job that a session has for a while, such as a review. It costs other sessions nothing.
 */
#pragma once

#include "tool/tool.h"

struct duty {
    const struct tool *const *tools; /* listed whatever the rules say; NULL-terminated */
    void (*limit)(struct rules *rules);
};

/* Holds from the session's next turn. NULL ends it. */
void duty_assign(const char *session_id, const struct duty *duty);
/* NULL for most sessions, and for a draft. */
const struct duty *duty_of(const char *session_id);
