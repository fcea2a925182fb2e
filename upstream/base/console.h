/* Output of the command-line front ends. Text from outside cannot steer a terminal through these.
 */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* To stdout: unchanged in a pipe or file, made harmless on a terminal. */
void console_write(struct slice text);
void console_printf(const char *format, ...) PRINTF_LIKE(1, 2);
/* Indented, with a final newline. */
void console_json(const json *value);
/* Sends what is buffered. -1 if any write to stdout has failed. */
int console_flush(struct error *err);

/* One line on stderr: plain, dimmed on a terminal, or behind "warning: ". */
void console_say(const char *format, ...) PRINTF_LIKE(1, 2);
void console_note(const char *format, ...) PRINTF_LIKE(1, 2);
void console_warn(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints "error: ..." on stderr and returns the exit status 1. console_fail releases `err`. */
int console_error(const char *format, ...) PRINTF_LIKE(1, 2);
int console_fail(struct error *err);

/* Prints a list of rows, each a list of strings, in aligned columns. */
void console_table(const json *rows);
/* Asks on stderr and reads a trimmed line from stdin; NULL at its end. */
char *console_ask(const char *question, bool secret);
/* Asks a yes-or-no question; anything but yes is no. */
bool console_confirm(const char *question);
