/* What the files of the dashboard share. docs/api.md has the shapes of the state. */
#pragma once

#include "tui/dialog/layer.h"

enum item_kind { ITEM_PROJECT, ITEM_AGENT, ITEM_SLOT, ITEM_KINDS };

struct item {
    enum item_kind kind;
    const json *data; /* part of the state */
};

struct board {
    json *state; /* NULL until it has arrived */
    VEC(struct item) items;
    int selected;
};

extern struct board board;

/* Takes `state`. What has ended comes last in its section; the selection stays with its item. */
void board_set(json *state);
void board_release(void);
/* NULL if there are no items. */
const struct item *board_selected(void);
/* The project that an item is or belongs to, or NULL. */
const json *board_project_of(const struct item *item);
/* The name of that project, or else of the item's folder. */
NEVER_NULL const char *board_place_of(const struct item *item);

NEVER_NULL const char *item_id(const struct item *item);
bool item_has_ended(const struct item *item);
/* An agent's draft, unless it has been filed. */
const json *item_draft(const struct item *item);

/* How the state of an agent or slot is shown. */
struct standing {
    const char *state, *mark, *words;
    enum role role;
    bool needs_user;
};

NEVER_NULL const struct standing *item_standing(const struct item *item);

void view_draw(struct canvas *canvas);
/* The index of the item last drawn in that row, or -1. */
int view_item_at(int row);
/* Every key, for a sheet. */
void view_help(struct lines *out, const json *unused, int width);
void view_release(void);

void issues_open(const json *project);
void draft_open(const struct item *agent);
/* Shows an http address in the browser, or where there is none, on the screen. */
void link_open(const char *url);

/* Opens a session in a new tmux window or pane, a Windows Terminal tab, or else in place. `label`
 * names the window. */
void attach_session(const char *session_id, const char *label);
/* Runs a short program off the loop, and says so if it fails. Takes `argv` and `env`. */
void launch(struct strv *argv, struct strv *env);

/* Calls the user for what has come to need them since the last call, and plans reminders. */
void alerts_update(void);
void alerts_release(void);
