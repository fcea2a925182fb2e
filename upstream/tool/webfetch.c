/* Redirects are followed here, one request at a time, because each may need the user's leave. A
 * request is first sent with all but public addresses barred; if that stops it, the user is asked,
 * and it is sent again with that one kind of address allowed. */
#include "base/clock.h"
#include "base/http.h"
#include "base/text.h"
#include "tool/html.h"
#include "tool/image.h"
#include "tool/tool.h"

enum {
    MAX_BODY_BYTES = 5 << 20,
    MAX_URL_BYTES = 8192,
    MAX_REDIRECTS = 10,
    DEFAULT_SECONDS = 30,
    MAX_SECONDS = 120,
    MAX_EXCUSE_CHARS = 500,
    SNIFFED_BYTES = 1024,
};

struct webfetch {
    char *url;
    unsigned barred;
    int redirects;
    int64_t left_ms, sent_ms; /* waiting for the user does not count */
    struct http *http;
    int status;
    char *content_type;
    struct buf body;
};

static void send_request(struct call *call);

static void need_url(struct call *call, const char *url)
{
    needs_add(&call->needs, "webfetch", url, "*",
              json_build("{url:s, format:s}", url, json_str_or(call->input, "format", "markdown")));
}

static int prepare(struct call *call, struct error *err)
{
    const char *url = json_str(call->input, "url");
    double seconds = json_num(call->input, "timeout", 0);
    struct webfetch *fetch = call->state = xcalloc(1, sizeof(*fetch));

    fetch->url = strlen(url) <= MAX_URL_BYTES ? url_resolve(NULL, url) : NULL;
    if (!fetch->url)
        return error_set(err, "The url must be a whole http:// or https:// address of at most "
                              "8 kB, with no user or password.");
    fetch->barred = SCOPE_NOT_PUBLIC;
    fetch->left_ms =
        (int64_t)(1000 * (seconds > 0 ? MIN_OF(seconds, MAX_SECONDS) : DEFAULT_SECONDS));
    call->title = xstrdup(url);
    need_url(call, fetch->url);
    return 0;
}

static char *attach(struct call *call, const char *type, struct error *err)
{
    const struct webfetch *fetch = call->state;

    if (call->sees_images && image_check(buf_slice(&fetch->body), call->config->values, err) < 0)
        return NULL;
    if (call->sees_images)
        call_attach(call, type, buf_slice(&fetch->body));
    return xasprintf("%s (%s, %zu bytes) %s.", fetch->url, type, fetch->body.len,
                     call->sees_images ? "is attached"
                                       : "cannot be shown: this model takes only text");
}

static char *as_text(struct call *call, struct error *err)
{
    const struct webfetch *fetch = call->state;
    struct html_options options = {fetch->url, json_is(call->input, "format", "text"),
                                   &call->cancelled};
    struct buf source = {0}, text = {0};
    int rc = 0;

    web_decode(&source, buf_slice(&fetch->body), fetch->content_type);
    if (slice_find(slice_part(buf_slice(&source), 0, SNIFFED_BYTES), slice_of("\xE2\x90\x80")))
        rc = error_set(err, "it is a binary file (%s, %zu bytes); download it with a command",
                       fetch->content_type, fetch->body.len);
    else if (!str_holds(fetch->content_type, "html") || json_is(call->input, "format", "html"))
        return buf_detach(&source);
    else
        rc = html_to_text(&text, buf_slice(&source), &options, err);
    buf_release(&source);
    if (rc == 0)
        return buf_detach(&text);
    error_fill_prefix(err, "Cannot show %s", fetch->url);
    return NULL;
}

static char *convert(struct call *call, struct error *err)
{
    const struct webfetch *fetch = call->state;
    const char *image = image_type(buf_slice(&fetch->body));

    if (fetch->status / 100 == 2)
        return image ? attach(call, image, err) : as_text(call, err);
    char *text = as_text(call, NULL), *excuse = text_one_line(text ? text : "", MAX_EXCUSE_CHARS);

    error_fill(err, ERROR_FAILED, "%s answered with status %d%s%s", fetch->url, fetch->status,
               *excuse ? ": " : ".", excuse);
    free(excuse);
    free(text);
    return NULL;
}

static void ask_for_address(struct call *call, const struct http_reply *reply)
{
    struct webfetch *fetch = call->state;
    struct origin origin;

    origin_parse(&origin, fetch->url);
    char *pattern =
        xasprintf(strchr(origin.host, ':') ? "[%s]:%d" : "%s:%d", origin.host, origin.port);

    needs_add(&call->needs, "private_address", pattern, NULL,
              json_build("{url:s, address:s}", fetch->url, reply->barred_address));
    fetch->barred &= ~net_scope(reply->barred_address);
    free(pattern);
    origin_release(&origin);
    call->host->ask(call, send_request);
}

static void follow(struct call *call, const char *location)
{
    struct webfetch *fetch = call->state;
    char *url = strlen(location) <= MAX_URL_BYTES ? url_resolve(fetch->url, location) : NULL;

    if (!url || ++fetch->redirects > MAX_REDIRECTS) {
        bool endless = url != NULL;

        free(url);
        call_fail(call, "%s redirected %s.", fetch->url,
                  endless ? "too many times" : "to an address that is not plain http or https");
        return;
    }
    bool stays = url_same_origin(fetch->url, url);

    if (!stays)
        fetch->barred = SCOPE_NOT_PUBLIC;
    if (!stays || policy_decide(call->policy, "webfetch", url) >
                      policy_decide(call->policy, "webfetch", fetch->url))
        need_url(call, url);
    free(fetch->url);
    fetch->url = url;
    free(call->remark);
    call->remark = xasprintf("[redirected to %s]", url);
    call->host->ask(call, send_request);
}

static void on_reply(void *arg, struct http_reply *reply)
{
    struct call *call = arg;
    struct webfetch *fetch = call->state;
    const char *location = json_str(json_get(reply->headers, "location"), NULL);

    fetch->http = NULL;
    fetch->left_ms -= clock_steady_ms() - fetch->sent_ms;
    if (reply->barred_address) {
        ask_for_address(call, reply);
    } else if (reply->failure) {
        call_fail(call, "Cannot fetch %s: %s", fetch->url, reply->failure);
    } else if (reply->status / 100 == 3 && location) {
        follow(call, location);
    } else {
        fetch->status = reply->status;
        fetch->content_type = xstrdup(json_str_or(reply->headers, "content-type", "no type"));
        fetch->body = reply->body;
        reply->body = (struct buf){0};
        free(call->title);
        call->title = xasprintf("%s (%s)", json_str(call->input, "url"), fetch->content_type);
        call_on_worker(call, convert);
    }
}

static void send_request(struct call *call)
{
    struct webfetch *fetch = call->state;
    json *headers = json_build("{Accept:s}", json_is(call->input, "format", "html")
                                                 ? "text/html, */*;q=0.5"
                                                 : "text/markdown, text/html;q=0.9, */*;q=0.5");

    fetch->sent_ms = clock_steady_ms();
    fetch->http = http_fetch(&(struct http_spec){.url = fetch->url,
                                                 .headers = headers,
                                                 .timeout_ms = (int)MAX_OF(fetch->left_ms, 1),
                                                 .barred = fetch->barred},
                             MAX_BODY_BYTES, on_reply, call);
    json_free(headers);
}

static void cancel(struct call *call)
{
    struct webfetch *fetch = call->state;

    if (!fetch->http)
        return;
    http_cancel(fetch->http);
    fetch->http = NULL;
    call_fail(call, "Aborted by the user.");
}

static void release(struct call *call)
{
    struct webfetch *fetch = call->state;

    free(fetch->url);
    free(fetch->content_type);
    buf_release(&fetch->body);
    free(fetch);
}

static const struct tool_param params[] = {
    {"url", "string", true},
    {"format", "string", .choices = (const char *const[]){"markdown", "text", "html", NULL}},
    {"timeout", "number", false, "Seconds"},
    {0},
};

const struct tool tool_webfetch = {
    .name = "webfetch",
    .description = "Fetch a URL. Pages come as Markdown.",
    .permission = "webfetch",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_CONDENSED,
    .params = params,
    .prepare = prepare,
    .run = send_request,
    .cancel = cancel,
    .release = release,
};
