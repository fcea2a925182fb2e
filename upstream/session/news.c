#include "session/news.h"

#include "base/codec.h"
#include "base/text.h"
#include "session/servers.h"
#include "session/skill.h"
#include "session/tools.h"
#include "session/wording.h"
#include "store/store.h"

/* {date, planning, repository, instructions{path: digest}, skills{name: description}, mcp{name:
 * digest}} */
static json *state_of(const json *preamble, bool planning)
{
    json *state =
        json_build("{date:s, planning:b, instructions:{}}", json_str(preamble, "date"), planning);

    json_set_str(state, "repository", json_str(preamble, "repository"));
    json_set(state, "skills", json_copy(json_get(preamble, "skills")));
    json_set(state, "mcp", servers_told(json_get(preamble, "mcp"), NULL));
    JSON_EACH (file, json_get(preamble, "instructions")) {
        char *digest = sha1_hex(slice_of(json_str(file, "text")));

        json_set_str(json_get(state, "instructions"), json_str_or(file, "path", ""), digest);
        free(digest);
    }
    return state;
}

/* Takes `text`. */
static void remind(struct buf *out, char *text)
{
    wording_add_reminder(out, text);
    free(text);
}

static void add_instruction_news(struct buf *out, const json *files, const json *old,
                                 const json *now)
{
    JSON_EACH (file, files) {
        const char *path = json_str_or(file, "path", "");

        if (!json_equal(json_get(old, path), json_get(now, path)))
            remind(out, xasprintf("The instructions from %s now read:\n%s", path,
                                  json_str_or(file, "text", "")));
    }
    JSON_EACH (digest, old)
        if (!json_get(now, json_key(digest)))
            remind(out, xasprintf("The instructions from %s no longer apply.", json_key(digest)));
}

static void add_server_news(struct buf *out, const struct context *context, const json *old,
                            json *now)
{
    json_set(now, "mcp", servers_told(json_get(context->present, "mcp"), json_get(old, "mcp")));
    servers_add_news(out, context, json_get(old, "mcp"), json_get(now, "mcp"));
}

static bool has_moved(const struct context *context, const json *old)
{
    return !str_is(json_str(old, "repository"), json_str(context->present, "repository"));
}

static json *compare(const struct context *context, const json *old)
{
    bool planning = str_is(context->agent->name, "plan");
    json *now = state_of(context->present, planning);
    struct buf text = {0};

    if (!json_equal(json_get(old, "date"), json_get(now, "date")))
        remind(&text, xasprintf("Today's date is now %s.", json_str(now, "date")));
    if (has_moved(context, old))
        remind(&text,
               xasprintf(
                   "The working directory is now %s: commands run and relative paths start there.",
                   context->instance->project->directory));
    add_instruction_news(&text, json_get(context->present, "instructions"),
                         json_get(old, "instructions"), json_get(now, "instructions"));
    skills_add_news(&text, json_get(old, "skills"), json_get(now, "skills"));
    add_server_news(&text, context, old, now);
    if (planning != json_bool(old, "planning", false))
        wording_add_reminder(&text, wording(planning ? "reminder/plan.md" : "reminder/build.md"));
    json *note = json_build("{told:o, reminder:s}", now, text.data);

    buf_release(&text);
    return note;
}

int news_hold(const char *session_id, const char *text, struct error *err)
{
    json *value = json_string(text);
    int rc = store_put_value(session_id, "news", value, err);

    json_free(value);
    return rc;
}

json *news_note(const struct context *context)
{
    json *first = state_of(context->preamble ? context->preamble : context->present, false);
    json *note = compare(context, context->history->told ? context->history->told : first);

    json *pending = context->id ? store_get_value(context->id, "news", NULL) : NULL;
    struct buf text = {0};

    buf_add_str(&text, json_str(note, "reminder"));
    if (pending)
        wording_add_reminder(&text, json_str(pending, NULL));
    json_set_str(note, "reminder", text.len ? text.data : NULL);
    buf_release(&text);
    json_free(pending);
    json_free(first);
    if (json_get(note, "reminder"))
        return note;
    json_free(note);
    return NULL;
}

json *news_after_summary(const struct context *context)
{
    json *first = state_of(context->present, false), *note = compare(context, first);

    json_free(first);
    return note;
}

static json *tell_of_move(const struct context *context, struct buf *out)
{
    json *first = state_of(context->preamble, false);
    json *note = compare(context, context->history->told ? context->history->told : first);
    json *told = json_detach(note, json_get(note, "told"));

    buf_printf(out, "%s%s", out->len ? "\n" : "", json_str(note, "reminder"));
    json_free(note);
    json_free(first);
    return told;
}

json *news_between_steps(struct context *context, struct buf *out)
{
    /* In a session's first turn, the present is all that the system prompt was made from. */
    if (!context->preamble)
        context->preamble = json_copy(context->present);
    const json *told = context->history->told;

    if (has_moved(context, told ? told : context->preamble))
        return tell_of_move(context, out);
    if (!servers_refresh(context))
        return NULL;
    json *old = told ? json_copy(told) : state_of(context->preamble, false), *now = json_copy(old);

    add_server_news(out, context, old, now);
    tools_offer(context); /* the same, unless there was no finder */
    json_free(old);
    return now;
}
