#include "tui/state/fetch.h"

struct fetch {
    void *owner;
    fetch_fn done;
    bool takes_failure, dropped;
};

static VEC(struct fetch *) waiting;

void *fetch_new(void *owner, fetch_fn done, bool takes_failure)
{
    struct fetch *fetch = xmalloc(sizeof(*fetch));

    *fetch = (struct fetch){owner, done, takes_failure};
    *VEC_PUSH(waiting) = fetch;
    return fetch;
}

void fetch_arrived(void *arg, struct api_result *result)
{
    struct fetch fetch = *(struct fetch *)arg;

    for (size_t i = waiting.len; i--;)
        if (waiting.at[i] == arg)
            VEC_REMOVE(waiting, i);
    free(arg);
    if (fetch.dropped)
        return;
    if (result->error && !fetch.takes_failure)
        app_notice(ROLE_ERROR, "%s", result->error);
    else if (fetch.done)
        fetch.done(fetch.owner, result);
    app_paint_now();
}

json *fetch_take(struct api_result *result)
{
    json *body = result->body;

    result->body = NULL;
    return body;
}

void fetch_store(void *slot, struct api_result *result)
{
    if (!result->error)
        slot_set(slot, fetch_take(result));
}

void fetch_drop(const void *owner)
{
    VEC_EACH (fetch, waiting)
        (*fetch)->dropped |= (*fetch)->owner == owner;
}

bool fetch_waits(const void *owner)
{
    VEC_EACH (fetch, waiting)
        if ((*fetch)->owner == owner && !(*fetch)->dropped)
            return true;
    return false;
}

void fetch_release(void)
{
    VEC_EACH (fetch, waiting)
        free(*fetch);
    free(waiting.at);
    memset(&waiting, 0, sizeof(waiting));
}
