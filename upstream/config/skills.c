#include "config/skills.h"

#include <dirent.h>
#include <strings.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"
#include "config/frontmatter.h"
#include "config/secrets.h"
#include "config/skill_index.h"
#include "config/stamps.h"

enum { MAX_SKILL_BYTES = 256 << 10, MAX_DEPTH = 6, MAX_FOLDERS = 5000, MAX_NAME_BYTES = 100 };

struct scan {
    const struct config *config;
    const struct project *project;
    struct skills *skills;
    struct map visited; /* real paths */
    size_t folders;     /* below the present root */
};

const char *const *skills_foreign_folders(void)
{
    static const char *const folders[] = {".claude", ".agents", NULL};

    if (env_is_on(env_get("OPENCODE_DISABLE_EXTERNAL_SKILLS")))
        return folders + 2;
    return folders + (env_is_on(env_get("OPENCODE_DISABLE_CLAUDE_CODE")) ||
                      env_is_on(env_get("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")));
}

static void skill_release(struct skill *skill)
{
    free(skill->name);
    free(skill->description);
    free(skill->location);
    free(skill->folder);
    free(skill->content);
}

static void put(struct skills *skills, const struct skill *skill)
{
    struct skill *old = (struct skill *)skills_find(skills, skill->name);

    if (old)
        skill_release(old);
    *(old ? old : VEC_PUSH(skills->list)) = *skill;
}

/* A name is also a slash command, and stands between quotes in a tag. */
static char *usable_name(const char *written)
{
    char *name = text_one_line(written, MAX_NAME_BYTES);

    for (char *at = name; *at; at++)
        if (strchr(" \"<>", *at))
            *at = '-';
    return name;
}

static char *clean_text(struct slice body)
{
    struct buf text = {0};

    prose_tidy(&text, body);
    return buf_detach(&text);
}

static void add_skill(struct scan *scan, const char *path, const char *folder)
{
    struct error err = {0};
    struct buf text = {0};
    struct slice body;
    json *fields = NULL;

    if (file_read(&text, path, MAX_SKILL_BYTES, &err) == 0) {
        const char *refusal = prose_refusal(buf_slice(&text));

        if (refusal)
            error_fill(&err, ERROR_INVALID, "%s: %s", path, refusal);
        else if (!(fields = frontmatter_parse(buf_slice(&text), &body, &err)))
            error_fill_prefix(&err, "%s", path);
    }
    if (fields) {
        const char *name = json_str(fields, "name");
        char *written = path_parent(path);

        put(scan->skills, &(struct skill){usable_name(str_blank(name) ? path_name(written) : name),
                                          xstrdup(json_str_or(fields, "description", "")),
                                          xstrdup(path), xstrdup(folder), clean_text(body),
                                          !json_bool(fields, "disable-model-invocation", false),
                                          json_bool(fields, "user-invocable", true)});
        prose_warn(&scan->skills->warnings, path, buf_slice(&text));
        free(written);
    } else {
        strv_take(&scan->skills->warnings, xasprintf("%s; the skill is skipped", err.message));
    }
    json_free(fields);
    error_release(&err);
    buf_release(&text);
}

static bool is_skill_file(const char *name)
{
    return strcasecmp(name, "SKILL.md") == 0;
}

/* Only what could be a skill or lead to one, so that a skill's other files cost no stat. */
static void list_candidates(struct strv *out, const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;

    if (!folder)
        return;
    while ((entry = readdir(folder)))
        if (entry->d_name[0] != '.' && !str_is(entry->d_name, "node_modules") &&
            (entry->d_type != DT_REG || is_skill_file(entry->d_name)))
            strv_add(out, entry->d_name);
    closedir(folder);
    strv_sort(out);
}

static bool may_follow(struct scan *scan, const char *path)
{
    if (config_may_read(scan->config, scan->project, path))
        return true;
    strv_take(
        &scan->skills->warnings,
        xasprintf("%s is skipped: it links out of the project, to a place that is not trusted",
                  path));
    return false;
}

static void scan_folder(struct scan *scan, const char *path, const char *real, int depth)
{
    struct strv names = {0};

    if (depth > MAX_DEPTH || ++scan->folders > MAX_FOLDERS || map_put(&scan->visited, real, scan))
        return;
    list_candidates(&names, path);
    for (size_t i = 0; i < names.len && scan->folders <= MAX_FOLDERS; i++) {
        char *below = path_join(path, names.at[i]);
        struct stamp stamp = *stamps_take(scan->skills->stamps, below);
        bool is_folder = !stamp.failure && S_ISDIR(stamp.status.st_mode);
        bool wanted = (is_folder || is_skill_file(names.at[i])) &&
                      (!stamp.is_link || may_follow(scan, below));

        if (wanted && is_folder) {
            char *target = stamp.is_link ? path_real(below) : path_join(real, names.at[i]);

            scan_folder(scan, below, target, depth + 1);
            free(target);
        } else if (wanted) {
            add_skill(scan, below, real);
        }
        free(below);
    }
    strv_release(&names);
}

/* Takes `path`. False if there is no such folder. */
static bool scan_root(struct scan *scan, char *path)
{
    const struct stamp *stamp = stamps_take(scan->skills->stamps, path);
    bool exists = !stamp->failure && S_ISDIR(stamp->status.st_mode);

    if (exists && may_follow(scan, path)) {
        char *real = path_real(path);

        scan->folders = 0;
        scan_folder(scan, path, real, 0);
        if (scan->folders > MAX_FOLDERS)
            strv_take(&scan->skills->warnings,
                      xasprintf("the search for skills in %s stopped after %d folders", path,
                                MAX_FOLDERS));
        free(real);
    }
    free(path);
    return exists;
}

static void scan_foreign(struct scan *scan, const char *base)
{
    for (const char *const *name = skills_foreign_folders(); *name; name++) {
        char *folder = path_join(base, *name);

        if (str_is(base, path_home()) || config_may_read(scan->config, scan->project, folder))
            scan_root(scan, path_join(folder, "skills"));
        free(folder);
    }
}

static void scan_own(struct scan *scan, const char *folder)
{
    scan_root(scan, path_join(folder, "skill"));
    scan_root(scan, path_join(folder, "skills"));
}

/* A relative path is also tried from the root, where a project's config usually is. */
static void scan_listed(struct scan *scan, const char *entry)
{
    const struct project *project = scan->project;
    char *from_root = path_resolve(project->root, entry);

    if (!scan_root(scan, path_resolve(project->directory, entry)) &&
        !(project_holds(project, from_root) && scan_root(scan, xstrdup(from_root))))
        strv_take(&scan->skills->warnings,
                  xasprintf("skills.paths names %s, which is not a folder", entry));
    free(from_root);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct skill *)a)->name, ((const struct skill *)b)->name);
}

struct skills *skills_load(const struct config *config, const struct project *project,
                           struct skill *built_in)
{
    struct skills *skills = xcalloc(1, sizeof(*skills));
    struct scan scan = {config, project, skills};
    char *global = root_path(ROOT_CONFIG, NULL);
    struct strv chain = {0};

    skills->stamps = xcalloc(1, sizeof(*skills->stamps));
    put(skills, built_in);
    scan_foreign(&scan, path_home());
    scan_own(&scan, global);
    config_project_chain(&chain, project);
    for (size_t i = chain.len; i-- > 0;)
        scan_foreign(&scan, chain.at[i]);
    for (size_t i = 0; i < config->folders.len; i++)
        if (!str_is(config->folders.at[i], global))
            scan_own(&scan, config->folders.at[i]);
    JSON_EACH (entry, json_at(config->values, "skills.paths"))
        scan_listed(&scan, json_str_or(entry, NULL, ""));
    JSON_EACH (url, json_at(config->values, "skills.urls"))
        scan_root(&scan, skill_index_folder(json_str_or(url, NULL, "")));
    qsort(skills->list.at, skills->list.len, sizeof(*skills->list.at), by_name);
    map_release(&scan.visited, NULL);
    strv_release(&chain);
    free(global);
    return skills;
}

void skills_add_warnings(struct strv *out, const struct skills *skills, const struct config *config)
{
    for (size_t i = 0; i < skills->warnings.len; i++)
        strv_add(out, skills->warnings.at[i]);
    JSON_EACH (url, json_at(config->values, "skills.urls")) {
        const char *problem = skill_index_problem(json_str_or(url, NULL, ""));
        char *shown = secrets_mask_address(json_str_or(url, NULL, ""));

        if (problem)
            strv_take(out, xasprintf("the skills at %s may be missing or old: %s", shown, problem));
        free(shown);
    }
}

const struct skill *skills_find(const struct skills *skills, const char *name)
{
    VEC_EACH (skill, skills->list)
        if (strcasecmp(skill->name, name) == 0)
            return skill;
    return NULL;
}

void skills_free(struct skills *skills)
{
    if (!skills)
        return;
    VEC_EACH (skill, skills->list)
        skill_release(skill);
    free(skills->list.at);
    strv_release(&skills->warnings);
    stamps_free(skills->stamps);
    free(skills);
}
