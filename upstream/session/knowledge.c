#include "session/knowledge.h"

#include "base/text.h"
#include "session/item.h"

void knowledge_init_call(struct call *call, const struct context *context,
                         const struct call_host *host, void *host_data)
{
    call->project = context->instance->project;
    call->config = context->instance->config;
    call->policy = &context->policy;
    call->session_id = context->id;
    call->sees_images = context->model->sees_images;
    call->metadata = json_object();
    call->host = host;
    call->host_data = host_data;
}

struct sighting knowledge_of(const struct history *history, const char *path)
{
    const struct known_file *known = map_get(&history->files, path);

    if (!known)
        return (struct sighting){0};
    const struct item *source = known->source;

    /* What the model wrote stands in its call, which is never pruned. */
    return (struct sighting){true, known->hash,
                             source && (!source->pruned || source != known->last_read)};
}

void knowledge_update(struct sighting *sighting, const struct call *call, const char *path)
{
    JSON_EACH (file, call->files)
        if (json_is(file, "path", path))
            *sighting = (struct sighting){true, note_digest(file, "hash"),
                                          !sighting->seen || sighting->in_context ||
                                              call->tool->flags & TOOL_READ_ONLY};
}

int64_t knowledge_shown(const struct history *history, const char *path, uint64_t hash,
                        int64_t first_line, int64_t last_line)
{
    int64_t handle = 0;

    if (!map_get(&history->files, path))
        return 0;
    HISTORY_EACH (entry, item, history)
        JSON_EACH (file, item->pruned || !item->handle ? NULL : item->files)
            if (json_is(file, "path", path) && note_digest(file, "hash") == hash &&
                json_int(file, "first", 0) && json_int(file, "first", 0) <= first_line &&
                json_int(file, "last", 0) >= last_line)
                handle = item->handle;
    return handle;
}

bool knowledge_instructed(const struct context *context, const char *path)
{
    if (json_find(json_get(context->present, "instructions"), "path", path))
        return true;
    HISTORY_EACH (entry, item, context->history)
        if (json_find(item->loaded, NULL, path))
            return true;
    return false;
}
