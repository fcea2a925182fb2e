#include "web_servers.h"

#include "base/codec.h"
#include "base/identity.h"
#include "base/text.h"

static const char plain_variable[] = "OPENCODE_WEB_SERVERS_JSON";
static const char encoded_variable[] = "OPENCODE_WEB_SERVERS_JSON_B64";

/* Anyone who reaches the server may read the list, so no password goes into it. */
static int add_entry(json *servers, const json *entry, struct error *err)
{
    const char *url = json_str_or(entry, "url", json_str(entry, "http.url"));
    const char *name = json_str_or(entry, "name", json_str(entry, "displayName"));
    const char *host = str_starts(url, "http://") || str_starts(url, "https://")
                           ? strstr(url, "//") + strlen("//")
                           : "";
    size_t host_len = strcspn(host, "/?#");

    if (!host_len)
        return error_set(err, "it needs a \"url\" that starts with http:// or https://");
    if (memchr(host, '@', host_len) || strpbrk(host, "?#"))
        return error_set(err, "its URL may hold no password or query; the page asks for the login");
    json_append(servers, json_build("{url:s, name:s}", url, name));
    return 0;
}

static int add_list(json *servers, struct slice text, struct error *err)
{
    json *list = json_parse(text, err);
    int rc = !list ? -1 : json_kind(list) == JSON_ARRAY ? 0 : error_set(err, "it must be a list");
    size_t number = 0;

    for (json *entry = json_first(list); entry && rc == 0; entry = json_next(entry)) {
        number++;
        if (add_entry(servers, entry, err) < 0)
            rc = error_prefix(err, "entry %zu", number);
    }
    json_free(list);
    return rc;
}

static int add_encoded(json *servers, const char *text, struct error *err)
{
    struct buf joined = {0}, decoded = {0};

    /* The base64 program wraps its output. */
    for (struct slice rest = slice_of(text), line; slice_line(&rest, &line);)
        buf_add_slice(&joined, slice_trim(line));
    int rc = base64_decode(&decoded, buf_slice(&joined))
                 ? add_list(servers, buf_slice(&decoded), err)
                 : error_set(err, "it is not base64");

    buf_release(&decoded);
    buf_release(&joined);
    return rc;
}

int web_servers_seed(json *servers, struct error *err)
{
    const char *plain = env_get(plain_variable), *encoded = env_get(encoded_variable);

    if (plain && add_list(servers, slice_of(plain), err) < 0)
        return error_prefix(err, "cannot use %s", plain_variable);
    if (encoded && add_encoded(servers, encoded, err) < 0)
        return error_prefix(err, "cannot use %s", encoded_variable);
    return 0;
}
