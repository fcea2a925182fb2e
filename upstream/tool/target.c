/* One file of a change, in memory: its new content, and how that differs from the old. */
#include "tool/change.h"

#include "base/text.h"

enum { MAX_SHOWN_LINE_BYTES = 200, MAX_STORED_DIFF_BYTES = 4 << 20 };

bool target_is_current(const struct target *target)
{
    return target->sighting.seen && target->sighting.hash == target->hash;
}

int target_check_read(const struct target *target, struct error *err)
{
    if (!target->sighting.seen)
        return error_set(err, "%s exists and has not been read. Read it first.", target->name);
    if (!target_is_current(target))
        return error_set(err, "%s has changed since it was read. Read it again.", target->name);
    return 0;
}

static void set_content(struct target *target, struct buf *content)
{
    buf_release(&target->after);
    target->after = *content;
    target->exists = true;
}

int target_overwrite(struct target *target, struct slice content, struct error *err)
{
    struct textfile file;
    struct buf after = {0};
    int rc;

    if (target->exists && target->after.len && !target->known) {
        if (target_check_read(target, err) < 0)
            return -1;
        if (!target->sighting.in_context)
            return error_set(err,
                             "What was read of %s is no longer in context. Read it again before "
                             "replacing all of it.",
                             target->name);
    }
    rc = textfile_open(&file, buf_slice(&target->after), err);
    if (rc == 0 && target->after.len)
        rc = textfile_overwrite(&after, &file, content, err);
    else
        buf_add_slice(&after, content);
    textfile_release(&file);
    set_content(target, &after);
    target->known = true;
    return rc < 0 ? error_prefix(err, "cannot write %s", target->name) : 0;
}

int target_splice(struct target *target,
                  int (*find)(struct splices *splices, struct slice view, void *arg,
                              struct error *err),
                  void *arg, struct error *err)
{
    struct splices splices = {0};
    struct textfile file;
    struct buf after = {0};
    int rc;

    if (!target->exists)
        return error_set(err, "cannot edit %s: there is no such file", target->name);
    rc = textfile_open(&file, buf_slice(&target->after), err);
    if (rc == 0)
        rc = find(&splices, file.view, arg, err);
    if (rc >= 0)
        rc = textfile_splice(&after, &file, &splices, err);
    textfile_release(&file);
    splices_release(&splices);
    set_content(target, &after);
    return rc < 0 ? error_prefix(err, "cannot edit %s", target->name) : 0;
}

/* A target's two sides as lines of text; a binary one stays as it is. */
struct sides {
    struct textfile files[2];
    struct slice before, after;
};

static struct slice lines_of(struct textfile *file, const struct buf *bytes)
{
    return textfile_decode(file, buf_slice(bytes), NULL) < 0 ? buf_slice(bytes) : file->body;
}

static void sides_open(struct sides *sides, const struct target *target)
{
    const struct target *source = target->origin ? target->origin : target;

    sides->before = lines_of(&sides->files[0], &source->before);
    sides->after = lines_of(&sides->files[1], &target->after);
}

static void sides_release(struct sides *sides)
{
    textfile_release(&sides->files[0]);
    textfile_release(&sides->files[1]);
}

struct diff target_preview(const struct target *target)
{
    struct sides sides;
    struct diff diff;

    sides_open(&sides, target);
    diff = diff_abridged(target->path, sides.before, sides.after);
    sides_release(&sides);
    return diff;
}

struct diff target_diff(const struct target *target)
{
    struct diff diff = target_preview(target);

    if (strlen(diff.patch) > MAX_STORED_DIFF_BYTES)
        diff.patch[diff.header_len] = '\0';
    return diff;
}

void target_show_changes(struct buf *out, const struct target *target, size_t max_lines)
{
    struct sides sides;
    struct diff_runs runs;
    struct slice line;
    size_t next = 0, hidden = 0;

    if (target->readable == ACTION_DENY)
        return;
    sides_open(&sides, target);
    runs = diff_lines(sides.before, sides.after);
    VEC_EACH (run, runs.list) {
        /* Where lines were only removed, those that now meet stand in for them. */
        size_t from = run->new_start - (!run->new_count && run->new_start);
        size_t to = run->new_start + MAX_OF(run->new_count, 1);

        for (; next < to && slice_line(&sides.after, &line); next++) {
            if (next < from)
                continue;
            if (max_lines)
                text_add_numbered(out, next + 1, line, MAX_SHOWN_LINE_BYTES);
            hidden += !max_lines;
            max_lines -= max_lines > 0;
        }
    }
    if (hidden)
        buf_printf(out, "(%zu more, to line %zu)\n", hidden, next);
    free(runs.list.at);
    sides_release(&sides);
}
