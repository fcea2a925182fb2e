#include "tui/compose/complete.h"

#include <ctype.h>

#include "tui/compose/composer.h"
#include "tui/edit/filter.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/view/widgets.h"

enum { MAX_ROWS = 10, MAX_WORD_BYTES = 256, NAME_WIDTH = 26 };

static struct {
    char *word;  /* from the "/" or "@" up to the caret; NULL if there is none */
    size_t from; /* where it starts in the draft */
    char *asked; /* the word that the files on offer, or on their way, are for */
    json *items; /* {label, detail?, key?, needsArguments?} */
    int selected, top;
    bool dismissed, had_commands;
    bool takes_first; /* Tab came before the files did */
} offer;

static void set_items(json *items)
{
    slot_set(&offer.items, items);
    offer.selected = offer.top = 0;
}

static int command_rank(const json *command, const char *query)
{
    const char *name = json_str_or(command, "name", "");
    int rank = str_is(name, query) ? 0 : str_starts(name, query) ? 2 : 5;
    size_t order;

    JSON_EACH (alias, json_get(command, "aliases"))
        rank = MIN_OF(rank, json_is(alias, NULL, query)                ? 1
                            : str_starts(json_str(alias, NULL), query) ? 3
                                                                       : 5);
    return rank == 5 && filter_rank(&order, &name, 1, query) ? 4 : rank;
}

static void offer_commands(const char *query)
{
    json *commands = slash_commands(), *items = json_array();

    for (int rank = 0; rank < 5; rank++) {
        JSON_EACH (command, commands) {
            const char *usage = json_str(command, "usage");

            if (command_rank(command, query) != rank)
                continue;
            char *label = xasprintf("/%s", json_str(command, "name"));

            json_append(items,
                        json_build("{label:s, detail:c, key:c, needsArguments:b}", label,
                                   json_get(command, "description"), json_get(command, "key"),
                                   usage && (*usage != '[' || json_is(command, "kind", "prompt")) &&
                                       rank > 1));
            free(label);
        }
    }
    set_items(items);
    json_free(commands);
}

static void accept_item(const json *item)
{
    const char *label = json_str(item, "label");
    bool quoted = strchr(label, ' '), is_folder = str_ends(label, "/") && !quoted;
    char *text = *offer.word == '/' ? xasprintf("%s ", label)
                 : quoted           ? xasprintf("@\"%s\" ", label)
                                    : xasprintf("@%s%s", label, is_folder ? "" : " ");

    editor_replace(composer_editor(), offer.from, offer.from + strlen(offer.word), slice_of(text));
    free(text);
}

static void ask_for_files(void);

static void have_files(void *owner, struct api_result *result)
{
    json *items = json_array();

    (void)owner;
    JSON_EACH (agent, app.agents)
        if (!json_is(agent, "mode", "primary") && !json_bool(agent, "hidden", false) &&
            str_starts(json_str(agent, "name"), offer.asked + 1))
            json_append(items, json_build("{label:c, detail:'agent'}", json_get(agent, "name")));
    JSON_EACH (path, result->error ? NULL : result->body)
        json_append(items, json_build("{label:s}", json_str_or(path, NULL, "")));
    set_items(items);
    if (!str_is(offer.asked, offer.word)) {
        ask_for_files();
    } else if (offer.takes_first && json_first(items)) {
        accept_item(json_first(items));
        complete_update();
    }
}

/* One search at a time: keys typed meanwhile make one more, not one each. */
static void ask_for_files(void)
{
    if (fetch_waits(&offer))
        return;
    str_set(&offer.asked, offer.word);
    REQUEST_OR_FAIL(&offer, have_files, NULL, "GET /find/file?limit=30&directory=%s&query=%s",
                    sync_folder(), offer.word + 1);
}

static char *word_at_caret(size_t *from)
{
    const char *text = editor_text(composer_editor());
    size_t caret = editor_caret(composer_editor()), at = caret;

    while (at && caret - at < MAX_WORD_BYTES && !isspace((unsigned char)text[at - 1]))
        at--;
    *from = at;
    if (at == caret || caret - at == MAX_WORD_BYTES)
        return NULL;
    bool is_command = !at && *text == '/' && !text[caret];
    bool is_mention = text[at] == '@' && *text != '!' && !memchr(text + at, ':', caret - at);

    return is_command || is_mention ? xstrndup(text + at, caret - at) : NULL;
}

void complete_update(void)
{
    size_t from;
    char *word = word_at_caret(&from);
    bool same_place = word && offer.word && from == offer.from && *word == *offer.word;

    if (same_place && str_is(word, offer.word) && offer.had_commands == (app.commands != NULL)) {
        free(word);
        return;
    }
    if (!same_place) {
        fetch_drop(&offer);
        set_items(NULL);
    }
    free(offer.word);
    offer.word = word;
    offer.from = from;
    offer.takes_first = false;
    offer.had_commands = app.commands != NULL;
    /* A recalled prompt is not being typed, and the arrows must go on through the history. */
    offer.dismissed = composer_is_recalled();
    if (word && *word == '/')
        offer_commands(word + 1);
    else if (word && !offer.dismissed)
        ask_for_files();
}

bool complete_key(struct key key)
{
    int count = (int)json_count(offer.items);
    bool selects = key_does(key, "prompt.autocomplete.select");
    bool completes = key_does(key, "prompt.autocomplete.complete");

    if (!offer.word || offer.dismissed)
        return false;
    if (fetch_waits(&offer) && (selects || completes))
        return offer.takes_first = completes;
    if (!count)
        return false;
    const json *item = list_item(offer.items, offer.selected);

    if (key_does(key, "prompt.autocomplete.prev")) {
        offer.selected = (offer.selected + count - 1) % count;
    } else if (key_does(key, "prompt.autocomplete.next")) {
        offer.selected = (offer.selected + 1) % count;
    } else if (key_does(key, "prompt.autocomplete.hide")) {
        offer.dismissed = true;
    } else if (selects && json_is(item, "label", offer.word + 1)) {
        return false; /* it is typed in full, so Enter sends */
    } else if (selects || completes) {
        accept_item(item);
        if (selects && *offer.word == '/' && !json_bool(item, "needsArguments", false))
            composer_submit();
    } else {
        return false;
    }
    return true;
}

void complete_draw(struct lines *out, int width, int max_rows)
{
    int rows = MIN_OF(max_rows, MAX_ROWS), index = 0;

    complete_update();
    if (offer.dismissed)
        return;
    offer.top = list_scroll(offer.top, offer.selected, rows);
    JSON_EACH (item, offer.items) {
        int at = index++;

        if (at < offer.top || at >= offer.top + rows)
            continue;
        struct line *row = list_row(out, at == offer.selected);

        filter_show(row, STYLE(ROLE_TEXT), json_str(item, "label"), offer.word + 1);
        line_str(row, STYLE(ROLE_TEXT), "  ");
        line_pad(row, STYLE(ROLE_TEXT), MIN_OF(width / 4, NAME_WIDTH));
        line_str(row, STYLE(ROLE_MUTED), json_str(item, "detail"));
        list_finish_row(row, json_str(item, "key"), width, at == offer.selected);
    }
}

void complete_release(void)
{
    fetch_drop(&offer);
    json_free(offer.items);
    free(offer.word);
    free(offer.asked);
    memset(&offer, 0, sizeof(offer));
}
