/* curl's callbacks only take notes. The owner's are called once curl has returned, so that they may
 * start and cancel requests freely. Redirects are followed here, since curl would pass a header
 * such as x-api-key on to another host. */
#include "base/http.h"

#include <ctype.h>
#include <netdb.h>
#include <strings.h>

#include "base/http_state.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/net.h"
#include "base/text.h"

enum { MAX_REDIRECTS = 10, MAX_HEADERS = 500, MAX_UNREPORTED_BYTES = 64 << 20 };

static VEC(struct http *) requests;

static void report_all(void);

static void drop_transfer(struct http *http)
{
    pool_drop(http->transfer);
    curl_slist_free_all(http->header_lines);
    http->transfer = NULL;
    http->header_lines = NULL;
}

static void http_free(struct http *http)
{
    for (size_t i = 0; i < requests.len; i++)
        if (requests.at[i] == http)
            VEC_REMOVE(requests, i);
    drop_transfer(http);
    if (http->free_arg)
        http->free_arg(http->arg);
    origin_release(&http->origin);
    json_free(http->headers);
    json_free(http->reply_headers);
    buf_release(&http->received);
    free(http->method);
    free(http->url);
    free(http->failure);
    free(http->barred_address);
    free(http);
}

static void report_later(void *arg)
{
    (void)arg;
    report_all();
}

/* Takes `failure`. */
static void refuse(struct http *http, char *failure)
{
    http->failure = failure;
    http->ended = http->hopeless = true;
    loop_defer(report_later, NULL);
}

static void note_header(struct http *http, struct slice line)
{
    struct slice name;

    if (++http->header_count > MAX_HEADERS || !slice_split(&line, ':', &name))
        return;
    char *key = slice_dup(name);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    json_set(http->reply_headers, key, json_slice(slice_trim(line)));
    free(key);
}

static void note_end_of_head(struct http *http)
{
    long status = 0;

    curl_easy_getinfo(http->transfer, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200)
        return;
    http->status = (int)status;
    http->redirected = http->spec.follow_redirects && status / 100 == 3 && status != 304 &&
                       json_get(http->reply_headers, "location");
    http->head_due = http->head_seen = !http->redirected;
}

static size_t on_header(char *data, size_t size, size_t count, void *arg)
{
    struct http *http = arg;
    struct slice line = slice_trim((struct slice){data, size * count});

    if (http->head_seen)
        return size * count; /* a trailer */
    if (slice_starts(line, "HTTP/")) {
        json_free(http->reply_headers);
        http->reply_headers = json_object();
        http->header_count = 0;
    } else if (!line.len) {
        note_end_of_head(http);
    } else if (http->reply_headers) {
        note_header(http, line);
    }
    return size * count;
}

static size_t on_body(char *data, size_t size, size_t count, void *arg)
{
    struct http *http = arg;

    /* Only a compression bomb brings this much in one read. */
    if (http->received.len > MAX_UNREPORTED_BYTES)
        return 0;
    if (http->head_seen)
        buf_add(&http->received, data, size * count);
    return size * count;
}

static bool header_is_valid(const char *name, struct slice value)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return false;
    for (size_t i = 0; i < value.len; i++)
        if (iscntrl((unsigned char)value.data[i]) && value.data[i] != '\t')
            return false;
    return *name;
}

static bool list_headers(struct http *http)
{
    http->header_lines = curl_slist_append(NULL, "Expect:");
    JSON_EACH (header, http->headers) {
        const char *name = json_key(header), *text = json_str(header, NULL);
        struct slice value = slice_trim(slice_of(text));

        if (!text)
            continue;
        if (!header_is_valid(name, value)) {
            refuse(http, xasprintf("cannot send the header \"%s\" to %s: it holds a line break or "
                                   "another character that HTTP forbids",
                                   name, http->origin.host));
            return false;
        }
        char *line = xasprintf("%s%s%.*s", name, value.len ? ": " : ";", SLICE_ARGS(value));
        http->header_lines = curl_slist_append(http->header_lines, line);
        free(line);
    }
    return true;
}

static void set_route(struct http *http)
{
    CURL *transfer = http->transfer;

    http->proxy_variable = net_proxy_variable(&http->origin);
    const char *proxy = http->proxy_variable ? env_get(http->proxy_variable) : "";
    curl_easy_setopt(transfer, CURLOPT_PROXY, proxy);
    curl_easy_setopt(transfer, CURLOPT_NOPROXY, "");
    curl_easy_setopt(transfer, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (!http->origin.secure && !str_starts(proxy, "https:"))
        return;

    const struct net_roots *roots = net_roots();
    struct curl_blob pem = {roots->pem.data, roots->pem.len, CURL_BLOB_NOCOPY};
    curl_easy_setopt(transfer, CURLOPT_CAINFO, roots->file);
    curl_easy_setopt(transfer, CURLOPT_CAPATH, roots->folder);
    curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO, roots->file);
    curl_easy_setopt(transfer, CURLOPT_PROXY_CAPATH, roots->folder);
    if (pem.len) {
        curl_easy_setopt(transfer, CURLOPT_CAINFO_BLOB, &pem);
        curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO_BLOB, &pem);
    }
}

static curl_socket_t open_unless_barred(void *arg, curlsocktype purpose, struct curl_sockaddr *to)
{
    struct http *http = arg;
    char address[NI_MAXHOST];

    (void)purpose;
    if (getnameinfo(&to->addr, to->addrlen, address, sizeof(address), NULL, 0, NI_NUMERICHOST))
        return CURL_SOCKET_BAD;
    if (!(net_scope(address) & http->spec.barred))
        return socket(to->family, to->socktype, to->protocol);
    if (!http->barred_address)
        http->barred_address = xstrdup(address);
    return CURL_SOCKET_BAD;
}

/* A connection from the pool would skip the check, so such a request makes its own. */
static bool set_bar(struct http *http)
{
    if (http->proxy_variable && net_scope(http->origin.host) & http->spec.barred) {
        str_set(&http->barred_address, http->origin.host);
        refuse(http, xasprintf("%s is not a public address", http->origin.host));
        return false;
    }
    if (http->spec.barred && !http->proxy_variable) {
        curl_easy_setopt(http->transfer, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(http->transfer, CURLOPT_FORBID_REUSE, 1L);
        curl_easy_setopt(http->transfer, CURLOPT_OPENSOCKETFUNCTION, open_unless_barred);
        curl_easy_setopt(http->transfer, CURLOPT_OPENSOCKETDATA, http);
    }
    return true;
}

static void set_method(struct http *http)
{
    struct slice body = http->spec.body;

    if (body.len || str_is(http->method, "POST")) {
        curl_easy_setopt(http->transfer, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.len);
        curl_easy_setopt(http->transfer, CURLOPT_POSTFIELDS, body.len ? body.data : "");
    } else if (str_is(http->method, "HEAD")) {
        curl_easy_setopt(http->transfer, CURLOPT_NOBODY, 1L);
    } else {
        curl_easy_setopt(http->transfer, CURLOPT_ACCEPT_ENCODING, "");
    }
    curl_easy_setopt(http->transfer, CURLOPT_CUSTOMREQUEST, http->method);
}

static void send_request(struct http *http)
{
    CURL *transfer = http->transfer = pool_new_transfer(report_all);

    if (!list_headers(http))
        return;
    char *agent = xasprintf("%s/%s", identity()->name, identity()->version);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, agent);
    free(agent);
    curl_easy_setopt(transfer, CURLOPT_URL, http->url);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, http->header_lines);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)http->spec.timeout_ms);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, http->detail);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, http);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, http);
    /* curl reads up to a hundred times before it returns and lets us pass the bytes on. */
    if (http->spec.small_reads)
        curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, (long)CURL_MAX_WRITE_SIZE);
    set_method(http);
    set_route(http);
    if (set_bar(http))
        pool_add(transfer);
}

static void keep_public_headers(json *headers)
{
    for (json *header = json_first(headers), *next; header; header = next) {
        const char *name = json_key(header);

        next = json_next(header);
        if (strncasecmp(name, "accept", 6) != 0 && strcasecmp(name, "user-agent") != 0 &&
            strcasecmp(name, "range") != 0)
            json_free(json_detach(headers, header));
    }
}

static const char *redirect_fault(const struct http *http, const struct origin *to)
{
    if (!to->host)
        return "to an address that is not http or https";
    if (http->redirects == MAX_REDIRECTS)
        return "too many times";
    if (http->origin.secure && !to->secure)
        return "from https to plain http";
    if (http->spec.body.len && !origin_equal(&http->origin, to))
        return "the request's body to another server";
    return NULL;
}

static void follow_redirect(struct http *http)
{
    char *url = NULL;
    curl_off_t spent_us = 0;
    struct origin to;

    curl_easy_getinfo(http->transfer, CURLINFO_REDIRECT_URL, &url);
    curl_easy_getinfo(http->transfer, CURLINFO_TOTAL_TIME_T, &spent_us);
    origin_parse(&to, url);
    if (http->status < 307 && !str_is(http->method, "HEAD")) {
        str_set(&http->method, NULL);
        http->spec.body = slice_of(NULL);
    }
    const char *fault = redirect_fault(http, &to);
    if (fault) {
        refuse(http, xasprintf("%s redirected %s", http->origin.host, fault));
        origin_release(&to);
        return;
    }
    if (!origin_equal(&http->origin, &to))
        keep_public_headers(http->headers);
    if (http->spec.timeout_ms)
        http->spec.timeout_ms = (int)MAX_OF(http->spec.timeout_ms - spent_us / 1000, 1);
    str_set(&http->url, url);
    origin_release(&http->origin);
    http->origin = to;
    http->redirects++;
    http->redirected = false;
    drop_transfer(http);
    send_request(http);
}

static void add_remedy(struct buf *out, struct http *http, CURLcode result)
{
    long tunnel = 0;

    curl_easy_getinfo(http->transfer, CURLINFO_HTTP_CONNECTCODE, &tunnel);
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
        http->hopeless = true;
        buf_add_str(out, ". If your network re-signs TLS, name a PEM file with its root "
                         "certificate in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE");
        if (net_roots()->trouble)
            buf_printf(out, " (%s)", net_roots()->trouble);
    } else if (http->proxy_variable) {
        http->hopeless = tunnel / 100 == 4 || result == CURLE_UNSUPPORTED_PROTOCOL;
        buf_printf(out, ". Check the proxy in %s, or add the host to NO_PROXY",
                   http->proxy_variable);
    } else if (origin_is_loopback(&http->origin)) {
        buf_add_str(out, ". Check that the server is running");
    } else {
        buf_add_str(out, ". Check the address and the network; a proxy goes in HTTPS_PROXY");
    }
}

static void note_failure(struct http *http, CURLcode result)
{
    /* curl's detail may quote a malformed proxy setting, password included. */
    bool quotes = result == CURLE_COULDNT_RESOLVE_PROXY || result == CURLE_UNSUPPORTED_PROTOCOL ||
                  (result == CURLE_COULDNT_CONNECT && http->proxy_variable);
    const char *cause = *http->detail && !quotes ? http->detail : curl_easy_strerror(result);
    struct buf text = {0};

    buf_printf(&text, "%s %s:%d: %s", http->head_seen ? "lost the connection to" : "cannot reach",
               http->origin.host, http->origin.port, cause);
    if (!http->head_seen)
        add_remedy(&text, http, result);
    http->failure = buf_detach(&text);
}

static void note_end(struct http *http, CURLcode result)
{
    if (result != CURLE_COULDNT_CONNECT)
        str_set(&http->barred_address, NULL); /* another of the name's addresses was used */
    if (result == CURLE_OK && http->redirected) {
        follow_redirect(http);
        return;
    }
    if (result != CURLE_OK || !http->head_seen)
        note_failure(http, result ? result : CURLE_GOT_NOTHING);
    http->ended = true;
    drop_transfer(http);
}

static void report(struct http *http)
{
    const struct http_events *events = &http->events;
    struct slice received = buf_slice(&http->received);

    http->in_callback = true;
    if (http->head_due && events->head)
        events->head(http->arg, http->status, http->reply_headers);
    http->head_due = false;
    if (received.len && !http->cancelled)
        events->data(http->arg, received);
    if (received.len && !http->cancelled && events->drained)
        events->drained(http->arg);
    buf_set_len(&http->received, 0);
    if (http->ended && !http->cancelled)
        events->end(http->arg, http->failure);
    http->in_callback = false;
    if (http->ended || http->cancelled)
        http_free(http);
}

static struct http *next_with_news(void)
{
    VEC_EACH (http, requests)
        if ((*http)->head_due || (*http)->received.len || (*http)->ended)
            return *http;
    return NULL;
}

static void report_all(void)
{
    struct http *http;
    CURLcode result;
    CURL *transfer;

    while ((transfer = pool_next_ended(&result)))
        VEC_EACH (owner, requests)
            if ((*owner)->transfer == transfer)
                note_end(*owner, result);
    while ((http = next_with_news()))
        report(http);
}

struct http *http_start(const struct http_spec *spec, const struct http_events *events, void *arg)
{
    struct http *http = xmalloc(sizeof(*http));

    *http = (struct http){.spec = *spec,
                          .method = xstrdup(spec->method),
                          .url = xstrdup(spec->url),
                          .headers = json_copy(spec->headers),
                          .events = *events,
                          .arg = arg};
    *VEC_PUSH(requests) = http;
    if (origin_parse(&http->origin, spec->url))
        send_request(http);
    else
        refuse(http,
               xasprintf("\"%.*s\" is not an http or https address",
                         spec->url ? (int)strcspn(spec->url, "?") : 0, spec->url ? spec->url : ""));
    return http;
}

void http_cancel(struct http *http)
{
    if (!http)
        return;
    http->cancelled = true;
    if (!http->in_callback)
        http_free(http);
}

bool http_may_recover(const struct http *http)
{
    return !http->hopeless;
}

bool http_is_loopback(const char *url)
{
    struct origin origin;
    bool loopback = origin_parse(&origin, url) && origin_is_loopback(&origin);

    origin_release(&origin);
    return loopback;
}
