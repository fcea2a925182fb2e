/* Running another program on our terminal. Unlike every other child, it stays in our process group,
 * which is what gives it the terminal. */
#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/loop.h"
#include "tui/term/terminal.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has it in no header */

struct run {
    pid_t pid;
    int status;
    bool has_terminal;
    struct event *child_signal;
    struct sigaction on_quit;
    void (*done)(void *arg, int status);
    void *arg;
};

static void finish(void *arg)
{
    struct run *run = arg;

    if (run->has_terminal) {
        event_free(run->child_signal);
        sigaction(SIGQUIT, &run->on_quit, NULL);
        terminal_take_back();
    }
    run->done(run->arg, run->status);
    free(run);
}

static void on_child_signal(evutil_socket_t signal, short what, void *arg)
{
    struct run *run = arg;
    int status;

    (void)signal, (void)what;
    if (run->pid <= 0 || waitpid(run->pid, &status, WNOHANG) <= 0)
        return;
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    finish(run);
}

static pid_t spawn(const char *command, const char *path, int input_fd)
{
    /* With the trap, the shell outlives a Ctrl+C that was meant for the program. */
    char *script = xasprintf("trap : INT QUIT; %s \"$1\"", command);
    const char *argv[] = {"sh", "-c", script, "sh", path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    pid_t pid;

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int failure = posix_spawn(&pid, "/bin/sh", &actions, &attributes, (char *const *)argv, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(script);
    return failure ? -1 : pid;
}

void terminal_run(const char *command, const char *path, void (*done)(void *arg, int status),
                  void *arg)
{
    struct run *run = xmalloc(sizeof(*run));

    *run = (struct run){-1, -1, terminal_is_ours(), .done = done, .arg = arg};
    if (run->has_terminal) {
        int input_fd = terminal_hand_over();

        sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &run->on_quit);
        run->child_signal = evsignal_new(loop_base(), SIGCHLD, on_child_signal, run);
        evsignal_add(run->child_signal, NULL);
        run->pid = spawn(command, path, input_fd);
    }
    if (run->pid < 0)
        loop_defer(finish, run);
}

struct edit {
    char *path;
    struct error err;
    void (*done)(void *arg, const char *text, const char *failure);
    void *arg;
};

static const char *editor_command(void)
{
    return env_get("VISUAL") ? env_get("VISUAL") : env_get("EDITOR") ? env_get("EDITOR") : "vi";
}

static void deliver(struct edit *edit, const char *text)
{
    edit->done(edit->arg, text, edit->err.message);
    error_release(&edit->err);
    free(edit->path);
    free(edit);
}

static void deliver_failure(void *arg)
{
    deliver(arg, NULL);
}

static void on_edited(void *arg, int status)
{
    struct edit *edit = arg;
    struct buf text = {0};

    if (status != 0)
        error_fill(&edit->err, ERROR_FAILED, "the editor (%s) ended with status %d",
                   editor_command(), status);
    else if (file_read(&text, edit->path, PASTE_MAX_BYTES, &edit->err) == 0)
        while (text.len && strchr("\r\n", text.data[text.len - 1]))
            buf_set_len(&text, text.len - 1);
    unlink(edit->path);
    deliver(edit, edit->err.message ? NULL : slice_skip_bom(buf_slice(&text)).data);
    buf_release(&text);
}

void terminal_edit(struct slice text,
                   void (*done)(void *arg, const char *text, const char *failure), void *arg)
{
    struct edit *edit = xmalloc(sizeof(*edit));
    const char *folder = env_get("TMPDIR") ? env_get("TMPDIR") : "/tmp";

    *edit = (struct edit){xasprintf("%s/prompt-XXXXXX.md", folder), .done = done, .arg = arg};
    int fd = mkstemps(edit->path, strlen(".md"));

    if (fd < 0 || fd_write_all(fd, text) < 0)
        error_fill_errno(&edit->err, "cannot write a file for the editor in %s", folder);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && edit->err.message)
        unlink(edit->path);
    if (edit->err.message)
        loop_defer(deliver_failure, edit);
    else
        terminal_run(editor_command(), edit->path, on_edited, edit);
}
