/* What the server says of itself. */
#include <ctype.h>

#include "api/route.h"
#include "base/identity.h"

static void health(struct api_request *request)
{
    api_reply(request, json_build("{healthy:true, version:s}", identity()->version));
}

static json *parameters(const struct api_route *route)
{
    json *list = json_array();

    for (const char *name = route->path; (name = strchr(name, '{'));) {
        name++;
        json_append(list, json_build("{name:S, in:'path', required:true, schema:{type:'string'}}",
                                     (struct slice){name, strcspn(name, "}")}));
    }
    if (!(route->flags & ROUTE_GLOBAL))
        json_append(list, json_build("{name:'directory', in:'query', schema:{type:'string'}}"));
    return list;
}

static void describe(void *paths, const struct api_route *route)
{
    json *operation =
        json_build("{summary:s, parameters:o, responses:{default:{description:s}}}", route->summary,
                   parameters(route), "The result, or an error as {name, data: {message}}");
    char *method = xstrdup(route->method);

    for (char *letter = method; *letter; letter++)
        *letter = (char)tolower(*letter);
    json_set(json_ensure(paths, route->path), method, operation);
    free(method);
}

static void document(struct api_request *request)
{
    /* Transports serve these themselves. */
    static const struct api_route streams[] = {
        {"GET", "/event", NULL, "Stream the events of one directory"},
        {"GET", "/global/event", NULL, "Stream the events of every directory", ROUTE_GLOBAL},
    };
    json *paths = json_object();

    api_each_route(describe, paths);
    for (size_t i = 0; i < ARRAY_LEN(streams); i++)
        describe(paths, &streams[i]);
    api_reply(request,
              json_build("{openapi:'3.1.0', info:{title:s, version:s}, security:[{basic:[]}],"
                         "components:{securitySchemes:{basic:{type:'http', scheme:'basic'}}},"
                         "paths:o}",
                         identity()->name, identity()->version, paths));
}

const struct api_route routes_server[] = {
    {"GET", "/global/health", health, "Check that the server is up", ROUTE_GLOBAL},
    {"GET", "/doc", document, "Describe the routes in OpenAPI", ROUTE_GLOBAL},
    {0},
};
