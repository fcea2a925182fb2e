/* Slash commands, composer controls, pickers and panels as data, so that the terminal and the
 * browser draw the same thing and an extension touches neither.
 *
 * A scope says what a request is about: {sessionID} or, for a draft, {metadata}; and with either
 * the `model` ("provider/model") and `agent` that the composer shows.
 *
 * GET /ui/commands gives [{name, aliases[], usage?, description, kind, needsSession?, only?}].
 * `only` is "tui" or "web". By `kind`: builtin   the front end carries it out. One with `extended`
 * first passes any arguments to /ui/command/NAME: /new does so with an empty scope, stays where it
 * is after an error, and starts its draft with the reply's `metadata`. panel     POST
 * /ui/command/NAME with the scope and `arguments` prompt    POST /session/ID/command
 *
 * POST /ui/controls with a scope gives [{label, title, command?, isState, tone?}], to follow the
 * agent and the model in the composer. Choosing one runs its command. The terminal shows those with
 * `isState`, joined by " · ". Ask again after a command, a turn, or a change of scope or metadata.
 *
 * The reply to a command holds any of these, and closes what it does not replace:
 *   notice    {text, tone?}
 *   metadata  all of a draft's new metadata; a session's is changed by the command itself
 *   prompt    text to send as the user's message
 *   picker    {title, items[{label, detail?, preview?, current?, tone?, arguments}]}, to be
 * filtered panel     {title, sections[{title?, rows[{label, value?, detail?, tone?, bar?,
 * link?}]}], actions[{key, label, arguments, input?{label, value?, masked?}}], poll?{ms,
 * arguments}} An item, an action or a poll runs the same command with its `arguments`, after which
 * an action's input is appended with a space. A tone is "good", "warning", "bad" or "muted"; a bar
 * is 0 to 1. `link` says that the value is a web address.
 */
#pragma once

#include "api/route.h"

struct ui_scope {
    const struct api_request *request;
    const json *session;  /* its info; NULL for a draft */
    const json *metadata; /* the session's or the draft's; may be NULL */
    const json *choice;   /* for api_plan_prompts */
};

/* Tables end in a row of zeroes. */
struct ui_command {
    const char *name;
    const char *usage;
    const char *description;
    /* Returns the reply. It must not block: start slow work and have the panel poll. */
    json *(*run)(const struct ui_scope *scope, const char *arguments, struct error *err);
    const char *alias; /* optional */
};

/* Makes `changes` under one metadata key, as api_session_change does: in the session, or for a
 * draft in the reply's `metadata`. Takes `reply` and returns it, or NULL. */
json *ui_change_metadata(const struct ui_scope *scope, const char *key, const json *changes,
                         json *reply, struct error *err);
/* A reply that is only a notice. */
NEVER_NULL json *ui_notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* Appends the control for /project, in a workspace. */
void ui_project_control(const struct ui_scope *scope, json *controls);

/* The agent's own panels: each file in api/panels/ defines one row, named panel_FILE. */
extern const struct ui_command *const all_panel[];
