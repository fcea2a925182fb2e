#include "base/installed.h"

#include <limits.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

char *installed_path(struct error *err)
{
    static const char replaced[] = " (deleted)";
    char path[PATH_MAX] = {0};
#ifdef __APPLE__
    bool found = _NSGetExecutablePath(path, &(uint32_t){sizeof(path)}) == 0;
#else
    bool found = readlink("/proc/self/exe", path, sizeof(path) - 1) > 0;
#endif

    if (str_ends(path, replaced))
        path[strlen(path) - strlen(replaced)] = '\0';
    char *real = found ? realpath(path, NULL) : NULL;
    if (!real)
        error_fill_errno(err, "cannot find this program's file");
    return real;
}

const char *installed_manager(const char *path)
{
    static const struct {
        const char *pattern, *manager;
    } places[] = {
        {"*/Cellar/*", "Homebrew"},
        {"*/node_modules/*", "npm"},
        {"*/mise/installs/*", "mise"},
        {"*/.asdf/installs/*", "asdf"},
        {"/nix/store/*", "Nix"},
        {"/gnu/store/*", "Guix"},
        {"/snap/*", "Snap"},
        {"/opt/local/*", "MacPorts"},
        {"/usr/bin/*", "the system's package manager"},
        {"/usr/lib*", "the system's package manager"},
        {"/bin/*", "the system's package manager"},
    };

    for (size_t i = 0; i < ARRAY_LEN(places); i++)
        if (text_wildcard(places[i].pattern, path))
            return places[i].manager;
    char *records = path_resolve(path, "../../conda-meta");
    bool in_conda = folder_exists(records);

    free(records);
    return in_conda ? "conda" : NULL;
}
