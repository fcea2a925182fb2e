/* A child's end arrives as SIGCHLD, and only the children listed here are reaped on the loop, so
 * process_run can wait for its own on a worker. */
#include "base/process.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/loop.h"
#include "base/spawn.h"

enum {
    READ_BYTES = 64 * 1024,
    MAX_READS_AT_EXIT = 16, /* empties the largest pipe without chasing a chatty writer */
    LINGER_MS = 100,        /* for a filter such as >(tee log) that ends just after its shell */
    STOP_GRACE_MS = 500,
    EXIT_GRACE_MS = 300,
};

/* Our end of one of a child's pipes; `event` is NULL once it is closed. */
struct pipe_end {
    int fd;
    struct event *event;
};

struct process {
    pid_t pid;
    const struct process_events *events; /* NULL for one that is only to be reaped */
    void *arg;
    struct pipe_end input, output, errors;
    struct evbuffer *unsent; /* NULL unless it is piped */
    struct timer *deadline;
    bool reaped, stopping, on_terminal;
    int status;
};

static VEC(struct process *) running;
static struct event *child_signal;

static struct process *track(pid_t pid)
{
    struct process *process = xmalloc(sizeof(*process));

    *process = (struct process){.pid = pid};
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

static void close_end(struct pipe_end *end)
{
    if (!end->event)
        return;
    event_free(end->event);
    end->event = NULL;
    close(end->fd);
}

static void finish(struct process *process)
{
    int status = process->status;

    for (size_t i = 0; i < running.len; i++)
        if (running.at[i] == process)
            VEC_REMOVE(running, i);
    if (process->stopping || process->unsent)
        spawn_signal(process->pid, SIGKILL);
    if (process->output.event && !process->unsent)
        hand_over_pipe(process->output.fd);
    close_end(&process->input);
    close_end(&process->output);
    close_end(&process->errors);
    process->stopping = true; /* so that process_stop from the event does nothing */
    if (process->events)
        process->events->exit(process->arg, WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                              WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    timer_free(process->deadline);
    if (process->unsent)
        evbuffer_free(process->unsent);
    free(process);
}

/* Whether there may be more to read at once. */
static bool read_end(struct process *process, struct pipe_end *end)
{
    char bytes[READ_BYTES];
    ssize_t len = end->event ? read(end->fd, bytes, sizeof(bytes)) : 0;

    if (len > 0 && end == &process->output)
        process->events->output(process->arg, (struct slice){bytes, len});
    else if (len > 0 && process->events->errors)
        process->events->errors(process->arg, (struct slice){bytes, len});
    else if (len == 0 || (len < 0 && errno != EAGAIN && errno != EINTR))
        close_end(end);
    return len > 0;
}

static void on_readable(evutil_socket_t fd, short what, void *arg)
{
    struct process *process = arg;

    (void)what;
    read_end(process, fd == process->output.fd ? &process->output : &process->errors);
    if (process->reaped && !process->output.event)
        finish(process);
}

static void on_writable(evutil_socket_t fd, short what, void *arg)
{
    struct process *process = arg;

    (void)what;
    if (evbuffer_write(process->unsent, fd) < 0 && errno != EAGAIN && errno != EINTR)
        close_end(&process->input);
    else if (evbuffer_get_length(process->unsent))
        event_add(process->input.event, NULL);
}

static void on_deadline(void *arg)
{
    struct process *process = arg;

    if (process->reaped)
        finish(process);
    else
        spawn_signal(process->pid, SIGKILL);
}

static void on_reaped(struct process *process)
{
    process->reaped = true;
    for (int reads = 0; reads < MAX_READS_AT_EXIT; reads++)
        if (!read_end(process, &process->output) && !read_end(process, &process->errors))
            break;
    if (!process->output.event)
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

/* An interactive shell ignores SIGTERM. */
static int polite_signal(const struct process *process)
{
    return process->on_terminal ? SIGHUP : SIGTERM;
}

static void await_or_kill(const struct process *process, int64_t deadline)
{
    while (!process->reaped && waitpid(process->pid, NULL, WNOHANG) == 0 &&
           clock_steady_ms() < deadline)
        usleep(500);
    spawn_signal(process->pid, SIGKILL);
}

/* A command that we were still waiting for does not outlive us. */
static void stop_at_exit(void)
{
    int64_t deadline = clock_steady_ms() + EXIT_GRACE_MS;

    VEC_EACH (each, running) {
        struct process *process = *each;

        if (process->input.event)
            close(process->input.fd);
        if (process->events && (!process->reaped || process->stopping))
            spawn_signal(process->pid,
                         process->stopping && !process->unsent ? SIGKILL : polite_signal(process));
    }
    VEC_EACH (each, running)
        if ((*each)->unsent)
            await_or_kill(*each, deadline);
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

static struct process *adopt(pid_t pid, const struct process_events *events, void *arg)
{
    struct process *process = track(pid);

    process->events = events;
    process->arg = arg;
    process->deadline = timer_new(on_deadline, process);
    return process;
}

static void watch_end(struct process *process, struct pipe_end *end, int fd)
{
    fcntl(fd, F_SETFL, O_NONBLOCK);
    end->fd = fd;
    if (end == &process->input) {
        end->event = event_new(loop_base(), fd, EV_WRITE, on_writable, process);
        return;
    }
    end->event = event_new(loop_base(), fd, EV_READ | EV_PERSIST, on_readable, process);
    event_add(end->event, NULL);
}

struct process *process_start(const struct process_spec *spec, const struct process_events *events,
                              void *arg, struct error *err)
{
    int ends[2];

    watch_children();
    if (spawn_pipe(ends, err) < 0)
        return NULL;
    pid_t pid = spawn(spec, (int[]){-1, ends[1], ends[1]}, err);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return NULL;
    }
    struct process *process = adopt(pid, events, arg);

    watch_end(process, &process->output, ends[0]);
    return process;
}

struct process *process_start_piped(const struct process_spec *spec,
                                    const struct process_events *events, void *arg,
                                    struct error *err)
{
    int ours[3];

    watch_children();
    pid_t pid = spawn_piped(spec, 0, ours, err);
    if (pid < 0)
        return NULL;
    struct process *process = adopt(pid, events, arg);

    process->unsent = evbuffer_new();
    watch_end(process, &process->input, ours[0]);
    watch_end(process, &process->output, ours[1]);
    watch_end(process, &process->errors, ours[2]);
    return process;
}

struct process *process_start_terminal(const struct process_spec *spec, int columns, int rows,
                                       const struct process_events *events, void *arg,
                                       struct error *err)
{
    int ours;

    watch_children();
    pid_t pid = spawn_terminal(spec, columns, rows, &ours, err);
    if (pid < 0)
        return NULL;
    struct process *process = adopt(pid, events, arg);

    process->unsent = evbuffer_new();
    process->on_terminal = true;
    watch_end(process, &process->input, fcntl(ours, F_DUPFD_CLOEXEC, 0));
    watch_end(process, &process->output, ours);
    return process;
}

int process_id(const struct process *process)
{
    return process->pid;
}

void process_resize(struct process *process, int columns, int rows)
{
    if (process->output.event)
        spawn_resize(process->output.fd, columns, rows);
}

void process_signal(struct process *process, int signal)
{
    spawn_signal(process->pid, signal);
}

void process_write(struct process *process, struct slice bytes)
{
    if (!process->input.event || !bytes.len)
        return;
    evbuffer_add(process->unsent, bytes.data, bytes.len);
    on_writable(process->input.fd, 0, process);
}

void process_stop(struct process *process)
{
    if (process->stopping)
        return;
    process->stopping = true;
    close_end(&process->input);
    spawn_signal(process->pid, polite_signal(process));
    timer_start(process->deadline, STOP_GRACE_MS);
}
