#include "base/console.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/text.h"

static int write_errno;
static struct termios before_secret;

static bool stdout_is_terminal(void)
{
    static int known = -1;

    if (known < 0)
        known = isatty(STDOUT_FILENO);
    return known;
}

void console_write(struct slice text)
{
    struct buf safe = {0};

    if (stdout_is_terminal()) {
        text_for_terminal(&safe, text);
        text = buf_slice(&safe);
    }
    if (text.len && fwrite(text.data, 1, text.len, stdout) < text.len)
        write_errno = errno;
    buf_release(&safe);
}

void console_printf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    console_write(slice_of(text));
    free(text);
}

void console_json(const json *value)
{
    struct buf text = {0};

    json_write_pretty(&text, value);
    buf_add_char(&text, '\n');
    console_write(buf_slice(&text));
    buf_release(&text);
}

int console_flush(struct error *err)
{
    if (fflush(stdout) != 0)
        write_errno = errno;
    errno = write_errno;
    return write_errno ? error_errno(err, "cannot write the output") : 0;
}

/* `style` is an SGR code for the label, or for the whole line if there is no label. */
PRINTF_LIKE(3, 0)
static void say(const char *style, const char *label, const char *format, va_list args)
{
    bool styled =
        style && isatty(STDERR_FILENO) && !env_get("NO_COLOR") && !str_is(env_get("TERM"), "dumb");
    char *text = xvasprintf(format, args);
    struct buf line = {0};

    if (styled)
        buf_printf(&line, "\033[%sm", style);
    buf_add_str(&line, label);
    buf_add_str(&line, styled && label ? "\033[m" : "");
    text_for_terminal(&line, slice_of(text));
    buf_add_str(&line, styled && !label ? "\033[m\n" : "\n");
    console_flush(NULL);
    fd_write_all(STDERR_FILENO, buf_slice(&line));
    buf_release(&line);
    free(text);
}

#define SAY(style, label, format)                                                                  \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        say(style, label, format, args);                                                           \
        va_end(args);                                                                              \
    } while (0)

void console_say(const char *format, ...)
{
    SAY(NULL, NULL, format);
}

void console_note(const char *format, ...)
{
    SAY("2", NULL, format);
}

void console_warn(const char *format, ...)
{
    SAY("33", "warning: ", format);
}

int console_error(const char *format, ...)
{
    SAY("1;31", "error: ", format);
    return 1;
}

int console_fail(struct error *err)
{
    console_error("%s", err->message);
    error_release(err);
    return 1;
}

static size_t cell_width(const json *cell)
{
    return utf8_count(slice_of(json_str(cell, NULL)));
}

void console_table(const json *rows)
{
    VEC(size_t) widths = {0};
    struct buf out = {0};

    JSON_EACH (row, rows) {
        size_t column = 0;

        JSON_EACH (cell, row) {
            size_t *width = column < widths.len ? &widths.at[column] : VEC_PUSH(widths);

            *width = MAX_OF(*width, cell_width(cell));
            column++;
        }
    }
    JSON_EACH (row, rows) {
        size_t column = 0;

        JSON_EACH (cell, row) {
            buf_add_str(&out, json_str(cell, NULL));
            if (json_next(cell) && column < widths.len)
                buf_add_repeat(&out, ' ', widths.at[column++] - cell_width(cell) + 2);
        }
        while (slice_ends(buf_slice(&out), " "))
            buf_set_len(&out, out.len - 1);
        buf_add_char(&out, '\n');
    }
    console_write(buf_slice(&out));
    buf_release(&out);
    free(widths.at);
}

static void restore_echo_and_die(int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &before_secret);
    signal(number, SIG_DFL);
    raise(number);
}

char *console_ask(const char *question, bool secret)
{
    bool hide = secret && tcgetattr(STDIN_FILENO, &before_secret) == 0;
    struct sigaction old;
    struct buf shown = {0};
    char *line = NULL;
    size_t cap = 0;

    if (hide) {
        struct termios quiet = before_secret;

        quiet.c_lflag = (quiet.c_lflag & ~ECHO) | ECHONL;
        sigaction(SIGINT, &(struct sigaction){.sa_handler = restore_echo_and_die}, &old);
        tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
    }
    text_for_terminal(&shown, slice_of(question));
    buf_add_str(&shown, str_ends(question, " ") ? "" : " ");
    console_flush(NULL);
    fd_write_all(STDERR_FILENO, buf_slice(&shown));
    ssize_t len = getline(&line, &cap, stdin);
    if (hide) {
        tcsetattr(STDIN_FILENO, TCSANOW, &before_secret);
        sigaction(SIGINT, &old, NULL);
    }
    if (len < 0 || !isatty(STDIN_FILENO))
        fd_write_all(STDERR_FILENO, slice_of("\n"));

    char *answer = len < 0 ? NULL : slice_dup(slice_trim(slice_skip_bom(slice_of(line))));
    buf_release(&shown);
    free(line);
    return answer;
}

bool console_confirm(const char *question)
{
    char *prompt = xasprintf("%s [y/N] ", question), *answer = console_ask(prompt, false);
    bool yes = answer && (strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0);

    free(answer);
    free(prompt);
    return yes;
}
