/* Finding a request's route, and answering it. */
#include "api/route.h"
#include "base/codec.h"
#include "base/log.h"
#include "base/text.h"
#include "extension.h"
#include "session/instance.h"

extern const struct api_route *const all_routes[];

static void visit_table(const struct api_route *table,
                        void (*visit)(void *arg, const struct api_route *route), void *arg)
{
    for (; table && table->method; table++)
        visit(arg, table);
}

void api_each_route(void (*visit)(void *arg, const struct api_route *route), void *arg)
{
    for (const struct api_route *const *table = all_routes; *table; table++)
        visit_table(*table, visit, arg);
    for (const struct extension *const *each = extensions(); *each; each++)
        visit_table((*each)->routes, visit, arg);
}

/* How many {names} the pattern needs to match the path, or -1. Fills `params` if it is given. */
static int match_path(const char *pattern, struct slice path, json *params)
{
    struct slice rest = slice_of(pattern), want, got;
    int names = 0;

    while (slice_split(&rest, '/', &want)) {
        if (!slice_split(&path, '/', &got))
            return -1;
        bool named = want.len && want.data[0] == '{' && got.len;

        if (!named && !slice_equal(want, got))
            return -1;
        names += named;
        if (named && params) {
            char *name = slice_dup(slice_part(want, 1, want.len - 1));
            char *value = url_decode(got, false);

            json_set_str(params, name, value);
            free(value);
            free(name);
        }
    }
    return path.len ? -1 : names;
}

struct search {
    const char *method;
    struct slice path;
    const struct api_route *best;
    int best_names;
};

static void consider(void *arg, const struct api_route *route)
{
    struct search *search = arg;
    int names =
        str_is(route->method, search->method) ? match_path(route->path, search->path, NULL) : -1;

    if (names >= 0 && (!search->best || names < search->best_names)) {
        search->best = route;
        search->best_names = names;
    }
}

static json *parse_query(struct slice text)
{
    json *query = json_object();

    for (struct slice pair, key; slice_split(&text, '&', &pair);) {
        if (!slice_split(&pair, '=', &key))
            continue;
        char *name = url_decode(key, true), *value = url_decode(pair, true);

        json_set_str(query, name, value);
        free(value);
        free(name);
    }
    return query;
}

void api_dispatch(const char *method, const char *target, const char *directory, json *body,
                  void (*answer)(void *arg, int status, json *body, const json *headers), void *arg)
{
    struct api_request *request = xmalloc(sizeof(*request));
    struct search search = {method, {target, strcspn(target, "?")}};
    struct slice query = slice_part(slice_of(target), search.path.len + 1, SIZE_MAX);
    struct error err = {0};

    *request = (struct api_request){.params = json_object(),
                                    .query = parse_query(query),
                                    .body = body,
                                    .answer = answer,
                                    .arg = arg};
    log_line(LOG_DEBUG, "api %s %.*s", method, SLICE_ARGS(search.path));
    api_each_route(consider, &search);
    if (!search.best) {
        api_refuse(request, 404, "no route %s %.*s", method, SLICE_ARGS(search.path));
        return;
    }
    match_path(search.best->path, search.path, request->params);
    if (!(search.best->flags & ROUTE_GLOBAL)) {
        /* The second spelling is that of OpenCode's /api/ routes. */
        const char *named = json_str_or(request->query, "directory",
                                        json_str(request->query, "location[directory]"));

        request->instance = instance_get(str_blank(named) ? directory : named, &err);
        if (!request->instance) {
            err.kind = ERROR_INVALID;
            api_fail(request, &err);
            return;
        }
    }
    search.best->handle(request);
}

void api_reply_status(struct api_request *request, int status, json *body)
{
    request->answer(request->arg, status, body, request->headers);
    instance_drop(request->instance);
    json_free(request->params);
    json_free(request->query);
    json_free(request->body);
    json_free(request->headers);
    free(request);
}

void api_reply(struct api_request *request, json *body)
{
    api_reply_status(request, body ? 200 : 204, body);
}

static const char *error_name(int status)
{
    switch (status) {
    case 400:
        return "BadRequest";
    case 403:
        return "ForbiddenError";
    case 404:
        return "NotFoundError";
    case 409:
        return "SessionBusyError";
    default:
        return "UnknownError";
    }
}

void api_refuse(struct api_request *request, int status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args), *message = log_mask(text);
    va_end(args);
    /* OpenCode has two shapes of error, by route; this fits both. */
    json *body = json_build("{name:s, data:{message:s}, _tag:s, message:s}", error_name(status),
                            message, error_name(status), message);
    free(message);
    free(text);
    api_reply_status(request, status, body);
}

void api_fail(struct api_request *request, struct error *err)
{
    static const int statuses[] = {
        [ERROR_FAILED] = 500, [ERROR_NOT_FOUND] = 404, [ERROR_INVALID] = 400, [ERROR_BUSY] = 409};
    struct error own = *err; /* the answer may free the place where it stands */

    *err = (struct error){0};
    api_refuse(request, statuses[own.kind], "%s", own.message ? own.message : "the request failed");
    error_release(&own);
}

void api_conclude(struct api_request *request, json *body, struct error *err)
{
    if (body)
        api_reply(request, body);
    else
        api_fail(request, err);
}

void api_confirm(struct api_request *request, int rc, struct error *err)
{
    api_conclude(request, rc < 0 ? NULL : json_boolean(true), err);
}

void api_set_header(struct api_request *request, const char *name, const char *value)
{
    if (!request->headers)
        request->headers = json_object();
    json_set_str(request->headers, name, value);
}

const json *api_config(const struct api_request *request)
{
    return request->instance->config->values;
}

int64_t api_query_int(const struct api_request *request, const char *name, int64_t otherwise)
{
    str_to_int(json_str(json_get(request->query, name), NULL), &otherwise);
    return otherwise;
}
