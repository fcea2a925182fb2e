#include "prompt_routes.h"

#include "api/extend.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/text.h"
#include "library.h"
#include "overlay.h"
#include "selection.h"

enum { PREVIEW_CHARS = 200 };

/* A file that cannot be used is listed with the reason. */
static json *describe(enum prompt_kind kind, const char *name)
{
    struct error err = {0};
    struct prompt prompt;
    int rc = library_read(&prompt, kind, name, &err);
    json *entry = json_build("{id:s, origin:s, path:s, size:z}", name, prompt.origin, prompt.path,
                             prompt.text.len);

    if (rc == 0 && kind == PROMPT_TEMPLATE) {
        json *wish = json_build("{template:s}", name), *pair = selection_check(wish, &err);

        if (pair)
            json_merge(entry, pair);
        json_free(pair);
        json_free(wish);
    } else if (rc == 0) {
        char *preview = text_one_line(buf_str(&prompt.text), PREVIEW_CHARS);

        json_set_str(entry, "preview", preview);
        free(preview);
    }
    json_set_str(entry, "error", err.message);
    error_release(&err);
    prompt_release(&prompt);
    return entry;
}

static int list_kind(json *library, enum prompt_kind kind, struct error *err)
{
    struct strv names = {0};
    json *entries = json_array();
    char *folder = library_folder(kind);
    int rc = library_names(&names, kind, err);

    for (size_t i = 0; rc == 0 && i < names.len; i++)
        json_append(entries, describe(kind, names.at[i]));
    json_add(library, library_key(kind), entries);
    json_set_str(json_ensure(library, "paths"), library_key(kind), folder);
    free(folder);
    strv_release(&names);
    return rc;
}

/* Where model defaults go. */
static char *config_file(void)
{
    char *plain = root_path(ROOT_CONFIG, "opencode.json");
    char *commented = root_path(ROOT_CONFIG, "opencode.jsonc");
    bool use_plain = file_exists(plain) && !file_exists(commented);

    free(use_plain ? commented : plain);
    return use_plain ? plain : commented;
}

json *prompts_library(struct error *err)
{
    json *library = json_object();

    for (enum prompt_kind kind = 0; kind < PROMPT_KINDS; kind++) {
        if (list_kind(library, kind, err) < 0) {
            json_free(library);
            return NULL;
        }
    }
    char *config = config_file();
    json_set_str(json_ensure(library, "paths"), "config", config);
    free(config);
    return library;
}

void route_list_prompts(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, prompts_library(&err), &err);
}

void route_read_prompt(struct api_request *request)
{
    const char *name = json_str(request->params, "id");
    enum prompt_kind kind = 0;
    struct error err = {0};
    struct prompt prompt;
    json *entry = NULL;

    while (kind < PROMPT_KINDS && !json_is(request->params, "kind", library_key(kind)))
        kind++;
    if (kind == PROMPT_KINDS) {
        api_refuse(request, 404, "the kinds of prompt are system, tone and template");
        return;
    }
    if (library_read(&prompt, kind, name, &err) == 0) {
        entry = describe(kind, name);
        json_set_str(entry, "text", buf_str(&prompt.text));
    }
    prompt_release(&prompt);
    api_conclude(request, entry, &err);
}

void route_check_selection(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, selection_check(request->body, &err), &err);
}

json *prompts_effective(const struct api_request *request, const json *session, const json *choice)
{
    const json *metadata = json_get(json_get(choice, "metadata") ? choice : session, "metadata");
    struct prompt_plan plan = {0};
    struct error err = {0};
    int rc = api_plan_prompts(request, session, choice, &plan, &err);
    json *both = json_build("{error:s}", err.message);

    for (enum prompt_kind kind = PROMPT_SYSTEM; kind <= PROMPT_TONE; kind++) {
        const char *key = library_key(kind);
        const char *chosen = json_str(json_get(metadata, OVERLAY_NAME), key);
        json *entry = json_build("{id:s, manual:b}", chosen, chosen != NULL);

        VEC_EACH (segment, plan.segments) {
            if (rc < 0 || !str_is(segment->kind, key))
                continue;
            json_set_str(entry, "id", segment->id);
            json_set_str(entry, "origin", segment->origin);
            json_set_num(entry, "size", (double)slice_of(segment->text).len);
        }
        json_add(both, key, entry);
    }
    prompt_plan_release(&plan);
    error_release(&err);
    return both;
}

void route_draft_selection(struct api_request *request)
{
    api_reply(request, prompts_effective(request, NULL, request->body));
}

/* Takes `session`, or fails with `err` if that is NULL. */
static void reply_effective(struct api_request *request, json *session, struct error *err)
{
    json *choice = json_build("{model:s, agent:s}", json_str(request->query, "model"),
                              json_str(request->query, "agent"));
    json *both = session ? prompts_effective(request, session, choice) : NULL;

    json_free(choice);
    json_free(session);
    api_conclude(request, both, err);
}

void route_session_selection(struct api_request *request)
{
    struct error err = {0};

    reply_effective(request, api_session(json_str(request->params, "sessionID"), &err), &err);
}

void route_select(struct api_request *request)
{
    const char *id = json_str(request->params, "sessionID");
    struct error err = {0};
    json *changes = selection_check(request->body, &err);
    json *session = changes ? api_session_change(id, OVERLAY_NAME, changes, &err) : NULL;

    json_free(changes);
    reply_effective(request, session, &err);
}
