#include "cli/resume.h"

#include "api/remote.h"
#include "base/console.h"
#include "base/http.h"
#include "base/path.h"
#include "base/text.h"

struct api_client *resume_connect(const json *flags, const char *url, const char *directory)
{
    if (!url)
        return api_client_local(directory);
    /* A relative folder means something to a server only if that is on this machine. */
    char *cwd = directory && *directory != '/' && http_is_loopback(url) ? path_cwd(NULL) : NULL;
    char *resolved = cwd ? path_resolve(cwd, directory) : xstrdup(directory);
    struct api_client *client =
        api_client_remote(url, json_str(flags, "username"), json_str(flags, "password"), resolved);

    free(resolved);
    free(cwd);
    return client;
}

json *resume_find(struct api_client *client, const json *flags, struct error *err)
{
    if (str_is(json_str(flags, "session"), "")) {
        error_fill(err, ERROR_INVALID, "--session needs the id of a session");
        return NULL;
    }
    if (json_get(flags, "session"))
        return api_wait(client, err, NULL, "GET /session/%s", json_str(flags, "session"));
    if (!json_get(flags, "continue")) {
        if (!json_get(flags, "fork"))
            return json_null();
        error_fill(err, ERROR_INVALID, "--fork needs --continue or --session");
        return NULL;
    }
    json *list = api_wait(client, err, NULL, "GET /session?roots=true&limit=1");
    json *session = NULL;

    if (json_at(json_first(list), "time.archived")) {
        json_free(list);
        list = api_wait(client, err, NULL, "GET /session?roots=true");
    }
    JSON_EACH (each, list)
        session = session || json_at(each, "time.archived") ? session : json_copy(each);
    if (list && !session)
        error_fill(err, ERROR_NOT_FOUND, "there is no session in this folder to continue");
    json_free(list);
    return session;
}

json *resume_metadata(struct api_client *client, const json *flags, struct error *err)
{
    json *metadata = json_object();

    for (const struct extension *const *each = extensions(); *each; each++) {
        json *section = json_ensure(metadata, (*each)->name);

        if ((*each)->read_flags && (*each)->read_flags(client, flags, section, err) < 0) {
            json_free(metadata);
            return NULL;
        }
        if (!json_first(section))
            json_set(metadata, (*each)->name, NULL);
    }
    return metadata;
}

json *resume_apply(struct api_client *client, const json *flags, const json *session,
                   const json *metadata, struct error *err)
{
    json *result =
        json_get(flags, "fork")
            ? api_wait(client, err, json_object(), "POST /session/%s/fork", json_str(session, "id"))
            : json_copy(session);

    JSON_EACH (section, metadata) {
        json *before = result;

        if (before)
            result = api_wait(client, err, json_copy(section), "PATCH /session/%s/metadata/%s",
                              json_str(before, "id"), json_key(section));
        json_free(before);
    }
    if (result && !str_blank(json_str(flags, "title"))) {
        json *before = result;

        result = api_wait(client, err, json_build("{title:s}", json_str(flags, "title")),
                          "PATCH /session/%s", json_str(before, "id"));
        json_free(before);
    }
    return result;
}

json *resume_choice(const json *flags, struct error *err)
{
    const char *name = json_str(flags, "model"), *slash = name ? strchr(name, '/') : NULL;
    json *model = slash ? json_build("{providerID:S, modelID:s}",
                                     (struct slice){name, slash - name}, slash + 1)
                        : NULL;

    if (name && !slash) {
        error_fill(err, ERROR_INVALID,
                   "a model is named provider/model, not \"%s\"; `%s models` lists them", name,
                   identity()->name);
        return NULL;
    }
    return json_build("{model:o, agent:s, variant:s}", model, json_str(flags, "agent"),
                      json_str(flags, "variant"));
}

void resume_show_warnings(struct api_client *client)
{
    json *warnings = api_wait(client, NULL, NULL, "GET /config/warnings");

    JSON_EACH (warning, warnings)
        console_warn("%s", json_str_or(warning, NULL, ""));
    json_free(warnings);
}
