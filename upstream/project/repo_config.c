/* git's config files, read without git or libgit2, either of which would cost start-up more than
 * all the rest of it. A line that makes no sense is passed over. */
#include <ctype.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "project/repo.h"
#include "project/wildmatch.h"

enum { CONFIG_MAX_BYTES = 4 << 20, CONFIG_MAX_FILES = 64 };

struct reader {
    const struct repo *repo;
    void (*fn)(void *arg, const char *key, const char *value);
    void *arg;
    int files; /* includes can form a loop */
};

static void read_file(struct reader *reader, const char *folder, const char *name);

static const char *parse_name(struct buf *out, const char *at)
{
    while (isalnum((unsigned char)*at) || *at == '-' || *at == '.')
        buf_add_char(out, (char)tolower((unsigned char)*at++));
    return at + strspn(at, " \t\r");
}

static const char *parse_section(struct buf *out, const char *at)
{
    at = parse_name(out, at);
    if (*at == '"') {
        buf_add_char(out, '.');
        for (at++; *at && *at != '"' && *at != '\n'; at++) {
            at += *at == '\\' && at[1];
            buf_add_char(out, *at);
        }
    }
    buf_add_char(out, '.');
    at += strcspn(at, "]\n");
    return at + (*at == ']');
}

static const char *parse_value(struct buf *out, const char *at)
{
    bool quoted = false;
    size_t kept = 0;

    for (at += strspn(at, " \t"); *at && *at != '\n' && (quoted || !strchr("#;", *at)); at++) {
        bool blank = !quoted && isspace((unsigned char)*at);
        if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '\\' && at[1]) {
            at += 1 + (at[1] == '\r' && at[2] == '\n');
            if (*at != '\n')
                buf_add(out, *at == 'n' ? "\n" : *at == 't' ? "\t" : at, 1);
        } else {
            buf_add_char(out, *at);
        }
        if (!blank)
            kept = out->len;
    }
    if (kept < out->len)
        buf_set_len(out, kept);
    return at;
}

/* Whether `key` is an includeIf whose "gitdir:" condition holds. */
static bool includes_here(const struct reader *reader, const char *folder, const char *key)
{
    bool casefold = str_starts(key, "includeif.gitdir/i:");

    if (!(casefold || str_starts(key, "includeif.gitdir:")) || !str_ends(key, ".path"))
        return false;

    const char *start = strchr(key, ':') + 1;
    struct buf pattern = {0};
    if (str_starts(start, "~/") || str_starts(start, "./"))
        buf_add_str(&pattern, *start++ == '~' ? path_home() : folder);
    else if (*start != '/')
        buf_add_str(&pattern, "**/");
    buf_add(&pattern, start, strlen(start) - strlen(".path"));
    if (str_ends(buf_str(&pattern), "/"))
        buf_add_str(&pattern, "**");
    bool holds = wildmatch(buf_str(&pattern), reader->repo->git_dir, casefold ? WILD_CASEFOLD : 0);
    buf_release(&pattern);
    return holds;
}

static const char *parse_setting(struct reader *reader, const char *folder, const char *section,
                                 const char *at)
{
    struct buf key = {0}, value = {0};

    buf_add_str(&key, section);
    at = parse_name(&key, at);
    if (*at == '=')
        at = parse_value(&value, at + 1);
    else
        buf_add_str(&value, "true");
    if (str_is(key.data, "include.path") || includes_here(reader, folder, key.data))
        read_file(reader, folder, buf_str(&value));
    else
        reader->fn(reader->arg, key.data, buf_str(&value));
    buf_release(&key);
    buf_release(&value);
    return at;
}

static void read_file(struct reader *reader, const char *folder, const char *name)
{
    char *path = path_resolve(folder, name), *parent = path_parent(path);
    struct buf text = {0}, section = {0};

    if (++reader->files <= CONFIG_MAX_FILES &&
        file_read(&text, path, CONFIG_MAX_BYTES, NULL) == 0) {
        const char *at = slice_skip_bom(buf_slice(&text)).data;
        while (*(at += strspn(at, " \t\r\n"))) {
            if (*at == '[') {
                buf_release(&section);
                at = parse_section(&section, at + 1);
                continue;
            }
            if (isalpha((unsigned char)*at))
                at = parse_setting(reader, parent, buf_str(&section), at);
            at += strcspn(at, "\n");
        }
    }
    buf_release(&text);
    buf_release(&section);
    free(path);
    free(parent);
}

static void read_shared_files(struct reader *reader)
{
    const char *system = env_get("GIT_CONFIG_SYSTEM"), *global = env_get("GIT_CONFIG_GLOBAL");
    const char *xdg = env_get("XDG_CONFIG_HOME");

    if (!env_is_on(env_get("GIT_CONFIG_NOSYSTEM")))
        read_file(reader, "/", system ? system : "/etc/gitconfig");
    if (global) {
        read_file(reader, reader->repo->root, global);
        return;
    }
    read_file(reader, xdg ? xdg : path_home(), xdg ? "git/config" : ".config/git/config");
    read_file(reader, path_home(), ".gitconfig");
}

void repo_config_each(const struct repo *repo, bool local_only,
                      void (*fn)(void *arg, const char *key, const char *value), void *arg)
{
    struct reader reader = {repo, fn, arg};

    if (!local_only)
        read_shared_files(&reader);
    read_file(&reader, repo->common_dir, "config");
    read_file(&reader, repo->git_dir, "config.worktree");
}

struct lookup {
    const char *key;
    char *value;
};

static void keep_if_wanted(void *arg, const char *key, const char *value)
{
    struct lookup *lookup = arg;

    if (str_is(key, lookup->key))
        str_set(&lookup->value, value);
}

char *repo_config_get(const struct repo *repo, const char *key)
{
    struct lookup lookup = {key};

    repo_config_each(repo, true, keep_if_wanted, &lookup);
    return lookup.value;
}
