#include "api/events.h"

#include "base/id.h"
#include "session/bus.h"
#include "session/instance.h"

struct api_listener {
    api_event_fn fn;
    void *arg;
};

static void forward(void *arg, const struct project *project, const json *event)
{
    const struct api_listener *listener = arg;

    listener->fn(listener->arg, project ? project->directory : NULL, project ? project->id : NULL,
                 event);
}

struct api_listener *api_listen(api_event_fn fn, void *arg)
{
    struct api_listener *listener = xmalloc(sizeof(*listener));

    *listener = (struct api_listener){fn, arg};
    bus_listen(forward, listener);
    return listener;
}

void api_unlisten(struct api_listener *listener)
{
    bus_leave(forward, listener);
    free(listener);
}

char *api_event_directory(const char *directory, struct error *err)
{
    struct instance *instance = instance_get(directory, err);
    char *resolved = instance ? xstrdup(instance->project->directory) : NULL;

    instance_drop(instance);
    return resolved;
}

json *api_event_new(const char *type)
{
    char *id = id_ascending("evt");
    json *event = json_build("{id:s, type:s, properties:{}}", id, type);

    free(id);
    return event;
}
