/* Choosing the model, its effort, and the agent. */
#include "tui/dialog/picker.h"
#include "tui/dialog/setup.h"
#include "tui/slash.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/prefs.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/view/widgets.h"

static void add_model(json *items, const char *name, const json *model, const char *mark)
{
    int64_t window = json_int(model, "limit.context", 0);
    struct buf detail = {0};

    if (!model)
        return;
    buf_printf(&detail, "%s%.*s", mark, (int)strcspn(name, "/"), name);
    if (window)
        buf_printf(&detail, " · %s", brief_count(window).text);
    json_append(items, json_build("{label:s, detail:s, keywords:s, current:b, value:s}",
                                  json_str_or(model, "name", name), detail.data, name,
                                  str_is(name, choice_model()), name));
    buf_release(&detail);
}

static json *model_items(void)
{
    json *items = json_array();

    JSON_EACH (each, json_get(prefs(), "favorites"))
        add_model(items, json_str(each, NULL), choice_find_model(json_str(each, NULL)), "★ ");
    JSON_EACH (each, json_get(prefs(), "recent"))
        if (!prefs_lists("favorites", json_str(each, NULL)))
            add_model(items, json_str(each, NULL), choice_find_model(json_str(each, NULL)),
                      "recent · ");
    JSON_EACH (provider, json_get(app.providers, "providers")) {
        JSON_EACH (model, json_get(provider, "models")) {
            char *name = xasprintf("%s/%s", json_str_or(provider, "id", ""), json_key(model));

            if (!prefs_lists("favorites", name) && !prefs_lists("recent", name))
                add_model(items, name, model, "");
            free(name);
        }
    }
    return items;
}

static void have_models(void *picker, struct api_result *result)
{
    slot_set(&app.providers, fetch_take(result));
    picker_fill(picker, model_items());
}

static void model_picked(const json *item, const json *context)
{
    (void)context;
    choice_set_model(json_str(item, "value"));
}

static bool model_key(struct picker *picker, struct key key, const json *item)
{
    if (key_does(key, "model_provider_list")) {
        layer_close(picker);
        setup_connect("");
    } else if (item && key_does(key, "model_favorite_toggle")) {
        prefs_toggle("favorites", json_str(item, "value"));
        picker_fill(picker, model_items());
    } else {
        return false;
    }
    return true;
}

static void list_models(const char *arguments)
{
    if (choice_find_model(arguments)) {
        choice_set_model(arguments);
        return;
    }
    struct picker *picker = picker_open(&(struct picker_spec){
        "Models", app.providers ? model_items() : NULL, model_picked, .key = model_key,
        .query = arguments,
        .hints = HINTS(keymap_hint("model_favorite_toggle"), "favourite",
                       keymap_hint("model_provider_list"), "connect a provider")});

    /* A local server may have started since. */
    REQUEST(picker, have_models, NULL, "GET /config/providers");
}

static void cycle_recent(bool back)
{
    const json *recent = json_get(prefs(), "recent");
    int count = (int)json_count(recent), index = 0;

    while (index < count && !json_is(list_item(recent, index), NULL, choice_model()))
        index++;
    if (!count)
        return;
    json *flags = json_build(
        "{model:c}",
        list_item(recent, index == count ? 0 : (index + (back ? count - 1 : 1)) % count));

    /* Without moving it to the front, or only two would ever take turns. */
    choice_override(flags);
    sync_load_controls();
    json_free(flags);
}

static void next_model(const char *arguments)
{
    (void)arguments;
    cycle_recent(false);
}

static void previous_model(const char *arguments)
{
    (void)arguments;
    cycle_recent(true);
}

static const json *variants(void)
{
    const json *found = json_get(choice_model_info(), "variants");

    if (!json_first(found))
        app_notice(ROLE_INFO, "This model has no levels of effort");
    return json_first(found) ? found : NULL;
}

static void variant_picked(const json *item, const json *context)
{
    (void)context;
    choice_set_variant(json_str(item, "value"));
}

static void list_variants(const char *arguments)
{
    const json *known = variants();

    if (!known)
        return;
    if (json_get(known, arguments) || str_is(arguments, "default")) {
        choice_set_variant(json_get(known, arguments) ? arguments : NULL);
        return;
    }
    json *items = json_build("[{label:'default', current:b}]", !choice_variant());

    JSON_EACH (variant, known)
        json_append(items,
                    json_build("{label:s, current:b, value:s}", json_key(variant),
                               str_is(json_key(variant), choice_variant()), json_key(variant)));
    picker_open(
        &(struct picker_spec){"Reasoning effort", items, variant_picked, .query = arguments});
}

static void next_variant(const char *arguments)
{
    const json *known = variants(),
               *present = choice_variant() ? json_get(known, choice_variant()) : NULL;
    const json *next = present ? json_next(present) : json_first(known);

    (void)arguments;
    if (known)
        choice_set_variant(next ? json_key(next) : NULL);
}

static json *agent_items(void)
{
    json *items = json_array();

    JSON_EACH (agent, app.agents)
        if (choice_is_primary(agent))
            json_append(items, json_build("{label:c, detail:c, current:b}", json_get(agent, "name"),
                                          json_get(agent, "description"),
                                          json_is(agent, "name", choice_agent())));
    return items;
}

static void agent_picked(const json *item, const json *context)
{
    (void)context;
    choice_set_agent(json_str(item, "label"));
}

static void list_agents(const char *arguments)
{
    if (choice_is_primary(choice_find_agent(arguments)))
        choice_set_agent(arguments);
    else
        picker_open(
            &(struct picker_spec){"Agents", agent_items(), agent_picked, .query = arguments});
}

static void cycle_agent(int step)
{
    json *items = agent_items();
    int count = (int)json_count(items), index = 0;

    while (index < count && !json_bool(list_item(items, index), "current", false))
        index++;
    if (count)
        agent_picked(list_item(items, (index + step + count) % count), NULL);
    json_free(items);
}

static void next_agent(const char *arguments)
{
    (void)arguments;
    cycle_agent(1);
}

static void previous_agent(const char *arguments)
{
    (void)arguments;
    cycle_agent(-1);
}

const struct slash slash_models[] = {
    {"models", "model_list", list_models},
    {"variants", "variant_list", list_variants},
    {"agents", "agent_list", list_agents},
    {"connect", "provider_connect", setup_connect},
    {NULL, "model_cycle_recent", next_model},
    {NULL, "model_cycle_recent_reverse", previous_model},
    {NULL, "variant_cycle", next_variant},
    {NULL, "agent_cycle", next_agent},
    {NULL, "agent_cycle_reverse", previous_agent},
    {0},
};
