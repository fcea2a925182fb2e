/* The prompts of MCP servers, as commands. */
#include "base/codec.h"
#include "base/text.h"
#include "mcp/catalog.h"
#include "mcp/content.h"
#include "mcp/mcp.h"
#include "session/command.h"
#include "session/servers.h"

struct fetch {
    char *directory, *server;
    json *call;
    command_fn done;
    void *arg;
};

static char *command_name(const struct mcp_server *server, const json *prompt)
{
    char *name = mcp_permission(server->name, json_str_or(prompt, "name", ""));

    name[strlen(server->name)] = ':';
    return name;
}

void server_prompts_list(json *commands, const struct instance *instance)
{
    const char *directory = servers_load(instance);

    mcp_start_soon(directory);
    MCP_EACH(server, directory)
    JSON_EACH (prompt, server->prompts) {
        char *name = command_name(server, prompt);
        struct strv hints = {0};

        while (hints.len < json_count(json_get(prompt, "arguments")))
            strv_take(&hints, xasprintf("$%zu", hints.len + 1));
        json_append(commands,
                    json_build("{name:s, description:s, source:'mcp', template:'', hints:o}", name,
                               json_str(prompt, "description"), json_strings(&hints)));
        strv_release(&hints);
        free(name);
    }
}

static const char *wanted_name(const json *call)
{
    const char *name = json_str_or(call, "command", "");

    return name + (*name == '/');
}

static void conclude(struct fetch *fetch, json *prompt, const char *failure)
{
    struct error err = {0};

    if (failure)
        error_fill(&err, ERROR_INVALID, "cannot run /%s: %s", wanted_name(fetch->call), failure);
    fetch->done(fetch->arg, prompt, &err);
    error_release(&err);
    json_free(fetch->call);
    free(fetch->directory);
    free(fetch->server);
    free(fetch);
}

static json *file_part(struct slice bytes)
{
    struct buf url = {0};

    buf_add_str(&url, "data:application/octet-stream;base64,");
    base64_encode(&url, bytes);
    json *part = json_build("{type:'file', mime:'application/octet-stream', url:s}", url.data);

    buf_release(&url);
    return part;
}

/* The text is the server's, so nothing in it is taken for a mention or a shell command. */
static void on_prompt(void *arg, const json *result, const char *failure)
{
    struct fetch *fetch = arg;
    struct mcp_content content = {0};

    if (failure) {
        conclude(fetch, NULL, failure);
        return;
    }
    mcp_content_add(&content, result);
    json *prompt = json_copy(fetch->call),
         *parts = json_build("[{type:'text', text:s}]", buf_str(&content.text));

    VEC_EACH (file, content.files)
        json_append(parts, file_part(buf_slice(file)));
    JSON_EACH (part, json_get(fetch->call, "parts"))
        json_append(parts, json_copy(part));
    json_set(prompt, "parts", parts);
    json_set(prompt, "mentions", NULL);
    mcp_content_release(&content);
    conclude(fetch, prompt, NULL);
}

/* A word for each argument in turn; the last takes all that remain. */
static json *fill_arguments(const json *prompt, const char *text, struct error *err)
{
    json *values = json_object();
    struct strv words = {0};
    size_t next = 0;

    text_split_words(&words, text);
    JSON_EACH (argument, json_get(prompt, "arguments")) {
        const char *name = json_str_or(argument, "name", "");
        size_t end = json_next(argument) ? MIN_OF(next + 1, words.len) : words.len;
        struct buf value = {0};

        for (; next < end; next++)
            buf_printf(&value, "%s%s", value.len ? " " : "", words.at[next]);
        if (!value.data && json_bool(argument, "required", false) && !err->message)
            error_fill(err, ERROR_INVALID, "its argument \"%s\" is missing", name);
        json_set_str(values, name, value.data);
        buf_release(&value);
    }
    strv_release(&words);
    return values;
}

static const json *find_prompt(const struct mcp_server *server, const char *wanted)
{
    JSON_EACH (prompt, server->prompts) {
        char *name = command_name(server, prompt);
        bool same = str_is(name, wanted);

        free(name);
        if (same)
            return prompt;
    }
    return NULL;
}

static void have_server(void *arg)
{
    struct fetch *fetch = arg;
    struct mcp_server *server = mcp_find(fetch->directory, fetch->server);
    const json *prompt = server ? find_prompt(server, wanted_name(fetch->call)) : NULL;
    struct error err = {0};

    if (!prompt) {
        char *why = server && !server->hello ? mcp_excuse(server)
                                             : xstrdup("the MCP server has no such prompt");

        conclude(fetch, NULL, why);
        free(why);
        return;
    }
    json *params =
        json_build("{name:s, arguments:o}", json_str(prompt, "name"),
                   fill_arguments(prompt, json_str_or(fetch->call, "arguments", ""), &err));

    if (!err.message) {
        mcp_request(server, "prompts/get", params, on_prompt, fetch);
        return;
    }
    json_free(params);
    conclude(fetch, NULL, err.message);
    error_release(&err);
}

bool server_prompt_expand(struct instance *instance, const json *call, command_fn done, void *arg)
{
    const char *directory = servers_load(instance), *name = wanted_name(call);

    if (json_get(json_get(instance->config->values, "command"), name))
        return false;
    MCP_EACH(server, directory)
    {
        char *prefix = command_name(server, NULL);
        bool is_its = str_starts(name, prefix);

        free(prefix);
        if (!is_its)
            continue;
        struct fetch *fetch = xmalloc(sizeof(*fetch));

        *fetch =
            (struct fetch){xstrdup(directory), xstrdup(server->name), json_copy(call), done, arg};
        mcp_start(directory);
        mcp_wait(directory, server->name, MCP_SETTLED, 0, have_server, fetch);
        return true;
    }
    return false;
}
