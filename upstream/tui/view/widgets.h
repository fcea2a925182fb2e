/* Small pieces that several views draw, and numbers as people read them. */
#pragma once

#include "base/json.h"
#include "tui/term/input.h"
#include "tui/text/line.h"

struct brief {
    char text[32];
};

/* "840", "12.4k", "1.2M" */
struct brief brief_count(int64_t count);
/* "0.4s", "38s", "2m 05s" */
struct brief brief_duration(int64_t ms);
struct brief brief_cost(double dollars);
/* "14:05" for today, else "Jan 2", with the year if that is another. */
struct brief brief_time(int64_t unix_ms);
/* A folder with "~" for the agent's home. */
NEVER_NULL char *brief_folder(const char *path);
/* A session's title, without the stand-in's timestamp. */
NEVER_NULL const char *brief_title(const json *session);
/* The role for a tone of api/ui.h. */
enum role tone_role(const char *tone, enum role otherwise);

/* Appends wrapped text, indented by `indent`. */
void put_text(struct lines *out, struct style style, const char *text, int width, int indent);
/* Appends a bold row, after a blank one unless it is the first. */
void put_heading(struct lines *out, const char *text);
/* Appends "key meaning" pairs from a NULL-terminated list, leaving out what does not fit. */
void put_hints(struct line *line, int width, const char *const *pairs);
#define HINTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A bar of `width` cells, filled to `share`. */
void put_meter(struct line *line, enum role role, double share, int width);
void put_todos(struct lines *out, const json *todos, int width);
/* Moves `rows` to the end of `out`, each behind `prefix`. */
void put_behind(struct lines *out, struct lines *rows, struct style style, const char *prefix);
/* A row of choices, wrapped if need be, with a mark at the chosen one. */
void put_buttons(struct lines *out, const char *const *labels, int chosen, int width);
/* Moves among them for an arrow or Tab. */
bool buttons_key(struct key key, int *chosen, int count);

const json *list_item(const json *list, int index);
/* The first row to show so that `selected` is among `rows`. */
int list_scroll(int top, int selected, int rows);
/* Moves a selection for a key or the wheel; false if the input is neither. */
bool list_move(const struct input *input, int *selected, int count, int page);
/* Starts a row, with a mark if it is selected; and ends it with `right`, which may be NULL. */
NEVER_NULL struct line *list_row(struct lines *out, bool selected);
void list_finish_row(struct line *row, const char *right, int width, bool selected);

/* Copies, and tells the user how that went. */
void copy_text(struct slice text);
