/* What models and web pages hand to the tools. Nothing here runs a command or changes a file. */
#include "base/text.h"
#include "fuzz.h"
#include "permission/command.h"
#include "permission/shell.h"
#include "tool/html.h"
#include "tool/patch.h"
#include "tool/replace.h"

static void check_splices(const struct textfile *file, const struct splices *splices)
{
    struct buf bytes = {0}, view = {0};
    size_t end = 0;

    VEC_EACH (splice, splices->list) {
        CHECK(splice->at >= end && splice->at + splice->len <= file->view.len);
        buf_add_slice(&view, slice_part(file->view, end, splice->at));
        buf_add_str(&view, splice->text);
        end = splice->at + splice->len;
    }
    buf_add_slice(&view, slice_part(file->view, end, file->view.len));
    CHECK(utf8_valid(buf_slice(&view)));
    /* A plain file is its own view, before and after. */
    if (textfile_splice(&bytes, file, splices, NULL) == 0 && !file->bom.len && !file->utf16 &&
        !file->cr_endings && slice_equal(file->body, file->view) && !strchr(buf_str(&view), '\r'))
        CHECK(slice_equal(slice_trim(buf_slice(&bytes)), slice_trim(buf_slice(&view))));
    buf_release(&bytes);
    buf_release(&view);
}

/* The patch, then the file. */
void fuzz_patch(struct slice input)
{
    char *text = fuzz_field(&input);
    struct patch patch = {0};
    struct textfile file = {0};

    if (utf8_valid(slice_of(text)) && patch_parse(&patch, slice_of(text), NULL) == 0 &&
        textfile_open(&file, input, NULL) == 0) {
        VEC_EACH (change, patch.files) {
            struct splices splices = {0};
            struct error err = {0};

            CHECK(change->path && *change->path);
            if (change->kind == PATCH_UPDATE &&
                patch_apply(&splices, change, file.view, true, &err) == 0)
                check_splices(&file, &splices);
            splices_release(&splices);
            error_release(&err);
        }
    }
    textfile_release(&file);
    patch_release(&patch);
    free(text);
}

static void check_untouched(const struct textfile *file, struct slice bytes)
{
    struct buf out = {0};

    CHECK(utf8_valid(file->view));
    if (textfile_splice(&out, file, &(struct splices){0}, NULL) == 0)
        CHECK(slice_equal(buf_slice(&out), bytes));
    buf_release(&out);
}

/* The old text, the new text, then the file. */
void fuzz_edit(struct slice input)
{
    char *old_text = fuzz_field(&input), *new_text = fuzz_field(&input);
    struct replacement replacement = {old_text, new_text, input.len % 2, true};
    struct textfile file = {0};
    struct splices splices = {0};
    struct error err = {0};
    bool loose;

    if (*old_text && utf8_valid(slice_of(old_text)) && utf8_valid(slice_of(new_text)) &&
        textfile_open(&file, input, NULL) == 0) {
        check_untouched(&file, input);
        if (replace_in_view(&splices, file.view, &replacement, &loose, &err) >= 0)
            check_splices(&file, &splices);
    }
    error_release(&err);
    splices_release(&splices);
    textfile_release(&file);
    free(old_text);
    free(new_text);
}

void fuzz_html(struct slice input)
{
    struct html_options options = {"https://example.test/a/b.html", input.len % 4 == 0};
    struct buf page = {0}, text = {0};

    web_decode(&page, input, "text/html");
    CHECK(utf8_valid(buf_slice(&page)));
    if (html_to_text(&text, buf_slice(&page), &options, NULL) == 0)
        CHECK(utf8_valid(buf_slice(&text)));
    buf_release(&page);
    buf_release(&text);
}

void fuzz_shell(struct slice input)
{
    char *line = slice_dup(input);
    struct shell_script script = {0};
    struct command_effects effects = {0};
    bool understood = shell_parse(&script, line);

    VEC_EACH (command, script.commands)
        CHECK(command->assignments <= command->words.len && command->after <= script.commands.len);
    command_examine(&effects, &(struct command_context){line, fuzz_folder(), fuzz_folder()});
    CHECK(effects.commands.len > 0);
    CHECK(!effects.read_only || (understood && !effects.written.len && !effects.unknown.len));
    command_effects_release(&effects);
    shell_script_release(&script);
    free(line);
}
