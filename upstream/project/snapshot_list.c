#include "project/snapshot_list.h"

#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "project/git_index.h"

enum { MAX_READ_BYTES = 64 << 20, FIXED_BYTES = 1 + 2 + 4 + GIT_OID_RAWSZ, LOCAL_BYTES = 8 + 1 };

/* File times come from a clock that ticks every few milliseconds, or every two seconds. */
static bool is_settled(struct timespec changed)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec - changed.tv_sec) * 1000 + (now.tv_nsec - changed.tv_nsec) / 1000000 >
           (changed.tv_nsec ? 50 : 2000);
}

struct item item_of(const struct stat *info)
{
    struct item item = {.stamp = stat_stamp(info),
                        .size = (uint32_t)MIN_OF(info->st_size, (off_t)UINT32_MAX),
                        .mode = info->st_mode & 07777,
                        .kind = S_ISLNK(info->st_mode) ? ITEM_LINK : ITEM_FILE,
                        .settled = is_settled(stat_changed(info))};

    if (S_ISDIR(info->st_mode))
        return (struct item){.mode = item.mode, .kind = ITEM_FOLDER};
    if (S_ISLNK(info->st_mode))
        item.mode = 0;
    else if (!S_ISREG(info->st_mode))
        item_skip(&item);
    return item;
}

struct item item_at(const char *path)
{
    struct stat info;

    if (lstat(path, &info) == 0)
        return item_of(&info);
    return (struct item){.kind = errno == ENOENT || errno == ENOTDIR ? ITEM_ABSENT : ITEM_SKIPPED};
}

void item_skip(struct item *item)
{
    *item = (struct item){item->path, item->stamp, .size = item->size, .kind = ITEM_SKIPPED};
    memcpy(item->id.id, &item->stamp, sizeof(item->stamp));
}

int item_read(struct buf *out, const struct item *item, const char *path, struct error *err)
{
    ssize_t len;

    buf_set_len(out, 0);
    if (item->kind == ITEM_FILE)
        return file_read(out, path, MAX_READ_BYTES, err);
    len = readlink(path, buf_reserve(out, PATH_MAX), PATH_MAX);
    if (len < 0)
        return error_errno(err, "cannot read %s", path);
    buf_set_len(out, (size_t)len);
    return 0;
}

bool item_has_content(const struct item *item)
{
    return item->kind == ITEM_FILE || item->kind == ITEM_LINK;
}

bool item_equal(const struct item *a, const struct item *b)
{
    return a->kind == b->kind && a->mode == b->mode && git_oid_equal(&a->id, &b->id);
}

struct item *items_add(struct items *items, struct item item, const char *path)
{
    struct item *added = VEC_PUSH(items->list);

    *added = item;
    added->path = xstrdup(path);
    return added;
}

void items_take(struct items *items, struct items *more)
{
    if (!items->list.at) {
        *items = *more;
    } else {
        VEC_EACH (item, more->list)
            *VEC_PUSH(items->list) = *item;
        free(more->list.at);
    }
    *more = (struct items){0};
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const struct item *)a)->path, ((const struct item *)b)->path);
}

void items_sort(struct items *items)
{
    if (items->list.len)
        qsort(items->list.at, items->list.len, sizeof(struct item), compare_items);
}

struct item *items_find(const struct items *items, const char *path)
{
    struct item key = {(char *)path};

    if (!items->list.len)
        return NULL;
    return bsearch(&key, items->list.at, items->list.len, sizeof(key), compare_items);
}

bool items_cover(const struct items *items, const char *path)
{
    char *above = xstrdup(path), *slash;
    bool covered = items_find(items, "") || items_find(items, above);

    while (!covered && (slash = strrchr(above, '/'))) {
        *slash = '\0';
        covered = items_find(items, above);
    }
    free(above);
    return covered;
}

void items_release(struct items *items)
{
    VEC_EACH (item, items->list)
        free(item->path);
    free(items->list.at);
    *items = (struct items){0};
}

static char *put_number(char *at, uint64_t number, size_t len)
{
    for (size_t i = 0; i < len; i++)
        at[i] = (char)(number >> 8 * i);
    return at + len;
}

static uint64_t get_number(const char *at, size_t len)
{
    uint64_t number = 0;

    while (len--)
        number = number << 8 | (unsigned char)at[len];
    return number;
}

void item_encode(struct buf *out, const struct item *item, bool local)
{
    char fixed[FIXED_BYTES + LOCAL_BYTES], *at = fixed;

    at = put_number(at, item->kind, 1);
    at = put_number(at, item->mode, 2);
    at = put_number(at, item->size, 4);
    memcpy(at, item->id.id, GIT_OID_RAWSZ);
    put_number(put_number(at + GIT_OID_RAWSZ, item->stamp, 8), item->owned, 1);
    buf_add(out, fixed, FIXED_BYTES + (local ? LOCAL_BYTES : 0));
    buf_add(out, item->path, strlen(item->path) + 1);
}

bool items_decode(struct items *out, struct slice bytes, bool local)
{
    size_t fixed = FIXED_BYTES + (local ? LOCAL_BYTES : 0);

    while (bytes.len > fixed && memchr(bytes.data + fixed, 0, bytes.len - fixed)) {
        const char *at = bytes.data;
        struct item item = {.kind = get_number(at, 1),
                            .mode = get_number(at + 1, 2),
                            .size = get_number(at + 3, 4),
                            .stamp = local ? get_number(at + FIXED_BYTES, 8) : 0,
                            .owned = local && at[FIXED_BYTES + 8],
                            .hashed = true};

        memcpy(item.id.id, at + 7, GIT_OID_RAWSZ);
        items_add(out, item, at + fixed);
        bytes = slice_part(bytes, fixed + strlen(at + fixed) + 1, bytes.len);
    }
    return !bytes.len;
}
