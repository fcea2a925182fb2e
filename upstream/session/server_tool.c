/* Calling a tool of an MCP server. */
#include "base/text.h"
#include "mcp/content.h"
#include "mcp/mcp.h"
#include "session/servers.h"
#include "tool/image.h"

struct server_tool {
    struct tool tool;
    json *entry;
};

struct progress {
    struct mcp_request *request;
    struct buf listing; /* of resources */
};

static const json *entry_of(const struct call *call)
{
    return ((const struct server_tool *)call->tool)->entry;
}

/* Takes `params`. */
static void ask(struct call *call, const char *method, json *params, mcp_fn done)
{
    const char *name = json_str(entry_of(call), "server");
    struct mcp_server *server = mcp_find(call->project->directory, name);
    struct progress *progress = call->state;

    if (server) {
        progress->request = mcp_request(server, method, params, done, call);
        return;
    }
    json_free(params);
    call_fail(call, "The MCP server %s is no longer in the config.", name);
}

static void add_file(struct call *call, struct slice bytes, struct buf *text)
{
    struct error err = {0};

    if (!image_type(bytes))
        error_fill(&err, ERROR_INVALID, "it is not a PNG, JPEG, GIF, WebP or PDF");
    else if (!call->sees_images)
        error_fill(&err, ERROR_INVALID, "this model cannot see it");
    else if (image_check(bytes, call->config->values, &err) == 0)
        call_attach(call, image_type(bytes), bytes);
    if (err.message)
        buf_printf(text, "%s[An image or PDF was left out: %s.]", text->len ? "\n" : "",
                   err.message);
    error_release(&err);
}

static void on_result(void *arg, const json *result, const char *failure)
{
    struct call *call = arg;
    struct mcp_content content = {0};

    if (failure) {
        call_fail(call, "MCP server %s: %s", json_str(entry_of(call), "server"), failure);
        return;
    }
    mcp_content_add(&content, result);
    if (json_bool(result, "isError", false)) {
        call_fail(call, "%s", content.text.len ? content.text.data : "The tool failed.");
    } else {
        VEC_EACH (file, content.files)
            add_file(call, buf_slice(file), &content.text);
        call_succeed(call, buf_detach(&content.text));
    }
    mcp_content_release(&content);
}

static void add_resources(struct buf *out, const json *list, const char *key)
{
    JSON_EACH (resource, list) {
        char *about = text_one_line(
            json_str_or(resource, "description", json_str_or(resource, "name", "")), 160);

        buf_printf(out, "%s  %s\n", json_str_or(resource, key, ""), about);
        free(about);
    }
}

/* Many servers have no templates, and say so with an error. */
static void on_templates(void *arg, const json *result, const char *failure)
{
    struct call *call = arg;
    struct buf *listing = &((struct progress *)call->state)->listing;

    (void)failure;
    add_resources(listing, json_get(result, "resourceTemplates"), "uriTemplate");
    call_succeed(call, listing->len ? buf_detach(listing) : xstrdup("It has no resources."));
}

static void on_resources(void *arg, const json *result, const char *failure)
{
    struct call *call = arg;
    struct buf *listing = &((struct progress *)call->state)->listing;

    add_resources(listing, json_get(result, "resources"), "uri");
    if (json_str(result, "nextCursor"))
        buf_printf(listing, "More with cursor: %s\n", json_str(result, "nextCursor"));
    if (failure)
        on_result(call, NULL, failure);
    else if (json_get(call->input, "cursor"))
        on_templates(call, NULL, NULL);
    else
        ask(call, "resources/templates/list", NULL, on_templates);
}

static int prepare(struct call *call, struct error *err)
{
    struct claim claim = {xstrdup("*"), .always = xstrdup("*"),
                          .writes = !(call->tool->flags & TOOL_READ_ONLY)};

    (void)err;
    need_add_claim(needs_add(&call->needs, call->tool->permission, NULL, NULL,
                             json_build("{input:c}", call->input)),
                   &claim);
    return 0;
}

static void run(struct call *call)
{
    const char *tool = json_str(entry_of(call), "tool"), *uri = json_str(call->input, "uri");

    call->state = xcalloc(1, sizeof(struct progress));
    if (tool)
        ask(call, "tools/call", json_build("{name:s, arguments:c}", tool, call->input), on_result);
    else if (!str_blank(uri))
        ask(call, "resources/read", json_build("{uri:s}", uri), on_result);
    else
        ask(call, "resources/list", json_build("{cursor:c}", json_get(call->input, "cursor")),
            on_resources);
}

static void cancel(struct call *call)
{
    mcp_cancel(((struct progress *)call->state)->request);
    call_fail(call, "Cancelled. It may or may not have taken effect.");
}

static void release(struct call *call)
{
    struct progress *progress = call->state;

    if (progress)
        buf_release(&progress->listing);
    free(progress);
}

const struct tool *server_tool(struct context *context, const json *entry)
{
    VEC_EACH (made, context->server_tools)
        if (json_equal((*made)->entry, entry))
            return &(*made)->tool;
    struct server_tool *made = xmalloc(sizeof(*made));

    made->entry = json_copy(entry);
    made->tool = (struct tool){
        .name = json_str(made->entry, "spec.name"),
        .description = json_str(made->entry, "spec.description"),
        .permission = json_str(made->entry, "permission"),
        .flags = TOOL_RARE | TOOL_CONDENSED |
                 (json_bool(entry, "readOnly", false) ? TOOL_READ_ONLY | TOOL_PARALLEL : 0),
        .schema = json_at(made->entry, "spec.parameters"),
        .prepare = prepare,
        .run = run,
        .cancel = cancel,
        .release = release,
    };
    *VEC_PUSH(context->server_tools) = made;
    return &made->tool;
}

void server_tools_release(struct context *context)
{
    VEC_EACH (made, context->server_tools) {
        json_free((*made)->entry);
        free(*made);
    }
    free(context->server_tools.at);
}
