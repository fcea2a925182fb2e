#include "base/net.h"

#include <arpa/inet.h>
#include <ctype.h>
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

/* curl takes a space only in a relative reference. */
static bool set_url(CURLU *parts, const char *url)
{
    struct slice text = slice_trim(slice_of(url));
    struct buf escaped = {0};

    for (size_t i = 0; i < text.len; i++)
        buf_add_slice(&escaped, text.data[i] == ' ' ? slice_of("%20") : slice_part(text, i, i + 1));
    bool valid = escaped.len && !curl_url_set(parts, CURLUPART_URL, escaped.data, 0);

    buf_release(&escaped);
    return valid;
}

/* Whether a reference starts with a scheme, as "mailto:" does. */
static bool has_scheme(const char *reference)
{
    return reference[strcspn(reference, ":/?#")] == ':';
}

char *url_resolve(const char *base, const char *reference)
{
    CURLU *parts = curl_url();
    char *scheme = NULL, *user = NULL, *host = NULL, *whole = NULL;

    if (reference && (!base || has_scheme(reference) || set_url(parts, base)) &&
        set_url(parts, reference) && !curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) &&
        (str_is(scheme, "http") || str_is(scheme, "https")) &&
        curl_url_get(parts, CURLUPART_USER, &user, 0) &&
        !curl_url_get(parts, CURLUPART_HOST, &host, 0)) {
        for (char *at = host; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        curl_url_set(parts, CURLUPART_HOST, host, 0);
        curl_url_get(parts, CURLUPART_URL, &whole, CURLU_NO_DEFAULT_PORT);
    }
    char *url = xstrdup(whole);

    curl_free(scheme);
    curl_free(user);
    curl_free(host);
    curl_free(whole);
    curl_url_cleanup(parts);
    return url;
}

bool url_same_origin(const char *a, const char *b)
{
    struct origin first = {0}, second = {0};
    bool same =
        origin_parse(&first, a) && origin_parse(&second, b) && origin_equal(&first, &second);

    origin_release(&first);
    origin_release(&second);
    return same;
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

static enum scope scope_of_address(const char *address)
{
    static const struct {
        const char *network;
        int bits;
        enum scope scope;
    } ranges[] = {
        {"127.0.0.0", 8, SCOPE_LOOPBACK},     {"0.0.0.0", 8, SCOPE_LOOPBACK},
        {"::", 127, SCOPE_LOOPBACK},          {"169.254.0.0", 16, SCOPE_LINK_LOCAL},
        {"fe80::", 10, SCOPE_LINK_LOCAL},     {"10.0.0.0", 8, SCOPE_PRIVATE},
        {"172.16.0.0", 12, SCOPE_PRIVATE},    {"192.168.0.0", 16, SCOPE_PRIVATE},
        {"100.64.0.0", 10, SCOPE_PRIVATE},    {"192.0.0.0", 24, SCOPE_PRIVATE},
        {"198.18.0.0", 15, SCOPE_PRIVATE},    {"224.0.0.0", 3, SCOPE_PRIVATE},
        {"168.63.129.16", 32, SCOPE_PRIVATE}, /* Azure's host agent */
        {"fc00::", 6, SCOPE_PRIVATE},         {"64:ff9b:1::", 48, SCOPE_PRIVATE},
    };

    for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
        if (in_network(address, ranges[i].network, ranges[i].bits))
            return ranges[i].scope;
    return SCOPE_PUBLIC;
}

/* Where an IPv6 address carries an IPv4 one (mapped, NAT64, 6to4, compatible), or 0. */
static size_t carried_at(const char *address)
{
    if (in_network(address, "2002::", 16))
        return 2;
    bool at_end = in_network(address, "::ffff:0:0", 96) || in_network(address, "64:ff9b::", 96) ||
                  in_network(address, "::", 96);
    return at_end ? 12 : 0;
}

static enum scope scope_of_name(const char *name)
{
    static const char *const local[] = {"local", "localdomain", "internal", "lan", "home.arpa"};

    if (in_domain(name, "localhost"))
        return SCOPE_LOOPBACK;
    for (size_t i = 0; i < ARRAY_LEN(local); i++)
        if (in_domain(name, local[i]))
            return SCOPE_PRIVATE;
    return strchr(name, '.') ? SCOPE_PUBLIC : SCOPE_PRIVATE;
}

enum scope net_scope(const char *host)
{
    size_t len = strcspn(host, "%");
    char *bare = xstrndup(host, len - (len && host[len - 1] == '.')), four[INET_ADDRSTRLEN];
    unsigned char bytes[16];
    struct in_addr address;
    enum scope scope;

    if (inet_aton(bare, &address))
        scope = scope_of_address(inet_ntop(AF_INET, &address, four, sizeof(four)));
    else if (inet_pton(AF_INET6, bare, bytes) != 1)
        scope = scope_of_name(bare);
    else if (carried_at(bare))
        scope = scope_of_address(inet_ntop(AF_INET, bytes + carried_at(bare), four, sizeof(four)));
    else
        scope = scope_of_address(bare);
    free(bare);
    return scope;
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
