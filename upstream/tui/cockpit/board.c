#include "tui/cockpit/board.h"

#include "base/path.h"

struct board board;

static const char *const sections[] = {"projects", "agents", "slots"};

static const struct standing standings[] = {
    {"working", "●", "working", ROLE_SUCCESS},
    {"waiting", "◆", "waiting for you", ROLE_WARNING, true},
    {"permission", "▲", "needs permission", ROLE_ERROR, true},
    {"ended", "○", "ended", ROLE_MUTED},
    {"claiming", "●", "claiming", ROLE_INFO},
    {"preparing", "●", "preparing", ROLE_INFO},
    {"coding", "●", "coding", ROLE_SUCCESS},
    {"pushing", "●", "pushing", ROLE_INFO},
    {"reviewing", "●", "reviewing", ROLE_SUCCESS},
    {"reporting", "●", "reporting", ROLE_INFO},
    {"waiting_merge", "◆", "ready to merge", ROLE_WARNING, true},
    {"needs_person", "▲", "needs you", ROLE_ERROR, true},
    {"cleaning", "●", "cleaning up", ROLE_INFO},
    {"done", "✓", "merged", ROLE_MUTED},
    {"closed", "○", "closed", ROLE_MUTED},
    {"kept", "○", "worktree kept", ROLE_WARNING},
    {NULL, "?", "unknown", ROLE_MUTED},
};

const struct standing *item_standing(const struct item *item)
{
    const struct standing *row = standings;

    while (row->state && !json_is(item->data, "state", row->state))
        row++;
    return row;
}

const char *item_id(const struct item *item)
{
    return json_str_or(item->data, item->kind == ITEM_AGENT ? "sessionID" : "id", "");
}

const json *item_draft(const struct item *item)
{
    return json_at(item->data, "draft.issue") ? NULL : json_get(item->data, "draft");
}

bool item_has_ended(const struct item *item)
{
    static const char *const ends[] = {"ended", "done", "closed", "kept", NULL};

    return str_among(json_str(item->data, "state"), ends);
}

const struct item *board_selected(void)
{
    return board.items.len ? &board.items.at[board.selected] : NULL;
}

static void add_items(const json *state, enum item_kind kind, bool ended)
{
    JSON_EACH (data, json_get(state, sections[kind]))
        if (item_has_ended(&(struct item){kind, data}) == ended)
            *VEC_PUSH(board.items) = (struct item){kind, data};
}

void board_set(json *state)
{
    struct item before = board.items.len ? *board_selected() : (struct item){ITEM_KINDS};

    board.items.len = 0;
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        add_items(state, kind, false);
        add_items(state, kind, true);
    }
    VEC_EACH (item, board.items)
        if (item->kind == before.kind && str_is(item_id(item), item_id(&before)))
            board.selected = (int)(item - board.items.at);
    board.selected = MAX_OF(MIN_OF(board.selected, (int)board.items.len - 1), 0);
    slot_set(&board.state, state);
}

void board_release(void)
{
    json_free(board.state);
    free(board.items.at);
    board = (struct board){0};
}

const json *board_project_of(const struct item *item)
{
    const char *id = json_str(item->data, item->kind == ITEM_PROJECT ? "id" : "project");

    JSON_EACH (project, json_get(board.state, "projects"))
        if (id && json_is(project, "id", id))
            return project;
    return NULL;
}

const char *board_place_of(const struct item *item)
{
    return json_str_or(board_project_of(item), "name",
                       path_name(json_str_or(item->data, "directory", "")));
}
