/* A tool is one row, and a call is one use of it. The session checks the arguments against the row,
 * calls `prepare`, gets leave for the needs it lists, calls `run`, and stores the result. */
#pragma once

#include <stdatomic.h>

#include "config/config.h"
#include "permission/policy.h"

/* Gives both the JSON schema and the validation. Tables end in a row of zeroes. */
struct tool_param {
    const char *name;
    const char *type; /* "string", "integer", "number", "boolean", "array" or "object" */
    bool required;
    const char *description;          /* optional; every byte is sent with every request */
    const char *const *choices;       /* for a string; NULL-terminated */
    const struct tool_param *members; /* for an array of objects; without, it holds strings */
};

enum {
    TOOL_READ_ONLY = 1,     /* changes no file, so needs no snapshot */
    TOOL_PARALLEL = 2,      /* may run beside other such calls */
    TOOL_CUTS_OUTPUT = 4,   /* keeps to the output limits itself */
    TOOL_FOR_PATCHERS = 8,  /* offered only to models trained on apply_patch */
    TOOL_FOR_EDITORS = 16,  /* offered only to the others */
    TOOL_NEVER_PRUNED = 32, /* its result cannot be fetched again */
    TOOL_KEPT_IN_TURN = 64, /* its result is not pruned before the turn ends */
    TOOL_RARE = 128,        /* not listed: the model reaches it through the finder */
    TOOL_CONDENSED = 256,   /* a long result may be replaced by the small model's digest */
};

struct call;

struct tool {
    const char *name;
    const char *description;
    const char *permission;
    unsigned flags;
    const struct tool_param *params;
    /* Looks at the arguments and adds the call's needs, changing nothing. Without it, the one need
     * is the tool's permission for "*". An error becomes the call's result. */
    int (*prepare)(struct call *call, struct error *err);
    /* Starts the work, which ends in exactly one call_succeed or call_fail, now or later. */
    void (*run)(struct call *call);
    /* Optional: `cancelled` was set while it runs. The call must still end, and soon. */
    void (*cancel)(struct call *call);
    /* Optional: frees `state`, whether or not the call ran. */
    void (*release)(struct call *call);
    /* Optional: whether to offer it at all. Asked at every turn, so it must be quick. */
    bool (*available)(const struct config *config);
    /* For a tool that is not ours: a JSON schema in place of `params`. */
    const json *schema;
};

/* What the model has seen of a file. */
struct sighting {
    bool seen;       /* it read or wrote the file in this session */
    uint64_t hash;   /* of the whole file when it last did */
    bool in_context; /* what it saw then has not been pruned or summarised away */
};

/* The session's side of a call. Loop thread only. */
struct call_host {
    void (*ended)(struct call *call);
    void (*progressed)(struct call *call); /* the title or metadata changed */
    struct sighting (*sighting)(struct call *call, const char *path);
    /* The handle of a result, still in context, that shows those lines of that content; or 0. */
    int64_t (*shown)(struct call *call, const char *path, uint64_t hash, int64_t first_line,
                     int64_t last_line);
    /* Whether an instruction file has been given to the model already. */
    bool (*instructed)(struct call *call, const char *path);
    /* For a running call with nothing under way: gets leave for the needs it has added since, then
     * calls `granted`, perhaps at once. A denial, a refusal or an abort ends the call instead. */
    void (*ask)(struct call *call, void (*granted)(struct call *call));
};

struct call {
    /* Set by the session, constant until the call is released, and so readable on a worker. */
    const struct tool *tool;
    const json *input; /* checked against the tool's params */
    const struct project *project;
    const struct config *config;
    const struct policy *policy;
    const char *session_id;
    int64_t handle; /* the #H by which read_tool_result finds it */
    bool sees_images;
    bool for_user; /* it fetches an attachment, and is not the model's call */
    const struct call_host *host;
    void *host_data;
    atomic_bool cancelled;

    /* Set by the tool. */
    void *state;
    struct needs needs;
    bool read_only; /* `prepare` found that this call is as TOOL_READ_ONLY and TOOL_PARALLEL say */
    char *title;
    json *metadata;    /* an object, in OpenCode's shape */
    json *attachments; /* see call_attach */
    json *files;       /* see call_saw_file */
    char *output;      /* the result, or the error */
    char *remark;      /* follows the output for the model alone, such as an exit status */
    bool failed;
};

/* Both end the call; loop thread only. call_succeed takes `output`. */
void call_succeed(struct call *call, char *output);
void call_fail(struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails with the error's message, and releases it. */
void call_fail_with(struct call *call, struct error *err);
/* A `run` for tools that block: calls `work` on a worker and ends the call with the output or the
 * error that it returns. It may fill in the call's results, but not use the host. */
void call_on_worker(struct call *call, char *(*work)(struct call *call, struct error *err));

/* Adds an image or PDF to the result. */
void call_attach(struct call *call, const char *mime, struct slice bytes);
/* Records that the model now knows a file whose whole content has that hash: by reading those
 * lines, or with 0 and 0 by changing it. `path` is resolved. */
void call_saw_file(struct call *call, const char *path, uint64_t hash, int64_t first_line,
                   int64_t last_line);

/* Resolves a path argument, symlinks included, and adds the need for external_directory if it lies
 * outside the project. */
NEVER_NULL char *call_reach(struct call *call, const char *path, bool is_folder);
/* As call_reach, for a file or folder that is to be read: it also adds the need for that. */
NEVER_NULL char *call_reach_to_read(struct call *call, const char *path);
/* Whether the rules let a resolved path be read unasked. Safe on a worker. */
bool call_may_read(const struct call *call, const char *path);
/* The pattern by which rules know a resolved path: from the project's root if it lies inside. */
NEVER_NULL const char *call_path_pattern(const struct call *call, const char *path);
void call_release(struct call *call);

/* {name, description, parameters} */
NEVER_NULL json *tool_describe(const struct tool *tool);
/* Checks arguments, mending harmless slips in place (a number in quotes, a list as JSON text). */
int tool_check_input(const struct tool *tool, json *input, struct error *err);

extern const struct tool tool_apply_patch, tool_bash, tool_code_search, tool_edit, tool_glob,
    tool_grep, tool_lsp, tool_outline, tool_read, tool_terminal, tool_webfetch, tool_websearch,
    tool_write;
