/* A child's end arrives as SIGCHLD, and only the children listed here are reaped on the loop, so
 * process_run can wait for its own on a worker. */
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"

enum {
    READ_BYTES = 64 * 1024,
    MAX_READS_AT_EXIT = 16, /* empties the largest pipe without chasing a chatty writer */
    LINGER_MS = 100,        /* for a filter such as >(tee log) that ends just after its shell */
    STOP_GRACE_MS = 500,
    EXIT_CHECK_MS = 200,
    MAX_ERROR_BYTES = 64 * 1024,
};

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has it in no header */

struct process {
    pid_t pid;
    int fd;                              /* -1 after the end of its output */
    const struct process_events *events; /* NULL for one that is only to be reaped */
    void *arg;
    struct event *reader;
    struct timer *deadline;
    bool reaped, stopping;
    int status;
};

static VEC(struct process *) running;
static struct event *child_signal;

/* If whoever started us ignored SIGCHLD, our children's exit statuses would be thrown away. */
__attribute__((constructor)) static void keep_exit_statuses(void)
{
    signal(SIGCHLD, SIG_DFL);
}

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int make_pipe(int ends[2], struct error *err)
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

/* The list is the caller's; its strings are lent. */
static char **changed_environment(const char *const *changes)
{
    VEC(char *) list = {0};

    for (char **variable = environ; variable && *variable; variable++)
        if (!is_changed(*variable, changes))
            *VEC_PUSH(list) = *variable;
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

static void plan_files(posix_spawn_file_actions_t *actions, const char *directory, const int fds[3])
{
    posix_spawn_file_actions_init(actions);
    for (int target = 0; target < 3; target++)
        if (fds[target] >= 0)
            posix_spawn_file_actions_adddup2(actions, fds[target], target);
        else
            posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_RDWR, 0);
    if (directory)
        posix_spawn_file_actions_addchdir_np(actions, directory);
#ifdef __GLIBC__
    posix_spawn_file_actions_addclosefrom_np(actions, 3);
#endif
}

/* `fds` become the child's 0, 1 and 2; -1 stands for /dev/null. */
static pid_t spawn(const struct process_spec *spec, const int fds[3], struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char **environment = changed_environment(spec->env);
    pid_t pid;

    plan_attributes(&attributes);
    plan_files(&actions, spec->directory, fds);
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

/* Programs such as timeout(1) leave the group but not the session; /proc, where there is one, finds
 * them. */
static void signal_session(pid_t leader, int signal)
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

static struct process *track(pid_t pid)
{
    struct process *process = xmalloc(sizeof(*process));

    *process = (struct process){.pid = pid, .fd = -1};
    *VEC_PUSH(running) = process;
    return process;
}

/* A background child still writes to this pipe and would die of SIGPIPE if we closed it or exited.
 * A `cat` of its own reads it for as long as it lives. */
static void hand_over_pipe(int fd)
{
    static const char *const argv[] = {"cat", NULL};

    fcntl(fd, F_SETFL, 0);
    pid_t pid = spawn(&(struct process_spec){argv, "/"}, (int[]){fd, -1, -1}, NULL);
    if (pid > 0)
        track(pid);
}

static void close_output(struct process *process)
{
    if (process->reader)
        event_free(process->reader);
    process->reader = NULL;
    close_fd(&process->fd);
}

static void finish(struct process *process)
{
    int status = process->status;

    for (size_t i = 0; i < running.len; i++)
        if (running.at[i] == process)
            VEC_REMOVE(running, i);
    if (process->stopping)
        signal_session(process->pid, SIGKILL);
    if (process->fd >= 0)
        hand_over_pipe(process->fd);
    close_output(process);
    process->stopping = true; /* so that process_stop from the event does nothing */
    if (process->events)
        process->events->exit(process->arg, WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                              WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    timer_free(process->deadline);
    free(process);
}

/* Whether there may be more to read at once. */
static bool read_output(struct process *process)
{
    char bytes[READ_BYTES];
    ssize_t len = process->fd < 0 ? 0 : read(process->fd, bytes, sizeof(bytes));

    if (len > 0)
        process->events->output(process->arg, (struct slice){bytes, len});
    else if (len == 0 || (errno != EAGAIN && errno != EINTR))
        close_output(process);
    return len > 0;
}

static void on_readable(evutil_socket_t fd, short what, void *arg)
{
    struct process *process = arg;

    (void)fd, (void)what;
    read_output(process);
    if (process->reaped && process->fd < 0)
        finish(process);
}

static void on_deadline(void *arg)
{
    struct process *process = arg;

    if (process->reaped)
        finish(process);
    else
        signal_session(process->pid, SIGKILL);
}

static void on_reaped(struct process *process)
{
    process->reaped = true;
    for (int reads = 0; reads < MAX_READS_AT_EXIT && read_output(process); reads++)
        ;
    if (process->fd < 0)
        finish(process);
    else if (!timer_pending(process->deadline))
        timer_start(process->deadline, LINGER_MS);
}

static struct process *reap_one(void)
{
    VEC_EACH (each, running)
        if (!(*each)->reaped && waitpid((*each)->pid, &(*each)->status, WNOHANG) > 0)
            return *each;
    return NULL;
}

static void on_child_signal(evutil_socket_t signal, short what, void *arg)
{
    (void)signal, (void)what, (void)arg;
    for (struct process *process; (process = reap_one());)
        on_reaped(process);
}

/* A command that we were still waiting for does not outlive us. */
static void stop_at_exit(void)
{
    VEC_EACH (each, running)
        if ((*each)->events && (!(*each)->reaped || (*each)->stopping))
            signal_session((*each)->pid, (*each)->stopping ? SIGKILL : SIGTERM);
}

static void watch_children(void)
{
    sigset_t signals;

    if (child_signal)
        return;
    child_signal = evsignal_new(loop_base(), SIGCHLD, on_child_signal, NULL);
    evsignal_add(child_signal, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    atexit(stop_at_exit);
}

struct process *process_start(const struct process_spec *spec, const struct process_events *events,
                              void *arg, struct error *err)
{
    int ends[2];

    watch_children();
    if (make_pipe(ends, err) < 0)
        return NULL;
    pid_t pid = spawn(spec, (int[]){-1, ends[1], ends[1]}, err);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return NULL;
    }
    struct process *process = track(pid);

    process->fd = ends[0];
    process->events = events;
    process->arg = arg;
    process->deadline = timer_new(on_deadline, process);
    fcntl(process->fd, F_SETFL, O_NONBLOCK);
    process->reader =
        event_new(loop_base(), process->fd, EV_READ | EV_PERSIST, on_readable, process);
    event_add(process->reader, NULL);
    return process;
}

void process_stop(struct process *process)
{
    if (process->stopping)
        return;
    process->stopping = true;
    signal_session(process->pid, SIGTERM);
    timer_start(process->deadline, STOP_GRACE_MS);
}

/* A blocking run: our ends of the child's 0, 1 and 2. */
struct exchange {
    struct process_capture *capture;
    struct slice unsent;
    struct pollfd ends[3];
};

static void send_input(struct exchange *exchange)
{
    struct slice *unsent = &exchange->unsent;
    ssize_t len = write(exchange->ends[0].fd, unsent->data, unsent->len);

    if (len > 0)
        *unsent = slice_part(*unsent, len, unsent->len);
    if (!unsent->len || (len < 0 && errno != EAGAIN && errno != EINTR))
        close_fd(&exchange->ends[0].fd);
}

static void receive(int *fd, struct buf *into)
{
    ssize_t len = read(*fd, buf_reserve(into, READ_BYTES), READ_BYTES);

    buf_set_len(into, into->len + MAX_OF(len, 0));
    if (len == 0 || (len < 0 && errno != EAGAIN && errno != EINTR))
        close_fd(fd);
}

/* Whether anything moved within `wait_ms`. */
static bool exchange_step(struct exchange *exchange, int wait_ms)
{
    struct process_capture *capture = exchange->capture;
    int ready = poll(exchange->ends, 3, wait_ms);

    if (ready <= 0)
        return ready < 0;
    if (exchange->ends[0].revents)
        send_input(exchange);
    if (exchange->ends[1].revents)
        receive(&exchange->ends[1].fd, &capture->out);
    if (exchange->ends[2].revents) {
        receive(&exchange->ends[2].fd, &capture->errors);
        buf_set_len(&capture->errors, MIN_OF(capture->errors.len, (size_t)MAX_ERROR_BYTES));
    }
    return true;
}

/* On failure the child is still to be reaped. */
static int exchange_all(struct exchange *exchange, pid_t pid, int *status, struct error *err)
{
    const struct process_capture *capture = exchange->capture;
    int64_t deadline = capture->timeout_ms ? clock_steady_ms() + capture->timeout_ms : INT64_MAX;

    for (int nap_us = 20;;) {
        int64_t left = deadline - clock_steady_ms();
        bool open = exchange->ends[1].fd >= 0 || exchange->ends[2].fd >= 0;

        if (left <= 0)
            return error_set(err, "no end after %d ms", capture->timeout_ms);
        if (capture->max_bytes && capture->out.len > capture->max_bytes)
            return error_set(err, "more than %zu bytes of output", capture->max_bytes);
        if (exchange_step(exchange, open ? (int)MIN_OF(left, EXIT_CHECK_MS) : 0))
            continue;
        /* The pipes are closed, or silent and perhaps held only by a child's child. */
        siginfo_t ended = {0};
        if (waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) < 0)
            return error_errno(err, "cannot wait for its end");
        if (ended.si_pid && !exchange_step(exchange, 0))
            return waitpid(pid, status, 0) < 0 ? error_errno(err, "cannot wait for its end") : 0;
        usleep(nap_us);
        nap_us = MIN_OF(nap_us * 2, EXIT_CHECK_MS * 100);
    }
}

static pid_t exchange_start(struct exchange *exchange, const struct process_spec *spec,
                            struct error *err)
{
    int theirs[3] = {-1, -1, -1}, ends[2], i = exchange->unsent.len ? 0 : 1;

    for (; i < 3 && make_pipe(ends, err) == 0; i++) {
        theirs[i] = ends[i != 0];
        exchange->ends[i] = (struct pollfd){ends[i == 0], i ? POLLIN : POLLOUT};
        fcntl(exchange->ends[i].fd, F_SETFL, O_NONBLOCK);
    }
    pid_t pid = i == 3 ? spawn(spec, theirs, err) : -1;
    for (i = 0; i < 3; i++)
        close_fd(&theirs[i]);
    return pid;
}

int process_run(const struct process_spec *spec, struct process_capture *capture, struct error *err)
{
    struct exchange exchange = {capture, capture->input, {{-1}, {-1}, {-1}}};
    pid_t pid = exchange_start(&exchange, spec, err);
    int status = 0, rc = pid < 0 ? -1 : exchange_all(&exchange, pid, &status, err);

    for (int i = 0; i < 3; i++)
        close_fd(&exchange.ends[i].fd);
    if (pid < 0)
        return -1;
    if (rc < 0) {
        signal_session(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return error_prefix(err, "stopped %s", spec->argv[0]);
    }
    if (WIFSIGNALED(status))
        return error_set(err, "%s was ended by signal %d", spec->argv[0], WTERMSIG(status));
    return WEXITSTATUS(status);
}

static bool is_program(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

char *process_which(const char *name)
{
    const char *search = env_get("PATH");
    struct slice rest = slice_of(search ? search : "/usr/bin:/bin"), folder;

    if (strchr(name, '/'))
        return is_program(name) ? xstrdup(name) : NULL;
    while (slice_split(&rest, ':', &folder)) {
        char *path = xasprintf("%.*s/%s", SLICE_ARGS(folder), name);

        /* A relative entry would find the project's own files. */
        if (slice_starts(folder, "/") && is_program(path))
            return path;
        free(path);
    }
    return NULL;
}
