#include "base/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/sandbox.h"
#include "base/text.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has it in no header */

/* If whoever started us ignored SIGCHLD, our children's exit statuses would be thrown away. */
__attribute__((constructor)) static void keep_exit_statuses(void)
{
    signal(SIGCHLD, SIG_DFL);
}

void spawn_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int spawn_pipe(int ends[2], struct error *err)
{
#ifdef __APPLE__
    int rc = pipe(ends); /* POSIX_SPAWN_CLOEXEC_DEFAULT keeps it from other children */
#else
    int rc = pipe2(ends, O_CLOEXEC);
#endif
    return rc < 0 ? error_errno(err, "cannot make a pipe") : 0;
}

static bool is_changed(const char *variable, const char *const *changes)
{
    for (; changes && *changes; changes++) {
        size_t len = strcspn(*changes, "=");

        if (strncmp(variable, *changes, len) == 0 && variable[len] == '=')
            return true;
    }
    return false;
}

static pthread_mutex_t withheld_lock = PTHREAD_MUTEX_INITIALIZER;
static struct strv withheld;

void process_withhold(const char *name)
{
    pthread_mutex_lock(&withheld_lock);
    char *original = strv_add_once(&withheld, name) ? getenv(name) : NULL;

    /* `ps` shows the block that we were started with; setenv puts its copy elsewhere. */
    if (original && setenv(name, original, 1) == 0 && getenv(name) != original)
        memset(original, 0, strlen(original));
    pthread_mutex_unlock(&withheld_lock);
}

/* The list is the caller's; its strings are lent. */
static char **changed_environment(const char *const *changes)
{
    VEC(char *) list = {0};

    pthread_mutex_lock(&withheld_lock);
    for (char **variable = environ; variable && *variable; variable++)
        if (!is_changed(*variable, changes) &&
            !is_changed(*variable, (const char *const *)withheld.at))
            *VEC_PUSH(list) = *variable;
    pthread_mutex_unlock(&withheld_lock);
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_changed(*changes, changes + 1))
            *VEC_PUSH(list) = (char *)*changes;
    *VEC_PUSH(list) = NULL;
    return list.at;
}

static void plan_attributes(posix_spawnattr_t *attributes)
{
    short flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
    sigset_t signals;

#ifdef __APPLE__
    flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#endif
    posix_spawnattr_init(attributes);
    posix_spawnattr_setflags(attributes, flags);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
}

/* A session leader that opens a terminal makes it its controlling one. */
static void plan_files(posix_spawn_file_actions_t *actions, const char *directory, const int fds[3],
                       const char *terminal)
{
    posix_spawn_file_actions_init(actions);
    for (int target = 0; target < 3; target++)
        if (terminal)
            posix_spawn_file_actions_addopen(actions, target, terminal, O_RDWR, 0);
        else if (fds[target] >= 0)
            posix_spawn_file_actions_adddup2(actions, fds[target], target);
        else
            posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_RDWR, 0);
    if (directory)
        posix_spawn_file_actions_addchdir_np(actions, directory);
#ifdef __GLIBC__
    posix_spawn_file_actions_addclosefrom_np(actions, 3);
#endif
}

static pid_t spawn_here(const struct process_spec *spec, const int fds[3], const char *terminal,
                        struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char **environment = changed_environment(spec->env);
    pid_t pid;

    plan_attributes(&attributes);
    plan_files(&actions, spec->directory, fds, terminal);
    int failure = posix_spawnp(&pid, spec->argv[0], &actions, &attributes,
                               (char *const *)spec->argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    if (!failure)
        return pid;
    if (spec->directory && access(spec->directory, X_OK) < 0)
        return error_errno(err, "cannot run %s in %s", spec->argv[0], spec->directory);
    errno = failure;
    return error_errno(err, "cannot run %s", spec->argv[0]);
}

struct start {
    const struct process_spec *spec;
    const int *fds;
    const char *terminal;
    struct error *err;
    pid_t pid;
};

static void start_child(void *arg)
{
    struct start *start = arg;

    start->pid = spawn_here(start->spec, start->fds, start->terminal, start->err);
}

static pid_t spawn_confined(struct start start)
{
    if (!start.spec->sandbox)
        start_child(&start);
    else if (sandbox_run(start.spec->sandbox, start_child, &start, start.err) < 0)
        return -1;
    return start.pid;
}

pid_t spawn(const struct process_spec *spec, const int fds[3], struct error *err)
{
    return spawn_confined((struct start){spec, fds, NULL, err});
}

void spawn_resize(int terminal, int columns, int rows)
{
    ioctl(terminal, TIOCSWINSZ, &(struct winsize){(unsigned short)rows, (unsigned short)columns});
}

pid_t spawn_terminal(const struct process_spec *spec, int columns, int rows, int *ours,
                     struct error *err)
{
    char name[128];
    pid_t pid = -1;

    *ours = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (*ours < 0 || grantpt(*ours) < 0 || unlockpt(*ours) < 0 ||
        ptsname_r(*ours, name, sizeof(name)) != 0) {
        error_fill_errno(err, "cannot open a pseudo-terminal");
    } else {
        spawn_resize(*ours, columns, rows);
        pid = spawn_confined((struct start){spec, NULL, name, err});
    }
    if (pid < 0)
        spawn_close(ours);
    return pid;
}

/* Programs such as timeout(1) leave the group but not the session; /proc, where there is one, finds
 * them. */
void spawn_signal(pid_t leader, int signal)
{
    DIR *all = opendir("/proc");
    int64_t pid;

    kill(-leader, signal);
    if (!all)
        return;
    for (const struct dirent *entry; (entry = readdir(all));)
        if (str_to_int(entry->d_name, &pid) && getsid((pid_t)pid) == leader &&
            getpgid((pid_t)pid) != leader)
            kill((pid_t)pid, signal);
    closedir(all);
}

pid_t spawn_piped(const struct process_spec *spec, int first, int ours[3], struct error *err)
{
    int theirs[3] = {-1, -1, -1}, ends[2], i = first;

    ours[0] = ours[1] = ours[2] = -1;
    for (; i < 3 && spawn_pipe(ends, err) == 0; i++) {
        theirs[i] = ends[i != 0];
        ours[i] = ends[i == 0];
    }
    pid_t pid = i == 3 ? spawn(spec, theirs, err) : -1;
    for (i = 0; i < 3; i++) {
        spawn_close(&theirs[i]);
        if (pid < 0)
            spawn_close(&ours[i]);
    }
    return pid;
}
