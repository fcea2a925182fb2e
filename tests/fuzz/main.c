/* One libFuzzer program for all targets; $FUZZ_TARGET picks one. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

static const struct {
    const char *name;
    fuzz_fn *run;
} targets[] = {
    {"anthropic", fuzz_anthropic},
    {"archive", fuzz_archive},
    {"chat", fuzz_chat},
    {"edit", fuzz_edit},
    {"frontmatter", fuzz_frontmatter},
    {"gemini", fuzz_gemini},
    {"glob", fuzz_glob},
    {"html", fuzz_html},
    {"ignore", fuzz_ignore},
    {"index", fuzz_index},
    {"json", fuzz_json},
    {"jsonc", fuzz_jsonc},
    {"jsonrpc", fuzz_jsonrpc},
    {"keys", fuzz_keys},
    {"markdown", fuzz_markdown},
    {"outline", fuzz_outline},
    {"patch", fuzz_patch},
    {"responses", fuzz_responses},
    {"shell", fuzz_shell},
    {"sse", fuzz_sse},
    {"version", fuzz_version},
};

static char *folder;

void fuzz_fail(const char *file, int line, const char *claim)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, claim);
    abort();
}

char *fuzz_field(struct slice *rest)
{
    struct slice mark = slice_of("\n%%\n");
    const char *end = slice_find(*rest, mark);
    struct slice field = {rest->data, end ? (size_t)(end - rest->data) : rest->len};

    *rest = slice_part(*rest, field.len + mark.len, rest->len);
    return slice_dup(field);
}

size_t fuzz_step(struct slice input)
{
    return 1 + input.len % 13;
}

bool fuzz_piece(struct slice *rest, size_t step, struct slice *piece)
{
    size_t len = MIN_OF(step, rest->len);

    free((char *)piece->data);
    *piece = (struct slice){len ? memcpy(xmalloc(len), rest->data, len) : NULL, len};
    *rest = slice_part(*rest, len, rest->len);
    return len > 0;
}

static void remove_folder(void)
{
    folder_remove(folder, NULL);
}

const char *fuzz_folder(void)
{
    char template[] = "/tmp/fuzz-XXXXXX";

    if (folder)
        return folder;
    CHECK(mkdtemp(template));
    folder = path_real(template);
    setenv("HOME", folder, 1);
    setenv("XDG_CONFIG_HOME", folder, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    atexit(remove_folder);
    return folder;
}

/* Not file_replace, which waits for the disk. */
const char *fuzz_file(const char *name, struct slice bytes)
{
    static char *path;

    free(path);
    path = path_join(fuzz_folder(), name);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    CHECK(fd >= 0 && fd_write_all(fd, bytes) == 0 && ftruncate(fd, (off_t)bytes.len) == 0);
    close(fd);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    static fuzz_fn *run;

    for (size_t i = 0; !run && i < ARRAY_LEN(targets); i++)
        if (str_is(targets[i].name, getenv("FUZZ_TARGET")))
            run = targets[i].run;
    CHECK(run && "FUZZ_TARGET names a target");
    run((struct slice){(const char *)data, len});
    return 0;
}
