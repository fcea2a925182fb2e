#include "prompt_ui.h"

#include "base/text.h"
#include "library.h"
#include "overlay.h"
#include "prompt_routes.h"
#include "selection.h"

/* Not a name that a file can have. */
#define BACK_TO_DEFAULT "/default"

static const char *const titles[] = {
    [PROMPT_SYSTEM] = "System", [PROMPT_TONE] = "Tone", [PROMPT_TEMPLATE] = "Template"};

static const char *id_in(const json *effective, enum prompt_kind kind)
{
    return json_str_or(json_get(effective, library_key(kind)), "id", "?");
}

static json *picker_item(const json *entry, const char *current)
{
    const char *id = json_str(entry, "id"), *failure = json_str(entry, "error");
    char *detail = xasprintf("%s · %.1f kB", json_str_or(entry, "origin", ""),
                             json_num(entry, "size", 0) / 1000);
    char *pair = xasprintf("S: %s · T: %s", json_str_or(entry, "system", "unchanged"),
                           json_str_or(entry, "tone", "unchanged"));
    json *item = json_build("{label:s, detail:s, preview:s, current:b, tone:s, arguments:s}", id,
                            detail, failure ? failure : json_str_or(entry, "preview", pair),
                            str_is(id, current), failure ? "bad" : NULL, id);

    free(pair);
    free(detail);
    return item;
}

static json *picker(const struct ui_scope *scope, enum prompt_kind kind, struct error *err)
{
    json *library = prompts_library(err);

    if (!library)
        return NULL;
    json *effective = prompts_effective(scope->request, scope->session, scope->choice),
         *items = json_array();
    const char *current = kind == PROMPT_TEMPLATE ? NULL : id_in(effective, kind);

    if (current)
        json_append(items, json_build("{label:'None', detail:'send none', current:b, arguments:s}",
                                      str_is(current, PROMPT_NONE), PROMPT_NONE));
    JSON_EACH (entry, json_get(library, library_key(kind)))
        json_append(items, picker_item(entry, current));
    if (json_bool(json_get(effective, library_key(kind)), "manual", false))
        json_append(items,
                    json_build("{label:'Automatic', detail:'follow the model again', arguments:s}",
                               BACK_TO_DEFAULT));
    json_free(effective);
    json_free(library);
    return json_build("{picker:{title:s, items:o}}", titles[kind], items);
}

/* Takes `wish`. */
static json *grant(const struct ui_scope *scope, json *wish, struct error *err)
{
    json *changes = selection_check(wish, err);
    struct buf text = {0};

    JSON_EACH (change, changes)
        buf_printf(&text, "%s%s: %s", text.len ? " · " : "",
                   titles[str_is(json_key(change), "tone") ? PROMPT_TONE : PROMPT_SYSTEM],
                   json_str_or(change, NULL, "automatic"));
    json *reply = changes ? ui_change_metadata(scope, OVERLAY_NAME, changes,
                                               ui_notice("%s", buf_str(&text)), err)
                          : NULL;

    buf_release(&text);
    json_free(changes);
    json_free(wish);
    return reply;
}

static json *choose(const struct ui_scope *scope, enum prompt_kind kind, const char *name,
                    struct error *err)
{
    if (!*name)
        return picker(scope, kind, err);
    json *wish = json_object();

    json_add(wish, library_key(kind),
             str_is(name, BACK_TO_DEFAULT) ? json_null() : json_string(name));
    return grant(scope, wish, err);
}

json *ui_system(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    return choose(scope, PROMPT_SYSTEM, arguments, err);
}

json *ui_tone(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    return choose(scope, PROMPT_TONE, arguments, err);
}

json *ui_template(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    return choose(scope, PROMPT_TEMPLATE, arguments, err);
}

json *ui_prompts(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    json *library = prompts_library(err), *rows = library ? json_array() : NULL;

    (void)scope, (void)arguments;
    if (!library)
        return NULL;
    for (enum prompt_kind kind = 0; kind < PROMPT_KINDS; kind++) {
        char *pattern =
            xasprintf("%s/NAME.%s", json_str(json_get(library, "paths"), library_key(kind)),
                      kind == PROMPT_TEMPLATE ? "jsonc" : "md");
        char *count = xasprintf("%zu available", json_count(json_get(library, library_key(kind))));

        json_append(rows, json_build("{label:s, value:s, detail:s}", titles[kind], count, pattern));
        free(count);
        free(pattern);
    }
    json *reply = json_build(
        "{panel:{title:'Prompts', actions:[], sections:[{title:'Your own files', rows:o},"
        "{title:'Defaults by model', rows:[{label:s, detail:s}]}]}}",
        rows, OVERLAY_NAME ".responses", json_str(library, "paths.config"));
    json_free(library);
    return reply;
}

json *ui_new(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    static const struct flag flags[] = {
        {"system", 's', "NAME"}, {"tone", 'o', "NAME"}, {"template", 't', "NAME"}, {0}};
    struct strv words = {0};
    struct args args = {0};
    json *reply = NULL;

    text_split_words(&words, arguments);
    if (!words.len)
        return json_object();
    int rc = args_parse(&args, words.at, (const struct flag *const[]){flags, NULL}, err);

    if (rc == 0 && args.words.len)
        error_fill(err, ERROR_INVALID, "Usage: /new [-s SYSTEM] [-o TONE] or /new -t TEMPLATE");
    else if (rc == 0)
        reply = grant(&(struct ui_scope){scope->request}, json_copy(args.flags), err);
    args_release(&args);
    strv_release(&words);
    return reply;
}

void ui_prompt_controls(const struct ui_scope *scope, json *controls)
{
    json *effective = prompts_effective(scope->request, scope->session, scope->choice);
    const char *failure = json_str(effective, "error");

    for (enum prompt_kind kind = PROMPT_SYSTEM; kind <= PROMPT_TONE; kind++) {
        char *label = xasprintf("%c: %s", titles[kind][0], id_in(effective, kind));

        json_append(controls, json_build("{label:s, title:s, command:s, isState:true, tone:s}",
                                         label, failure ? failure : titles[kind], library_key(kind),
                                         failure ? "bad" : NULL));
        free(label);
    }
    json_append(
        controls,
        json_build("{label:'Template', title:'Template', command:'template', isState:false}"));
    json_free(effective);
}
