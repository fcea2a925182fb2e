/* One JSON draft a line. Whoever writes holds a lock on a file beside it, so that trimming loses no
 * other instance's prompt. */
#include "tui/edit/recall.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { ENTRY_MAX_BYTES = 256 << 10, FILE_MAX_BYTES = 1 << 20, READ_MAX_BYTES = 16 << 20 };

struct recall {
    char *path;
    VEC(json *) entries; /* oldest first, and then the draft that was being typed */
    size_t at;
    char *last_added;
};

struct recall *recall_new(const char *path)
{
    struct recall *recall = xcalloc(1, sizeof(*recall));

    recall->path = xstrdup(path);
    return recall;
}

static void forget_entries(struct recall *recall)
{
    VEC_EACH (entry, recall->entries)
        json_free(*entry);
    recall->entries.len = recall->at = 0;
}

void recall_free(struct recall *recall)
{
    if (!recall)
        return;
    forget_entries(recall);
    free(recall->entries.at);
    free(recall->last_added);
    free(recall->path);
    free(recall);
}

static void keep_newer_half(const char *path)
{
    struct buf text = {0};
    struct slice cut_line;

    if (file_read(&text, path, READ_MAX_BYTES, NULL) == 0 && text.len > FILE_MAX_BYTES) {
        struct slice rest = slice_part(buf_slice(&text), text.len - FILE_MAX_BYTES / 2, text.len);
        slice_line(&rest, &cut_line);
        file_replace(path, rest, 0600, NULL);
    }
    buf_release(&text);
}

static void append(const char *path, struct slice entry)
{
    char *folder = path_parent(path), *lock_path = xasprintf("%s.lock", path);

    folder_make(folder, 0700, NULL);
    int lock = open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd >= 0 && fd_write_all(fd, entry) == 0 && lseek(fd, 0, SEEK_END) > FILE_MAX_BYTES)
        keep_newer_half(path);
    if (fd >= 0)
        close(fd);
    if (lock >= 0)
        close(lock);
    free(lock_path);
    free(folder);
}

void recall_add(struct recall *recall, const struct editor *editor)
{
    json *draft = editor_save(editor), *marks = json_get(draft, "marks");
    struct buf entry = {0};

    for (json *mark = json_first(marks), *next; mark; mark = next) {
        next = json_next(mark);
        if (!json_get(mark, "paste"))
            json_free(json_detach(marks, mark));
    }
    /* The line end comes first, so that an entry cut short by a full disk spoils no other. */
    buf_add_char(&entry, '\n');
    json_write(&entry, draft);
    if (!str_blank(editor_text(editor)) && entry.len <= ENTRY_MAX_BYTES &&
        !str_is(recall->last_added, entry.data)) {
        append(recall->path, buf_slice(&entry));
        str_set(&recall->last_added, entry.data);
    }
    forget_entries(recall);
    buf_release(&entry);
    json_free(draft);
}

static void load(struct recall *recall, const struct editor *editor)
{
    struct buf text = {0};
    struct slice line, previous = slice_of("");

    file_read(&text, recall->path, READ_MAX_BYTES, NULL);
    for (struct slice rest = buf_slice(&text); slice_line(&rest, &line); previous = line) {
        json *entry = slice_equal(line, previous) ? NULL : json_parse(line, NULL);

        if (json_str(entry, "text"))
            *VEC_PUSH(recall->entries) = entry;
        else
            json_free(entry);
    }
    recall->at = recall->entries.len;
    *VEC_PUSH(recall->entries) = editor_save(editor);
    buf_release(&text);
}

static bool recall_active(const struct recall *recall)
{
    return recall->at + 1 < recall->entries.len;
}

/* What the user changed in an entry is kept until the next prompt is sent. */
static void step_to(struct recall *recall, struct editor *editor, size_t at)
{
    if (*editor_text(editor) || !recall_active(recall)) {
        json_free(recall->entries.at[recall->at]);
        recall->entries.at[recall->at] = editor_save(editor);
    }
    recall->at = at;
    editor_restore(editor, recall->entries.at[at]);
}

bool recall_older(struct recall *recall, struct editor *editor)
{
    if (!recall_active(recall)) {
        forget_entries(recall);
        load(recall, editor);
    }
    if (!recall->at)
        return false;
    step_to(recall, editor, recall->at - 1);
    return true;
}

bool recall_newer(struct recall *recall, struct editor *editor)
{
    if (!recall_active(recall))
        return false;
    step_to(recall, editor, recall->at + 1);
    return true;
}
