#include "session/bus.h"

#include "base/id.h"

struct listener {
    bus_fn fn; /* NULL once it has left */
    void *arg;
};

static VEC(struct listener) listeners;

void bus_publish(const struct project *project, const char *type, json *properties)
{
    char *id = id_ascending("evt");
    json *event = json_build("{id:s, type:s, properties:o}", id, type,
                             properties ? properties : json_object());

    for (size_t i = 0; i < listeners.len; i++)
        if (listeners.at[i].fn)
            listeners.at[i].fn(listeners.at[i].arg, project, event);
    json_free(event);
    free(id);
}

void bus_listen(bus_fn listener, void *arg)
{
    struct listener *slot = NULL;

    VEC_EACH (each, listeners)
        slot = each->fn ? slot : each;
    *(slot ? slot : VEC_PUSH(listeners)) = (struct listener){listener, arg};
}

void bus_leave(bus_fn listener, void *arg)
{
    VEC_EACH (each, listeners)
        if (each->fn == listener && each->arg == arg)
            each->fn = NULL;
}
