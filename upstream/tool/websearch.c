/* Exa's search, which takes one MCP call with no handshake and answers in JSON or as an event. */
#include "base/codec.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/sse.h"
#include "base/text.h"
#include "tool/tool.h"

#define EXA_URL "https://mcp.exa.ai/mcp"

enum { TIMEOUT_MS = 25000, MAX_REPLY_BYTES = 5 << 20, DEFAULT_RESULTS = 8, MAX_EXCUSE_CHARS = 300 };

/* Queries go to a third party, so the user has to have asked for that. */
static bool available(const struct config *config)
{
    const json *setting = json_get(config->values, "websearch");

    return setting ? json_bool(setting, NULL, true)
                   : env_is_on(env_get("OPENCODE_ENABLE_EXA")) || env_get("EXA_API_KEY");
}

static int prepare(struct call *call, struct error *err)
{
    const char *query = json_str(call->input, "query");

    if (str_blank(query))
        return error_set(err, "The query is empty.");
    call->title = xasprintf("Web search: %s", query);
    needs_add(&call->needs, "websearch", query, "*", json_copy(call->input));
    return 0;
}

static void on_event(void *arg, const struct sse_event *event)
{
    json **answer = arg, *message = *answer ? NULL : json_parse(event->data, NULL);

    if (json_get(message, "result") || json_get(message, "error"))
        *answer = message;
    else
        json_free(message);
}

static json *answer_in(struct slice body)
{
    json *answer = json_parse(body, NULL);
    struct sse sse = {0};

    if (!answer && sse_feed(&sse, body, on_event, &answer, NULL) == 0)
        sse_finish(&sse, on_event, &answer);
    sse_release(&sse);
    return answer;
}

static void fail(struct call *call, int status, const char *cause)
{
    char *masked = log_mask(cause), *line = text_one_line(masked, MAX_EXCUSE_CHARS);

    if (status / 100 > 2)
        call_fail(call, "The search failed with status %d: %s", status, line);
    else
        call_fail(call, "The search failed: %s", line);
    free(line);
    free(masked);
}

static void on_reply(void *arg, struct http_reply *reply)
{
    struct call *call = arg;
    json *answer = answer_in(buf_slice(&reply->body));
    struct buf text = {0};

    call->state = NULL;
    JSON_EACH (item, json_at(answer, "result.content"))
        if (json_str(item, "text"))
            buf_printf(&text, "%s%s", text.len ? "\n\n" : "", json_str(item, "text"));
    if (reply->failure)
        fail(call, 0, reply->failure);
    else if (!json_get(answer, "result"))
        fail(call, reply->status, json_str_or(answer, "error.message", buf_str(&reply->body)));
    else if (json_bool(answer, "result.isError", false))
        fail(call, reply->status, buf_str(&text));
    else
        call_succeed(call, text.len ? buf_detach(&text) : xstrdup("Nothing was found."));
    buf_release(&text);
    json_free(answer);
}

/* Exa's key goes to Exa alone. */
static char *endpoint(const json *config)
{
    const char *own = json_str(config, "websearch.url"), *key = env_get("EXA_API_KEY");
    struct buf url = {0};

    buf_add_str(&url, own ? own : EXA_URL);
    if (key && !own) {
        log_add_secret(key);
        buf_add_str(&url, "?exaApiKey=");
        url_encode(&url, key, "");
    }
    return buf_detach(&url);
}

static void run(struct call *call)
{
    json *headers = json_build("{Content-Type:'application/json', Accept:s}",
                               "application/json, text/event-stream");
    json *arguments =
        json_build("{type:'auto', numResults:i, livecrawl:'fallback'}", DEFAULT_RESULTS);

    json_update(arguments, call->input);
    json_update(headers, json_at(call->config->values, "websearch.headers"));
    json *message = json_build("{jsonrpc:'2.0', id:1, method:'tools/call', "
                               "params:{name:'web_search_exa', arguments:o}}",
                               arguments);
    char *url = endpoint(call->config->values), *body = json_text(message);

    call->state = http_fetch(&(struct http_spec){"POST", url, headers, slice_of(body), TIMEOUT_MS},
                             MAX_REPLY_BYTES, on_reply, call);
    free(body);
    free(url);
    json_free(message);
    json_free(headers);
}

static void cancel(struct call *call)
{
    http_cancel(call->state);
    call_fail(call, "Aborted by the user.");
}

static const struct tool_param params[] = {
    {"query", "string", true},
    {"numResults", "integer", false, "Default 8"},
    {"type", "string", .choices = (const char *const[]){"auto", "fast", "deep", NULL}},
    {"livecrawl", "string", .choices = (const char *const[]){"fallback", "preferred", NULL}},
    {"contextMaxCharacters", "integer"},
    {0},
};

const struct tool tool_websearch = {
    .name = "websearch",
    .description = "Search the web, and get the content of the most relevant pages.",
    .permission = "websearch",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_RARE,
    .params = params,
    .prepare = prepare,
    .run = run,
    .cancel = cancel,
    .available = available,
};
