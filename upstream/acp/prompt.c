/* A turn, from the editor's prompt to its stop reason. */
#include "acp/editor.h"
#include "base/loop.h"
#include "base/text.h"

static const json *find_command(const struct chat *chat, struct slice name)
{
    JSON_EACH (command, chat->commands)
        if (slice_is(name, json_str_or(command, "name", "")))
            return command;
    return NULL;
}

void acp_announce_commands(struct chat *chat)
{
    json *commands = api_wait(chat->api, NULL, NULL, "GET /command"), *list = json_array();

    if (!commands || json_equal(commands, chat->commands)) {
        json_free(commands);
        json_free(list);
        return;
    }
    json_free(chat->commands);
    chat->commands = commands;
    JSON_EACH (command, commands)
        json_append(list,
                    json_build("{name:c, description:s, input:{hint:'arguments'}}",
                               json_get(command, "name"), json_str_or(command, "description", "")));
    if (!find_command(chat, slice_of("compact")))
        json_append(
            list,
            json_build("{name:'compact', description:'Replace older messages with a summary'}"));
    acp_update(chat, "available_commands_update", json_build("{availableCommands:o}", list));
}

/* NULL if the turn failed. */
static const char *stop_reason(const struct chat *chat, const struct api_result *result)
{
    const json *error = json_at(result->body, "info.error");

    if (chat->cancelled || json_is(error, "name", "MessageAbortedError"))
        return "cancelled";
    if (json_is(error, "name", "MessageOutputLengthError"))
        return "max_tokens";
    if (json_is(error, "name", "ContentFilterError"))
        return "refusal";
    if (error || result->error)
        return NULL;
    return chat->at_limit ? "max_turn_requests" : "end_turn";
}

static void on_answer(void *arg, struct api_result *result)
{
    struct chat *chat = arg;
    const json *error = json_at(result->body, "info.error");
    const char *reason = stop_reason(chat, result);
    int code = json_is(error, "name", "ProviderAuthError") ? ACP_AUTH_REQUIRED
               : result->status == 400                     ? JSONRPC_INVALID_PARAMS
                                                           : JSONRPC_INTERNAL_ERROR;

    if (reason)
        jsonrpc_reply(chat->editor->rpc, chat->prompt_id,
                      json_build("{stopReason:s, usage:c}", reason, chat->usage));
    else
        jsonrpc_refuse(chat->editor->rpc, chat->prompt_id, code,
                       result->error ? result->error
                                     : json_str_or(error, "data.message", "the turn failed"));
    json_free(chat->prompt_id);
    json_free(chat->usage);
    chat->prompt_id = chat->usage = NULL;
    chat->idle = true;
    chat->cancelled = chat->at_limit = false;
}

/* Turns a prompt that opens with a known /command into that. Returns the route that takes it. */
static const char *apply_command(const struct chat *chat, json *body)
{
    json *parts = json_get(body, "parts"), *first = json_first(parts);
    const char *text = json_str_or(first, "text", "");

    if (*text != '/')
        return "message";
    struct slice name = {text + 1, strcspn(text + 1, " \t\r\n")};
    struct slice arguments = slice_trim(slice_of(name.data + name.len));

    if (find_command(chat, name)) {
        json_set(body, "command", json_slice(name));
        json_set(body, "arguments", json_slice(arguments));
        json_set_str(body, "model", chat->model);
        json_free(json_detach(parts, first));
        return "command";
    }
    if (slice_is(name, "compact"))
        json_set(body, "parts", json_build("[{type:'compaction'}]"));
    return "message";
}

json *acp_prompt(struct request *request)
{
    struct chat *chat = request->chat;
    const char *slash = strchr(chat->model, '/');

    if (chat->cancelled)
        loop_run_until(&chat->idle);
    if (!chat->idle) {
        error_fill(&request->err, ERROR_INVALID, "a prompt is still running in this session");
        return NULL;
    }
    json *parts = acp_parts_of(json_get(request->params, "prompt"), &request->err);

    if (!parts)
        return NULL;
    json *body = json_build("{parts:o, agent:s, variant:s, model:{providerID:S, modelID:s}}", parts,
                            chat->agent, chat->variant,
                            (struct slice){chat->model, slash - chat->model}, slash + 1);

    if (!json_at(chat->editor->capabilities, "elicitation.form"))
        json_set(body, "tools", json_build("{question:false}"));
    acp_announce_commands(chat);
    chat->prompt_id = json_copy(request->id);
    chat->idle = false;
    api_call(chat->api, on_answer, chat, body, "POST /session/%s/%s", chat->id,
             apply_command(chat, body));
    return NULL;
}

void acp_stop_turn(struct chat *chat)
{
    if (chat->idle)
        return;
    chat->cancelled = true;
    api_call(chat->api, NULL, NULL, NULL, "POST /session/%s/abort", chat->id);
}

json *acp_cancel(struct request *request)
{
    acp_stop_turn(request->chat);
    return json_object();
}
