#include "base/archive.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <unzip.h>
#include <zip.h>

#include "base/text.h"

enum { TAR_BLOCK = 512, MAX_NAME_BYTES = 1024, ZIP_UTF8_NAME = 1 << 11, ZIP_BY_UNIX = 3 << 8 | 20 };

struct tar_header {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], sum[8], type, link[100];
    char magic[6], version[2], owner_name[32], group_name[32], device[16], prefix[155], unused[12];
};

struct archive {
    char *path;
    unzFile zip;
    gzFile tar;
    char name[MAX_NAME_BYTES];
    uint64_t left, padding;
    bool started, zip_entry_open;
};

static int damaged(const struct archive *archive, struct error *err)
{
    return error_set_kind(err, ERROR_INVALID, "%s is damaged, or no zip or tar.gz file",
                          archive->path);
}

struct archive *archive_open(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char magic[2];

    if (fd < 0) {
        error_fill_errno(err, "cannot read %s", path);
        return NULL;
    }
    struct archive *archive = xcalloc(1, sizeof(*archive));
    bool has_magic = pread(fd, magic, sizeof(magic), 0) == sizeof(magic);

    archive->path = xstrdup(path);
    if (has_magic && memcmp(magic, "\x1f\x8b", 2) == 0)
        archive->tar = gzdopen(fd, "rb");
    else if (has_magic)
        archive->zip = unzOpen64(path);
    if (!archive->tar)
        close(fd);
    if (archive->tar || archive->zip)
        return archive;
    damaged(archive, err);
    archive_close(archive);
    return NULL;
}

void archive_close(struct archive *archive)
{
    if (!archive)
        return;
    if (archive->zip)
        unzClose(archive->zip);
    if (archive->tar)
        gzclose(archive->tar);
    free(archive->path);
    free(archive);
}

static uint64_t octal(const char *field, size_t len)
{
    char text[16] = {0};

    memcpy(text, field, len);
    return strtoull(text, NULL, 8);
}

static bool tar_header_is_whole(struct tar_header header)
{
    uint64_t wanted = octal(header.sum, sizeof(header.sum)), sum = 0;

    memset(header.sum, ' ', sizeof(header.sum));
    for (size_t i = 0; i < sizeof(header); i++)
        sum += ((const unsigned char *)&header)[i];
    return sum == wanted && !memchr(header.size, '-', sizeof(header.size));
}

/* The extensions for long names are not read: they show as entries that are no files. */
static int next_in_tar(struct archive *archive, struct archive_entry *out)
{
    struct tar_header header;

    if (gzseek(archive->tar, (z_off_t)(archive->left + archive->padding), SEEK_CUR) < 0 ||
        gzread(archive->tar, &header, TAR_BLOCK) != TAR_BLOCK)
        return -1;
    if (!header.name[0])
        return 0;
    bool has_prefix = memcmp(header.magic, "ustar", 6) == 0 && header.prefix[0];

    snprintf(archive->name, sizeof(archive->name), "%.155s%s%.100s",
             has_prefix ? header.prefix : "", has_prefix ? "/" : "", header.name);
    out->is_file = header.type == '0' || header.type == '\0';
    out->size = octal(header.size, sizeof(header.size));
    archive->padding = -out->size % TAR_BLOCK;
    return tar_header_is_whole(header) ? 1 : -1;
}

static int next_in_zip(struct archive *archive, struct archive_entry *out)
{
    int rc = archive->started ? unzGoToNextFile(archive->zip) : unzGoToFirstFile(archive->zip);
    unz_file_info64 info;

    archive->zip_entry_open = false;
    if (rc != UNZ_OK)
        return rc == UNZ_END_OF_LIST_OF_FILE ? 0 : -1;
    if (unzGetCurrentFileInfo64(archive->zip, &info, archive->name, sizeof(archive->name), NULL, 0,
                                NULL, 0) != UNZ_OK ||
        info.size_filename >= sizeof(archive->name))
        return -1;
    /* Some Windows programs separate folders their own way. */
    for (char *at = archive->name; (at = strchr(at, '\\'));)
        *at = '/';
    unsigned long type = info.external_fa >> 16 & S_IFMT;

    out->is_file = (!type || type == S_IFREG) && !str_ends(archive->name, "/");
    out->size = info.uncompressed_size;
    return 1;
}

int archive_next(struct archive *archive, struct archive_entry *out, struct error *err)
{
    *out = (struct archive_entry){0};
    int rc = archive->zip ? next_in_zip(archive, out) : next_in_tar(archive, out);

    archive->started = true;
    archive->left = out->size;
    out->name = archive->name + (str_starts(archive->name, "./") ? 2 : 0);
    return rc < 0 ? damaged(archive, err) : rc;
}

static int read_from_zip(struct archive *archive, char *into, unsigned room)
{
    if (!archive->zip_entry_open && unzOpenCurrentFile(archive->zip) != UNZ_OK)
        return -1;
    archive->zip_entry_open = true;
    int len = unzReadCurrentFile(archive->zip, into, room);

    /* Closing compares the CRC. */
    if (len > 0 && (uint64_t)len == archive->left && unzCloseCurrentFile(archive->zip) != UNZ_OK)
        return -1;
    return len;
}

ssize_t archive_read(struct archive *archive, char *into, size_t room, struct error *err)
{
    unsigned wanted = (unsigned)MIN_OF(MIN_OF(room, 1 << 20), archive->left);

    if (!wanted)
        return 0;
    int len =
        archive->zip ? read_from_zip(archive, into, wanted) : gzread(archive->tar, into, wanted);
    if (len <= 0)
        return damaged(archive, err);
    archive->left -= (uint64_t)len;
    return len;
}

static bool add_member(zipFile zip, const struct archive_member *member)
{
    zip_fileinfo info = {.external_fa = (unsigned long)(S_IFREG | 0644) << 16};
    struct tm now;

    localtime_r(&(time_t){time(NULL)}, &now);
    info.tmz_date =
        (tm_zip){now.tm_sec, now.tm_min, now.tm_hour, now.tm_mday, now.tm_mon, now.tm_year + 1900};
    return zipOpenNewFileInZip4(zip, member->name, &info, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                                Z_DEFAULT_COMPRESSION, 0, -MAX_WBITS, DEF_MEM_LEVEL,
                                Z_DEFAULT_STRATEGY, NULL, 0, ZIP_BY_UNIX,
                                ZIP_UTF8_NAME) == ZIP_OK &&
           zipWriteInFileInZip(zip, buf_str(&member->bytes), (unsigned)member->bytes.len) ==
               ZIP_OK &&
           zipCloseFileInZip(zip) == ZIP_OK;
}

int archive_write_zip(const char *path, const struct archive_member *members, size_t count,
                      struct error *err)
{
    char *draft = xasprintf("%s.%d.part", path, (int)getpid());
    zipFile zip = zipOpen64(draft, APPEND_STATUS_CREATE);
    bool written = zip != NULL;
    int rc = 0;

    for (size_t i = 0; written && i < count; i++)
        written = add_member(zip, &members[i]);
    if (!zip || zipClose(zip, NULL) != ZIP_OK || !written || rename(draft, path) < 0) {
        rc = error_errno(err, "cannot write %s", path);
        unlink(draft);
    }
    free(draft);
    return rc;
}
