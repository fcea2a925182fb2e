#include "session/assemble.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "base/codec.h"
#include "base/path.h"
#include "base/text.h"
#include "session/role.h"
#include "session/system.h"

enum { BYTES_PER_TOKEN = 4 };

int64_t estimate_tokens(size_t bytes)
{
    return (int64_t)((bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

int assemble_plan(struct prompt_plan *out, const struct turn_context *about,
                  const struct agent *agent, struct error *err)
{
    const char *own = json_str(agent->info, "prompt");
    const char *id =
        system_id_for(json_str(about->model, "providerID"), json_str(about->model, "apiID"));

    if (str_blank(own))
        prompt_plan_set(out, "system", id, "built-in", system_text(id));
    else
        prompt_plan_set(out, "system", agent->name, "agent", own);
    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->system_prompt && (*each)->system_prompt(about, out, err) < 0)
            return -1;
    return 0;
}

/* Takes `text`. */
static void add_segment(struct prompt_plan *plan, const char *kind, const char *id,
                        const char *origin, char *text)
{
    *VEC_PUSH(plan->segments) =
        (struct prompt_segment){xstrdup(kind), xstrdup(id), xstrdup(origin), text};
}

static char *environment_text(const struct context *context, const json *preamble)
{
    /* It names where the session was at first; a move is told as news. */
    const char *repository = json_str(preamble, "repository");
    const struct project *project =
        (context->workspace ? context->workspace : context->instance)->project;
    struct utsname system = {0};
    struct buf text = {0};

    uname(&system);
    system.sysname[0] = (char)tolower((unsigned char)system.sysname[0]);
    buf_printf(&text, "<env>\nWorking directory: %s\n",
               repository ? repository : project->directory);
    if (repository)
        buf_add_str(&text, "Git repository: yes\n");
    else if (!project->git_dir || str_is(project->root, project->directory))
        buf_printf(&text, "Git repository: %s\n", project->git_dir ? "yes" : "no");
    else
        buf_printf(&text, "Git root: %s\n", project->root);
    buf_printf(&text, "Platform: %s%s\nDate: %s\nModel: %s/%s\n</env>", system.sysname,
               str_holds(system.release, "microsoft") ? " (WSL)" : "",
               json_str_or(preamble, "date", "unknown"), context->model->provider_id,
               context->model->id);
    return buf_detach(&text);
}

static void add_surroundings(struct prompt_plan *plan, const struct context *context)
{
    const json *preamble = context->preamble ? context->preamble : context->present;
    const char *extra = json_str(context->choice, "system");

    add_segment(plan, "environment", "environment", "built-in",
                environment_text(context, preamble));
    JSON_EACH (file, json_get(preamble, "instructions")) {
        const char *path = json_str_or(file, "path", "");

        add_segment(plan, "instructions", path_name(path), path,
                    xasprintf("Instructions from %s:\n%s", path, json_str_or(file, "text", "")));
    }
    if (json_str(preamble, "skill_list"))
        add_segment(plan, "skills", "skills", "built-in",
                    xstrdup(json_str(preamble, "skill_list")));
    JSON_EACH (server, json_at(preamble, "mcp.servers"))
        if (json_str(server, "instructions"))
            add_segment(plan, "instructions", json_key(server), "mcp",
                        xasprintf("Instructions from the MCP server %s:\n%s", json_key(server),
                                  json_str(server, "instructions")));
    char *role = role_prompt(context->session);

    if (role)
        add_segment(plan, "instructions", "role", "built-in", role);
    if (!str_blank(extra))
        add_segment(plan, "instructions", "system", "prompt", xstrdup(extra));
}

/* Trims each segment to what is sent of it. */
static char *join_segments(struct prompt_plan *plan)
{
    struct buf text = {0};

    VEC_EACH (segment, plan->segments) {
        char *trimmed = slice_dup(slice_trim(slice_of(segment->text)));

        buf_add_str(&text, text.len && *trimmed ? "\n\n" : "");
        buf_add_str(&text, trimmed);
        free(segment->text);
        segment->text = trimmed;
    }
    return buf_detach(&text);
}

/* Measures the system prompt and the tools, and returns their digest. */
static uint64_t measure_head(struct assembly *assembly, const struct context *context)
{
    struct buf head = {0};

    buf_add_str(&head, assembly->system);
    json_write(&head, context->tool_specs);
    uint64_t digest = hash_bytes(buf_slice(&head));
    assembly->fixed_bytes = head.len;
    buf_release(&head);
    return digest;
}

static void fill_request(struct assembly *assembly, const struct context *context)
{
    const struct history *history = context->history;
    const json *agent = context->agent->info;
    struct message **messages = xcalloc(history->entries.len, sizeof(struct message *));

    assembly->bytes = assembly->fixed_bytes;
    for (size_t i = 0; i < history->entries.len; i++) {
        messages[i] = &history->entries.at[i]->message;
        assembly->bytes += history->entries.at[i]->bytes;
    }
    assembly->tokens = estimate_tokens(assembly->bytes);
    if (history->counted_tokens)
        assembly->tokens =
            MAX_OF(assembly->tokens / 2, history->counted_tokens + assembly->tokens -
                                             estimate_tokens(history->counted_bytes));
    assembly->options = json_build("{temperature:c, topP:c}", json_get(agent, "temperature"),
                                   json_get(agent, "topP"));
    json_merge(assembly->options, json_get(agent, "options"));
    assembly->request = (struct request){
        .model = context->model,
        .variant = context->variant,
        .options = assembly->options,
        .session_id = context->id,
        .system = assembly->system,
        .tools = context->tool_specs,
        .messages = messages,
        .message_count = history->entries.len,
    };
}

int assemble(struct assembly *out, struct context *context, bool keep, struct error *err)
{
    json *model = context_describe_model(context->model);
    struct turn_context about = {context_config(context), json_get(context->session, "metadata"),
                                 model, context->agent->name};
    int rc = -1;

    *out = (struct assembly){0};
    if (assemble_plan(&out->plan, &about, context->agent, err) < 0)
        goto done;
    add_surroundings(&out->plan, context);
    out->system = join_segments(&out->plan);
    out->prefix = measure_head(out, context);
    if (prune_history(context, &about, keep, &out->pruning, err) < 0 ||
        prune_void_reasoning(context, &out->prefix, keep, err) < 0)
        goto done;
    fill_request(out, context);
    rc = 0;
done:
    json_free(model);
    return rc;
}

void assembly_release(struct assembly *assembly)
{
    prompt_plan_release(&assembly->plan);
    free(assembly->request.messages);
    free(assembly->system);
    json_free(assembly->options);
    *assembly = (struct assembly){0};
}
