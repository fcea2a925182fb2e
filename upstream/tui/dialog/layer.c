#include "tui/dialog/layer.h"

#include "base/clock.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/term/keymap.h"

static VEC(struct layer) layers;

void layer_open(const struct layer_kind *kind, void *self)
{
    *VEC_PUSH(layers) = (struct layer){kind, self, clock_steady_ms()};
    app_paint_now();
}

void layer_close(void *self)
{
    for (size_t i = layers.len; i--;) {
        struct layer layer = layers.at[i];

        if (layer.self != self)
            continue;
        VEC_REMOVE(layers, i);
        fetch_drop(self);
        layer.kind->free(self);
        app_paint_now();
        return;
    }
}

const struct layer *layer_top(void)
{
    return layers.len ? &layers.at[layers.len - 1] : NULL;
}

const struct layer *layer_screen(void)
{
    for (size_t i = layers.len; i--;)
        if (layers.at[i].kind->placement == PLACE_SCREEN)
            return &layers.at[i];
    return NULL;
}

bool layer_pass_input(const struct input *input)
{
    if (!layers.len)
        return false;
    struct layer layer = *layer_top();

    if (layer.kind->input(layer.self, input) || input->kind != INPUT_KEY)
        return true;
    if (input->key.code == KEY_ESCAPE || key_does(input->key, "input_clear"))
        layer_close(layer.self);
    else if (layer.kind->placement == PLACE_DOCK && !key_is_text(input->key) &&
             !key_plain(input->key, KEY_TAB))
        slash_press(input->key); /* the conversation is in sight, so it can be scrolled or left */
    return true;
}

void layer_pass_event(const char *type, const json *properties)
{
    for (size_t i = 0; i < layers.len; i++)
        if (layers.at[i].kind->event)
            layers.at[i].kind->event(layers.at[i].self, type, properties);
}

void layer_close_all(void)
{
    while (layers.len)
        layer_close(layer_top()->self);
    free(layers.at);
    memset(&layers, 0, sizeof(layers));
}

void canvas_title(struct canvas *canvas, const char *title)
{
    struct line *row = lines_push(&canvas->rows), hint = {0};

    line_str(row, STYLE(ROLE_TEXT, ATTR_BOLD), title);
    line_str(&hint, STYLE(ROLE_MUTED), "esc");
    line_align_right(row, &hint, canvas->width);
    line_release(&hint);
}
