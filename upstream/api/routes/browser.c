#include "api/bridge.h"
#include "api/route.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"

/* What upstream/web/build.mjs makes. */
extern const struct embedded_file web_files[];

static int unpack_extension(const char *folder, struct error *err)
{
    int rc = 0;

    for (const struct embedded_file *file = web_files; file->name && rc == 0; file++) {
        const char *name = path_within("extension", file->name);

        if (!name)
            continue;
        char *path = path_join(folder, name), *text = embedded_named(file);

        rc = file_replace(path, slice_of(text), 0644, err);
        free(text);
        free(path);
    }
    return rc;
}

static void pair(struct api_request *request)
{
    struct error err = {0};
    char *folder = root_path(ROOT_DATA, "browser-extension");
    char *secret = unpack_extension(folder, &err) < 0 ? NULL : bridge_pair(&err);

    api_conclude(request, secret ? json_build("{secret:s, folder:s}", secret, folder) : NULL, &err);
    free(secret);
    free(folder);
}

static void unpair(struct api_request *request)
{
    struct error err = {0};

    api_confirm(request, bridge_unpair(&err), &err);
}

static void status(struct api_request *request)
{
    api_reply(request, bridge_status());
}

static void exchange(struct api_request *request)
{
    struct error err = {0};
    char *sealed = bridge_exchange(json_str(request->body, "sealed"), &err);

    if (sealed)
        api_reply(request, json_build("{sealed:s}", sealed));
    else
        api_refuse(request, err.kind == ERROR_BUSY ? 409 : 403, "%s", err.message);
    error_release(&err);
    free(sealed);
}

const struct api_route routes_browser[] = {
    {"GET", "/browser", status, "The browser extension's pairing and sites", ROUTE_GLOBAL},
    {"POST", "/browser/pairing", pair, "Unpack the browser extension and pair it", ROUTE_GLOBAL},
    {"DELETE", "/browser/pairing", unpair, "End the browser extension's pairing", ROUTE_GLOBAL},
    {"POST", "/browser/exchange", exchange, "A sealed message from the browser extension",
     ROUTE_GLOBAL},
    {0},
};
