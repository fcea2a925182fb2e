#include "server/target.h"

#include "api/events.h"
#include "base/codec.h"
#include "base/text.h"

static bool path_is(const char *target, const char *path)
{
    return slice_is((struct slice){target, strcspn(target, "?")}, path);
}

char *target_parameter(const char *target, const char *name, bool is_base64)
{
    struct slice query = slice_part(slice_of(target), strcspn(target, "?") + 1, SIZE_MAX);

    for (struct slice pair, key; slice_split(&query, '&', &pair);)
        if (slice_split(&pair, '=', &key) && slice_is(key, name))
            return url_decode(pair, !is_base64);
    return NULL;
}

bool target_is_stream(const char *method, const char *target)
{
    return str_is(method, "GET") && (path_is(target, "/event") || path_is(target, "/global/event"));
}

int target_stream_scope(char **scope, const char *target, const char *directory, struct error *err)
{
    *scope = NULL;
    if (path_is(target, "/global/event"))
        return 0;
    char *named = target_parameter(target, "directory", false);

    *scope = api_event_directory(str_blank(named) ? directory : named, err);
    free(named);
    return *scope ? 0 : -1;
}
