#include "tui/dialog/field.h"

#include "tui/dialog/layer.h"
#include "tui/edit/editor.h"
#include "tui/view/widgets.h"

struct field {
    char *title;
    struct editor *editor;
    void (*done)(const char *text, const json *context);
    json *context;
};

static void field_draw(void *self, struct canvas *canvas)
{
    struct field *field = self;
    struct editor_view view = {canvas->width, 1};

    canvas_title(canvas, field->title);
    lines_push(&canvas->rows);
    canvas->caret_row = (int)canvas->rows.len;
    editor_layout(field->editor, &canvas->rows, &view);
    canvas->caret_column = view.caret_column;
    lines_push(&canvas->rows);
    put_hints(lines_push(&canvas->rows), canvas->width, HINTS("enter", "confirm"));
}

static bool field_input(void *self, const struct input *input)
{
    struct field *field = self, kept = *field;

    if (input->kind == INPUT_PASTE)
        editor_insert(field->editor, slice_trim(input->text));
    if (input->kind != INPUT_KEY)
        return true;
    if (!key_plain(input->key, KEY_ENTER))
        return editor_key(field->editor, input->key);
    char *text = slice_dup(slice_trim(slice_of(editor_text(field->editor))));

    field->context = NULL;
    layer_close(field);
    if (*text)
        kept.done(text, kept.context);
    json_free(kept.context);
    free(text);
    return true;
}

static void field_free(void *self)
{
    struct field *field = self;

    editor_free(field->editor);
    json_free(field->context);
    free(field->title);
    free(field);
}

void field_open(const char *title, const char *value, bool masked,
                void (*done)(const char *text, const json *context), json *context)
{
    static const struct layer_kind kind = {PLACE_DIALOG, field_draw, field_input, field_free};
    struct field *field = xmalloc(sizeof(*field));

    *field = (struct field){xstrdup(title), editor_new(masked ? EDITOR_MASKED : EDITOR_ONE_LINE),
                            done, context};
    editor_set(field->editor, value);
    layer_open(&kind, field);
}
