#include "session/title.h"

#include "base/loop.h"
#include "base/text.h"
#include "provider/providers.h"
#include "provider/stream.h"
#include "session/sessions.h"
#include "store/store.h"

enum {
    MAX_TITLE_CHARS = 80,
    MAX_ASKED_CHARS = 2000,
    /* A run that ends with its first reply would pay for a title that it does not wait for. */
    DELAY_MS = 25,
};

struct title {
    char *session_id, *interim, *system, *asked;
    struct model *model;
    struct timer *timer;
    struct stream *stream;
};

static VEC(struct title *) titles;

static void title_free(struct title *title)
{
    for (size_t i = titles.len; i--;)
        if (titles.at[i] == title)
            VEC_REMOVE(titles, i);
    stream_cancel(title->stream);
    timer_free(title->timer);
    model_free(title->model);
    free(title->session_id);
    free(title->interim);
    free(title->system);
    free(title->asked);
    free(title);
}

static char *first_line(const char *text, const char *wrapping)
{
    struct slice rest = slice_trim(slice_of(text)), line = {0};

    slice_line(&rest, &line);
    while (line.len && strchr(wrapping, line.data[0]))
        line = slice_part(line, 1, line.len);
    while (line.len && strchr(wrapping, line.data[line.len - 1]))
        line.len--;
    char *whole = slice_dup(line), *cut = line.len ? text_one_line(whole, MAX_TITLE_CHARS) : NULL;

    free(whole);
    return cut;
}

static void on_end(void *arg, const struct reply *reply, const struct failure *failure)
{
    struct title *title = arg;
    json *session = failure ? NULL : store_get_session(title->session_id, NULL);
    char *name = NULL;

    VEC_EACH (block, reply->blocks) {
        const char *text = buf_str(&block->text), *thought = strstr(text, "</think>");

        if (!name && block->type == BLOCK_TEXT)
            name = first_line(thought ? thought + strlen("</think>") : text, "\"*# ");
    }
    /* The user may have renamed it meanwhile. */
    if (name && json_is(session, "title", title->interim))
        session_set_quietly(title->session_id, json_build("{title:s}", name));
    free(name);
    json_free(session);
    title->stream = NULL;
    title_free(title);
}

static void ask(void *arg)
{
    static const struct stream_events events = {.end = on_end};
    struct title *title = arg;

    title->stream = stream_ask(title->model, title->session_id, title->system,
                               xstrdup(title->asked), &events, title);
}

static struct model *title_model(const struct context *context, const json *settings)
{
    const char *name = json_str(settings, "model");

    if (json_bool(settings, "disable", false))
        return NULL;
    return name ? providers_find(context_config(context), name, NULL)
                : providers_find_small(context_config(context), context->model);
}

char *title_begin(const struct context *context, const json *parts)
{
    const char *text = NULL;

    JSON_EACH (part, session_is_untitled(context->session) ? parts : NULL)
        if (str_blank(text) && !json_bool(part, "synthetic", false))
            text = json_str_or(part, "text", json_str(part, "prompt"));
    char *interim = first_line(text, " ");
    struct model *model =
        interim ? title_model(context, json_at(context_config(context), "agent.title")) : NULL;

    if (!model)
        return interim;
    struct title *title = xcalloc(1, sizeof(*title));
    char *opening = text_one_line(text, MAX_ASKED_CHARS);

    *title = (struct title){
        xstrdup(context->id), xstrdup(interim), xstrdup(agent_prompt(context->instance, "title")),
        xasprintf("Name the conversation that starts with this message:\n\n%s", opening), model};
    *VEC_PUSH(titles) = title;
    free(opening);
    return interim;
}

void title_allow(const char *session_id)
{
    VEC_EACH (title, titles) {
        if ((*title)->timer || !str_is((*title)->session_id, session_id))
            continue;
        (*title)->timer = timer_new(ask, *title);
        timer_start((*title)->timer, DELAY_MS);
    }
}

void titles_cancel(void)
{
    while (titles.len)
        title_free(titles.at[0]);
}
