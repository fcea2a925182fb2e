/* The skill tool, and the text of a loaded skill. */
#include "session/skill.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/stamps.h"
#include "session/calls.h"
#include "session/wording.h"

#define OPENING "<skill_content name=\""

enum { MAX_FILES = 20, MAX_FILE_DEPTH = 2, MAX_MATCHES = 15, MAX_MATCH_CHARS = 300 };

static void add_replaced(struct buf *out, const char *text, const char *mark, const char *with)
{
    for (const char *at; (at = strstr(text, mark)); text = at + strlen(mark))
        buf_printf(out, "%.*s%s", (int)(at - text), text, with);
    buf_add_str(out, text);
}

static struct skill built_in_skill(void)
{
    char *config = root_path(ROOT_CONFIG, NULL);
    struct buf source = {0}, named = {0}, text = {0};

    buf_add_str(&source, wording("skill/customize.md"));
    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->guide)
            buf_printf(&source, "\n%s\n", (*each)->guide);
    add_replaced(&named, buf_str(&source), "{NAME}", identity()->name);
    add_replaced(&text, buf_str(&named), "{CONFIG}", config);
    buf_release(&source);
    buf_release(&named);
    free(config);
    return (struct skill){xasprintf("customize-%s", identity()->name),
                          xstrdup("Change this agent's own settings, commands, skills or agents"),
                          xstrdup("<built-in>"),
                          NULL,
                          buf_detach(&text),
                          true,
                          true};
}

const struct skills *skills_of(struct instance *instance)
{
    if (!instance->skills || stamps_changed(instance->skills->stamps)) {
        struct skill built_in = built_in_skill();

        skills_free(instance->skills);
        instance->skills = skills_load(instance->config, instance->project, &built_in);
    }
    return instance->skills;
}

/* Symlinks are named but not entered. */
static void list_files(struct strv *out, const char *top, const char *folder, int depth)
{
    struct strv names = {0};
    struct stat status;

    folder_list(&names, folder, NULL);
    for (size_t i = 0; i < names.len && out->len <= MAX_FILES; i++) {
        char *path = path_join(folder, names.at[i]);
        bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
        bool wanted = *names.at[i] != '.' && !str_is(names.at[i], "node_modules") &&
                      (depth || !str_holds(names.at[i], "SKILL.md"));

        if (wanted && is_folder && depth < MAX_FILE_DEPTH)
            list_files(out, top, path, depth + 1);
        else if (wanted)
            strv_add(out, path_shorten(top, path));
        free(path);
    }
    strv_release(&names);
}

void skill_render(struct buf *out, const struct skill *skill, const char *arguments,
                  bool with_files)
{
    struct strv files = {0};

    buf_printf(out, OPENING "%s\">\n", skill->name);
    add_replaced(out, skill->content, "$ARGUMENTS", arguments ? arguments : "$ARGUMENTS");
    if (skill->folder)
        buf_printf(out, "\n\nRelative paths in this skill start at %s", skill->folder);
    if (skill->folder && with_files)
        list_files(&files, skill->folder, skill->folder, 0);
    for (size_t i = 0; i < files.len; i++)
        buf_printf(out, "%s%s", i ? ", " : "\nFiles there: ", i < MAX_FILES ? files.at[i] : "…");
    buf_add_str(out, "\n</skill_content>");
    strv_release(&files);
}

static void add_names(struct strv *names, const char *text)
{
    while (text && (text = strstr(text, OPENING))) {
        text += strlen(OPENING);
        char *name = xstrndup(text, strcspn(text, "\""));

        strv_add_once(names, name);
        free(name);
    }
}

/* A skill comes by the tool, by a command or with an earlier summary; never by another result. */
static void add_loaded(struct strv *names, const struct entry *entry)
{
    VEC_EACH (item, entry->items)
        if (item->tool ? str_is(item->tool, tool_skill.name) && !item->pruned
                       : !item->files && (entry->is_summary || !entry->message.from_model))
            add_names(names, item->block.text);
}

void skills_carry(struct buf *out, const struct context *context, size_t tail, size_t max_bytes)
{
    const struct history *history = context->history;
    struct strv names = {0};
    struct buf text = {0};

    add_names(&names, out->data);
    for (size_t i = tail; i < history->entries.len; i++)
        add_loaded(&names, history->entries.at[i]);
    size_t kept = names.len;

    for (size_t i = tail; i-- > 0;)
        add_loaded(&names, history->entries.at[i]);
    const struct skills *skills = names.len > kept ? skills_of(context->instance) : NULL;

    for (size_t i = kept; i < names.len; i++) {
        const struct skill *skill = skills_find(skills, names.at[i]);

        if (!skill || policy_decide(&context->policy, "skill", skill->name) == ACTION_DENY)
            continue;
        buf_add_str(&text, text.len ? "\n" : "Skills loaded earlier, which still apply:\n");
        if (text.len + strlen(skill->content) <= max_bytes)
            skill_render(&text, skill, NULL, false);
        else
            buf_printf(&text, OPENING "%s\">Left out; load it again to use it.</skill_content>",
                       skill->name);
    }
    if (text.len)
        wording_add_reminder(out, text.data);
    buf_release(&text);
    strv_release(&names);
}

static size_t count_words_in(const struct skill *skill, const struct strv *words)
{
    size_t count = 0;

    for (size_t i = 0; i < words->len; i++)
        count +=
            str_holds(skill->name, words->at[i]) || str_holds(skill->description, words->at[i]);
    return count;
}

/* How the model finds a skill whose description did not fit in the list. */
static char *search(const struct call *call, const struct skills *skills, const char *query)
{
    char *spaced = text_one_line(query, MAX_MATCH_CHARS);
    struct strv words = {0};
    struct buf text = {0};
    size_t shown = 0;

    for (char *at = spaced; (at = strpbrk(at, "-_"));)
        *at = ' ';
    text_split_words(&words, spaced);
    buf_printf(&text, "No skill is named \"%s\".", query);
    for (size_t count = words.len; count > 0; count--) {
        VEC_EACH (skill, skills->list) {
            if (shown == MAX_MATCHES || !skill->for_model ||
                count_words_in(skill, &words) != count ||
                policy_decide(call->policy, "skill", skill->name) == ACTION_DENY)
                continue;
            char *description = text_one_line(skill->description, MAX_MATCH_CHARS);

            buf_printf(&text, "%s\n- %s: %s", shown++ ? "" : " These match:", skill->name,
                       description);
            free(description);
        }
    }
    strv_release(&words);
    free(spaced);
    return buf_detach(&text);
}

static int prepare(struct call *call, struct error *err)
{
    const struct skills *skills = skills_of(call_step(call)->turn->context->instance);
    const char *name = json_str(call->input, "name");
    const struct skill *skill = skills_find(skills, name);
    struct buf text = {0};

    if (!skill) {
        char *matches = search(call, skills, name);

        error_fill(err, ERROR_NOT_FOUND, "%s", matches);
        free(matches);
        return -1;
    }
    if (!skill->for_model)
        return error_set(err, "Only the user can start this skill, with /%s.", skill->name);
    needs_add(&call->needs, "skill", skill->name, NULL, NULL);
    call->title = xasprintf("Loaded skill: %s", skill->name);
    json_set_str(call->metadata, "name", skill->name);
    json_set_str(call->metadata, "dir", skill->folder ? skill->folder : "");
    skill_render(&text, skill, NULL, true);
    call->state = buf_detach(&text);
    return 0;
}

static void run(struct call *call)
{
    call_succeed(call, xstrdup(call->state));
}

static void release(struct call *call)
{
    free(call->state);
}

const struct tool tool_skill = {
    .name = "skill",
    .description = "Load a skill's instructions by name. Other words search the skills.",
    .permission = "skill",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_CUTS_OUTPUT | TOOL_NEVER_PRUNED,
    .params = (const struct tool_param[]){{"name", "string", true}, {0}},
    .prepare = prepare,
    .run = run,
    .release = release,
};
