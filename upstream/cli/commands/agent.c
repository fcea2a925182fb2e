#include <ctype.h>
#include <unistd.h>

#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

enum { NAME_WORDS = 3, MAX_DESCRIPTION_CHARS = 100 };

static const char *const permissions[] = {"bash",      "read",     "edit",  "glob",
                                          "grep",      "webfetch", "task",  "todowrite",
                                          "websearch", "lsp",      "skill", NULL};

static json *fetch(const char *what, struct error *err)
{
    struct api_client *client = api_client_local(NULL);
    json *body = api_wait(client, err, NULL, "GET /%s", what);

    api_client_free(client);
    return body;
}

static int list(const struct args *args)
{
    struct error err = {0};
    json *agents = fetch("agent", &err);

    (void)args;
    if (!agents)
        return console_fail(&err);
    JSON_EACH (agent, agents) {
        char *about = text_one_line(json_str(agent, "description"), MAX_DESCRIPTION_CHARS);

        if (!json_bool(agent, "hidden", false))
            console_printf("%s (%s)%s%s\n", json_str_or(agent, "name", ""),
                           json_str_or(agent, "mode", ""), *about ? "  " : "", about);
        free(about);
    }
    json_free(agents);
    return 0;
}

/* "Reviews SQL migrations for locks" gives "reviews-sql-migrations". */
static char *name_from(const char *description)
{
    struct buf name = {0};
    int words = 0;

    for (const char *at = description; *at && words < NAME_WORDS; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        buf_add_str(&name, words++ ? "-" : "");
        for (; isalnum((unsigned char)*at); at++)
            buf_add_char(&name, (char)tolower(*at));
        at--;
    }
    return buf_detach(&name);
}

/* A JSON string is YAML too. */
static void add_field(struct buf *text, const char *name, const char *value)
{
    if (!value)
        return;
    buf_printf(text, "%s: ", name);
    json_write_string(text, slice_of(value));
    buf_add_char(text, '\n');
}

static int add_denials(struct buf *text, const char *allowed, struct error *err)
{
    struct strv names = {0};
    const char *heading = "permission:\n";
    int rc = 0;

    for (struct slice rest = slice_of(allowed), name; slice_split(&rest, ',', &name);)
        strv_take(&names, slice_dup(slice_trim(name)));
    VEC_EACH (name, names)
        if (rc == 0 && !str_among(*name, permissions))
            rc = error_set(err, "there is no permission \"%s\"; see `%s agent create --help`",
                           *name, identity()->name);
    for (const char *const *name = permissions; names.len && *name; name++) {
        if (strv_has(&names, *name))
            continue;
        buf_printf(text, "%s  %s: deny\n", heading, *name);
        heading = "";
    }
    strv_release(&names);
    return rc;
}

static int compose(struct buf *text, const json *flags, const char *description, struct error *err)
{
    static const char *const modes[] = {"all", "primary", "subagent", NULL};
    const char *mode = json_str_or(flags, "mode", "all"), *model = json_str(flags, "model");

    if (!str_among(mode, modes))
        return error_set(err, "the mode must be all, primary or subagent, not \"%s\"", mode);
    if (model && !strchr(model, '/'))
        return error_set(err, "a model is named provider/model, not \"%s\"", model);
    buf_add_str(text, "---\n");
    add_field(text, "description", description);
    add_field(text, "mode", mode);
    add_field(text, "model", model);
    if (add_denials(text, json_str_or(flags, "permissions", json_str(flags, "tools")), err) < 0)
        return -1;
    buf_printf(text, "---\n%s\n", json_str_or(flags, "prompt", ""));
    return 0;
}

static char *config_folder(const json *flags, struct error *err)
{
    if (json_get(flags, "global"))
        return root_path(ROOT_CONFIG, NULL);
    json *paths = fetch("path", err);
    const char *directory = json_str(paths, "directory");
    char *folder =
        !paths ? NULL
        : json_get(flags, "path")
            ? path_resolve(directory, json_str(flags, "path"))
            : path_join(json_is(paths, "worktree", "/") ? directory : json_str(paths, "worktree"),
                        ".opencode");

    json_free(paths);
    return folder;
}

static int save(const json *flags, const char *name, struct slice text, struct error *err)
{
    if (!*name || *name == '.' || strpbrk(name, "/\\ \t\n"))
        return error_set(err, "give the agent a name without slashes, spaces or a leading dot");
    char *folder = config_folder(flags, err);

    if (!folder)
        return -1;
    char *path = xasprintf("%s/agents/%s.md", folder, name);
    int rc = file_exists(path) ? error_set(err, "%s already exists", path)
                               : file_replace(path, text, 0644, err);

    if (rc == 0)
        console_printf("%s\n", path);
    if (rc == 0 && !json_get(flags, "prompt"))
        console_note(
            "It uses the usual system prompt until you write its own below the frontmatter.");
    free(path);
    free(folder);
    return rc;
}

static int create(const struct args *args)
{
    char *description = xstrdup(json_str(args->flags, "description"));
    struct buf text = {0};
    struct error err = {0};

    if (!description && isatty(STDIN_FILENO))
        description = console_ask("What is the agent for? ", false);
    if (!description || str_blank(description)) {
        free(description);
        return console_error("say what the agent is for with --description");
    }
    char *name = args->words.len ? xstrdup(args->words.at[0]) : name_from(description);
    bool failed = compose(&text, args->flags, description, &err) < 0 ||
                  save(args->flags, name, buf_slice(&text), &err) < 0;

    buf_release(&text);
    free(name);
    free(description);
    return failed ? console_fail(&err) : 0;
}

static const struct flag create_flags[] = {
    {"description", 0, "TEXT", "What it is for; also gives it a name if you do not"},
    {"prompt", 0, "TEXT", "Its system prompt"},
    {"mode", 0, "MODE", "all (the default), primary or subagent"},
    {"permissions", 0, "A,B",
     "Deny the others of: bash, read, edit, glob, grep, webfetch, task, todowrite, websearch, lsp, "
     "skill"},
    {"tools", 0, "A,B", "The same as --permissions", FLAG_HIDDEN},
    {"model", 'm', "PROVIDER/MODEL", "The model that it uses"},
    {"global", 'g', NULL, "Make it for all projects"},
    {"path", 0, "FOLDER", "The config folder to put it in; by default the project's .opencode"},
    {0},
};

static const struct command subcommands[] = {
    {.name = "list", .alias = "ls", .summary = "List the agents, the default first", .run = list},
    {.name = "create",
     .usage = "[NAME]",
     .summary = "Write a new agent's Markdown file",
     .flags = create_flags,
     .run = create,
     .max_words = 1},
    {0},
};

const struct command command_agent = {
    .name = "agent",
    .summary = "List and create agents",
    .subcommands = subcommands,
};
