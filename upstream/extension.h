/* How a program built on this agent changes it. Its main() passes a list of extensions to
 * agent_main. Every member but `abi` and `name` is optional; hooks run on the loop, in list order.
 */
#pragma once

#include "base/args.h"
#include "base/identity.h"

#define EXTENSION_ABI 1

struct api_client;
struct api_route;
struct ui_command;
struct ui_scope;

/* A row of a config schema; tables end in a row of zeroes. */
struct config_key {
    const char *name; /* "*" stands for any key */
    unsigned kinds;   /* the enum json_kind bits allowed */
    /* The keys of an object, or with one "*" row the items of a list. NULL leaves them unchecked.
     */
    const struct config_key *members;
    /* Optional: what is wrong with a value of the right kind ("must be at least 1"), or NULL. */
    const char *(*check)(const json *value);
};

/* Where the agent will work and how far it will look. It arrives holding OpenCode's choices. */
struct project_choice {
    char *directory; /* the folder asked for, resolved */
    char *root;      /* the git root; outside git, "/" */
    bool is_git;
    size_t walk_max_entries; /* 0 is no limit */
    int64_t walk_max_ms;
};

/* What a request is being made for. */
struct turn_context {
    const json *config;
    const json *metadata; /* the session's, or a draft's; may be NULL */
    const json *model;    /* {providerID, id, apiID, family, protocol} */
    const char *agent;
};

/* One labelled piece of the system prompt. Its strings are its own. */
struct prompt_segment {
    char *kind; /* "system", "environment", "instructions", or an extension's own */
    char *id;
    char *origin; /* "built-in", "agent", a file's path, ... */
    char *text;   /* an empty one is listed but not sent */
};

struct prompt_plan {
    VEC(struct prompt_segment) segments;
};

/* Replaces the plan's segment of that kind, or appends one. Copies its arguments. */
void prompt_plan_set(struct prompt_plan *plan, const char *kind, const char *id, const char *origin,
                     const char *text);
void prompt_plan_release(struct prompt_plan *plan);

/* A tool result or a block of reasoning in the history, for the `prune` hook. */
struct payload {
    const char *tool;        /* NULL for reasoning */
    size_t size;             /* in characters, as it was before any pruning */
    size_t placeholder_size; /* of what would stand in for it */
    size_t age;              /* in steps; 0 is the latest */
    size_t turn_age;         /* in turns; 0 is the running one */
    bool unseen;             /* the model has not been sent it yet, so it cannot be pruned */
    bool required; /* it cannot be pruned: pinned, not to be had again, or the provider needs it */
    /* The model is working with it: a subagent's report, the latest read of a file it is editing,
     * or what it fetched again after that was pruned. This ends with the turn. */
    bool in_use;

    /* The hook may change the rest. Clearing `pruned` brings a result back; reasoning that was
     * pruned is not listed again. */
    bool pruned;
    int64_t mark; /* the hook's own, stored for as long as the payload stays pruned */
    bool doomed;  /* whole for now, but due to go in the next batch; guides the cache marks */
};

/* One use of an extension's tool. All but `state` is lent until the call ends. */
struct extension_call {
    const json *input; /* an object from the model, which may not fit the tool's schema */
    const json *config;
    const char *directory, *session_id;
    void *state; /* the tool's own */
};

/* Tables end in a row of zeroes. The name is also the tool's permission. */
struct extension_tool {
    const char *name, *description;
    const char *parameters; /* the text of a JSON schema */
    bool read_only;         /* it changes nothing, so it runs beside others and in plan mode */
    bool rare;              /* it is not listed in every request; the model has to look it up */
    /* Starts work that ends in one extension_call_end, now or later. It must not block. */
    void (*run)(struct extension_call *call);
    /* Optional: the user has stopped the turn. The call must still end, and soon. */
    void (*cancel)(struct extension_call *call);
};

/* Ends a call, on the loop. Takes `output`; if that is NULL, the call fails with `err`, which this
 * releases. */
void extension_call_end(struct extension_call *call, char *output, struct error *err);

/* A site whose cookies the browser extension hands over, once the user has allowed it there. Tables
 * end in a row of zeroes. */
struct cookie_site {
    const char *url;            /* a page of the site, to which the browser sends those cookies */
    const char *const *cookies; /* their names, NULL-terminated */
    int keep_alive_minutes;     /* how often the browser fetches the page; 0 is never */
    /* Runs in `serve` and `web` when they change, with a lent {NAME: VALUE} that is empty once they
     * are gone. Keep values in memory only. They are masked in the log and in what an extension's
     * tool returns, but nowhere else. */
    void (*receive)(const struct cookie_site *site, const json *cookies);
};

/* Says, now or later, whether the login works. If not, the browser opens the page to renew it. */
void cookie_site_report(const struct cookie_site *site, bool works);

struct extension {
    int abi;          /* EXTENSION_ABI */
    const char *name; /* also its config section, and its key in session metadata */
    const struct identity *identity;
    const struct config_key *config_keys; /* the members of its config section */
    /* JSONC in the config's shape, below all of the user's own: providers, MCP servers, commands,
     * skill folders. It may hold {env:NAME} and {file:PATH}. */
    const char *config;
    const char *guide; /* Markdown, added to the built-in skill on customising the agent */
    const struct extension_tool *tools;
    const struct command *commands; /* one named like the agent's own adds subcommands to it */
    const struct api_route *routes;
    const struct ui_command *ui_commands; /* slash commands; see api/ui.h */
    /* Appends its composer controls to the list. */
    void (*ui_controls)(const struct ui_scope *scope, json *controls);

    /* Flags for the commands that start or resume a session. `read_flags` checks them and sets in
     * `section` what they change under the extension's metadata key; it changes nothing itself. */
    const struct flag *session_flags;
    int (*read_flags)(struct api_client *client, const json *flags, json *section,
                      struct error *err);

    /* Adds to the environment of a tool's shell command: "NAME=value" sets, "NAME" unsets. */
    void (*shell_env)(const char *directory, const char *session_id, struct strv *changes);

    void (*choose_project)(struct project_choice *choice);

    /* Runs before every request. The plan arrives with one "system" segment: the agent's own prompt
     * (origin "agent") or the built-in one for the model. Environment and instructions follow what
     * the hooks leave. An error ends the turn before anything is sent. */
    int (*system_prompt)(const struct turn_context *context, struct prompt_plan *plan,
                         struct error *err);

    /* Runs before every request, on the payloads from oldest to newest. Returns false to leave the
     * decision to the next extension and, in the end, to the config's compaction.prune. */
    bool (*prune)(const struct turn_context *context, struct payload *payloads, size_t count);

    /* What a subagent's session gets under the extension's metadata key, given what its parent has
     * there; NULL for nothing. It is asked again before each of the subagent's turns. */
    json *(*inherit)(const json *section);

    /* Appends {url, name?} for each server that the web app is to list. The list is public. Runs
     * when a server starts, which an error prevents. */
    int (*web_servers)(json *servers, struct error *err);
    /* A VS Code colour theme, which the web app wears until the user chooses otherwise. */
    const char *skin;
    const struct cookie_site *cookie_sites;
};

/* Runs the program. `list` is NULL-terminated, or NULL. */
int agent_main(int argc, char **argv, const struct extension *const *list);

/* Installs the list; agent_main does this. */
void extensions_set(const struct extension *const *list);
/* The NULL-terminated list in force. */
NEVER_NULL const struct extension *const *extensions(void);
