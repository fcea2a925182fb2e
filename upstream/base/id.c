#include "base/id.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/codec.h"

static char *make(const char *prefix, uint64_t flip)
{
    static uint64_t last;
    uint64_t now = (uint64_t)clock_now_ms() * 4096;
    struct buf id = {0};

    last = MAX_OF(last, now) + 1;
    buf_printf(&id, "%s_%012" PRIx64, prefix, (last ^ flip) & 0xFFFFFFFFFFFF);
    random_word(&id, 14);
    return buf_detach(&id);
}

char *id_ascending(const char *prefix)
{
    return make(prefix, 0);
}

char *id_descending(const char *prefix)
{
    return make(prefix, UINT64_MAX);
}
