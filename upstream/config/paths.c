#include "config/paths.h"

#include <glob.h>

#include "base/path.h"
#include "base/text.h"
#include "project/glob.h"
#include "project/walk.h"

#define WILDCARDS "*?[{"

struct matching {
    struct glob glob;
    struct strv found[WALK_MAX_THREADS];
};

static bool is_secret(const struct project *project, const char *path)
{
    const char *name = path_name(path), *below = path_shorten(project->root, path);

    return str_starts(below, ".git/") || str_holds(below, "/.git/") || str_ends(name, ".env") ||
           (str_holds(name, ".env.") && !str_ends(name, ".env.example"));
}

bool paths_is_free(const struct project *project, const char *base, const char *path)
{
    char *resolved = path_resolve(base, path), *real = path_real(resolved);
    bool is_free = project_holds(project, real) && !is_secret(project, real);

    free(real);
    free(resolved);
    return is_free;
}

static size_t fixed_len(const char *entry)
{
    return strpbrk(entry, WILDCARDS) ? glob_folder_len(entry) : strlen(entry);
}

char *paths_fixed_part(const char *base, const char *entry)
{
    char *fixed = xstrndup(entry, fixed_len(entry)), *path = path_resolve(base, fixed);

    free(fixed);
    return path;
}

static bool visit(void *arg, const struct walk_entry *entry)
{
    struct matching *matching = arg;

    if (entry->kind == WALK_FOLDER)
        return glob_may_pick_below(&matching->glob, entry->relative);
    if (glob_picks(&matching->glob, entry->relative))
        strv_add(&matching->found[entry->thread], entry->path);
    return false;
}

static void match_deep(struct strv *out, const struct project *project, const char *folder,
                       const char *pattern, struct strv *warnings)
{
    struct matching matching = {0};
    struct walk walk = {.project = project, .folder = folder, .visit = visit, .arg = &matching};

    if (glob_parse(&matching.glob, pattern, NULL) == 0 && walk_run(&walk, NULL) == 0) {
        char *reason = walk_stop_reason(&walk);

        if (reason)
            strv_take(warnings, xasprintf("the search for %s in %s %s", pattern, folder, reason));
        free(reason);
    }
    for (struct strv *found = matching.found; found < matching.found + WALK_MAX_THREADS; found++) {
        for (size_t i = 0; i < found->len; i++)
            strv_add(out, found->at[i]);
        strv_release(found);
    }
    glob_release(&matching.glob);
}

static void match_shallow(struct strv *out, const char *folder, const char *pattern)
{
    struct buf whole = {0};
    glob_t found = {0};

    for (const char *at = folder; *at; at++)
        buf_printf(&whole, "%s%c", strchr(WILDCARDS "\\", *at) ? "\\" : "", *at);
    buf_printf(&whole, "/%s", pattern);
    if (glob(buf_str(&whole), GLOB_BRACE | GLOB_MARK | GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strv_add(out, found.gl_pathv[i]);
    globfree(&found);
    buf_release(&whole);
}

void paths_match(struct strv *out, const struct project *project, const char *base,
                 const char *entry, struct strv *warnings)
{
    const char *pattern = entry + fixed_len(entry);
    char *fixed = paths_fixed_part(base, entry);
    struct strv found = {0};

    if (!*pattern)
        strv_add(out, fixed);
    else if (strstr(pattern, "**"))
        match_deep(&found, project, fixed, pattern, warnings);
    else
        match_shallow(&found, fixed, pattern);
    strv_sort(&found);
    /* ".*" would match "..". */
    for (size_t i = 0; i < found.len; i++)
        if (!str_ends(found.at[i], "/") && !strstr(found.at[i], "/../") &&
            !is_secret(project, found.at[i]))
            strv_add(out, found.at[i]);
    strv_release(&found);
    free(fixed);
}
