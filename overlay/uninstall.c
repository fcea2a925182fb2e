#include "uninstall.h"

#include <unistd.h>

#include "base/console.h"
#include "base/file.h"
#include "base/installed.h"
#include "base/path.h"
#include "overlay.h"
#include "swap.h"

const struct flag uninstall_flags[] = {
    {"purge", 0, NULL, "Also remove config, prompts, sessions and logins"},
    {"keep-config", 'c', NULL, "With --purge, keep config and prompts"},
    {"keep-data", 'd', NULL, "With --purge, keep sessions and logins"},
    {"dry-run", 0, NULL, "Only list what would go"},
    {"force", 'f', NULL, "Do not ask"},
    {0},
};

/* What `cmake --install` puts beside the program's folder. */
static const char *const companions[] = {
    "../../share/man/man1/" OVERLAY_NAME ".1",
    "../../share/bash-completion/completions/" OVERLAY_NAME,
    "../../share/zsh/site-functions/_" OVERLAY_NAME,
    "../../share/fish/vendor_completions.d/" OVERLAY_NAME ".fish",
    "../../share/doc/" OVERLAY_NAME,
};

/* Takes `path`. */
static void plan(struct strv *doomed, char *path, bool goes)
{
    if (access(path, F_OK) == 0) {
        console_printf("%s %s\n", goes ? "remove" : "keep  ", path);
        if (goes)
            strv_add(doomed, path);
    }
    free(path);
}

/* XDG variables or links can make two roots one folder, which stays if either does. */
static void plan_roots(struct strv *doomed, const json *flags)
{
    bool purge = json_bool(flags, "purge", false),
         data = purge && !json_bool(flags, "keep-data", false);
    const bool goes[] = {[ROOT_CONFIG] = purge && !json_bool(flags, "keep-config", false),
                         [ROOT_DATA] = data,
                         [ROOT_STATE] = data,
                         [ROOT_CACHE] = true};
    struct strv places = {0};

    for (enum root root = 0; root < ARRAY_LEN(goes); root++) {
        char *path = root_path(root, NULL);

        strv_take(&places, path_real(path));
        free(path);
    }
    for (enum root root = 0; root < ARRAY_LEN(goes); root++) {
        bool needed = false;

        for (size_t other = 0; other < places.len; other++)
            needed |= !goes[other] && path_within(places.at[root], places.at[other]);
        plan(doomed, root_path(root, NULL), !needed);
    }
    strv_release(&places);
}

static int remove_all(const struct strv *doomed, const char *program)
{
    struct error err = {0};

    for (size_t i = 0; i < doomed->len; i++)
        if (folder_remove(doomed->at[i], &err) < 0)
            return console_fail(&err);
    swap_sweep(program, NULL);
    console_printf(OVERLAY_NAME " is uninstalled.\n");
    return 0;
}

int uninstall_command(const struct args *args)
{
    const json *flags = args->flags;
    char *program = installed_path(NULL);
    struct strv doomed = {0};
    struct error err = {0};
    int status = 0;

    if (swap_check_owner(program, &err) < 0) {
        free(program);
        return console_fail(&err);
    }
    plan_roots(&doomed, flags);
    for (size_t i = 0; i < ARRAY_LEN(companions); i++)
        plan(&doomed, path_resolve(program, companions[i]), true);
    /* Last, so that after a failure it is there to try again. */
    plan(&doomed, xstrdup(program), true);

    console_flush(NULL);
    if (json_bool(flags, "dry-run", false))
        status = 0;
    else if (json_bool(flags, "force", false) || console_confirm("Go ahead?"))
        status = remove_all(&doomed, program);
    else
        status = console_error("nothing was removed; answer yes, or give --force");
    strv_release(&doomed);
    free(program);
    return status;
}
