#include "cockpit/errand.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/map.h"
#include "base/text.h"
#include "cockpit/engine.h"

enum {
    TIMEOUT_MS = 30000,
    MAX_REPLY_BYTES = 16 << 20,
    MAX_CACHE_BYTES = 4 << 20,
    PAGE_ITEMS = 50, /* the most that Gitea gives by default */
    MAX_PAGES = 100,
    FIRST_OUTAGE_MS = 250,
    MINUTE_MS = 60000,
    MAX_PAUSE_MS = 65 * MINUTE_MS,
};

/* What is kept for each tracker. */
struct line {
    VEC(struct errand *) queue; /* the first is under way */
    struct timer *timer;
    struct http *http;
    struct map cache; /* by URL: the text of {etag, next, body} */
    size_t cache_bytes;
    char *trouble;
    int64_t paused_until, next_write;
    int failures; /* in a row */
};

struct errand {
    struct line *line;
    json *tracker, *input;
    char *repo;
    errand_plan plan;
    errand_fn done;
    void *arg;
    json *replies;
    const json *replayed; /* the next reply to hand to the plan */
    struct request {
        const char *method; /* NULL if none is wanted */
        char *url, *body;
        char *list_url; /* of a list, without its page */
        json *items;
        int pages;
    } request;
};

static struct map lines;
static bool stopped;

static void request_release(struct request *request)
{
    free(request->url);
    free(request->body);
    free(request->list_url);
    json_free(request->items);
    *request = (struct request){0};
}

/* Takes `result`, and releases `err`. */
static void finish(struct errand *errand, json *result, struct error *err)
{
    VEC_REMOVE(errand->line->queue, 0);
    if (errand->line->queue.len)
        timer_start(errand->line->timer, 0);
    errand->done(errand->arg, err ? NULL : result, err);
    if (err)
        error_release(err);
    json_free(result);
    request_release(&errand->request);
    json_free(errand->replies);
    json_free(errand->input);
    json_free(errand->tracker);
    free(errand->repo);
    free(errand);
}

/* Takes `message`. */
static void fail(struct errand *errand, enum error_kind kind, char *message)
{
    struct error err = {log_mask(message), kind};

    free(message);
    finish(errand, NULL, &err);
}

static void set_trouble(struct line *line, const char *trouble, int64_t pause_ms)
{
    if (trouble || line->trouble)
        engine_changed();
    free(line->trouble);
    line->trouble = trouble ? log_mask(trouble) : NULL;
    line->paused_until = pause_ms ? clock_now_ms() + MIN_OF(pause_ms, MAX_PAUSE_MS) : 0;
}

/* A list of issues is mostly what we have no use for. */
static void keep_wanted(json *value)
{
    static const char *const wanted[] = {
        "body",      "default_branch", "head", "html_url", "id",           "labels", "merged",
        "merged_at", "message",        "name", "number",   "pull_request", "ref",    "sha",
        "state",     "title",          NULL};

    for (json *member = json_first(value), *next; member; member = next) {
        next = json_next(member);
        if (json_kind(value) == JSON_OBJECT && !str_among(json_key(member), wanted))
            json_free(json_detach(value, member));
        else
            keep_wanted(member);
    }
}

static int64_t header_number(const struct http_reply *reply, const char *name)
{
    int64_t number;

    return str_to_int(json_str(reply->headers, name), &number) ? MIN_OF(number, (int64_t)UINT32_MAX)
                                                               : -1;
}

/* The wait that a rate limit asks for, in the order of GitHub's advice; or 0. */
static int64_t limit_ms(const struct line *line, const struct http_reply *reply)
{
    int64_t after = header_number(reply, "retry-after");
    int64_t reset = header_number(reply, "x-ratelimit-reset");

    if (reply->status >= 400 && after >= 0)
        return MAX_OF(after, 1) * 1000;
    if (header_number(reply, "x-ratelimit-remaining") == 0 && reset > 0)
        return MAX_OF(reset * 1000 - clock_now_ms(), 1000);
    if (reply->status == 429 || (reply->status == 403 && str_holds(reply->body.data, "rate limit")))
        return (int64_t)MINUTE_MS << MIN_OF(line->failures, 6);
    return 0;
}

static char *describe_failure(const struct errand *errand, const struct http_reply *reply)
{
    const char *name = json_str(errand->tracker, "name");

    if (reply->failure)
        return xasprintf("cannot reach the tracker \"%s\": %s", name, reply->failure);
    json *body = json_parse(buf_slice(&reply->body), NULL);
    char *masked = log_mask(json_str_or(body, "message", "no reason given"));
    char *said = text_one_line(masked, 200);
    char *text =
        xasprintf("the tracker \"%s\" answered %d to %s %.*s: %s%s%s", name, reply->status,
                  errand->request.method, (int)strcspn(errand->request.url, "?"),
                  errand->request.url, said, reply->status == 401 ? "; check the token in " : "",
                  reply->status == 401 ? json_str(errand->tracker, "token_env") : "");

    free(said);
    free(masked);
    json_free(body);
    return text;
}

static void on_failure(struct errand *errand, const struct http_reply *reply)
{
    struct line *line = errand->line;
    char *text = describe_failure(errand, reply);
    int64_t pause_ms = reply->failure ? 0 : limit_ms(line, reply);

    if (!pause_ms && (reply->failure || reply->status > 500 || reply->status == 401))
        pause_ms = MIN_OF(FIRST_OUTAGE_MS << MIN_OF(line->failures, 8), MINUTE_MS);
    line->failures = pause_ms ? line->failures + 1 : 0;
    set_trouble(line, pause_ms ? text : NULL, pause_ms);
    fail(errand, reply->status == 404 || reply->status == 410 ? ERROR_NOT_FOUND : ERROR_FAILED,
         text);
}

static char *next_link(const struct http_reply *reply)
{
    const char *links = json_str_or(reply->headers, "link", "");
    const char *rel = strstr(links, "rel=\"next\""), *start = rel;

    while (start && start > links && start[-1] != '<')
        start--;
    return start ? xstrndup(start, strcspn(start, ">")) : NULL;
}

static json *cached(const struct errand *errand)
{
    const char *text = map_get(&errand->line->cache, errand->request.url);

    return text && str_is(errand->request.method, "GET") ? json_parse(slice_of(text), NULL) : NULL;
}

static void remember(struct line *line, const char *url, const json *page)
{
    char *text = json_text(page), *old;

    line->cache_bytes += strlen(text);
    if (line->cache_bytes > MAX_CACHE_BYTES) {
        map_release(&line->cache, free);
        line->cache_bytes = strlen(text);
    }
    if ((old = map_put(&line->cache, url, text)))
        line->cache_bytes -= strlen(old);
    free(old);
}

/* {etag?, next?, body}; NULL if the reply is not the JSON that was asked for. */
static json *read_page(const struct errand *errand, const struct http_reply *reply)
{
    bool reads = str_is(errand->request.method, "GET");

    if (reply->status == 304) {
        json *page = cached(errand);

        /* A full page can be unchanged although another has come to follow it. */
        if (json_count(json_get(page, "body")) >= PAGE_ITEMS && !json_get(page, "next"))
            json_set_str(page, "next", "");
        return page;
    }
    json *body =
        reply->body.len || reads ? json_parse(buf_slice(&reply->body), NULL) : json_object();

    if (!body || (errand->request.list_url && json_kind(body) != JSON_ARRAY)) {
        json_free(body);
        return NULL;
    }
    char *next = next_link(reply);

    keep_wanted(body);
    json *page =
        json_build("{etag:s, next:s, body:o}", json_str(reply->headers, "etag"), next, body);

    if (reads && json_get(page, "etag"))
        remember(errand->line, errand->request.url, page);
    free(next);
    return page;
}

static void take_page(struct errand *errand, json *page)
{
    struct request *request = &errand->request;
    json *body = json_get(page, "body");
    const char *next = json_str(page, "next");

    if (!request->list_url) {
        json_append(errand->replies, body ? json_detach(page, body) : json_object());
        request_release(request);
        return;
    }
    while (json_first(body))
        json_append(request->items, json_detach(body, json_first(body)));
    request->pages++;
    if (!next) {
        json_append(errand->replies, request->items);
        request->items = NULL;
        request_release(request);
        return;
    }
    /* Behind a proxy, a server's links may name a host that must not get the token. */
    free(request->url);
    request->url = url_same_origin(next, request->list_url)
                       ? xstrdup(next)
                       : xasprintf("%s&page=%d", request->list_url, request->pages + 1);
}

static void on_reply(void *arg, struct http_reply *reply)
{
    struct errand *errand = arg;
    struct line *line = errand->line;
    bool deleted_before = str_is(errand->request.method, "DELETE") && reply->status == 404;

    line->http = NULL;
    if (!str_is(errand->request.method, "GET"))
        line->next_write = clock_steady_ms() + json_int(errand->tracker, "write_gap_ms", 0);
    if (reply->failure || (reply->status >= 300 && reply->status != 304 && !deleted_before)) {
        on_failure(errand, reply);
        return;
    }
    json *page = deleted_before ? json_object() : read_page(errand, reply);
    int64_t pause_ms = limit_ms(line, reply);

    line->failures = 0;
    set_trouble(line, pause_ms ? "the tracker's rate limit is used up" : NULL, pause_ms);
    if (!page) {
        fail(errand, ERROR_FAILED,
             xasprintf("%s did not answer as a tracker's API", errand->request.url));
        return;
    }
    take_page(errand, page);
    json_free(page);
    timer_start(line->timer, 0);
}

static void send_request(struct errand *errand, const char *token)
{
    const struct request *request = &errand->request;
    bool github = errand_is_github(errand);
    char *authorization =
        xasprintf("%s %.*s", github ? "Bearer" : "token", SLICE_ARGS(slice_trim(slice_of(token))));
    json *old = cached(errand);
    json *headers =
        json_build("{Authorization:s, Accept:s, User-Agent:s, Content-Type:s, If-None-Match:s,"
                   "X-GitHub-Api-Version:s}",
                   authorization, github ? "application/vnd.github+json" : "application/json",
                   identity()->name, request->body ? "application/json" : NULL,
                   json_str(old, "etag"), github ? "2022-11-28" : NULL);
    struct http_spec spec = {request->method, request->url,
                             headers,         slice_of(request->body),
                             TIMEOUT_MS,      .follow_redirects = str_is(request->method, "GET")};

    errand->line->http = http_fetch(&spec, MAX_REPLY_BYTES, on_reply, errand);
    json_free(headers);
    json_free(old);
    free(authorization);
}

static void advance(void *arg)
{
    struct line *line = arg;
    struct errand *errand = line->queue.at[0];
    const char *variable = json_str(errand->tracker, "token_env"), *token = env_get(variable);

    if (!errand->request.method) {
        errand->replayed = json_first(errand->replies);
        json *result = errand->plan(errand, errand->input);

        if (!errand->request.method) {
            finish(errand, result, NULL);
            return;
        }
        json_free(result);
    }
    int64_t early_ms =
        str_is(errand->request.method, "GET") ? 0 : line->next_write - clock_steady_ms();

    if (!token)
        fail(errand, ERROR_FAILED,
             xasprintf("%s is not set in the server's environment", variable));
    else if (line->paused_until > clock_now_ms())
        fail(errand, ERROR_FAILED, xstrdup(line->trouble));
    else if (errand->request.pages >= MAX_PAGES)
        fail(errand, ERROR_FAILED,
             xasprintf("%s has over %d pages", errand->request.list_url, MAX_PAGES));
    else if (early_ms > 0)
        timer_start(line->timer, early_ms);
    else
        send_request(errand, token);
}

/* The recorded reply; or NULL, and then *wanted says whether this request is the one to send. */
static const json *replay(struct errand *errand, bool *wanted)
{
    const json *reply = errand->replayed;

    *wanted = !reply && !errand->request.method;
    errand->replayed = reply ? json_next(reply) : NULL;
    return reply;
}

static char *address(const struct errand *errand, const char *format, va_list args)
    PRINTF_LIKE(2, 0);

static char *address(const struct errand *errand, const char *format, va_list args)
{
    char *path = xvasprintf(format, args);
    char *url = xasprintf("%s/repos/%s%s", json_str(errand->tracker, "api"), errand->repo, path);

    free(path);
    return url;
}

const json *errand_send(struct errand *errand, const char *method, json *body, const char *path,
                        ...)
{
    bool wanted;
    const json *reply = replay(errand, &wanted);
    va_list args;

    va_start(args, path);
    if (wanted)
        errand->request =
            (struct request){method, address(errand, path, args), body ? json_text(body) : NULL};
    va_end(args);
    json_free(body);
    return reply;
}

const json *errand_list(struct errand *errand, const char *path, ...)
{
    bool wanted;
    const json *reply = replay(errand, &wanted);
    va_list args;

    if (!wanted)
        return reply;
    va_start(args, path);
    char *start = address(errand, path, args);
    char *url = xasprintf("%s%s%s=%d", start, str_ends(start, "?") ? "" : "&",
                          errand_is_github(errand) ? "per_page" : "limit", PAGE_ITEMS);

    va_end(args);
    errand->request = (struct request){"GET", xasprintf("%s&page=1", url), NULL, url, json_array()};
    free(start);
    return NULL;
}

bool errand_is_github(const struct errand *errand)
{
    return json_is(errand->tracker, "type", "github");
}

const char *errand_repo(const struct errand *errand)
{
    return errand->repo;
}

void errand_start(const json *project, errand_plan plan, json *input, errand_fn done, void *arg)
{
    const char *name = json_str(project, "tracker");
    struct line *line = map_get(&lines, name);
    struct errand *errand = xmalloc(sizeof(*errand));

    if (!line) {
        map_put(&lines, name, line = xcalloc(1, sizeof(*line)));
        line->timer = timer_new(advance, line);
    }
    *errand = (struct errand){line,  json_copy(json_at(project, "own.tracker")),
                              input, xstrdup(json_str(project, "repo")),
                              plan,  done,
                              arg,   json_array()};
    *VEC_PUSH(line->queue) = errand;
    if (line->queue.len == 1 && !stopped)
        timer_start(line->timer, 0);
}

void errands_stop(void)
{
    stopped = true;
    MAP_EACH (entry, &lines) {
        struct line *line = entry->value;

        timer_stop(line->timer);
        http_cancel(line->http);
        line->http = NULL;
    }
}

void errands_describe(json *out, const char *tracker)
{
    const struct line *line = map_get(&lines, tracker);

    if (!line || !line->trouble)
        return;
    json_set_str(out, "error", line->trouble);
    json_set_num(out, "retryAt", (double)line->paused_until);
}

int64_t errands_pause_ms(const char *tracker)
{
    const struct line *line = tracker ? map_get(&lines, tracker) : NULL;

    return line ? MAX_OF(line->paused_until - clock_now_ms() + 1, 0) : 0;
}
