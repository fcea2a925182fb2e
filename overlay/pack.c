#include "pack.h"

#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/archive.h"
#include "base/console.h"
#include "base/file.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"
#include "library.h"

enum { MAX_ENTRIES = 1000, MAX_PACK_BYTES = 16 << 20 };

/* Each is named by its path in the library. */
struct pack {
    VEC(struct archive_member) files;
    size_t bytes;
};

const struct flag pack_export_flags[] = {{"force", 'f', NULL, "Overwrite the file"}, {0}};

const struct flag pack_import_flags[] = {
    {"force", 'f', NULL, "Replace prompts of the same name without asking"},
    {"dry-run", 0, NULL, "Only show what would change"},
    {0},
};

/* Takes `file`. NULL if the pack has it already. */
static struct buf *add_file(struct pack *pack, char *file)
{
    VEC_EACH (member, pack->files) {
        if (str_is(member->name, file)) {
            free(file);
            return NULL;
        }
    }
    struct archive_member *member = VEC_PUSH(pack->files);

    member->name = file;
    return &member->bytes;
}

static int conclude(struct pack *pack, int rc, struct error *err)
{
    VEC_EACH (member, pack->files) {
        free(member->name);
        buf_release(&member->bytes);
    }
    free(pack->files.at);
    return rc < 0 ? console_fail(err) : 0;
}

/* Returns how many prompts it found: 0 or 1. A template brings the user's prompts that it names. */
static int export_one(struct pack *pack, enum prompt_kind kind, const char *name, bool only_own,
                      struct error *err)
{
    struct prompt prompt;
    int rc = library_read(&prompt, kind, name, err) < 0 ? -1 : prompt.path || !only_own;
    struct buf *bytes = rc > 0 ? add_file(pack, library_file(kind, name)) : NULL;
    json *pair = bytes && kind == PROMPT_TEMPLATE ? library_template(name, err) : NULL;

    if (rc < 0 && err->kind == ERROR_NOT_FOUND) {
        error_release(err);
        rc = 0;
    }
    if (bytes)
        buf_printf(bytes, "%s\n", buf_str(&prompt.text));
    for (enum prompt_kind part = PROMPT_SYSTEM; pair && part <= PROMPT_TONE && !err->message;
         part++)
        export_one(pack, part, json_str_or(pair, library_key(part), ""), true, err);
    json_free(pair);
    prompt_release(&prompt);
    return err->message ? -1 : rc;
}

/* `word` is a name of any kind, or KIND/NAME. */
static int export_named(struct pack *pack, const char *word, struct error *err)
{
    int found = 0;

    for (enum prompt_kind kind = 0; kind < PROMPT_KINDS && !err->message; kind++) {
        const char *name = strchr(word, '/') ? path_within(library_key(kind), word) : word;

        found += name ? export_one(pack, kind, name, false, err) : 0;
    }
    if (!found && !err->message)
        error_fill(err, ERROR_NOT_FOUND, "no prompt is named \"%s\"; `prompt list` shows them",
                   word);
    return err->message ? -1 : 0;
}

static int export_own(struct pack *pack, struct error *err)
{
    for (enum prompt_kind kind = 0; kind < PROMPT_KINDS && !err->message; kind++) {
        struct strv names = {0};

        library_names(&names, kind, err);
        for (size_t i = 0; i < names.len && !err->message; i++)
            export_one(pack, kind, names.at[i], true, err);
        strv_release(&names);
    }
    if (!pack->files.len && !err->message)
        error_fill(err, ERROR_NOT_FOUND,
                   "you have no prompts of your own; name the ones to export");
    return err->message ? -1 : 0;
}

int pack_export(const struct args *args)
{
    const char *path = args->words.at[0];
    struct pack pack = {0};
    struct error err = {0};

    if (strcasecmp(path_extension(path), ".zip") != 0)
        return console_error("the file to write comes first, and its name ends in .zip");
    if (file_exists(path) && !json_bool(args->flags, "force", false))
        return console_error("%s exists; --force overwrites it", path);
    int rc = args->words.len == 1 ? export_own(&pack, &err) : 0;

    for (size_t i = 1; i < args->words.len && rc == 0; i++)
        rc = export_named(&pack, args->words.at[i], &err);
    if (rc == 0)
        rc = archive_write_zip(path, pack.files.at, pack.files.len, &err);
    for (size_t i = 0; rc == 0 && i < pack.files.len; i++)
        console_printf("%s\n", pack.files.at[i].name);
    return conclude(&pack, rc, &err);
}

static int read_entry(struct pack *pack, struct archive *archive, const struct archive_entry *entry,
                      struct error *err)
{
    enum prompt_kind kind;
    char *name = entry->is_file ? library_identify(entry->name, &kind) : NULL;
    struct buf *bytes = name ? add_file(pack, library_file(kind, name)) : NULL;
    ssize_t len;

    free(name);
    if (!bytes) {
        if (!str_ends(entry->name, "/") && !str_starts(entry->name, "__MACOSX/"))
            console_note("skipped %s", entry->name);
        return 0;
    }
    if (entry->size > PROMPT_MAX_BYTES || (pack->bytes += entry->size) > MAX_PACK_BYTES)
        return error_set(err, "%s is past the limit of %d bytes a prompt or %d a pack", entry->name,
                         PROMPT_MAX_BYTES, MAX_PACK_BYTES);
    while ((len = archive_read(archive, buf_reserve(bytes, BUFSIZ), BUFSIZ, err)) > 0)
        buf_set_len(bytes, bytes->len + (size_t)len);
    if (len == 0 && library_check(kind, buf_slice(bytes), err) < 0)
        return error_prefix(err, "%s", entry->name);
    return (int)len;
}

static int read_pack(struct pack *pack, const char *path, struct error *err)
{
    struct archive *archive = archive_open(path, err);
    struct archive_entry entry;
    int rc = archive ? 0 : -1;

    for (int count = 0; rc == 0 && (rc = archive_next(archive, &entry, err)) > 0; count++)
        rc = count < MAX_ENTRIES ? read_entry(pack, archive, &entry, err)
                                 : error_set(err, "%s has more than %d entries", path, MAX_ENTRIES);
    archive_close(archive);
    if (rc == 0 && !pack->files.len)
        rc = error_set(err, "%s holds nothing in core/, tone/ or templates/", path);
    return rc < 0 ? error_prefix(err, "nothing was imported") : 0;
}

static bool may_replace(const char *file, const struct prompt *old, const json *flags)
{
    if (json_bool(flags, "force", false))
        return true;
    if (json_bool(flags, "dry-run", false) || !isatty(STDIN_FILENO))
        return false;
    char *question = xasprintf("Replace %s %s?", old->path ? "your" : "the program's own", file);
    bool yes = console_confirm(question);

    free(question);
    return yes;
}

/* A link is replaced, since a write through it could land outside the library. */
static int write_prompt(const char *path, struct slice bytes, struct error *err)
{
    struct stat info;

    if (lstat(path, &info) == 0 && S_ISLNK(info.st_mode) && unlink(path) < 0)
        return error_errno(err, "cannot replace %s", path);
    return file_replace(path, bytes, 0644, err);
}

/* Hiding a bundled prompt changes what sessions are sent, so that too counts as replacing. */
static int import_one(const struct archive_member *member, const json *flags, struct error *err)
{
    enum prompt_kind kind;
    char *name = library_identify(member->name, &kind), *folder = library_folder(kind);
    struct buf text = {0};
    struct prompt old;
    bool readable = library_read(&old, kind, name, NULL) == 0;
    char *path = old.path ? xstrdup(old.path) : path_join(folder, path_name(member->name));
    bool taken = readable || old.path || file_exists(path);

    prose_tidy(&text, buf_slice(&member->bytes));
    bool same = readable && slice_equal(buf_slice(&text), slice_trim(buf_slice(&old.text)));
    bool writes = !same && (!taken || may_replace(member->name, &old, flags));
    int rc = writes && !json_bool(flags, "dry-run", false)
                 ? write_prompt(path, buf_slice(&member->bytes), err)
                 : 0;

    if (rc == 0)
        console_printf("%-8s %s%s\n",
                       same      ? "same"
                       : !writes ? "keep"
                       : taken   ? "replace"
                                 : "add",
                       member->name,
                       same || writes ? "" : " (the pack's differs; --force takes it)");
    prompt_release(&old);
    buf_release(&text);
    free(path);
    free(folder);
    free(name);
    return rc;
}

int pack_import(const struct args *args)
{
    struct pack pack = {0};
    struct error err = {0};
    int rc = read_pack(&pack, args->words.at[0], &err);

    for (size_t i = 0; rc == 0 && i < pack.files.len; i++)
        rc = import_one(&pack.files.at[i], args->flags, &err);
    return conclude(&pack, rc, &err);
}
