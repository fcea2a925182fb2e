/* Each ignore file is one link of a chain that leads from the innermost folder outwards. The first
 * link with a matching rule decides, and within a link the last such rule. */
#include "project/ignore.h"

#include <stdatomic.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "project/repo.h"
#include "project/wildmatch.h"

enum { IGNORE_MAX_BYTES = 8 << 20 };

struct ignore_rule {
    const char *pattern;
    /* Bytes that a match starts and ends with. They dismiss most paths without a wildmatch. */
    char first, last;
    bool negated, folders_only, anchored;
};

enum link_kind { LINK_GIT, LINK_OUTERMOST_GIT, LINK_DOT_IGNORE };

struct ignore {
    struct ignore *outer;
    atomic_int holders;
    enum link_kind kind;
    bool has_dot_ignore; /* here or further out */
    unsigned wild_flags;
    size_t folder_len; /* with its slash */
    struct buf text;   /* holds the patterns */
    VEC(struct ignore_rule) rules;
};

unsigned ignore_source(const char *name)
{
    if (*name != '.')
        return 0;
    if (str_is(name, ".git"))
        return HAS_GIT;
    return str_is(name, ".gitignore") ? HAS_GITIGNORE : str_is(name, ".ignore") * HAS_DOT_IGNORE;
}

/* Spaces at the end do not count, unless a backslash quotes them. */
static size_t trimmed_len(struct slice line)
{
    size_t kept = 0;

    for (size_t i = 0; i < line.len; i++) {
        if (line.data[i] == '\\' && i + 1 < line.len)
            kept = ++i + 1;
        else if (line.data[i] != ' ')
            kept = i + 1;
    }
    return kept;
}

static char fixed_byte(char byte, unsigned wild_flags)
{
    return (char)(wild_flags || strchr("*?[]\\", byte) ? 0 : byte);
}

static void add_rule(struct ignore *link, char *line, size_t len)
{
    struct ignore_rule rule = {.negated = *line == '!'};
    char *start = line + rule.negated, *end = line + len;

    rule.folders_only = end > start && end[-1] == '/';
    end -= rule.folders_only;
    *end = '\0';
    rule.anchored = strchr(start, '/');
    start += *start == '/';
    if (!*start)
        return;
    rule.pattern = start;
    rule.first = fixed_byte(*start, link->wild_flags);
    rule.last = fixed_byte(end[-1], link->wild_flags);
    *VEC_PUSH(link->rules) = rule;
}

/* Takes over the caller's hold on `outer`. */
static struct ignore *link_new(struct ignore *outer, enum link_kind kind, const char *folder)
{
    struct ignore *link = xcalloc(1, sizeof *link);

    link->outer = outer;
    link->holders = 1;
    link->kind = kind;
    link->has_dot_ignore = kind == LINK_DOT_IGNORE || (outer && outer->has_dot_ignore);
    link->wild_flags = outer ? outer->wild_flags : 0;
    link->folder_len = str_is(folder, "/") ? 1 : strlen(folder) + 1;
    return link;
}

static void link_read(struct ignore *link, const char *path)
{
    if (file_read(&link->text, path, IGNORE_MAX_BYTES, NULL) < 0)
        return;

    struct slice rest = slice_skip_bom(buf_slice(&link->text)), line;
    while (slice_line(&rest, &line))
        if (line.len && *line.data != '#')
            add_rule(link, link->text.data + (line.data - link->text.data), trimmed_len(line));
}

/* As git, this follows no symlink. */
static struct ignore *add_file(struct ignore *outer, enum link_kind kind, const char *folder,
                               const char *name)
{
    char *path = path_join(folder, name);
    struct ignore *link = outer;
    struct stat info;

    if (lstat(path, &info) == 0 && S_ISREG(info.st_mode)) {
        link = link_new(outer, kind, folder);
        link_read(link, path);
    }
    free(path);
    return link;
}

struct core_settings {
    char *excludes_file;
    bool ignores_case;
};

static void note_setting(void *arg, const char *key, const char *value)
{
    struct core_settings *core = arg;

    if (str_is(key, "core.excludesfile"))
        str_set(&core->excludes_file, value);
    else if (str_is(key, "core.ignorecase"))
        core->ignores_case =
            env_is_on(value) || !strcasecmp(value, "yes") || !strcasecmp(value, "on");
}

static struct ignore *add_repository(struct ignore *outer, const char *folder)
{
    struct repo repo;

    if (!repo_at(&repo, folder))
        return outer;

    const char *xdg = env_get("XDG_CONFIG_HOME");
    struct core_settings core = {path_join(xdg ? xdg : "~/.config", "git/ignore")};
    repo_config_each(&repo, false, note_setting, &core);
    char *global = path_resolve(folder, core.excludes_file);
    char *local = path_join(repo.common_dir, "info/exclude");
    struct ignore *link = link_new(outer, LINK_OUTERMOST_GIT, folder);

    link->wild_flags = core.ignores_case ? WILD_CASEFOLD : 0;
    link_read(link, global);
    link = link_new(link, LINK_GIT, folder);
    link_read(link, local);
    free(global);
    free(local);
    free(core.excludes_file);
    repo_release(&repo);
    return link;
}

struct ignore *ignore_enter(struct ignore *parent, const char *folder, unsigned sources)
{
    struct ignore *ignore = ignore_hold(parent);

    if (sources & HAS_GIT)
        ignore = add_repository(ignore, folder);
    if (sources & HAS_GITIGNORE)
        ignore = add_file(ignore, LINK_GIT, folder, ".gitignore");
    if (sources & HAS_DOT_IGNORE)
        ignore = add_file(ignore, LINK_DOT_IGNORE, folder, ".ignore");
    return ignore;
}

struct ignore *ignore_open(const char *folder, const char *top, bool *ignored)
{
    struct repo repo;

    if (repo_find(&repo, folder))
        top = repo.root;
    else if (!top || !path_within(top, folder))
        top = folder;

    struct slice rest = slice_of(path_within(top, folder)), name;
    struct ignore *ignore = ignore_enter(NULL, top, HAS_ANY);
    struct buf path = {0};
    buf_add_str(&path, str_is(top, "/") ? "" : top);
    *ignored = false;
    while (slice_split(&rest, '/', &name)) {
        buf_printf(&path, "/%.*s", SLICE_ARGS(name));
        bool left_out = ignore_matches(ignore, path.data, true);
        struct ignore *inner = ignore_enter(left_out ? NULL : ignore, path.data, HAS_ANY);
        ignore_drop(ignore);
        ignore = inner;
        *ignored |= left_out;
    }
    buf_release(&path);
    repo_release(&repo);
    return ignore;
}

struct ignore *ignore_hold(struct ignore *ignore)
{
    if (ignore)
        ignore->holders++;
    return ignore;
}

void ignore_drop(struct ignore *ignore)
{
    while (ignore && --ignore->holders == 0) {
        struct ignore *outer = ignore->outer;
        buf_release(&ignore->text);
        free(ignore->rules.at);
        free(ignore);
        ignore = outer;
    }
}

struct candidate {
    const char *path, *name;
    char last;
    bool is_folder;
};

static const struct ignore_rule *find_rule(const struct ignore *link, const struct candidate *entry)
{
    for (size_t i = link->rules.len; i-- > 0;) {
        const struct ignore_rule *rule = &link->rules.at[i];
        const char *text = rule->anchored ? entry->path + link->folder_len : entry->name;
        if ((rule->last && rule->last != entry->last) || (rule->first && rule->first != *text) ||
            (rule->folders_only && !entry->is_folder))
            continue;
        if (wildmatch(rule->pattern, text, link->wild_flags))
            return rule;
    }
    return NULL;
}

bool ignore_matches(const struct ignore *ignore, const char *path, bool is_folder)
{
    struct candidate entry = {path, path_name(path), path[strlen(path) - 1], is_folder};
    const struct ignore_rule *rule = NULL;

    for (const struct ignore *link = ignore; !rule && link && link->has_dot_ignore;
         link = link->outer)
        if (link->kind == LINK_DOT_IGNORE)
            rule = find_rule(link, &entry);
    for (const struct ignore *link = ignore; !rule && link; link = link->outer) {
        if (link->kind != LINK_DOT_IGNORE)
            rule = find_rule(link, &entry);
        if (link->kind == LINK_OUTERMOST_GIT)
            break;
    }
    return rule && !rule->negated;
}
