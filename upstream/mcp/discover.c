#include "mcp/discover.h"

#include "base/loop.h"
#include "base/net.h"
#include "base/text.h"
#include "mcp/tokens.h"

struct mcp_discovery {
    char *server_url;
    json *found;
    struct strv places; /* where the document that is being sought may be */
    size_t tried;
    bool seeks_issuer, has_resource;
    char *trouble; /* why a place gave no reply at all */
    struct oauth_request *request;
    void (*done)(void *arg, const json *found, const char *failure);
    void *arg;
};

static struct slice origin_of(const char *url)
{
    const char *host = strstr(url, "://");

    host = host ? host + 3 : url;
    return (struct slice){url, host - url + strcspn(host, "/?#")};
}

/* Without a final slash. */
static struct slice path_of(const char *url)
{
    const char *start = url + origin_of(url).len;
    struct slice path = {start, strcspn(start, "?#")};

    path.len -= slice_ends(path, "/");
    return path;
}

bool discover_may_visit(const char *server_url, const char *url)
{
    struct origin server = {0}, place = {0};
    bool allowed = origin_parse(&server, server_url) && origin_parse(&place, url) &&
                   (origin_is_loopback(&place)
                        ? origin_is_loopback(&server)
                        : place.secure || (!server.secure && str_is(place.host, server.host)));

    origin_release(&server);
    origin_release(&place);
    return allowed;
}

bool discover_covers(const char *resource, const char *server_url)
{
    if (!resource || !url_same_origin(resource, server_url))
        return false;
    struct slice above = path_of(resource), own = path_of(server_url);

    return slice_equal(slice_part(own, 0, above.len), above) &&
           (own.len == above.len || own.data[above.len] == '/');
}

void discover_cancel(struct mcp_discovery *discovery)
{
    if (!discovery)
        return;
    oauth_cancel(discovery->request);
    strv_release(&discovery->places);
    json_free(discovery->found);
    free(discovery->server_url);
    free(discovery->trouble);
    free(discovery);
}

/* Takes `failure`. */
static void conclude(struct mcp_discovery *discovery, char *failure)
{
    discovery->done(discovery->arg, failure ? NULL : discovery->found, failure);
    free(failure);
    discover_cancel(discovery);
}

/* Takes `url`. */
static void add_place(struct mcp_discovery *discovery, char *url)
{
    if (url && discover_may_visit(discovery->server_url, url))
        strv_add_once(&discovery->places, url);
    free(url);
}

static void add_well_known(struct mcp_discovery *discovery, const char *url, const char *name,
                           struct slice path)
{
    add_place(discovery, xasprintf("%.*s/.well-known/%s%.*s", SLICE_ARGS(origin_of(url)), name,
                                   SLICE_ARGS(path)));
}

static void try_next(struct mcp_discovery *discovery);

static void seek_issuer(struct mcp_discovery *discovery, const char *issuer)
{
    struct slice path = path_of(issuer);

    strv_release(&discovery->places);
    discovery->tried = 0;
    discovery->seeks_issuer = true;
    add_well_known(discovery, issuer, "oauth-authorization-server", path);
    add_well_known(discovery, issuer, "openid-configuration", path);
    add_place(discovery, xasprintf("%.*s%.*s/.well-known/openid-configuration",
                                   SLICE_ARGS(origin_of(issuer)), SLICE_ARGS(path)));
    if (discovery->places.len)
        try_next(discovery);
    else
        conclude(discovery,
                 xasprintf("its authorization server, %s, is not at a safe address", issuer));
}

static void have_resource(struct mcp_discovery *discovery, const json *metadata)
{
    const char *resource = json_str(metadata, "resource");

    if (!discover_covers(resource, discovery->server_url)) {
        conclude(discovery, xasprintf("it asks for a token that is meant for %s",
                                      resource ? resource : "no address"));
        return;
    }
    discovery->has_resource = true;
    json_set_str(discovery->found, "resource", resource);
    json_set(discovery->found, "scopes", json_copy(json_get(metadata, "scopes_supported")));
    seek_issuer(discovery, json_str(json_first(json_get(metadata, "authorization_servers")), NULL));
}

/* Takes `metadata`. */
static void have_issuer(struct mcp_discovery *discovery, json *metadata)
{
    static const char *const keys[] = {"authorization_endpoint", "token_endpoint",
                                       "registration_endpoint"};

    json_set(discovery->found, "issuer", metadata);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        const char *url = json_str(metadata, keys[i]);

        if (url && !discover_may_visit(discovery->server_url, url)) {
            conclude(discovery, xasprintf("its %s, %s, is not a safe address", keys[i], url));
            return;
        }
    }
    conclude(discovery, NULL);
}

static void on_document(void *arg, int status, const json *answer, const char *failure)
{
    struct mcp_discovery *discovery = arg;

    discovery->request = NULL;
    if (!status)
        str_set(&discovery->trouble, failure);
    if (!failure && discovery->seeks_issuer && json_str(answer, "authorization_endpoint") &&
        json_str(answer, "token_endpoint"))
        have_issuer(discovery, json_copy(answer));
    else if (!failure && !discovery->seeks_issuer &&
             json_str(json_first(json_get(answer, "authorization_servers")), NULL))
        have_resource(discovery, answer);
    else
        try_next(discovery);
}

static json *usual_endpoints(const char *origin)
{
    static const char *const usual[][2] = {{"authorization_endpoint", "authorize"},
                                           {"token_endpoint", "token"},
                                           {"registration_endpoint", "register"}};
    json *metadata = json_object();

    for (size_t i = 0; i < ARRAY_LEN(usual); i++) {
        char *url = xasprintf("%s/%s", origin, usual[i][1]);

        json_set_str(metadata, usual[i][0], url);
        free(url);
    }
    return metadata;
}

static void fetch_next(struct mcp_discovery *discovery)
{
    discovery->request =
        oauth_fetch(&(struct http_spec){.url = discovery->places.at[discovery->tried++],
                                        .follow_redirects = true},
                    on_document, discovery);
}

static void try_next(struct mcp_discovery *discovery)
{
    if (discovery->tried < discovery->places.len) {
        fetch_next(discovery);
        return;
    }
    char *origin = slice_dup(origin_of(discovery->server_url));

    if (!discovery->seeks_issuer)
        seek_issuer(discovery, origin);
    else if (discovery->trouble)
        conclude(discovery, xstrdup(discovery->trouble));
    else if (discovery->has_resource)
        conclude(discovery, xasprintf("there is no metadata at %s", discovery->places.at[0]));
    else
        have_issuer(discovery, usual_endpoints(origin));
    free(origin);
}

struct mcp_discovery *
discover_start(const char *server_url, const char *challenge,
               void (*done)(void *arg, const json *found, const char *failure), void *arg)
{
    struct mcp_discovery *discovery = xmalloc(sizeof(*discovery));
    struct slice address = {server_url, strcspn(server_url, "?#")};

    *discovery = (struct mcp_discovery){xstrdup(server_url), json_build("{resource:S}", address),
                                        .done = done, .arg = arg};
    add_place(discovery, challenge_value(challenge, "resource_metadata"));
    add_well_known(discovery, server_url, "oauth-protected-resource", path_of(server_url));
    add_well_known(discovery, server_url, "oauth-protected-resource", slice_of(""));
    /* Even with no place, the answer must come from the loop: an empty address fails there. */
    if (!discovery->places.len)
        strv_add(&discovery->places, "");
    fetch_next(discovery);
    return discovery;
}
