#include "project/git_index.h"

#include <strings.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

enum {
    MAX_INDEX_BYTES = 256 << 20,
    MAX_ATTRIBUTES_BYTES = 1 << 20,
    HEADER_BYTES = 12,
    ID_BYTES = 20,
    /* Offsets in an entry. */
    AT_CTIME = 0,
    AT_MTIME = 8,
    AT_INODE = 20,
    AT_MODE = 24,
    AT_SIZE = 36,
    AT_ID = 40,
    AT_FLAGS = 60,
    FIXED_BYTES = 62,
    /* In the first byte of the flags, and of the extended ones. */
    FLAG_EXTENDED = 0x40,
    FLAG_STAGE = 0x30,
    FLAG_SKIP_WORKTREE = 0x40,
    FLAG_INTENT_TO_ADD = 0x20,
};

struct reader {
    struct slice bytes;
    uint32_t version, left;
    size_t at;
    const unsigned char *entry;
    struct buf path;
};

static uint32_t word_at(const void *bytes, size_t at)
{
    const unsigned char *word = (const unsigned char *)bytes + at;

    return (uint32_t)word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3];
}

/* The index keeps 32 bits of each. */
static uint64_t stamp_of(const uint32_t fields[6])
{
    return hash_bytes((struct slice){(const char *)fields, 6 * sizeof(*fields)}) | 1;
}

uint64_t stat_stamp(const struct stat *info)
{
    return stamp_of((uint32_t[]){info->st_ctim.tv_sec, info->st_ctim.tv_nsec, info->st_mtim.tv_sec,
                                 info->st_mtim.tv_nsec, info->st_ino, info->st_size});
}

struct timespec stat_changed(const struct stat *info)
{
    return info->st_ctim;
}

static uint64_t entry_stamp(const unsigned char *entry, struct timespec written)
{
    uint32_t fields[] = {word_at(entry, AT_CTIME), word_at(entry, AT_CTIME + 4),
                         word_at(entry, AT_MTIME), word_at(entry, AT_MTIME + 4),
                         word_at(entry, AT_INODE), word_at(entry, AT_SIZE)};

    /* A file as new as the index may have changed again within the same tick of the clock. */
    if (fields[2] > written.tv_sec || (fields[2] == written.tv_sec && fields[3] >= written.tv_nsec))
        return 0;
    return stamp_of(fields);
}

static bool reader_start(struct reader *reader)
{
    if (reader->bytes.len < HEADER_BYTES || !slice_starts(reader->bytes, "DIRC"))
        return false;
    reader->version = word_at(reader->bytes.data, 4);
    reader->left = word_at(reader->bytes.data, 8);
    reader->at = HEADER_BYTES;
    buf_set_len(&reader->path, 0);
    return reader->version >= 2 && reader->version <= 4;
}

/* Version 4 says how many bytes to drop from the previous path. */
static size_t read_dropped(const unsigned char *bytes, size_t *at)
{
    size_t dropped = bytes[*at] & 0x7F;

    while (bytes[(*at)++] & 0x80)
        dropped = (dropped + 1) << 7 | (bytes[*at] & 0x7F);
    return dropped;
}

/* The NUL that follows the bytes stops every scan. */
static bool reader_next(struct reader *reader)
{
    const unsigned char *bytes = (const unsigned char *)reader->bytes.data;
    size_t at = reader->at + FIXED_BYTES, dropped = reader->path.len, len;

    if (!reader->left || at + 2 >= reader->bytes.len)
        return false;
    reader->entry = bytes + reader->at;
    at += reader->entry[AT_FLAGS] & FLAG_EXTENDED ? 2 : 0;
    if (reader->version == 4)
        dropped = read_dropped(bytes, &at);
    if (dropped > reader->path.len || at >= reader->bytes.len)
        return false;
    len = strlen((const char *)bytes + at);
    buf_set_len(&reader->path, reader->path.len - dropped);
    buf_add(&reader->path, bytes + at, len);
    at += len + 1;
    reader->at = reader->version == 4 ? at : reader->at + (at - reader->at + 7) / 8 * 8;
    reader->left--;
    return true;
}

struct level {
    size_t path_len;
    long subtrees; /* still to come */
};

/* git caches the tree of each folder with no staged change, as "NAME\0ENTRIES SUBTREES\nID" in
 * depth-first order. Such a folder holds only what has been committed. */
static void add_settled_folders(struct map *settled, struct slice trees)
{
    VEC(struct level) levels = {0};
    struct buf path = {0};
    struct slice name, counts;

    while (slice_split(&trees, '\0', &name) && slice_split(&trees, '\n', &counts)) {
        const char *space = slice_find(counts, slice_of(" "));

        while (levels.len && levels.at[levels.len - 1].subtrees-- <= 0)
            levels.len--;
        buf_set_len(&path, levels.len ? levels.at[levels.len - 1].path_len : 0);
        buf_printf(&path, "%.*s%s", SLICE_ARGS(name), name.len ? "/" : "");
        if (!slice_starts(counts, "-")) {
            map_put(settled, buf_str(&path), settled);
            trees = slice_part(trees, ID_BYTES, trees.len);
        }
        *VEC_PUSH(levels) = (struct level){path.len, space ? strtol(space, NULL, 10) : 0};
    }
    free(levels.at);
    buf_release(&path);
}

/* Passes over the entries to the extensions. False if the index cannot be used. */
static bool read_extensions(struct reader *reader, struct map *settled)
{
    struct slice rest;

    if (!reader_start(reader))
        return false;
    while (reader_next(reader))
        continue;
    rest = slice_part(reader->bytes, reader->at, reader->bytes.len);
    while (!reader->left && rest.len >= 8 + ID_BYTES) {
        size_t end = 8 + (size_t)word_at(rest.data, 4);

        if (slice_starts(rest, "link"))
            return false;
        if (slice_starts(rest, "TREE"))
            add_settled_folders(settled, slice_part(rest, 8, end));
        rest = slice_part(rest, end, rest.len);
    }
    return !reader->left && rest.len == ID_BYTES;
}

static bool is_checked_out(const unsigned char *entry)
{
    mode_t mode = word_at(entry, AT_MODE);
    unsigned extended = entry[AT_FLAGS] & FLAG_EXTENDED ? entry[FIXED_BYTES] : 0;

    return (S_ISREG(mode) || S_ISLNK(mode)) && !(entry[AT_FLAGS] & FLAG_STAGE) &&
           !(extended & (FLAG_SKIP_WORKTREE | FLAG_INTENT_TO_ADD));
}

static bool in_settled_folder(const struct map *settled, struct buf *path)
{
    char *name = path->data + (path_name(path->data) - path->data), first = *name;
    bool found;

    *name = '\0';
    found = map_get(settled, path->data);
    *name = first;
    return found;
}

void git_index_each(const struct repo *repo, void (*fn)(void *arg, const struct indexed *file),
                    void *arg)
{
    char *path = path_join(repo->git_dir, "index");
    char *format = repo_config_get(repo, "extensions.objectformat");
    struct buf bytes = {0};
    struct map settled = {0};
    struct reader reader = {0};
    struct stat info;

    if ((!format || str_is(format, "sha1")) && stat(path, &info) == 0 &&
        file_read(&bytes, path, MAX_INDEX_BYTES, NULL) == 0)
        reader.bytes = buf_slice(&bytes);
    if (reader.bytes.len && read_extensions(&reader, &settled) && reader_start(&reader))
        while (reader_next(&reader))
            if (reader.path.len && is_checked_out(reader.entry))
                fn(arg, &(struct indexed){reader.path.data, reader.entry + AT_ID,
                                          entry_stamp(reader.entry, info.st_mtim),
                                          map_get(&settled, "") ||
                                              in_settled_folder(&settled, &reader.path)});
    map_release(&settled, NULL);
    buf_release(&reader.path);
    buf_release(&bytes);
    free(format);
    free(path);
}

/* Erring towards yes costs only the time to hash the files once. */
bool git_attributes_convert(const char *path)
{
    static const char *const words[] = {"text", "eol", "crlf", "filter", "ident", "encoding"};
    struct buf text = {0};
    bool converts = file_read(&text, path, MAX_ATTRIBUTES_BYTES, NULL) < 0 && file_exists(path);

    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        converts |= slice_find(buf_slice(&text), slice_of(words[i])) != NULL;
    buf_release(&text);
    return converts;
}

static bool converts_below(const char *folder, const char *name)
{
    char *path = path_resolve(folder, name);
    bool converts = git_attributes_convert(path);

    free(path);
    return converts;
}

struct conversion {
    const struct repo *repo;
    bool autocrlf, attributes;
};

static void see_setting(void *arg, const char *key, const char *value)
{
    struct conversion *conversion = arg;

    if (str_is(key, "core.autocrlf"))
        conversion->autocrlf = !value || strcasecmp(value, "false") != 0;
    /* Git LFS sets its filter up for all repositories, and never keeps a file's size. */
    else if (str_starts(key, "filter.") && !str_starts(key, "filter.lfs."))
        conversion->attributes = true;
    else if (str_is(key, "core.attributesfile") && value)
        conversion->attributes |= converts_below(conversion->repo->root, value);
}

/* A filter of the repository's own may have cleaned files before its attribute was removed. */
static void see_own_setting(void *arg, const char *key, const char *value)
{
    (void)value;
    ((struct conversion *)arg)->attributes |= str_starts(key, "filter.");
}

bool git_may_convert(const struct repo *repo)
{
    const char *config_home = env_get("XDG_CONFIG_HOME");
    struct conversion conversion = {repo};

    repo_config_each(repo, false, see_setting, &conversion);
    repo_config_each(repo, true, see_own_setting, &conversion);
    return conversion.autocrlf || conversion.attributes ||
           converts_below(repo->common_dir, "info/attributes") ||
           converts_below(config_home ? config_home : path_home(),
                          config_home ? "git/attributes" : ".config/git/attributes") ||
           git_attributes_convert("/etc/gitattributes");
}
