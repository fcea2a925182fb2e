#include "review/target.h"

#include <strings.h>

#include "base/process.h"
#include "base/text.h"
#include "config/secrets.h"
#include "project/git.h"
#include "review/browse.h"

enum { MAX_COMMITS = 500, SHORT_ID = 7, GH_MAX_BYTES = 64 << 20, GH_TIMEOUT_MS = 120000 };

#define DIGITS "0123456789"

static const char *after(const char *text, const char *prefix)
{
    return str_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Takes `base`; NULL stands for the time before the first commit. */
static int set_base(struct target *out, const struct project *project, char *base,
                    struct error *err)
{
    out->from_nothing = !base;
    out->base =
        base ? base : git_text(project, GIT_ARGS("hash-object", "-t", "tree", "--stdin"), err);
    return out->base ? 0 : -1;
}

static int list_commits(struct target *out, const struct project *project, const char *tip,
                        struct error *err)
{
    char *revisions =
        out->from_nothing ? xasprintf("%s\n", tip) : xasprintf("%s\n^%s\n", tip, out->base);

    out->commits = browse_commits(project, revisions, 0, MAX_COMMITS, err);
    free(revisions);
    return out->commits ? 0 : -1;
}

static int from_last_commit(struct target *out, const struct project *project, struct error *err)
{
    struct error own = {0};
    char *head = browse_commit_id(project, "HEAD", &own);
    int rc = head || own.kind == ERROR_NOT_FOUND ? set_base(out, project, head, err)
                                                 : error_set_kind(err, own.kind, "%s", own.message);

    error_release(&own);
    return rc;
}

/* An empty `to` is the work tree. */
static int between(struct target *out, const struct project *project, const char *from,
                   const char *to, bool inclusive, struct error *err)
{
    char *first = browse_commit_id(project, from, err), *base = NULL;
    char *tip = first ? browse_commit_id(project, *to ? to : "HEAD", err) : NULL;
    int rc = tip ? 0 : -1;

    if (tip && inclusive) {
        char *parent = xasprintf("%s^", first);
        base = browse_commit_id(project, parent, NULL);
        free(parent);
    } else if (tip && !(base = git_text(project, GIT_ARGS("merge-base", first, tip), NULL))) {
        rc = error_set_kind(err, ERROR_INVALID, "%s and %s have no commit in common", from,
                            *to ? to : "HEAD");
    }
    if (rc == 0 && (rc = set_base(out, project, base, err)) == 0)
        rc = list_commits(out, project, tip, err);
    out->head = *to ? xstrdup(tip) : NULL;
    free(tip);
    free(first);
    return rc;
}

static int one_commit(struct target *out, const struct project *project, const char *ref,
                      struct error *err)
{
    if (between(out, project, ref, ref, true, err) < 0)
        return -1;
    out->name = xasprintf("commit:%s", out->head);
    out->title = xasprintf("Commit %.*s: %s", SHORT_ID, out->head,
                           json_str_or(json_first(out->commits), "subject", ""));
    return 0;
}

static int span(struct target *out, const struct project *project, const char *text, bool inclusive,
                struct error *err)
{
    const char *dots = strstr(text, ".."), *to = dots ? dots + 2 + (dots[2] == '.') : text;
    char *from = !dots         ? xstrdup(text)
                 : dots > text ? xstrndup(text, dots - text)
                               : xstrdup("HEAD");

    to = *to || inclusive ? to : "HEAD";
    out->name = xasprintf("%s:%s..%s", inclusive ? "commits" : "range", from, to);
    out->title = xasprintf("Commits %s..%s", from, to);

    int rc = between(out, project, from, to, inclusive, err);
    free(from);
    return rc;
}

static int since(struct target *out, const struct project *project, const char *ref,
                 struct error *err)
{
    out->name = xasprintf("since:%s", ref);
    out->title = xasprintf("Changes since %s", ref);
    return between(out, project, ref, "", false, err);
}

static const json *find_branch(const json *branches, const char *name)
{
    const json *found = NULL;

    JSON_EACH (branch, json_get(branches, "branches"))
        if (json_is(branch, "name", name) && (!found || !json_bool(branch, "remote", false)))
            found = branch;
    return found;
}

/* Without its remote's name. */
static const char *bare_name(const json *branch)
{
    const char *name = json_str_or(branch, "name", ""), *slash = strchr(name, '/');

    return slash && json_bool(branch, "remote", false) ? slash + 1 : name;
}

static char *full_name(const json *branch)
{
    return xasprintf("refs/%s/%s", json_bool(branch, "remote", false) ? "remotes" : "heads",
                     json_str(branch, "name"));
}

static bool is_trunk(const json *branches, const char *name)
{
    return str_is(name, "main") || str_is(name, "master") || json_is(branches, "default", name);
}

/* The newest commit that the branch builds on; after merges it has several. */
static int find_fork(struct target *out, const struct project *project, const char *revisions,
                     struct error *err)
{
    struct buf listed = {0};
    struct strv argv = {0};
    int rc = git_run(&listed, project, GIT_ARGS("rev-list", "--boundary", "--stdin"),
                     slice_of(revisions), err);

    strv_add(&argv, "merge-base");
    strv_add(&argv, "--independent");
    for (struct slice rest = buf_slice(&listed), line; slice_line(&rest, &line);)
        if (slice_starts(line, "-"))
            strv_take(&argv, slice_dup(slice_part(line, 1, line.len)));

    char *base = argv.len > 2 ? git_text(project, (const char *const *)argv.at, err) : NULL;
    if (base)
        base[strcspn(base, "\n")] = '\0';
    if (rc == 0)
        rc = argv.len > 2 && !base ? -1 : set_base(out, project, base, err);
    strv_release(&argv);
    buf_release(&listed);
    return rc;
}

/* `branch` is NULL for a detached HEAD. */
static int own_commits(struct target *out, const struct project *project, const json *branches,
                       const json *branch, const char *tip, struct error *err)
{
    struct buf revisions = {0};
    bool alone = true;
    int rc = 0;

    buf_printf(&revisions, "%s\n", tip);
    JSON_EACH (other, json_get(branches, "branches")) {
        if (str_is(bare_name(other), bare_name(branch)))
            continue;

        char *ref = full_name(other);
        buf_printf(&revisions, "^%s\n", ref);
        alone = false;
        free(ref);
    }
    if (!alone && !is_trunk(branches, bare_name(branch)) &&
        !(out->commits = browse_commits(project, revisions.data, 0, MAX_COMMITS, err)))
        rc = -1;
    else if (json_first(out->commits))
        rc = find_fork(out, project, revisions.data, err);
    else
        out->base = xstrdup(tip);
    buf_release(&revisions);
    return rc;
}

static int of_branch(struct target *out, const struct project *project, const json *branches,
                     const char *name, struct error *err)
{
    const json *branch = find_branch(branches, name);
    bool checked_out = str_is(name, json_str_or(branches, "current", "HEAD"));

    out->name = xasprintf("branch:%s", name);
    out->title = xasprintf("Branch %s", name);
    if (!branch && !checked_out)
        return error_set_kind(err, ERROR_NOT_FOUND, "there is no branch \"%s\"", name);
    if (!branch && json_get(branches, "current"))
        return from_last_commit(out, project, err);

    char *ref = branch ? full_name(branch) : xstrdup("HEAD"),
         *tip = browse_commit_id(project, ref, err);
    int rc = tip ? own_commits(out, project, branches, branch, tip, err) : -1;
    out->head = checked_out ? NULL : xstrdup(tip);
    free(tip);
    free(ref);
    return rc;
}

/* Whether the branch that is checked out builds on that one. */
static bool is_below(const struct project *project, const json *branches, const json *branch)
{
    const char *current = json_str(branches, "current");
    char *ref = full_name(branch);
    bool below = !json_is(branch, "name", current) &&
                 (is_trunk(branches, bare_name(branch)) ||
                  (!(current && is_trunk(branches, current)) &&
                   git_run(NULL, project, GIT_ARGS("merge-base", "--is-ancestor", ref, "HEAD"),
                           slice_of(""), NULL) == 0));

    free(ref);
    return below;
}

static int by_name(struct target *out, const struct project *project, const char *text,
                   struct error *err)
{
    json *branches = browse_branches(project, err);
    const json *branch = find_branch(branches, text);
    const char *named =
        str_is(text, "branch") ? json_str_or(branches, "current", "HEAD") : after(text, "branch:");
    int rc = !branches                             ? -1
             : named                               ? of_branch(out, project, branches, named, err)
             : !branch                             ? one_commit(out, project, text, err)
             : is_below(project, branches, branch) ? since(out, project, text, err)
                                                   : of_branch(out, project, branches, text, err);

    json_free(branches);
    return rc;
}

/* The number or URL in a text that names a pull request, or NULL. */
static char *pull_named(const char *text)
{
    const char *rest = strncasecmp(text, "pr", 2) == 0 ? text + 2 + strspn(text + 2, " :") : text;
    const char *number = rest + (*rest == '#'), *path = strstr(rest, "/pull/");
    size_t digits = strspn(number, DIGITS);

    if (path && (str_starts(rest, "https://") || str_starts(rest, "http://"))) {
        path += strlen("/pull/");
        return xstrndup(rest, path + strspn(path, DIGITS) - rest);
    }
    /* A longer run of digits alone is a commit's id. */
    return digits && !number[digits] && (number > text || digits < SHORT_ID) ? xstrdup(number)
                                                                             : NULL;
}

static int resolve(struct target *out, const struct project *project, const char *text,
                   struct error *err)
{
    const char *rest;

    if ((out->pull = pull_named(text))) {
        out->name = xasprintf("pr:%s", out->pull);
        out->title = xasprintf("Pull request %s%s", strchr(out->pull, '/') ? "" : "#", out->pull);
        return 0;
    }
    if (browse_check(project, err) < 0)
        return -1;
    if (!*text || str_is(text, "uncommitted")) {
        out->name = xstrdup("uncommitted");
        out->title = xstrdup("Uncommitted changes");
        return from_last_commit(out, project, err);
    }
    if ((rest = after(text, "since:")))
        return since(out, project, rest, err);
    if ((rest = after(text, "commit:")) || (rest = after(text, "commit ")))
        return one_commit(out, project, rest, err);
    if ((rest = after(text, "commits:")))
        return span(out, project, rest, true, err);
    if ((rest = after(text, "range:")) || strstr(text, ".."))
        return span(out, project, rest ? rest : text, false, err);
    return by_name(out, project, text, err);
}

int target_resolve(struct target *out, const struct project *project, const char *text,
                   struct error *err)
{
    char *trimmed = slice_dup(slice_trim(slice_of(text)));

    *out = (struct target){0};

    int rc = resolve(out, project, trimmed, err);
    if (!out->commits)
        out->commits = json_array();
    free(trimmed);
    return rc;
}

static int fetch_pull(struct changes *out, const char *pull, const struct project *project,
                      struct error *err)
{
    static const char *const env[] = {"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1",
                                      "GH_FORCE_TTY", NULL};
    char *gh = process_which("gh");

    if (!gh)
        return error_set_kind(err, ERROR_INVALID,
                              "reviewing a pull request needs gh, GitHub's command line, on PATH");

    const char *const argv[] = {gh, "pr", "diff", pull, "--color=never", NULL};
    struct process_capture capture = {.max_bytes = GH_MAX_BYTES, .timeout_ms = GH_TIMEOUT_MS};
    int rc = process_run(&(struct process_spec){argv, project->directory, env}, &capture, err);
    if (rc > 0)
        rc = error_set_kind(err, ERROR_INVALID, "gh pr diff %s failed: %.*s", pull,
                            SLICE_ARGS(slice_trim(buf_slice(&capture.errors))));
    if (rc == 0)
        changes_of_patch(out, buf_slice(&capture.out));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    free(gh);
    return rc;
}

int target_changes(struct changes *out, const struct target *target, const struct project *project,
                   struct error *err)
{
    *out = (struct changes){0};
    int rc = target->pull ? fetch_pull(out, target->pull, project, err)
                          : changes_between(out, project, target->base, target->head, err);

    secrets_mask_changes(out, project);
    return rc;
}

void target_release(struct target *target)
{
    free(target->name);
    free(target->title);
    free(target->base);
    free(target->head);
    free(target->pull);
    json_free(target->commits);
}
