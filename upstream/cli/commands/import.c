#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/file.h"
#include "base/jsonc.h"
#include "base/text.h"

enum { FILE_MAX_BYTES = 512 << 20 };

static json *import_file(const char *path, struct error *err)
{
    struct buf text = {0};

    if (file_read(&text, path, FILE_MAX_BYTES, err) < 0) {
        buf_release(&text);
        return NULL;
    }
    json *exported = jsonc_parse(buf_slice(&text), err), *result = NULL;
    buf_release(&text);
    if (exported) {
        struct api_client *client = api_client_local(NULL);

        result = api_wait(client, err, exported, "POST /session/import");
        api_client_free(client);
    }
    if (!result)
        error_fill_prefix(err, "cannot import %s", path);
    return result;
}

static int run_import(const struct args *args)
{
    const char *path = args->words.at[0];
    struct error err = {0};

    if (str_starts(path, "http://") || str_starts(path, "https://"))
        return console_error("shared links are not supported; import a file that export wrote");
    json *result = import_file(path, &err);
    if (!result)
        return console_fail(&err);
    if (json_int(result, "droppedRules", 0))
        console_warn("the session's own permission rules were left out, but for those that deny");
    console_printf("Imported session: %s\n", json_str(result, "info.id"));
    json_free(result);
    return 0;
}

const struct command command_import = {
    .name = "import",
    .usage = "FILE",
    .summary = "Add an exported session to this project",
    .run = run_import,
    .min_words = 1,
    .max_words = 1,
};
