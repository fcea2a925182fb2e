#include "tui/term/modes.h"

#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"

enum { CRASH_STACK_BYTES = 64 * 1024 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT, SIGTRAP,
                                    SIGSYS,  SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

static struct sigaction earlier_actions[ARRAY_LEN(fatal_signals)];
static struct termios cooked, raw;
static struct buf undo;
static int input_fd;
static volatile sig_atomic_t in_force;

/* Safe in a signal handler. Unread input goes, or a late mouse report would reach the shell. */
static void restore(void)
{
    if (!in_force)
        return;
    in_force = false;
    fd_write_all(STDOUT_FILENO, buf_slice(&undo));
    tcsetattr(input_fd, TCSAFLUSH, &cooked);
}

static void release_signals(void)
{
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
        sigaction(fatal_signals[i], &earlier_actions[i], NULL);
}

static void on_fatal_signal(int signal)
{
    restore();
    release_signals();
    raise(signal);
}

static void catch_signals(void)
{
    static char crash_stack[CRASH_STACK_BYTES]; /* in case the crash is a stack overflow */
    static bool prepared;
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    stack_t stack;

    if (!prepared && sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = crash_stack, .ss_size = sizeof(crash_stack)}, NULL);
    if (!prepared)
        atexit(restore);
    prepared = true;
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
        if (sigaction(fatal_signals[i], NULL, &earlier_actions[i]) == 0 &&
            earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
}

int modes_enter(int fd, struct slice enter, struct slice leave)
{
    /* In the background, this waits for the foreground before the shell's own modes are read. */
    tcdrain(fd);
    if (tcgetattr(fd, &cooked) < 0)
        return -1;
    raw = cooked;
    cfmakeraw(&raw);
    input_fd = fd;
    buf_add_slice(&undo, leave);
    catch_signals();
    in_force = true;
    modes_reassert();
    fd_write_all(STDOUT_FILENO, enter);
    return 0;
}

void modes_reassert(void)
{
    if (in_force)
        tcsetattr(input_fd, TCSANOW, &raw);
}

void modes_leave(void)
{
    if (!in_force)
        return;
    restore();
    release_signals();
    buf_release(&undo);
}
