/* /pruning */
#include "base/text.h"
#include "overlay.h"
#include "pruning.h"

static json *panel(const json *settings)
{
    bool enabled = json_bool(settings, "enabled", true);
    char *size = json_text(json_get(settings, "pruning_size")),
         *steps = json_text(json_get(settings, "keep_steps"));
    struct buf preserved = {0};

    JSON_EACH (name, json_get(settings, "preserve_tools"))
        buf_printf(&preserved, "%s%s", preserved.len ? ", " : "", json_str_or(name, NULL, ""));
    json *reply =
        json_build("{panel:{title:'Pruning', sections:[{title:'This session', "
                   "rows:[{label:'Pruning', value:s, tone:s},"
                   "{label:'Size', value:s, detail:'Characters of older results and reasoning that "
                   "a request may hold'}]},"
                   "{title:'From the config', rows:[{label:'Latest steps kept whole', value:s}, "
                   "{label:'Prunes results', value:s},"
                   "{label:'Prunes reasoning', value:s}, {label:'Preserved tools', value:s}]}],"
                   "actions:[{key:'t', label:s, arguments:s}, {key:'s', label:'Set size', "
                   "arguments:'--panel size', input:{label:'Size in characters', value:s}}]}}",
                   enabled ? "on" : "off", enabled ? "good" : "muted", size, steps,
                   json_bool(settings, "prune.tool", true) ? "yes" : "no",
                   json_bool(settings, "prune.reasoning", true) ? "yes" : "no",
                   preserved.len ? preserved.data : "none", enabled ? "Turn off" : "Turn on",
                   enabled ? "--panel off" : "--panel on", size);

    buf_release(&preserved);
    free(steps);
    free(size);
    return reply;
}

static json *parse(char *const *words, size_t count, struct error *err)
{
    int64_t size;

    if (count == 1 && (str_is(words[0], "on") || str_is(words[0], "off")))
        return json_build("{enabled:b}", str_is(words[0], "on"));
    if (count == 2 && str_is(words[0], "size") && str_to_int(words[1], &size))
        return json_build("{pruning_size:I}", size);
    error_fill(err, ERROR_INVALID, "Usage: /pruning [on|off|size N]");
    return NULL;
}

/* Shows the settings as they are with `changes`, in the panel that asked or in a notice. */
static json *show(const struct ui_scope *scope, const json *changes, bool in_panel)
{
    json *metadata = json_build("{" OVERLAY_NAME ":c}", changes);
    json *settings =
        pruning_settings(api_config(scope->request), changes ? metadata : scope->metadata);
    json *reply = in_panel ? panel(settings)
                           : ui_notice("Pruning: %s, size %lld",
                                       json_bool(settings, "enabled", true) ? "on" : "off",
                                       (long long)json_int(settings, "pruning_size", 0));

    json_free(settings);
    json_free(metadata);
    return reply;
}

json *ui_pruning(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    struct strv words = {0};

    text_split_words(&words, arguments);
    if (!words.len)
        return show(scope, NULL, true);
    bool in_panel = str_is(words.at[0], "--panel");
    json *wish = parse(words.at + in_panel, words.len - in_panel, err);
    json *override = wish ? pruning_override(scope->metadata, wish, err) : NULL;
    json *changes = override ? json_build("{pruning:o}", override) : NULL;
    json *reply = changes ? ui_change_metadata(scope, OVERLAY_NAME, changes,
                                               show(scope, changes, in_panel), err)
                          : NULL;

    json_free(changes);
    json_free(wish);
    strv_release(&words);
    return reply;
}
