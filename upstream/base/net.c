#include "base/net.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <dirent.h>
#include <strings.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/text.h"

enum { MAX_PEM_BYTES = 16 << 20 };

bool origin_parse(struct origin *out, const char *url)
{
    CURLU *parts = curl_url();
    char *scheme = NULL, *host = NULL, *port = NULL;
    bool valid = url && !curl_url_set(parts, CURLUPART_URL, url, 0) &&
                 !curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) &&
                 !curl_url_get(parts, CURLUPART_HOST, &host, 0) &&
                 !curl_url_get(parts, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) &&
                 (str_is(scheme, "http") || str_is(scheme, "https"));

    *out = (struct origin){0};
    if (valid) {
        size_t bracket = host[0] == '[';

        out->secure = str_is(scheme, "https");
        out->host = xstrndup(host + bracket, strlen(host) - 2 * bracket);
        out->port = (int)strtol(port, NULL, 10);
    }
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    curl_url_cleanup(parts);
    return valid;
}

bool origin_equal(const struct origin *a, const struct origin *b)
{
    return a->secure == b->secure && a->port == b->port && strcasecmp(a->host, b->host) == 0;
}

void origin_release(struct origin *origin)
{
    free(origin->host);
    *origin = (struct origin){0};
}

/* Whether the first `bits` bits of two numeric addresses agree. */
static bool in_network(const char *host, const char *network, int64_t bits)
{
    int family = strchr(network, ':') ? AF_INET6 : AF_INET;
    unsigned char a[16], b[16];

    if (inet_pton(family, host, a) != 1 || inet_pton(family, network, b) != 1)
        return false;
    for (int at = 0; at < bits && at < (family == AF_INET ? 32 : 128); at++)
        if ((a[at / 8] ^ b[at / 8]) & (0x80 >> at % 8))
            return false;
    return true;
}

static bool in_domain(const char *host, const char *domain)
{
    size_t host_len = strlen(host), len = strlen(domain);

    return len && host_len >= len && strcasecmp(host + host_len - len, domain) == 0 &&
           (host_len == len || host[host_len - len - 1] == '.');
}

bool origin_is_loopback(const struct origin *origin)
{
    return in_domain(origin->host, "localhost") || in_network(origin->host, "127.0.0.0", 8) ||
           in_network(origin->host, "::", 127) || str_is(origin->host, "0.0.0.0");
}

/* An entry is "*", a domain, an address or a network, perhaps with a port. It is cut up here. */
static bool entry_covers(char *entry, const struct origin *origin)
{
    char *slash = strchr(entry, '/'), *colon = strrchr(entry, ':');
    int64_t bits = 128, port;

    if (str_is(entry, "*"))
        return true;
    if (slash) {
        *slash = 0;
        return str_to_int(slash + 1, &bits) && in_network(origin->host, entry, bits);
    }
    if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
        if (!str_to_int(colon + 1, &port) || port != origin->port)
            return false;
        *colon = 0;
    }
    entry += strspn(entry, "*.[");
    entry[strcspn(entry, "]")] = 0;
    return in_domain(origin->host, entry) || in_network(origin->host, entry, bits);
}

static bool exempt_by(const char *variable, const struct origin *origin)
{
    char *list = slice_dup(slice_of(env_get(variable))), *rest = list, *entry;
    bool exempt = false;

    while (!exempt && (entry = strsep(&rest, ", \t")))
        exempt = entry_covers(entry, origin);
    free(list);
    return exempt;
}

const char *net_proxy_variable(const struct origin *origin)
{
    const char *const names[] = {origin->secure ? "https_proxy" : "http_proxy",
                                 origin->secure ? "HTTPS_PROXY" : "HTTP_PROXY", "all_proxy",
                                 "ALL_PROXY"};

    if (origin_is_loopback(origin) || exempt_by("no_proxy", origin) ||
        exempt_by("NO_PROXY", origin))
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (env_get(names[i]))
            return names[i];
    return NULL;
}

/* TLS looks a root up in a folder by a name such as 1a2b3c4d.0. */
static bool holds_hashed_roots(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;
    bool found = false;

    if (!folder)
        return false;
    while (!found && (entry = readdir(folder)))
        found = text_wildcard("????????.0", entry->d_name);
    closedir(folder);
    return found;
}

static void find_system_roots(struct net_roots *roots)
{
    static const char *const files[] = {
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
    };

    roots->folder = env_get("SSL_CERT_DIR");
    if (!roots->folder && holds_hashed_roots("/etc/ssl/certs"))
        roots->folder = "/etc/ssl/certs";
    for (size_t i = 0; i < ARRAY_LEN(files) && !roots->folder && !roots->file; i++)
        if (file_exists(files[i]))
            roots->file = files[i];
}

static void add_roots(struct net_roots *roots, const char *path, const char *source)
{
    struct error err = {0};
    struct buf pem = {0};

    if (!path)
        return;
    if (file_read(&pem, path, MAX_PEM_BYTES, &err) == 0 && !str_holds(buf_str(&pem), "-----BEGIN"))
        error_fill(&err, ERROR_INVALID, "%s holds no PEM certificate", path);
    if (err.message) {
        free(roots->trouble);
        roots->trouble = xasprintf("%s: %s", source, err.message);
    } else {
        buf_add_slice(&roots->pem, slice_skip_bom(buf_slice(&pem)));
        buf_add_char(&roots->pem, '\n');
    }
    error_release(&err);
    buf_release(&pem);
}

const struct net_roots *net_roots(void)
{
    static struct net_roots roots;
    static bool found;

    if (found)
        return &roots;
    found = true;
    find_system_roots(&roots);
    add_roots(&roots, env_get("SSL_CERT_FILE"), "SSL_CERT_FILE");
    add_roots(&roots, env_get("NODE_EXTRA_CA_CERTS"), "NODE_EXTRA_CA_CERTS");
    if (roots.pem.len) {
        add_roots(&roots, roots.file, "the system's certificates");
        roots.file = NULL;
    }
    return &roots;
}
