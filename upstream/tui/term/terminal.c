#include "tui/term/terminal.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/identity.h"
#include "base/loop.h"
#include "base/text.h"
#include "tui/term/keymap.h"
#include "tui/term/modes.h"
#include "tui/term/screen.h"
#include "tui/term/scrollback.h"
#include "tui/term/traits.h"

enum { READ_BYTES = 16 * 1024, MAX_SIDE = 2000, NOTICE_MAX_CHARS = 120 };

#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\033\\"

static const int signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGTERM, SIGINT};

static struct {
    const struct terminal_events *events; /* NULL while closed */
    void *arg;
    struct tui_settings settings;
    struct traits traits;
    bool full_screen, handed_over, gone;
    bool focus_known, focused, tells_background;
    int fd, rows, columns;
    struct event *reader, *watchers[ARRAY_LEN(signals)];
    struct timer *silence;
    struct buf title;
} term = {.rows = 24, .columns = 80};

/* Apart from the rest, since an event may close the terminal while the parser is at work. */
static struct input_parser parser;
static bool parsing;

bool terminal_is_ours(void)
{
    return term.events && !term.handed_over && !term.gone;
}

static void tell_quit(void *arg)
{
    (void)arg;
    if (term.events)
        term.events->quit(term.arg);
}

static void lose_terminal(void)
{
    if (term.gone)
        return;
    term.gone = true;
    event_del(term.reader);
    loop_defer(tell_quit, NULL);
}

void terminal_write(struct slice bytes)
{
    while (bytes.len && terminal_is_ours()) {
        ssize_t len = write(STDOUT_FILENO, bytes.data, bytes.len);

        if (len >= 0)
            bytes = slice_part(bytes, len, bytes.len);
        else if (errno == EAGAIN) /* another program left the terminal non-blocking */
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            lose_terminal();
    }
}

static void measure(void)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        term.rows = MIN_OF(size.ws_row, MAX_SIDE);
        term.columns = MIN_OF(size.ws_col, MAX_SIDE);
    }
}

static void redraw(void)
{
    measure();
    screen_invalidate();
    if (terminal_is_ours())
        term.events->redraw(term.arg);
}

/* Modes are left in the opposite order: each screen has its own stack of keyboard modes. */
static void add_mode(struct buf *enter, struct buf *leave, const char *on, const char *off)
{
    buf_add_str(enter, on);
    buf_splice(leave, 0, 0, slice_of(off));
}

static int enter_modes(void)
{
    struct buf enter = {0}, leave = {0};

    if (term.full_screen)
        add_mode(&enter, &leave, term.traits.enter_screen, term.traits.leave_screen);
    add_mode(&enter, &leave, "\033[?2004h", "\033[?2004l");
    add_mode(&enter, &leave, term.settings.mouse ? MOUSE_ON : "", MOUSE_OFF);
    if (!term.traits.is_console) {
        add_mode(&enter, &leave, "\033[?1004h\033[>4;2m\033[>5u\033[?u",
                 "\033[<u\033[>4m\033[?1004l");
        if (term.settings.title)
            add_mode(&enter, &leave, "\033[22;2t", "\033[23;2t");
        if (term.settings.cursor_shape) {
            buf_printf(&enter, "\033[%d q", term.settings.cursor_shape);
            add_mode(&enter, &leave, "", "\033[0 q");
        }
        buf_add_str(&enter, term.traits.depth > COLORS_NONE ? ASK_BACKGROUND : "");
        buf_add_slice(&enter, buf_slice(&term.title));
    }
    add_mode(&enter, &leave, "", "\033[?2026l\033[m\033[?7h\033[?25h");
    int rc = modes_enter(term.fd, buf_slice(&enter), buf_slice(&leave));

    buf_release(&enter);
    buf_release(&leave);
    return rc;
}

static void on_input(void *arg, const struct input *input)
{
    unsigned generation = theme_generation();

    (void)arg;
    if (!terminal_is_ours())
        return;
    if (input->kind == INPUT_BACKGROUND) {
        term.tells_background = true;
        theme_set_background(input->rgb);
        /* One that can answer has 256 colours. */
        if (term.traits.is_bare_xterm && term.traits.depth == COLORS_16)
            theme_set_depth(COLORS_256);
        if (generation != theme_generation())
            redraw();
        return;
    }
    if (input->kind == INPUT_EXTENDED_KEYS ||
        (input->kind == INPUT_KEY && input->key.code == KEY_ENTER && input->key.mods & MOD_SHIFT))
        keymap_set_extended(true);
    if (input->kind == INPUT_FOCUS) {
        /* The desktop may have gone from light to dark meanwhile. */
        if (input->focused && !terminal_focused() && term.tells_background)
            terminal_write(slice_of(ASK_BACKGROUND));
        term.focus_known = true;
        term.focused = input->focused;
    }
    if (input->kind == INPUT_EXTENDED_KEYS)
        term.events->redraw(term.arg);
    else
        term.events->input(term.arg, input);
}

/* No bytes stand for silence. */
static void parse(struct slice bytes)
{
    int wait_ms = 0;

    parsing = true;
    if (bytes.len)
        wait_ms = input_feed(&parser, bytes, on_input, NULL);
    else
        input_flush(&parser, on_input, NULL);
    parsing = false;
    if (!terminal_is_ours())
        input_parser_release(&parser);
    if (wait_ms && terminal_is_ours())
        timer_start(term.silence, wait_ms);
    else
        timer_stop(term.silence);
}

static void on_readable(evutil_socket_t fd, short what, void *arg)
{
    char bytes[READ_BYTES];
    int waiting = 0;

    (void)what, (void)arg;
    /* A change of modes since the loop looked may have emptied the queue, and read would block. */
    if (ioctl(fd, FIONREAD, &waiting) == 0 && !waiting && !poll(&(struct pollfd){fd, POLLIN}, 1, 0))
        return;
    ssize_t len = read(fd, bytes, sizeof(bytes));
    if (len > 0)
        parse((struct slice){bytes, len});
    else if (len == 0 || (errno != EAGAIN && errno != EINTR))
        lose_terminal();
}

static void on_silence(void *arg)
{
    int waiting = 0;

    (void)arg;
    /* If we were merely too busy to read, it was no silence. */
    if (ioctl(term.fd, FIONREAD, &waiting) < 0 || !waiting)
        parse(slice_of(""));
}

static void leave_modes(void)
{
    struct buf out = {0};

    scrollback_leave(&out);
    terminal_write(buf_slice(&out));
    buf_release(&out);
    modes_leave();
}

int terminal_hand_over(void)
{
    leave_modes();
    term.handed_over = true;
    event_del(term.reader);
    timer_stop(term.silence);
    return term.fd;
}

void terminal_take_back(void)
{
    if (!term.events || !term.handed_over)
        return;
    term.handed_over = false;
    if (term.gone || enter_modes() < 0)
        lose_terminal();
    else
        event_add(term.reader, NULL);
    redraw();
}

/* `who` is as for kill. */
static void stop_until_continued(pid_t who)
{
    struct sigaction ours;

    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    kill(who, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}

static void suspend(pid_t who)
{
    bool was_ours = terminal_is_ours();

    if (was_ours)
        terminal_hand_over();
    stop_until_continued(who);
    if (was_ours)
        terminal_take_back();
}

void terminal_suspend(void)
{
    suspend(0);
}

static void on_signal(evutil_socket_t signal, short what, void *arg)
{
    (void)what, (void)arg;
    if (signal == SIGTSTP) {
        suspend(getpid());
    } else if (signal == SIGWINCH || signal == SIGCONT) {
        modes_reassert();
        redraw();
    } else if (signal != SIGINT || !term.handed_over) { /* that one was for the other program */
        tell_quit(NULL);
    }
}

static void watch(void)
{
    /* What is in force again after closing: a hang-up sends several signals, and a late one must
     * not cut the shutdown short. */
    signal(SIGHUP, SIG_IGN);
    term.silence = timer_new(on_silence, NULL);
    term.reader = event_new(loop_base(), term.fd, EV_READ | EV_PERSIST, on_readable, NULL);
    event_add(term.reader, NULL);
    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        term.watchers[i] = evsignal_new(loop_base(), signals[i], on_signal, NULL);
        evsignal_add(term.watchers[i], NULL);
    }
}

int terminal_open(const struct tui_settings *settings, bool full_screen,
                  const struct terminal_events *events, void *arg, struct error *err)
{
    if (!isatty(STDOUT_FILENO))
        return error_set(err, "the output is not a terminal; use `%s run` in scripts",
                         identity()->name);
    term.fd = isatty(STDIN_FILENO) ? STDIN_FILENO : open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (term.fd < 0)
        return error_errno(err, "cannot read keys from /dev/tty");
    term.events = events;
    term.arg = arg;
    term.settings = *settings;
    term.settings.mouse &= full_screen;
    term.full_screen = full_screen;
    traits_find(&term.traits);
    theme_set_depth(term.traits.depth);
    theme_allow_backdrop(full_screen);
    if (term.traits.background >= 0)
        theme_set_background(term.traits.background);
    watch();
    measure();
    if (!term.traits.can_move)
        error_fill(err, ERROR_FAILED,
                   "this terminal (TERM=%s) cannot move its cursor; use `%s run`", env_get("TERM"),
                   identity()->name);
    else if (enter_modes() < 0)
        error_fill_errno(err, "cannot set up the terminal");
    else
        return 0;
    terminal_close();
    return -1;
}

void terminal_close(void)
{
    if (!term.events)
        return;
    leave_modes();
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        event_free(term.watchers[i]);
    event_free(term.reader);
    timer_free(term.silence);
    if (term.fd != STDIN_FILENO)
        close(term.fd);
    if (!parsing)
        input_parser_release(&parser);
    traits_release(&term.traits);
    buf_release(&term.title);
    screen_release();
    scrollback_release();
    term = (__typeof__(term)){.rows = term.rows, .columns = term.columns};
}

int terminal_columns(void)
{
    return term.columns;
}

int terminal_rows(void)
{
    return term.rows;
}

bool terminal_focused(void)
{
    return !term.focus_known || term.focused;
}

void terminal_set_mouse(bool captured)
{
    term.settings.mouse = captured && term.full_screen;
    terminal_write(slice_of(term.settings.mouse ? MOUSE_ON : MOUSE_OFF));
}

/* Appends a command to the terminal that ends in outside text. */
static void add_command(struct buf *out, const char *start, const char *text)
{
    char *shortened = text_one_line(text, NOTICE_MAX_CHARS);
    struct line harmless = {0};

    line_str(&harmless, STYLE(ROLE_TEXT), shortened);
    buf_printf(out, "\033]%s%s\a", start, buf_str(&harmless.text));
    line_release(&harmless);
    free(shortened);
}

void terminal_set_title(const char *title)
{
    struct buf command = {0};

    if (!term.settings.title || term.traits.is_console)
        return;
    add_command(&command, "2;", title);
    if (!slice_equal(buf_slice(&command), buf_slice(&term.title)))
        terminal_write(buf_slice(&command));
    buf_release(&term.title);
    term.title = command;
}

static void add_notice(struct buf *out, const char *message)
{
    const char *name = identity()->name;
    /* The name comes first in each, so that the message is never read as a parameter. */
    char *start = env_get("KITTY_WINDOW_ID")    ? xasprintf("99;;%s: ", name)
                  : env_get("ITERM_SESSION_ID") ? xasprintf("9;%s: ", name)
                                                : xasprintf("777;notify;%s;", name);

    buf_add_str(out, env_get("TMUX") ? "\033Ptmux;\033" : "");
    add_command(out, start, message);
    buf_add_str(out, env_get("TMUX") ? "\033\\" : "");
    free(start);
}

void terminal_notify(const char *message)
{
    terminal_alert(term.settings.bell, term.settings.notifications ? message : NULL);
}

void terminal_alert(bool bell, const char *message)
{
    struct buf out = {0};

    if (bell)
        buf_add_char(&out, '\a');
    if (message && !term.traits.is_console && !(term.focus_known && term.focused))
        add_notice(&out, message);
    terminal_write(buf_slice(&out));
    buf_release(&out);
}
