#include "server/assets.h"

#define ZLIB_CONST
#include <event2/buffer.h>
#include <event2/http.h>
#include <inttypes.h>
#include <zlib.h>

#include "base/embedded.h"
#include "base/text.h"
#include "extension.h"

/* What upstream/web/build.mjs makes. The files below assets/ are gzip-compressed. */
extern const struct embedded_file web_files[];

enum { YEAR_SECONDS = 365 * 24 * 3600, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

static const char policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "manifest-src 'self'; connect-src *; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

static char *servers_script(struct error *err)
{
    json *servers = json_array();
    int rc = 0;

    for (const struct extension *const *each = extensions(); *each && rc == 0; each++)
        if ((*each)->web_servers)
            rc = (*each)->web_servers(servers, err);
    char *list = json_text(servers);
    char *script = rc == 0 ? xasprintf("window.OPENCODE_WEB_SERVERS = %s;\n", list) : NULL;

    free(list);
    json_free(servers);
    return script;
}

int assets_init(struct assets *assets, struct error *err)
{
    const char *age = env_get("OPENCODE_UI_ASSET_CACHE_MAX_AGE");
    int64_t seconds = YEAR_SECONDS;

    if (age && (!str_to_int(age, &seconds) || seconds < 0))
        return error_set(err, "OPENCODE_UI_ASSET_CACHE_MAX_AGE must be a number of seconds");
    assets->disabled = env_is_on(env_get("OPENCODE_DISABLE_EMBEDDED_WEB_UI"));
    assets->compresses = !env_is_off(env_get("OPENCODE_UI_ASSET_COMPRESSION"));
    assets->asset_caching = env_is_off(env_get("OPENCODE_UI_ASSET_CACHE"))
                                ? xstrdup("no-store")
                                : xasprintf("public, max-age=%" PRId64 ", immutable", seconds);
    assets->servers_script = servers_script(err);
    return assets->servers_script ? 0 : -1;
}

void assets_release(struct assets *assets)
{
    free(assets->servers_script);
    free(assets->asset_caching);
}

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},         {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},           {".svg", "image/svg+xml"},
        {".webmanifest", "application/manifest+json"},
    };

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (str_ends(name, types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

static void send_file(struct evhttp_request *request, const char *name, const char *caching,
                      struct slice bytes)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);

    evhttp_add_header(headers, "Content-Type", type_of(name));
    evhttp_add_header(headers, "Cache-Control", caching);
    evhttp_add_header(headers, "Content-Security-Policy", policy);
    evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
    if (evhttp_request_get_command(request) == EVHTTP_REQ_GET)
        evbuffer_add(evhttp_request_get_output_buffer(request), bytes.data, bytes.len);
    evhttp_send_reply(request, 200, NULL, NULL);
}

static void gunzip(struct buf *out, struct slice packed)
{
    enum { STEP = 64 << 10 };
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.len};

    for (int rc = inflateInit2(&stream, GZIP_WINDOW_BITS); rc == Z_OK;) {
        stream.next_out = (Bytef *)buf_reserve(out, STEP);
        stream.avail_out = STEP;
        rc = inflate(&stream, Z_NO_FLUSH);
        buf_set_len(out, stream.total_out);
    }
    inflateEnd(&stream);
}

static bool accepts_gzip(struct evhttp_request *request)
{
    const char *list =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Accept-Encoding");

    for (struct slice rest = slice_of(list), item, name; slice_split(&rest, ',', &item);)
        if (slice_split(&item, ';', &name) && slice_is(slice_trim(name), "gzip"))
            return !slice_is(slice_trim(item), "q=0");
    return false;
}

static void send_asset(const struct assets *assets, struct evhttp_request *request,
                       const struct embedded_file *file)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    struct slice bytes = {file->data, file->len};
    struct buf plain = {0};

    evhttp_remove_header(headers, "Vary");
    evhttp_add_header(headers, "Vary", "Origin, Accept-Encoding");
    if (assets->compresses && accepts_gzip(request)) {
        evhttp_add_header(headers, "Content-Encoding", "gzip");
    } else {
        gunzip(&plain, bytes);
        bytes = buf_slice(&plain);
    }
    send_file(request, file->name, assets->asset_caching, bytes);
    buf_release(&plain);
}

/* The page and its manifest carry the program's name. */
static void send_named(struct evhttp_request *request, const struct embedded_file *file)
{
    char *text = embedded_named(file);

    send_file(request, file->name, "no-store", slice_of(text));
    free(text);
}

/* The app's addresses start with a directory in base64url, where a leading slash gives an L. */
static const char *file_name(const char *path)
{
    return str_is(path, "/") || str_starts(path, "/L") ? "index.html" : path + 1;
}

bool assets_serve(const struct assets *assets, struct evhttp_request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));

    if (assets->disabled || !str_starts(path, "/") ||
        !(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)))
        return false;
    const struct embedded_file *file = embedded_find(web_files, file_name(path));

    if (str_is(path, "/opencode-web-servers.js"))
        send_file(request, path, "no-store", slice_of(assets->servers_script));
    else if (!file &&
             str_starts(path, "/assets/")) /* of another version; 401 would open a dialog */
        evhttp_send_reply(request, 404, NULL, NULL);
    else if (!file || str_starts(file->name, "extension/"))
        return false;
    else if (str_starts(file->name, "assets/"))
        send_asset(assets, request, file);
    else
        send_named(request, file);
    return true;
}
