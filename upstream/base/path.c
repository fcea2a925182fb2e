#include "base/path.h"

#include <limits.h>
#include <pwd.h>
#include <unistd.h>

#include "base/identity.h"
#include "base/text.h"

enum { MAX_LINKS = 40 };

char *path_join(const char *folder, const char *name)
{
    return xasprintf("%s%s%s", folder, !*folder || !*name || str_ends(folder, "/") ? "" : "/",
                     name);
}

static void drop_last_name(struct buf *path)
{
    if (path->len)
        buf_set_len(path, strrchr(path->data, '/') - path->data);
}

/* Appends the names in `path` to `out`, which is empty for the root. */
static void descend(struct buf *out, const char *path, int *links_left)
{
    struct slice rest = slice_of(path), name;

    if (*path == '/')
        buf_set_len(out, 0);
    while (slice_split(&rest, '/', &name)) {
        if (slice_is(name, "..")) {
            drop_last_name(out);
        } else if (name.len && !slice_is(name, ".")) {
            char target[PATH_MAX];

            buf_printf(out, "/%.*s", SLICE_ARGS(name));
            ssize_t len = *links_left ? readlink(out->data, target, sizeof(target) - 1) : -1;
            if (len < 0)
                continue;
            target[len] = '\0';
            --*links_left;
            drop_last_name(out);
            descend(out, target, links_left);
        }
    }
}

static char *finish(struct buf *path)
{
    if (!path->len)
        buf_add_char(path, '/');
    return buf_detach(path);
}

char *path_resolve(const char *base, const char *path)
{
    struct buf out = {0};
    int no_links = 0;

    if (str_is(path, "~") || str_starts(path, "~/")) {
        base = path_home();
        path += 1 + strspn(path + 1, "/");
    }
    descend(&out, base ? base : "/", &no_links);
    descend(&out, path, &no_links);
    return finish(&out);
}

char *path_real(const char *path)
{
    struct buf out = {0};
    int links_left = MAX_LINKS;

    descend(&out, path, &links_left);
    return finish(&out);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? xstrndup(path, MAX_OF(slash - path, 1)) : xstrndup(".", 1);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');

    return dot && dot != name ? dot : "";
}

const char *path_within(const char *folder, const char *path)
{
    size_t len = strlen(folder) - str_ends(folder, "/");

    if (strncmp(folder, path, len) != 0 || (path[len] && path[len] != '/'))
        return NULL;
    return path + len + (path[len] == '/');
}

const char *path_shorten(const char *folder, const char *path)
{
    const char *rest = path_within(folder, path);

    return !rest ? path : *rest ? rest : ".";
}

const char *path_home(void)
{
    const char *home = env_get("HOME");
    const struct passwd *user = home ? NULL : getpwuid(getuid());

    return home ? home : user ? user->pw_dir : "/";
}

char *path_cwd(struct error *err)
{
    char *cwd = getcwd(NULL, 0);

    if (!cwd)
        error_fill_errno(err, "cannot find the working directory");
    return cwd;
}
