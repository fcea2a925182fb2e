/* The list of skills that a model is given. It keeps to a budget by shortening descriptions, then
 * by leaving them out, and last by leaving out names. */
#include "base/path.h"
#include "base/text.h"
#include "session/skill.h"
#include "session/tools.h"
#include "session/wording.h"

enum {
    MAX_LIST_BYTES = 6000,
    MAX_DESCRIPTION_CHARS = 400,
    MIN_DESCRIPTION_CHARS = 50,
    MAX_KEPT_BYTES = 1024,
};

static bool add_described(struct buf *out, const json *skills, size_t max_chars)
{
    size_t start = out->len;

    JSON_EACH (skill, skills) {
        char *description = text_one_line(json_str_or(skill, NULL, ""), max_chars);

        buf_printf(out, "\n- %s%s%s", json_key(skill), *description ? ": " : "", description);
        free(description);
        if (out->len - start > MAX_LIST_BYTES) {
            buf_set_len(out, start);
            return false;
        }
    }
    return true;
}

static void add_names(struct buf *out, const json *skills)
{
    size_t start = out->len, left_out = 0;

    JSON_EACH (skill, skills) {
        if (out->len - start < MAX_LIST_BYTES)
            buf_printf(out, "%s%s", out->len > start ? ", " : "\n", json_key(skill));
        else
            left_out++;
    }
    if (left_out)
        buf_printf(out, " and %zu more", left_out);
}

static char *list_text(const char *heading, const json *skills)
{
    struct buf text = {0};

    buf_add_str(&text, heading);
    for (size_t chars = MAX_DESCRIPTION_CHARS; chars >= MIN_DESCRIPTION_CHARS; chars /= 2)
        if (add_described(&text, skills, chars))
            return buf_detach(&text);
    add_names(&text, skills);
    buf_add_str(&text, "\nGive the tool a few keywords to see descriptions.");
    return buf_detach(&text);
}

/* A skill's files may be read and run unasked. Changing them still asks, since that would reach
 * every other project. */
static void add_folder_rules(struct rules *out, const struct context *context, const char *folder)
{
    const struct project *project = context->instance->project;

    /* Not project_holds, which asks the disk each time. */
    if (!folder || strpbrk(folder, "*?") ||
        path_within(str_is(project->root, "/") ? project->directory : project->root, folder))
        return;
    char *pattern = path_join(folder, "*");

    rules_add(out, "external_directory", pattern, ACTION_ALLOW);
    if (rules_decide(&context->policy.rules, "edit", pattern) == ACTION_ALLOW)
        rules_add(out, "edit", pattern, ACTION_ASK);
    free(pattern);
}

/* Puts `added`, which it empties, after the defaults and so below all of the user's rules. */
static void insert_defaults(struct rules *rules, struct rules *added)
{
    size_t at = 0, count = added->list.len, old = rules->list.len;

    if (!count)
        return;
    rules_mark_built_in(added);
    while (at < old && rules->list.at[at].built_in)
        at++;
    for (size_t i = 0; i < count; i++)
        *VEC_PUSH(rules->list) = (struct rule){0};
    memmove(rules->list.at + at + count, rules->list.at + at, (old - at) * sizeof(struct rule));
    memcpy(rules->list.at + at, added->list.at, count * sizeof(struct rule));
    free(added->list.at);
}

void skills_offer(struct context *context)
{
    if (!tools_offered(context, tool_skill.name))
        return;
    const struct skills *skills = skills_of(context->instance);
    json *offered = json_object();
    struct rules folders = {0};

    if (!context->preamble)
        skills_add_warnings(&context->warnings, skills, context->instance->config);
    VEC_EACH (skill, skills->list) {
        if (policy_decide(&context->policy, "skill", skill->name) == ACTION_DENY)
            continue;
        struct slice description = slice_of(skill->description);

        description.len = utf8_boundary(description, MAX_KEPT_BYTES);
        if (skill->for_model)
            json_add(offered, skill->name, json_slice(description));
        add_folder_rules(&folders, context, skill->folder);
    }
    insert_defaults(&context->policy.rules, &folders);
    char *text = list_text("Skills; load one with the skill tool when the task fits it:", offered);

    json_set_str(context->present, "skill_list", json_first(offered) ? text : NULL);
    json_set(context->present, "skills", offered);
    free(text);
}

void skills_add_news(struct buf *out, const json *old, const json *now)
{
    json *changed = json_object(), *gone = json_object();

    JSON_EACH (skill, now)
        if (!json_equal(skill, json_get(old, json_key(skill))))
            json_add(changed, json_key(skill), json_copy(skill));
    JSON_EACH (skill, old)
        if (!json_get(now, json_key(skill)))
            json_add(gone, json_key(skill), json_string(""));
    char *texts[] = {
        json_first(changed) ? list_text("New or changed skills:", changed) : NULL,
        json_first(gone) ? list_text("These skills can no longer be loaded:", gone) : NULL,
    };

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        if (texts[i])
            wording_add_reminder(out, texts[i]);
        free(texts[i]);
    }
    json_free(changed);
    json_free(gone);
}
