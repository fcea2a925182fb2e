#include "base/releases.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/log.h"
#include "base/net.h"
#include "base/text.h"

enum { TIMEOUT_MS = 60000, MAX_REPLY_BYTES = 2 << 20, MAX_QUOTED_CHARS = 200 };

struct query {
    const struct release_source *source;
    release_fn done;
    void *arg;
};

static bool is_repo(const char *text)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    size_t owner = strspn(text, allowed);
    const char *name = text + owner + (text[owner] == '/');

    return owner && *text != '.' && name[strspn(name, ".")] && !name[strspn(name, allowed)];
}

int release_source_check(const struct release_source *source, struct error *err)
{
    if (!is_repo(source->repo))
        return error_set_kind(err, ERROR_INVALID,
                              "the release repository must be OWNER/REPO, not \"%s\"",
                              source->repo);
    if (!str_starts(source->api, "https://") && !http_is_loopback(source->api))
        return error_set_kind(
            err, ERROR_INVALID,
            "the release API must be an https:// address; plain HTTP is for loopback only");
    if (source->token)
        log_add_secret(source->token);
    return 0;
}

static json *request_for(const struct release_source *source, const char *url, const char *accept)
{
    struct origin api, target;
    char *bearer = NULL;

    origin_parse(&api, source->api);
    if (origin_parse(&target, url) && api.host && origin_equal(&api, &target) && source->token)
        bearer = xasprintf("Bearer %s", source->token);
    json *request = json_build("{url:s, headers:{Accept:s, Authorization:s}}", url, accept, bearer);

    free(bearer);
    origin_release(&api);
    origin_release(&target);
    return request;
}

/* The seconds until a rate limit ends, or -1 if the reply is not about one. */
static int64_t seconds_limited(const struct http_reply *reply)
{
    int64_t seconds;

    if (reply->status != 403 && reply->status != 429)
        return -1;
    if (str_to_int(json_str_or(reply->headers, "retry-after", ""), &seconds))
        return MAX_OF(seconds, 0);
    if (json_is(reply->headers, "x-ratelimit-remaining", "0") &&
        str_to_int(json_str_or(reply->headers, "x-ratelimit-reset", ""), &seconds))
        return MAX_OF(MAX_OF(seconds, 0) - clock_now_ms() / 1000, 0);
    return reply->status == 429 || str_holds(buf_str(&reply->body), "rate limit") ? 0 : -1;
}

static void explain(const struct release_source *source, const struct http_reply *reply,
                    struct error *err)
{
    json *body = json_parse(buf_slice(&reply->body), NULL);
    char *said = text_one_line(json_str_or(body, "message", "no reason given"), MAX_QUOTED_CHARS);
    int64_t wait = seconds_limited(reply);

    if (wait >= 0)
        error_fill(err, ERROR_BUSY,
                   "the release service's rate limit is reached; try again in %" PRId64 " min%s%s",
                   wait / 60 + 1, source->token ? "" : ", or put an access token in ",
                   source->token ? "" : source->token_variable);
    else if (reply->status == 401 || reply->status == 403)
        error_fill(err, ERROR_FAILED,
                   "the release service refused with %d (%s); check %s and any proxy",
                   reply->status, said, source->token_variable);
    else
        error_fill(err, reply->status == 404 ? ERROR_NOT_FOUND : ERROR_FAILED,
                   "the release service answered %d (%s)", reply->status, said);
    free(said);
    json_free(body);
}

static void on_reply(void *arg, struct http_reply *reply)
{
    struct query *query = arg;
    struct error err = {0};

    if (reply->failure)
        error_fill(&err, ERROR_FAILED, "%s", reply->failure);
    else if (reply->status != 200)
        explain(query->source, reply, &err);
    query->done(query->arg, err.message ? slice_of(NULL) : buf_slice(&reply->body), &err);
    free(query);
}

void release_fetch(const struct release_source *source, const json *request, release_fn done,
                   void *arg)
{
    struct query *query = xmalloc(sizeof(*query));
    struct http_spec spec = {.url = json_str(request, "url"),
                             .headers = json_get(request, "headers"),
                             .timeout_ms = TIMEOUT_MS,
                             .follow_redirects = true};

    *query = (struct query){source, done, arg};
    http_fetch(&spec, MAX_REPLY_BYTES, on_reply, query);
}

void release_find(const struct release_source *source, const char *tag, release_fn done, void *arg)
{
    struct buf url = {0};

    buf_printf(&url, "%s%srepos/%s/releases/%s", source->api, str_ends(source->api, "/") ? "" : "/",
               source->repo, tag ? "tags/" : "latest");
    url_encode(&url, tag ? tag : "", NULL);
    json *request = request_for(source, buf_str(&url), "application/vnd.github+json");

    json_set_str(json_get(request, "headers"), "X-GitHub-Api-Version", "2022-11-28");
    release_fetch(source, request, done, arg);
    json_free(request);
    buf_release(&url);
}

json *release_asset(const struct release_source *source, const json *release, const char *name,
                    struct error *err)
{
    JSON_EACH (asset, json_get(release, "assets")) {
        if (!json_is(asset, "name", name) ||
            !str_is(json_str_or(asset, "state", "uploaded"), "uploaded"))
            continue;
        /* Only the API's address serves a private repository, but it counts against the limit. */
        const char *url = json_str_or(
            asset, source->token && json_str(asset, "url") ? "url" : "browser_download_url", "");

        if (str_starts(url, "https://") || (http_is_loopback(url) && http_is_loopback(source->api)))
            return request_for(source, url, "application/octet-stream");
        error_fill(err, ERROR_INVALID, "the release offers %s without HTTPS", name);
        return NULL;
    }
    error_fill(err, ERROR_NOT_FOUND,
               "release %s has no %s; try again later, name another version, or build from source",
               json_str_or(release, "tag_name", "?"), name);
    return NULL;
}
