/* The repository at any commit, for the code viewer. */
#include "api/job.h"
#include "base/text.h"
#include "review/browse.h"

enum { USUAL_COMMITS = 50, MAX_COMMITS = 1000 };

static const char *ref_of(const struct api_request *request)
{
    const char *ref = json_str(request->query, "ref");

    return str_blank(ref) ? NULL : ref;
}

static json *branches(struct api_request *request, struct error *err)
{
    return browse_branches(api_project(request), err);
}

static json *tree(struct api_request *request, struct error *err)
{
    return browse_tree(api_project(request), ref_of(request), err);
}

static json *file(struct api_request *request, struct error *err)
{
    const char *path = api_query_required(request, "path", err);

    return path ? browse_file(api_project(request), ref_of(request), path, err) : NULL;
}

static json *history(struct api_request *request, struct error *err)
{
    const char *ref = ref_of(request);
    char *id = browse_commit_id(api_project(request), ref ? ref : "HEAD", ref ? err : NULL);
    int64_t skip = api_query_int(request, "skip", 0),
            limit = api_query_int(request, "limit", USUAL_COMMITS);

    if (!id)
        return ref ? NULL : json_array();

    json *commits = browse_commits(api_project(request), id, MIN_OF(MAX_OF(skip, 0), INT32_MAX),
                                   MIN_OF(MAX_OF(limit, 0), MAX_COMMITS), err);
    free(id);
    return commits;
}

static json *symbol(struct api_request *request, struct error *err)
{
    const char *name = api_query_required(request, "name", err);

    return name ? browse_symbol(api_project(request), ref_of(request), name, err) : NULL;
}

static void in_git(struct api_request *request, api_work_fn work)
{
    struct error err = {0};

    if (browse_check(api_project(request), &err) < 0)
        api_fail(request, &err);
    else
        api_on_worker(request, work);
}

static void get_branches(struct api_request *request)
{
    in_git(request, branches);
}

static void get_tree(struct api_request *request)
{
    in_git(request, tree);
}

static void get_file(struct api_request *request)
{
    in_git(request, file);
}

static void get_log(struct api_request *request)
{
    in_git(request, history);
}

static void get_symbol(struct api_request *request)
{
    in_git(request, symbol);
}

const struct api_route routes_git[] = {
    {"GET", "/git/branches", get_branches, "Local and remote branches"},
    {"GET", "/git/tree", get_tree, "The files of the work tree, or at a ref"},
    {"GET", "/git/file", get_file, "One file of the work tree, or at a ref"},
    {"GET", "/git/log", get_log, "The commits that lead to a ref"},
    {"GET", "/git/symbol", get_symbol, "Where a name is defined and used"},
    {0},
};
