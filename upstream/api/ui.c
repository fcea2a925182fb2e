#include "api/ui.h"

#include "api/extend.h"

json *ui_change_metadata(const struct ui_scope *scope, const char *key, const json *changes,
                         json *reply, struct error *err)
{
    if (!scope->session) {
        json *metadata = json_ensure(reply, "metadata");

        json_update(metadata, scope->metadata);
        json_update(json_ensure(metadata, key), changes);
        return reply;
    }
    json *session = api_session_change(json_str(scope->session, "id"), key, changes, err);

    if (!session) {
        json_free(reply);
        return NULL;
    }
    json_free(session);
    return reply;
}

json *ui_notice(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    json *reply = json_build("{notice:{text:s}}", text);
    free(text);
    return reply;
}
