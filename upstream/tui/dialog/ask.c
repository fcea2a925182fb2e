#include "tui/dialog/ask.h"

#include "base/clock.h"
#include "tui/compose/composer.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"

enum { PAUSE_MS = 1000, REACTION_MS = 600 };

static void *open_layer;
static char *open_id;
static bool is_permit;
static int64_t shown_ms;

void ask_closed(void)
{
    open_layer = NULL;
    str_set(&open_id, NULL);
}

static int unread_ms(void)
{
    return open_layer ? (int)MAX_OF(shown_ms + REACTION_MS - clock_steady_ms(), 0) : 0;
}

bool ask_is_new(void)
{
    return unread_ms() > 0;
}

int ask_update(void)
{
    const json *request = sync_ask_of(sync_id());
    int64_t wait_ms = composer_typed_ms() ? composer_typed_ms() + PAUSE_MS - clock_steady_ms() : 0;

    if (open_layer && !json_is(request, "id", open_id))
        layer_close(open_layer);
    if (!request || layer_top())
        return unread_ms();
    if (wait_ms > 0)
        return (int)wait_ms;
    is_permit = !json_get(request, "questions");
    open_layer = is_permit ? permit_open(request) : quiz_open(request);
    str_set(&open_id, json_str(request, "id"));
    shown_ms = clock_steady_ms();
    return unread_ms();
}

void ask_yield(void)
{
    const struct layer *top = layer_top();

    if (top && top->self == open_layer && ask_is_new() && (is_permit || !composer_is_empty()))
        layer_close(open_layer);
}

static void replied(void *owner, struct api_result *result)
{
    (void)owner;
    /* Someone else may have answered first. */
    if (result->error && result->status != 404) {
        app_notice(ROLE_ERROR, "%s", result->error);
        sync_load_asks();
    }
}

void ask_reply(const char *kind, const char *verb, json *body)
{
    REQUEST_OR_FAIL(NULL, replied, body, "POST /%s/%s/%s", kind, open_id, verb);
    sync_forget_ask(open_id);
    layer_close(open_layer);
}

void ask_put_origin(struct line *line, const json *request)
{
    const char *id = json_str_or(request, "sessionID", "");

    if (!str_is(id, sync_id()))
        line_printf(line, STYLE(ROLE_MUTED), " · from %s",
                    json_str_or(json_get(app.sessions, id), "title", "a subagent"));
}
