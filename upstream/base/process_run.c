/* The part of process.h that blocks, for workers. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/identity.h"
#include "base/spawn.h"

enum { READ_BYTES = 64 * 1024, EXIT_CHECK_MS = 200, MAX_ERROR_BYTES = 64 * 1024 };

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
        spawn_close(&exchange->ends[0].fd);
}

static void receive(int *fd, struct buf *into)
{
    ssize_t len = read(*fd, buf_reserve(into, READ_BYTES), READ_BYTES);

    buf_set_len(into, into->len + MAX_OF(len, 0));
    if (len == 0 || (len < 0 && errno != EAGAIN && errno != EINTR))
        spawn_close(fd);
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
    int ours[3];
    pid_t pid = spawn_piped(spec, exchange->unsent.len ? 0 : 1, ours, err);

    for (int i = 0; i < 3; i++) {
        exchange->ends[i] = (struct pollfd){ours[i], i ? POLLIN : POLLOUT};
        if (ours[i] >= 0)
            fcntl(ours[i], F_SETFL, O_NONBLOCK);
    }
    return pid;
}

int process_run(const struct process_spec *spec, struct process_capture *capture, struct error *err)
{
    struct exchange exchange = {capture, capture->input, {{-1}, {-1}, {-1}}};
    pid_t pid = exchange_start(&exchange, spec, err);
    int status = 0, rc = pid < 0 ? -1 : exchange_all(&exchange, pid, &status, err);

    for (int i = 0; i < 3; i++)
        spawn_close(&exchange.ends[i].fd);
    if (pid < 0)
        return -1;
    if (rc < 0) {
        spawn_signal(pid, SIGKILL);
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
