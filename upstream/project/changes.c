/* Names and counts are read from the patch: git's listings also name files that only have a new
 * time stamp, unless it may write the index. */
#include "project/changes.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "project/git.h"

enum { NEW_FILE_MAX_BYTES = 8 << 20, NEW_FILES_MAX_BYTES = 64 << 20 };

#define FILE_HEADER "diff --git "
#define ORIGIN "refs/remotes/origin/"

static const char escaped[] = "\a\b\t\n\v\f\r\"\\", escapes[] = "abtnvfr\"\\";

/* A name in a header, in C's quotes if it needs them, without its first `skipped` bytes. */
static char *unquote(struct slice name, size_t skipped)
{
    struct buf out = {0};

    if (!slice_starts(name, "\""))
        return slice_dup(slice_part(name, skipped, name.len));
    for (size_t i = 1 + skipped; i + 1 < name.len; i++) {
        const char *at = name.data + i, *letter = strchr(escapes, at[1]);
        if (*at != '\\') {
            buf_add_char(&out, *at);
        } else if (letter) {
            buf_add_char(&out, escaped[letter - escapes]);
            i++;
        } else if (i + 3 < name.len) {
            buf_add_char(&out, (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)));
            i += 3;
        }
    }
    return buf_detach(&out);
}

static char *header_name(const char *side, const char *file)
{
    struct buf out = {0};

    buf_add_str(&out, side);
    for (const unsigned char *at = (const unsigned char *)file; *at; at++) {
        const char *special = strchr(escaped, *at);
        if (special)
            buf_printf(&out, "\\%c", escapes[special - escaped]);
        else
            buf_printf(&out, *at < ' ' || *at > '~' ? "\\%03o" : "%c", *at);
    }

    char *name = xasprintf(strchr(buf_str(&out), '\\') ? "\"%s\"" : "%s", buf_str(&out));
    buf_release(&out);
    return name;
}

static void read_header(struct change *change, struct slice line)
{
    struct slice rest = line, word;

    if (slice_starts(line, "new file mode") || slice_starts(line, "copy from "))
        change->status = "added";
    else if (slice_starts(line, "deleted file mode"))
        change->status = "deleted";

    char **name = slice_starts(line, "rename from ") ? &change->old_file
                  : slice_starts(line, "rename to ") || slice_starts(line, "copy to ")
                      ? &change->file
                      : NULL;
    if (name && slice_split(&rest, ' ', &word) && slice_split(&rest, ' ', &word)) {
        free(*name);
        *name = unquote(rest, 0);
    }
}

void changes_of_patch(struct changes *out, struct slice rest)
{
    struct change *change = NULL;
    bool in_hunks = false;

    for (struct slice line; slice_split(&rest, '\n', &line);) {
        if (slice_starts(line, FILE_HEADER)) {
            /* "a/FILE b/FILE"; where the two differ, later lines name them. */
            struct slice names = slice_part(line, strlen(FILE_HEADER), line.len);

            change = VEC_PUSH(out->list);
            change->file = unquote(slice_part(names, 0, names.len / 2), strlen("a/"));
            change->status = "modified";
            in_hunks = false;
        }
        if (!change)
            continue;
        buf_add_slice(&change->patch, line);
        buf_add_char(&change->patch, '\n');
        if (!in_hunks)
            read_header(change, line);
        change->additions += in_hunks && slice_starts(line, "+");
        change->deletions += in_hunks && slice_starts(line, "-");
        in_hunks |= slice_starts(line, "@@");
    }
}

/* `text` is NULL for a file that is not shown. */
static void write_new_file(struct change *change, mode_t mode, const struct buf *text)
{
    char *old_name = header_name("a/", change->file), *name = header_name("b/", change->file);
    struct buf *patch = &change->patch;

    buf_printf(patch, FILE_HEADER "%s %s\nnew file mode %s\n", old_name, name,
               S_ISLNK(mode)    ? "120000"
               : mode & S_IXUSR ? "100755"
                                : "100644");
    if (!text) {
        buf_printf(patch, "Binary files /dev/null and %s differ\n", name);
    } else if (text->len) {
        bool open_end = text->data[text->len - 1] != '\n';
        change->additions = slice_count(buf_slice(text), '\n') + open_end;
        buf_printf(patch, "--- /dev/null\n+++ %s%s\n@@ -0,0 +1", name,
                   strchr(name, ' ') ? "\t" : "");
        if (change->additions > 1)
            buf_printf(patch, ",%zu", change->additions);
        buf_add_str(patch, " @@\n");
        for (struct slice rest = buf_slice(text), line; slice_split(&rest, '\n', &line);) {
            buf_add_char(patch, '+');
            buf_add_slice(patch, line);
            buf_add_char(patch, '\n');
        }
        buf_add_str(patch, open_end ? "\\ No newline at end of file\n" : "");
    }
    free(old_name);
    free(name);
}

static bool read_text(struct buf *out, const char *path, mode_t mode, size_t max_bytes)
{
    if (!S_ISLNK(mode))
        return file_read(out, path, max_bytes, NULL) == 0 && !memchr(buf_str(out), '\0', out->len);

    ssize_t len = readlink(path, buf_reserve(out, PATH_MAX), PATH_MAX);
    buf_set_len(out, (size_t)MAX_OF(len, 0));
    return len > 0;
}

/* git would need a process for each of these patches, or to write to the index. */
static int add_untracked(struct changes *out, const struct project *project, const char *folder,
                         struct error *err)
{
    struct buf names = {0};
    size_t budget = NEW_FILES_MAX_BYTES;
    int rc = git_run(&names, project,
                     GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard", "--", folder),
                     slice_of(""), err);

    for (struct slice rest = buf_slice(&names), name; slice_split(&rest, '\0', &name);) {
        char *path = path_join(project->root, name.data);
        struct buf text = {0};
        struct stat info;
        if (lstat(path, &info) == 0 && !S_ISDIR(info.st_mode)) {
            struct change *change = VEC_PUSH(out->list);
            bool shown = read_text(&text, path, info.st_mode, MIN_OF(budget, NEW_FILE_MAX_BYTES));
            *change = (struct change){
                slice_dup(name), "added", .untracked = true,
                .stamp = shown ? 0 : (uint64_t)info.st_mtime << 32 ^ (uint64_t)info.st_size};
            write_new_file(change, info.st_mode, shown ? &text : NULL);
            budget -= MIN_OF(budget, text.len);
        }
        buf_release(&text);
        free(path);
    }
    buf_release(&names);
    return rc;
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = a, *right = b;
    int order = strcmp(left->file, right->file);

    return order ? order : strcmp(right->status, left->status);
}

static void change_release(struct change *change)
{
    free(change->file);
    free(change->old_file);
    buf_release(&change->patch);
}

/* Sorts, drops our credential files, and joins the deletion and addition that stand for a file
 * that became a link or left the index. */
static void tidy(struct changes *changes, const struct project *project)
{
    size_t kept = 0;

    if (changes->list.len)
        qsort(changes->list.at, changes->list.len, sizeof *changes->list.at, compare_changes);
    VEC_EACH (change, changes->list) {
        struct change *last = kept ? &changes->list.at[kept - 1] : NULL;
        char *path = path_join(project->root, change->file);
        if (project_file_is_secret(path)) {
            change_release(change);
        } else if (last && str_is(last->file, change->file)) {
            last->status = "modified";
            last->additions += change->additions;
            last->deletions += change->deletions;
            buf_add_slice(&last->patch, buf_slice(&change->patch));
            change_release(change);
        } else {
            changes->list.at[kept++] = *change;
        }
        free(path);
    }
    changes->list.len = kept;
}

/* Takes `base`, which is NULL after a failure. */
static int changes_since(struct changes *out, const struct project *project, char *base,
                         int context, struct error *err)
{
    if (!base)
        return -1;

    const char *folder = path_shorten(project->root, project->directory);
    char *unified = xasprintf("--unified=%d", context);
    struct buf patch = {0};
    int rc = git_run(&patch, project,
                     GIT_ARGS("diff-index", "--patch", unified, "--no-renames", base, "--", folder),
                     slice_of(""), err);

    changes_of_patch(out, buf_slice(&patch));
    if (rc == 0)
        rc = add_untracked(out, project, folder, err);
    tidy(out, project);
    buf_release(&patch);
    free(unified);
    free(base);
    return rc;
}

int changes_between(struct changes *out, const struct project *project, const char *base,
                    const char *head, struct error *err)
{
    struct buf patch = {0};
    int rc = git_run(&patch, project,
                     head ? GIT_ARGS("diff-tree", "--patch", "--find-renames", base, head, "--")
                          : GIT_ARGS("diff-index", "--patch", "--find-renames", base, "--"),
                     slice_of(""), err);

    *out = (struct changes){0};
    changes_of_patch(out, buf_slice(&patch));
    if (rc == 0 && !head)
        rc = add_untracked(out, project, ".", err);
    tidy(out, project);
    buf_release(&patch);
    return rc;
}

int changes_uncommitted(struct changes *out, const struct project *project, int context,
                        struct error *err)
{
    *out = (struct changes){0};
    if (!project->git_dir)
        return 0;

    char *base = git_text(project, GIT_ARGS("rev-parse", "--verify", "HEAD"), NULL);
    if (!base) /* Before the first commit, the empty tree stands in. */
        base = git_text(project, GIT_ARGS("hash-object", "-t", "tree", "--stdin"), err);
    return changes_since(out, project, base, context, err);
}

static char *default_ref(const struct project *project)
{
    if (!project->git_dir)
        return NULL;

    char *refs = git_text(project,
                          GIT_ARGS("for-each-ref", "--format=%(symref) %(refname)", ORIGIN "HEAD",
                                   "refs/heads/main", "refs/heads/master"),
                          NULL);
    const char *ref = refs && strstr(refs, ORIGIN) ? strstr(refs, ORIGIN) : refs;
    char *found = !ref || !*ref ? NULL : xstrndup(ref, strcspn(ref, " \n"));
    free(refs);
    return found;
}

static const char *branch_of(const char *ref)
{
    return !ref ? NULL : ref + strlen(str_starts(ref, ORIGIN) ? ORIGIN : "refs/heads/");
}

char *project_default_branch(const struct project *project)
{
    char *ref = default_ref(project), *branch = xstrdup(branch_of(ref));

    free(ref);
    return branch;
}

int changes_on_branch(struct changes *out, const struct project *project, int context,
                      struct error *err)
{
    char *ref = default_ref(project), *branch = project_branch(project);
    int rc = 0;

    *out = (struct changes){0};
    if (ref && !str_is(branch, branch_of(ref)))
        rc =
            changes_since(out, project, git_text(project, GIT_ARGS("merge-base", ref, "HEAD"), err),
                          context, err);
    free(ref);
    free(branch);
    return rc;
}

void changes_release(struct changes *changes)
{
    VEC_EACH (change, changes->list)
        change_release(change);
    free(changes->list.at);
}
