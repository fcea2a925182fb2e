/* A template is read once, from left to right, so that nothing in the arguments or in a command's
 * output is ever taken for a placeholder or a command. */
#include "session/command.h"

#include "base/process.h"
#include "base/text.h"
#include "base/worker.h"
#include "session/agent.h"
#include "session/servers.h"
#include "session/skill.h"
#include "session/wording.h"
#include "tool/launch.h"
#include "tool/output.h"

enum { SHELL_TIMEOUT_MS = 120000, SHELL_MAX_BYTES = 1 << 20, MAX_POSITION = 99 };

struct expansion {
    struct instance *instance;
    json *session, *call, *command;
    const char *arguments;
    struct strv words;
    size_t highest; /* the position that takes all the remaining words */
    struct buf text;
    struct buf written; /* the same without the commands' output, to find mentions in */
    struct error err;
    command_fn done;
    void *arg;
};

/* The length of the placeholder at `at`, or 0. *position is 0 for $ARGUMENTS. */
static size_t placeholder_at(const char *at, size_t *position)
{
    char *end;

    *position = 0;
    if (str_starts(at, "$ARGUMENTS"))
        return strlen("$ARGUMENTS");
    if (at[0] != '$' || at[1] < '1' || at[1] > '9')
        return 0;
    *position = strtoul(at + 1, &end, 10);
    return *position <= MAX_POSITION ? (size_t)(end - at) : 0;
}

static json *hints_of(const char *template, size_t *highest)
{
    struct strv hints = {0};

    for (const char *at = strchr(template, '$'); at; at = strchr(at + 1, '$')) {
        size_t position, len = placeholder_at(at, &position);
        char *hint = xstrndup(at, len);

        if (len && strv_add_once(&hints, hint) && highest)
            *highest = MAX_OF(*highest, position);
        free(hint);
    }
    strv_sort(&hints);
    json *list = json_strings(&hints);
    strv_release(&hints);
    return list;
}

static json *describe(const char *name, const json *fields)
{
    const char *template = json_str_or(fields, "template", "");

    return json_build("{name:s, description:c, agent:c, model:c, variant:c, subtask:c, "
                      "source:'command', template:s, hints:o}",
                      name, json_get(fields, "description"), json_get(fields, "agent"),
                      json_get(fields, "model"), json_get(fields, "variant"),
                      json_get(fields, "subtask"), template, hints_of(template, NULL));
}

static void add_skills(json *list, struct instance *instance)
{
    const struct skills *skills = skills_of(instance);
    const json *configured = json_get(instance->config->values, "command");

    VEC_EACH (skill, skills->list)
        if (skill->for_user && !json_get(configured, skill->name) && !str_is(skill->name, "init"))
            json_append(list,
                        json_build("{name:s, description:s, source:'skill', template:s, hints:[s]}",
                                   skill->name, skill->description, skill->content,
                                   strstr(skill->content, "$ARGUMENTS") ? "$ARGUMENTS" : NULL));
}

json *commands_list(struct instance *instance)
{
    const json *configured = json_get(instance->config->values, "command");
    json *list = json_array(),
         *init = json_build("{description:'Write or update AGENTS.md', template:s}",
                            wording("init.md"));

    if (!json_get(configured, "init"))
        json_append(list, describe("init", init));
    JSON_EACH (command, configured)
        json_append(list, describe(json_key(command), command));
    add_skills(list, instance);
    server_prompts_list(list, instance);
    json_free(init);
    return list;
}

/* `quote` is the shell's quote that is open at this point, if any. */
static void add_quoted(struct buf *out, const char *word, char quote)
{
    buf_add_str(out, quote == '"' ? "\"'" : quote ? "" : "'");
    for (; *word; word++)
        buf_add_slice(out, *word == '\'' ? slice_of("'\\''") : (struct slice){word, 1});
    buf_add_str(out, quote == '"' ? "'\"" : quote ? "" : "'");
}

static void add_argument(struct buf *out, const struct expansion *expansion, size_t position,
                         const char *quote)
{
    const struct strv *words = &expansion->words;
    size_t first = position ? position - 1 : 0;
    size_t end =
        position && position != expansion->highest ? MIN_OF(position, words->len) : words->len;

    if (!position && !quote) {
        buf_add_str(out, expansion->arguments);
        return;
    }
    for (size_t i = first; i < end; i++) {
        buf_add_str(out, i > first ? " " : "");
        if (quote)
            add_quoted(out, words->at[i], *quote);
        else
            buf_add_str(out, words->at[i]);
    }
}

static void substitute(struct buf *out, const struct expansion *expansion, struct slice piece,
                       bool for_shell)
{
    char quote = '\0';

    for (size_t at = 0, position, len; at < piece.len; at += MAX_OF(len, 1)) {
        char byte = piece.data[at];

        len = placeholder_at(piece.data + at, &position);
        if (len) {
            add_argument(out, expansion, position, for_shell ? &quote : NULL);
        } else if (for_shell && byte == '\\' && quote != '\'' && at + 1 < piece.len) {
            buf_add(out, piece.data + at, len = 2);
        } else {
            buf_add_char(out, byte);
            if (quote ? byte == quote : byte == '"' || byte == '\'')
                quote = (char)(quote ? '\0' : byte);
        }
    }
}

static int add_output(struct expansion *expansion, struct slice piece)
{
    const struct instance *instance = expansion->instance;
    const char *shell = json_str(instance->config->values, "shell");
    struct sandbox sandbox = {0};
    struct process_capture capture = {.max_bytes = SHELL_MAX_BYTES, .timeout_ms = SHELL_TIMEOUT_MS};
    struct buf line = {0};

    substitute(&line, expansion, piece, true);
    const char *argv[] = {str_blank(shell) ? "bash" : shell, "-c", buf_str(&line), NULL};
    struct process_spec spec = {
        argv, instance->project->directory,
        .sandbox = launch_sandbox(&sandbox, instance->config->values, instance->project, NULL)};
    int status = process_run(&spec, &capture, &expansion->err);

    strv_release(&sandbox.writable);
    if (status < 0)
        error_fill_prefix(&expansion->err, "cannot run `%s`", buf_str(&line));
    if (status > 0) {
        buf_add_slice(&capture.out, buf_slice(&capture.errors));
        buf_printf(&capture.out, "[exit status %d]", status);
    }
    while (slice_ends(buf_slice(&capture.out), "\n"))
        buf_set_len(&capture.out, capture.out.len - 1);
    output_clean(&expansion->text, buf_slice(&capture.out));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    buf_release(&line);
    return status < 0 ? -1 : 0;
}

static void expand(void *arg)
{
    struct expansion *expansion = arg;
    const char *at = json_str(expansion->command, "template");
    json *hints = hints_of(at, &expansion->highest);

    for (int rc = 0; *at && rc == 0;) {
        const char *opener = strstr(at, "!`"), *closer = opener ? strchr(opener + 2, '`') : NULL;
        struct slice plain = {at, closer ? (size_t)(opener - at) : strlen(at)};

        substitute(&expansion->text, expansion, plain, false);
        substitute(&expansion->written, expansion, plain, false);
        buf_add_char(&expansion->written, ' ');
        if (closer)
            rc = add_output(expansion, (struct slice){opener + 2, closer - opener - 2});
        at = closer ? closer + 1 : at + plain.len;
    }
    if (!json_first(hints) && !str_blank(expansion->arguments)) {
        buf_printf(&expansion->text, "\n\n%s", expansion->arguments);
        buf_printf(&expansion->written, "\n\n%s", expansion->arguments);
    }
    json_free(hints);
}

/* A skill is no template: it runs nothing and attaches nothing, so it needs no trust. */
static void expand_skill(struct expansion *expansion)
{
    const struct skill *skill =
        skills_find(expansion->instance->skills, json_str(expansion->command, "name"));

    skill_render(&expansion->text, skill, expansion->arguments, true);
    if (!json_first(json_get(expansion->command, "hints")))
        buf_printf(&expansion->text, "\n\n%s", expansion->arguments);
    buf_add_str(&expansion->written, expansion->arguments);
}

static json *make_prompt(const struct expansion *expansion)
{
    const json *command = expansion->command, *call = expansion->call;
    const char *name = json_str(command, "agent");
    struct agent *agent = name ? agent_find(expansion->instance, name, NULL) : NULL;
    bool subtask = json_bool(command, "subtask", agent && json_is(agent->info, "mode", "subagent"));
    struct slice text = slice_trim(buf_slice(&expansion->text));
    json *prompt = json_copy(call), *parts = json_array();

    json_set(prompt, "parts", parts);
    if (subtask) {
        json_append(
            parts,
            json_build("{type:'subtask', prompt:S, description:s, agent:s, command:s, model:o}",
                       text, json_str_or(command, "description", json_str(command, "name")),
                       name ? name : "general", json_str(command, "name"),
                       model_reference(json_str(command, "model"))));
    } else {
        json *own = json_build("{agent:s, model:c, variant:c}", name, json_get(command, "model"),
                               json_get(command, "variant"));

        json_append(parts, json_build("{type:'text', text:S}", text));
        mentions_add(parts, buf_str(&expansion->written), expansion->instance, expansion->session);
        if (json_get(own, "model"))
            json_set(prompt, "variant", NULL);
        /* The command's own agent and model are for this turn only. */
        json_set_bool(prompt, "transient", json_first(own) != NULL);
        json_update(prompt, own);
        json_free(own);
    }
    JSON_EACH (part, json_get(call, "parts"))
        json_append(parts, json_copy(part));
    json_set(prompt, "mentions", NULL);
    agent_free(agent);
    return prompt;
}

static void conclude(void *arg)
{
    struct expansion *expansion = arg;

    expansion->done(expansion->arg, expansion->err.message ? NULL : make_prompt(expansion),
                    &expansion->err);
    error_release(&expansion->err);
    buf_release(&expansion->text);
    buf_release(&expansion->written);
    strv_release(&expansion->words);
    json_free(expansion->command);
    json_free(expansion->call);
    json_free(expansion->session);
    instance_drop(expansion->instance);
    free(expansion);
}

static json *find_command(struct instance *instance, const char *name, struct error *err)
{
    json *list = commands_list(instance), *found = NULL;
    struct strv names = {0}, near = {0};

    JSON_EACH (command, list) {
        strv_add(&names, json_str(command, "name"));
        found = found || !json_is(command, "name", name) ? found : json_copy(command);
    }
    text_nearest(&near, name, &names, 1);
    if (!found)
        error_fill(err, ERROR_INVALID, "there is no command /%s%s%s%s", name,
                   near.len ? "; did you mean /" : "", near.len ? near.at[0] : "",
                   near.len ? "?" : "");
    strv_release(&near);
    strv_release(&names);
    json_free(list);
    return found;
}

void command_expand(struct instance *instance, const json *session, const json *call,
                    command_fn done, void *arg)
{
    if (server_prompt_expand(instance, call, done, arg))
        return;
    struct expansion *expansion = xmalloc(sizeof(*expansion));
    const char *name = json_str_or(call, "command", "");

    *expansion = (struct expansion){instance_hold(instance), json_copy(session), json_copy(call),
                                    .done = done, .arg = arg};
    expansion->arguments = json_str_or(expansion->call, "arguments", "");
    expansion->command = find_command(instance, name + (*name == '/'), &expansion->err);
    text_split_words(&expansion->words, expansion->arguments);
    bool is_skill = json_is(expansion->command, "source", "skill");

    if (is_skill)
        expand_skill(expansion);
    if (expansion->command && !is_skill)
        worker_submit(expand, conclude, expansion);
    else
        conclude(expansion);
}
