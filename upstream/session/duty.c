#include "session/duty.h"

#include "base/map.h"

static struct map duties;

void duty_assign(const char *session_id, const struct duty *duty)
{
    if (duty)
        map_put(&duties, session_id, (void *)duty);
    else
        map_remove(&duties, session_id);
}

const struct duty *duty_of(const char *session_id)
{
    return session_id ? map_get(&duties, session_id) : NULL;
}
