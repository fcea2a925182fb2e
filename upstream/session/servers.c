#include "session/servers.h"

#include "base/clock.h"
#include "base/codec.h"
#include "base/identity.h"
#include "base/text.h"
#include "mcp/catalog.h"
#include "mcp/mcp.h"
#include "session/bus.h"
#include "session/item.h"
#include "session/tools.h"
#include "session/wording.h"

enum {
    WAIT_MS = 3000,       /* from a server's start, for a turn that would begin without it */
    LISTED_BYTES = 10000, /* with more than this, or than MAX_LISTED tools, none is listed */
    MAX_LISTED = 30,
    INSTRUCTION_BYTES = 2500, /* of all servers together, in the system prompt */
    MAX_INSTRUCTION_BYTES = 8000,
    NAMES_CHARS = 300,
};

static void on_change(const struct mcp_server *server)
{
    struct instance *instance = instance_get(server->directory, NULL);

    if (instance)
        bus_publish(instance->project, "mcp.tools.changed", json_build("{server:s}", server->name));
    instance_drop(instance);
}

const char *servers_load(const struct instance *instance)
{
    mcp_listen(on_change);
    mcp_load(instance->config, instance->project->directory);
    return instance->project->directory;
}

void servers_prepare(const struct instance *instance, loop_fn done, void *arg)
{
    const char *directory = servers_load(instance);
    int64_t wait_ms = json_int(instance->config->values, "experimental.mcp_wait", WAIT_MS),
            left_ms = 0;

    mcp_start(directory);
    MCP_EACH(server, directory)
    if (server->status == MCP_CONNECTING)
        left_ms = MAX_OF(left_ms, server->started_ms + wait_ms - clock_steady_ms());
    if (left_ms)
        mcp_wait(directory, NULL, MCP_SETTLED, left_ms, done, arg);
    else
        done(arg);
}

bool servers_allow(const struct context *context, const json *entry)
{
    const char *name = json_str(entry, "spec.name");

    return !tools_find(name) && !tools_are_denied(context, json_str(entry, "permission"), name);
}

static bool is_denied_whole(const struct context *context, const struct mcp_server *server)
{
    char *prefix = mcp_permission(server->name, ""), *all = xasprintf("%s*", prefix);
    bool denied = tools_are_denied(context, all, all);

    free(all);
    free(prefix);
    return denied;
}

static struct slice instructions_of(const struct mcp_server *server)
{
    struct slice text = slice_trim(slice_of(json_str(server->hello, "instructions")));

    return text.len > MAX_INSTRUCTION_BYTES
               ? slice_part(text, 0, utf8_boundary(text, MAX_INSTRUCTION_BYTES))
               : text;
}

struct surveyor {
    const struct context *context;
    json *servers, *listable;
    struct map taken;
    size_t listable_bytes, instruction_bytes;
};

static void survey_server(struct surveyor *surveyor, const struct mcp_server *server)
{
    struct slice instructions = instructions_of(server);
    struct buf specs = {0};
    size_t count = 0, unlisted = 0;

    JSON_EACH (entry, server->tools) {
        size_t before = specs.len;

        if (!servers_allow(surveyor->context, entry) ||
            map_put(&surveyor->taken, json_str(entry, "spec.name"), entry))
            continue;
        json_write(&specs, json_get(entry, "spec"));
        count++;
        if (!json_get(entry, "tool") || json_bool(entry, "awkward", false)) {
            unlisted++;
            continue;
        }
        json_append(surveyor->listable, json_lend(entry));
        surveyor->listable_bytes += specs.len - before;
    }
    bool fits = count && instructions.len &&
                surveyor->instruction_bytes + instructions.len <= INSTRUCTION_BYTES;

    surveyor->instruction_bytes += fits ? instructions.len : 0;
    if (count)
        json_set(surveyor->servers, server->name,
                 json_build("{digest:o, count:z, bytes:z, unlisted:b, instructions:o}",
                            digest_json(hash_bytes(buf_slice(&specs))), count, specs.len,
                            unlisted || (instructions.len && !fits),
                            fits ? json_slice(instructions) : NULL));
    else if (server->status == MCP_CONNECTING && !is_denied_whole(surveyor->context, server))
        json_set(surveyor->servers, server->name, json_build("{unlisted:true}"));
    buf_release(&specs);
}

/* NULL if there is nothing to offer. */
static json *servers_survey(const struct context *context)
{
    struct surveyor surveyor = {context, json_object(), json_array()};
    int64_t chosen = json_int(context_config(context), "experimental.mcp_listed_bytes", -1);

    MCP_EACH(server, context->instance->project->directory)
    survey_server(&surveyor, server);
    bool lists = chosen >= 0 ? surveyor.listable_bytes <= (size_t)chosen
                             : surveyor.listable_bytes <= LISTED_BYTES &&
                                   json_count(surveyor.listable) <= MAX_LISTED;

    JSON_EACH (server, lists ? NULL : surveyor.servers)
        json_set_bool(server, "unlisted", true);
    json *survey =
        json_first(surveyor.servers)
            ? json_build("{servers:c, tools:c}", surveyor.servers, lists ? surveyor.listable : NULL)
            : NULL;

    map_release(&surveyor.taken, NULL);
    json_free(surveyor.listable);
    json_free(surveyor.servers);
    return survey;
}

bool servers_refresh(struct context *context)
{
    if (context->mcp_revision == mcp_revision() + 1)
        return false;
    context->mcp_revision = mcp_revision() + 1;
    json_set(context->present, "mcp", servers_survey(context));
    return true;
}

const json *servers_settled(const struct context *context)
{
    return json_get(context->preamble ? context->preamble : context->present, "mcp");
}

void servers_warn(struct context *context)
{
    MCP_EACH(server, context->instance->project->directory)
    {
        if (server->status < MCP_FAILED || is_denied_whole(context, server))
            continue;
        char *why = mcp_excuse(server);

        strv_take(&context->warnings,
                  xasprintf("The MCP server %s is not available: %s", server->name, why));
        free(why);
    }
}

json *servers_told(const json *survey, const json *before)
{
    json *told = survey ? json_object() : NULL;

    JSON_EACH (server, json_get(survey, "servers"))
        json_set_str(
            told, json_key(server),
            json_str_or(server, "digest", json_str(json_get(before, json_key(server)), NULL)));
    return told;
}

void servers_add_instructions(struct buf *out, const struct context *context, const char *name)
{
    const struct mcp_server *server = mcp_find(context->instance->project->directory, name);
    const json *settled = json_get(json_get(servers_settled(context), "servers"), name);

    if (server && instructions_of(server).len && !json_get(settled, "instructions"))
        buf_printf(out, "\nInstructions from the MCP server %s:\n%.*s", name,
                   SLICE_ARGS(instructions_of(server)));
}

static void add_arrival(struct buf *out, const struct context *context, const char *name,
                        bool is_new)
{
    const struct mcp_server *server = mcp_find(context->instance->project->directory, name);
    struct buf names = {0}, text = {0};

    JSON_EACH (entry, server ? server->tools : NULL)
        if (servers_allow(context, entry))
            buf_printf(&names, " %s", json_str(entry, "spec.name"));
    char *some = text_one_line(buf_str(&names), NAMES_CHARS);

    buf_printf(&text, "The MCP server %s %s. Reach its tools through %s: %s", name,
               is_new ? "is now connected" : "has changed", tool_finder.name, some);
    wording_add_reminder(out, text.data);
    free(some);
    buf_release(&names);
    buf_release(&text);
}

void servers_add_news(struct buf *out, const struct context *context, const json *before,
                      const json *now)
{
    JSON_EACH (digest, now) {
        const json *old = json_get(before, json_key(digest));

        if (!old || !json_equal(old, digest))
            add_arrival(out, context, json_key(digest), !old);
    }
    JSON_EACH (digest, before) {
        char *text = xasprintf("The MCP server %s is no longer available.", json_key(digest));

        if (!json_get(now, json_key(digest)))
            wording_add_reminder(out, text);
        free(text);
    }
}
