#include "project/repos.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "project/repo.h"

enum { GLANCE_ENTRIES = 300, LIST_ENTRIES = 10000, LIST_DEPTH = 3, MAX_MS = 200 };
/* So that a moment's stall does not hide a small workspace. */
enum { UNTIMED_ENTRIES = 50 };

struct search {
    const struct project *project;
    struct strv *found;
    size_t wanted, depth, entries_left;
    int64_t deadline_ms;
    struct strv folders; /* to look into, the shallow ones first */
    size_t entries_seen;
};

static bool goes_on(const struct search *search)
{
    return search->found->len < search->wanted && search->entries_left &&
           (search->entries_seen < UNTIMED_ENTRIES || clock_steady_ms() < search->deadline_ms);
}

static void consider(struct search *search, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    const char *relative = path_within(search->project->directory, path);
    struct stat info;
    struct repo repo = {0};

    if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode)) {
        if (repo_at(&repo, path))
            strv_add(search->found, relative);
        else if (slice_count(slice_of(relative), '/') + 1 < search->depth)
            strv_add(&search->folders, path);
    }
    repo_release(&repo);
    free(path);
}

static bool search_run(struct strv *found, const struct project *project, size_t wanted,
                       size_t depth, size_t entries)
{
    const struct walk_limits *limits = &project->limits;
    struct search search = {project,
                            found,
                            wanted,
                            depth,
                            limits->max_entries ? MIN_OF(entries, limits->max_entries) : entries,
                            clock_steady_ms() +
                                (limits->max_ms ? MIN_OF(MAX_MS, limits->max_ms) : MAX_MS)};

    strv_add(&search.folders, project->directory);
    for (size_t i = 0; !project->git_dir && i < search.folders.len && goes_on(&search); i++) {
        DIR *folder = opendir(search.folders.at[i]);

        for (struct dirent *entry; folder && goes_on(&search) && (entry = readdir(folder));) {
            search.entries_left--;
            search.entries_seen++;
            if (entry->d_type != DT_REG && entry->d_name[0] != '.' &&
                !str_is(entry->d_name, "node_modules"))
                consider(&search, search.folders.at[i], entry->d_name);
        }
        if (folder)
            closedir(folder);
    }
    strv_release(&search.folders);
    return goes_on(&search);
}

bool repos_are_several(const struct project *project)
{
    if (project->git_dir)
        return false;

    /* On macOS, opening the folders in a home makes the system ask for leave. */
    char *home = path_real(path_home());
    struct strv found = {0};
    search_run(&found, project, 2, str_is(project->directory, home) ? 1 : 2, GLANCE_ENTRIES);

    bool several = found.len > 1;
    strv_release(&found);
    free(home);
    return several;
}

bool repos_list(struct strv *out, const struct project *project)
{
    bool whole = search_run(out, project, SIZE_MAX, LIST_DEPTH, LIST_ENTRIES);

    strv_sort(out);
    return whole;
}
