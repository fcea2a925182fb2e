#include "project/libgit.h"

#include <pthread.h>

static void start(void)
{
    static const int levels[] = {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG,
                                 GIT_CONFIG_LEVEL_GLOBAL};

    git_libgit2_init();
    for (size_t i = 0; i < ARRAY_LEN(levels); i++)
        git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, levels[i], "");
}

void libgit_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start);
}

int libgit_error(struct error *err, const char *action)
{
    const git_error *last = git_error_last();

    return error_set(err, "%s: %s", action, last ? last->message : "unknown error");
}
