#include "tui/dialog/setup.h"

#include "base/path.h"
#include "tui/dialog/field.h"
#include "tui/dialog/panel.h"
#include "tui/dialog/picker.h"
#include "tui/dialog/sheet.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/view/widgets.h"

enum { MAX_LOCAL_MODELS = 6 };

/* Their addresses own the requests. */
static char trust_check, welcome_check;
static char *connecting; /* the provider's id */

static void draw_held(struct lines *out, const json *standing, int width)
{
    const char *file = NULL;

    put_text(out, STYLE(ROLE_TEXT),
             "These settings come with the project. They can run programs, loosen permissions or "
             "send your data elsewhere, so they are off until you trust them.",
             width, 0);
    JSON_EACH (item, json_get(standing, "held")) {
        char *value = json_text(json_get(item, "value"));
        char *head =
            xasprintf("%s %s:", json_str_or(item, "key", ""), json_str_or(item, "reason", ""));

        if (!json_is(item, "file", file)) {
            file = json_str_or(item, "file", "");
            put_heading(out, path_shorten(json_str_or(standing, "root", "/"), file));
        }
        put_text(out, STYLE(ROLE_MUTED), head, width, 0);
        put_text(out, STYLE(ROLE_WARNING), value, width, 2);
        free(head);
        free(value);
    }
}

static void trusted(void *owner, struct api_result *result)
{
    (void)owner;
    if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    else
        app_notice(ROLE_SUCCESS, "The project's settings are trusted");
    if (result->status == 409)
        setup_check_trust();
}

static void decide_trust(int button, const json *standing)
{
    if (button)
        REQUEST_OR_FAIL(&trust_check, trusted,
                        json_build("{digest:c}", json_get(standing, "digest")),
                        "POST /trust?directory=%s", sync_folder());
}

static void have_standing(void *owner, struct api_result *result)
{
    /* No letter answers this: the user may already be typing a message. */
    static const char *const buttons[] = {"Not now", "Trust them", NULL};

    (void)owner;
    if (!result->error && !json_bool(result->body, "trusted", false) &&
        json_first(json_get(result->body, "held")))
        sheet_open(&(struct sheet_spec){"Trust this project's settings?", draw_held,
                                        fetch_take(result), .buttons = buttons,
                                        .choose = decide_trust});
}

void setup_check_trust(void)
{
    REQUEST_OR_FAIL(&trust_check, have_standing, NULL, "GET /trust?directory=%s", sync_folder());
}

bool setup_is_over(void)
{
    return !fetch_waits(&trust_check);
}

static void key_stored(void *owner, struct api_result *result)
{
    (void)owner;
    (void)result;
    app_notice(ROLE_SUCCESS, "The key is stored; /models lists the provider's models");
    sync_reload_project();
}

static void store_key(const char *key, const json *provider)
{
    REQUEST(NULL, key_stored, json_build("{type:'api', key:s}", key), "PUT /auth/%s",
            json_str(provider, NULL));
}

static void provider_picked(const json *item, const json *context)
{
    (void)context;
    setup_connect(json_str(item, "value"));
}

static void have_providers(void *picker, struct api_result *result)
{
    json *items = json_array();

    JSON_EACH (provider, json_get(result->body, "all")) {
        const char *id = json_str_or(provider, "id", "");
        bool connected = false;

        JSON_EACH (each, json_get(result->body, "connected"))
            connected |= json_is(each, NULL, id);
        if (!choice_is_local(provider))
            json_append(items,
                        json_build("{label:s, detail:s, tone:s, keywords:s, value:s}",
                                   json_str_or(provider, "name", id), connected ? "connected" : id,
                                   connected ? "good" : NULL, id, id));
    }
    picker_fill(picker, items);
}

static void have_methods(void *owner, struct api_result *result)
{
    const json *first = json_first(json_get(result->error ? NULL : result->body, connecting));
    char *title = xasprintf("API key for %s", connecting);

    (void)owner;
    if (json_is(first, "type", "oauth") || json_get(first, "prompts"))
        panel_run("signin", connecting);
    else
        field_open(title, NULL, true, store_key, json_string(connecting));
    free(title);
}

void setup_connect(const char *provider)
{
    if (!*provider) {
        struct picker *picker =
            picker_open(&(struct picker_spec){"Connect a provider", NULL, provider_picked});

        REQUEST(picker, have_providers, NULL, "GET /provider?models=none");
        return;
    }
    fetch_drop(&connecting);
    str_set(&connecting, provider);
    REQUEST_OR_FAIL(&connecting, have_methods, NULL, "GET /provider/auth");
}

static int count_items(const json *items, const char *state)
{
    int count = 0;

    JSON_EACH (item, items)
        count += json_is(item, "state", state);
    return count;
}

static void migrated(void *owner, struct api_result *result)
{
    int copied = 0, failed = 0;

    (void)owner;
    JSON_EACH (items, json_get(result->body, "groups")) {
        copied += count_items(items, "copied");
        failed += count_items(items, "failed");
    }
    app_notice(failed ? ROLE_WARNING : ROLE_SUCCESS, "Copied %d from OpenCode%s", copied,
               failed ? "; the migrate command says why some failed" : "");
    sync_reload_project();
}

static void draw_survey(struct lines *out, const json *groups, int width)
{
    put_text(out, STYLE(ROLE_TEXT),
             "OpenCode's files are only read, and nothing here is overwritten.", width, 0);
    lines_push(out);
    JSON_EACH (items, groups)
        if (count_items(items, "new"))
            line_printf(lines_push(out), STYLE(ROLE_MUTED), "%-10s %d", json_key(items),
                        count_items(items, "new"));
}

static void decide_migration(int button, const json *groups)
{
    json *names = json_array();

    JSON_EACH (items, groups)
        json_append(names, json_string(json_key(items)));
    if (button == 0)
        REQUEST(NULL, migrated, json_build("{groups:c}", names), "POST /migrate");
    json_free(names);
}

static void demo_ready(void *owner, struct api_result *result)
{
    (void)owner;
    app_enter_demo(result->body);
}

static void way_picked(const json *item, const json *groups)
{
    static const char *const buttons[] = {"Copy", "Cancel", NULL};

    if (json_str(item, "model"))
        choice_set_model(json_str(item, "model"));
    else if (json_is(item, "value", "key"))
        setup_connect("");
    else if (json_is(item, "value", "signin"))
        panel_run("signin", "");
    else if (json_is(item, "value", "demo"))
        REQUEST(NULL, demo_ready, json_object(), "POST /demo");
    else
        sheet_open(&(struct sheet_spec){"Copy from OpenCode", draw_survey, json_copy(groups),
                                        .buttons = buttons, .choose = decide_migration});
}

static void add_local_models(json *items)
{
    JSON_EACH (provider, json_get(app.providers, "providers")) {
        int count = 0;

        JSON_EACH (model, json_get(provider, "models")) {
            char *name = xasprintf("%s/%s", json_str_or(provider, "id", ""), json_key(model));

            if (count++ < MAX_LOCAL_MODELS)
                json_append(
                    items,
                    json_build("{label:s, detail:'running on this machine', model:s}", name, name));
            free(name);
        }
    }
}

static void have_survey(void *owner, struct api_result *result)
{
    const json *groups = result->error ? NULL : json_get(result->body, "groups");
    json *items = json_array();
    int found = 0;

    (void)owner;
    add_local_models(items);
    json_append(items, json_build("{label:'Paste an API key', detail:'Anthropic, OpenAI, Google "
                                  "and others', value:'key'}"));
    json_append(items,
                json_build("{label:'Log in', detail:'Copilot, ChatGPT or Azure', value:'signin'}"));
    JSON_EACH (group, groups)
        found += count_items(group, "new");
    if (found)
        json_append(items, json_build("{label:'Copy from OpenCode', detail:'settings, keys and "
                                      "sessions', value:'migrate'}"));
    json_append(
        items,
        json_build("{label:'Watch the demo', detail:'needs no key and no network', value:'demo'}"));
    picker_open(&(struct picker_spec){"Welcome", items, way_picked, json_copy(groups),
                                      .intro = "Choose how to get a model."});
}

void setup_welcome(void)
{
    fetch_drop(&welcome_check);
    REQUEST_OR_FAIL(&welcome_check, have_survey, NULL, "GET /migrate");
}
