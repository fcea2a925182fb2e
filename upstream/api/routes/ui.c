#include "api/ui.h"
#include "api/extend.h"
#include "base/text.h"
#include "session/command.h"
#include "session/workspace.h"

struct builtin {
    const char *name, *aliases[3], *usage, *description;
    bool needs_session;
    const char *only;
};

static const struct builtin builtins[] = {
    {"new", {"clear"}, NULL, "Start a new session"},
    {"sessions", {"resume", "continue", "session"}, NULL, "Switch to another session"},
    {"models", {"mo", "model"}, "[NAME]", "Choose the model"},
    {"variants", {"effort"}, "[LEVEL]", "Choose the reasoning effort"},
    {"agents", {"agent"}, "[NAME]", "Choose the agent"},
    {"context", {0}, NULL, "See what fills the context window"},
    {"compact", {"summarize"}, NULL, "Summarise the conversation to free context", true},
    {"undo", {0}, NULL, "Undo the last turn and its changes to files", true},
    {"redo", {0}, NULL, "Redo what was undone", true},
    {"timeline", {"rewind"}, NULL, "Go back to an earlier message", true},
    {"fork", {0}, NULL, "Continue in a copy of this session", true},
    {"rename", {0}, "[TITLE]", "Rename this session", true},
    {"diff", {0}, NULL, "Show what this session changed", true},
    {"review", {0}, "[TARGET]", "Review changes: uncommitted, a branch, a commit or #PR"},
    {"copy", {0}, NULL, "Copy the last answer", true},
    {"export", {0}, "[PATH]", "Save this session as Markdown", true},
    {"todos", {0}, "[clear]", "Show or clear the to-do list", true},
    {"calls", {0}, NULL, "List this session's tool calls", true},
    {"call", {0}, "N", "Show one call in full", true},
    {"thinking", {0}, NULL, "Show or hide reasoning"},
    {"connect", {"login"}, "[PROVIDER]", "Set up a provider"},
    {"themes", {"theme"}, NULL, "Choose the colours"},
    {"editor", {0}, NULL, "Write the message in $EDITOR", false, "tui"},
    {"paste", {0}, NULL, "Attach the image in the clipboard", false, "tui"},
    {"status", {0}, NULL, "Show providers, instructions and this session"},
    {"help", {0}, NULL, "List commands and keys"},
    {"exit", {"quit", "q"}, NULL, "Leave", false, "tui"},
};

static void add_panel(json *list, const struct ui_command *command)
{
    json *row = json_find(list, "name", command->name);

    if (!row)
        json_append(list, json_build("{name:s, aliases:[s], usage:s, description:s, kind:'panel'}",
                                     command->name, command->alias, command->usage,
                                     command->description));
    if (!json_is(row, "kind", "builtin"))
        return;
    json_set_bool(row, "extended", true);
    json_set_str(row, "usage", command->usage);
}

static void list_commands(struct api_request *request)
{
    json *list = json_array(), *templates = commands_list(request->instance);

    for (const struct builtin *row = builtins; row < builtins + ARRAY_LEN(builtins); row++)
        json_append(list, json_build("{name:s, aliases:[s, s, s], usage:s, description:s, "
                                     "kind:'builtin', needsSession:b, only:s}",
                                     row->name, row->aliases[0], row->aliases[1], row->aliases[2],
                                     row->usage, row->description, row->needs_session, row->only));
    for (const struct extension *const *each = extensions(); *each; each++)
        for (const struct ui_command *command = (*each)->ui_commands; command && command->name;
             command++)
            add_panel(list, command);
    for (const struct ui_command *const *command = all_panel; *command; command++)
        if (!str_is((*command)->name, "project") || !request->instance->project->git_dir ||
            json_get(request->query, "workspace"))
            add_panel(list, *command);
    JSON_EACH (template, templates) {
        const char *name = json_str(template, "name");

        /* The user's own command is what they mean by that name; a skill may be anyone's. */
        if (json_is(template, "source", "skill") && json_find(list, "name", name))
            continue;
        json_free(json_detach(list, json_find(list, "name", name)));
        json_append(list,
                    json_build("{name:s, aliases:[], usage:s, description:s, kind:'prompt'}", name,
                               json_first(json_get(template, "hints")) ? "[ARGUMENTS]" : NULL,
                               json_str_or(template, "description", "")));
    }
    json_free(templates);
    api_reply(request, list);
}

static const struct ui_command *find_panel(const char *name)
{
    for (const struct extension *const *each = extensions(); *each; each++)
        for (const struct ui_command *command = (*each)->ui_commands; command && command->name;
             command++)
            if (str_is(command->name, name))
                return command;
    for (const struct ui_command *const *command = all_panel; *command; command++)
        if (str_is((*command)->name, name))
            return *command;
    return NULL;
}

static void in_scope(struct api_request *request,
                     json *(*answer)(const struct ui_scope *scope, struct error *err))
{
    const json *body = request->body;
    struct error err = {0};
    json *session =
        json_str(body, "sessionID") ? api_session(json_str(body, "sessionID"), &err) : NULL;
    const json *metadata = json_get(session ? session : body, "metadata");
    json *choice = json_build("{model:c, agent:c, metadata:c}", json_get(body, "model"),
                              json_get(body, "agent"), metadata);
    const char *command = json_str(request->params, "name");

    /* Panels such as /mcp and /skills are about the repository that the session works in. */
    if (command && !str_is(command, "project") && json_get(metadata, "workspace")) {
        json *place = json_build(
            "{directory:s, metadata:r}",
            json_str_or(session, "directory", request->instance->project->directory), metadata);

        workspace_enter(&request->instance, place);
        json_free(place);
    }
    api_conclude(request,
                 err.message ? NULL
                             : answer(&(struct ui_scope){request, session, metadata, choice}, &err),
                 &err);
    json_free(choice);
    json_free(session);
}

static json *command_reply(const struct ui_scope *scope, struct error *err)
{
    const char *name = json_str(scope->request->params, "name");
    const struct ui_command *command = find_panel(name);
    char *arguments = slice_dup(slice_trim(slice_of(json_str(scope->request->body, "arguments"))));
    json *reply = command ? command->run(scope, arguments, err) : NULL;

    if (!command)
        error_fill(err, ERROR_NOT_FOUND, "there is no command /%s that takes arguments here", name);
    free(arguments);
    return reply;
}

static json *controls_reply(const struct ui_scope *scope, struct error *err)
{
    json *controls = json_array();

    (void)err;
    ui_project_control(scope, controls);
    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->ui_controls)
            (*each)->ui_controls(scope, controls);
    return controls;
}

static void run_command(struct api_request *request)
{
    in_scope(request, command_reply);
}

static void list_controls(struct api_request *request)
{
    in_scope(request, controls_reply);
}

const struct api_route routes_ui[] = {
    {"GET", "/ui/commands", list_commands, "Every slash command"},
    {"POST", "/ui/controls", list_controls, "The extensions' controls for the composer"},
    {"POST", "/ui/command/{name}", run_command,
     "Run a command that answers with a picker, a panel or a notice"},
    {0},
};
