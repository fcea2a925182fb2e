#include "tool/textfile.h"

#include <iconv.h>

#include "base/codec.h"
#include "base/text.h"
#include "project/diff.h"

#define REPLACEMENT "\xEF\xBF\xBD"

uint64_t textfile_hash(uint64_t so_far, struct slice bytes)
{
    for (size_t at = 0; at < bytes.len; at += TEXTFILE_BLOCK)
        so_far = so_far * 0x100000001b3 + hash_bytes(slice_part(bytes, at, at + TEXTFILE_BLOCK));
    return so_far;
}

void text_add_lf(struct buf *out, struct slice text)
{
    const char *crlf;

    while ((crlf = slice_find(text, slice_of("\r\n")))) {
        buf_add(out, text.data, (size_t)(crlf - text.data));
        text = slice_part(text, (size_t)(crlf - text.data) + 1, text.len);
    }
    buf_add_slice(out, text);
}

void text_add_numbered(struct buf *out, size_t number, struct slice line, size_t max_bytes)
{
    bool cut = line.len > max_bytes;

    buf_printf(out, "%zu: ", number);
    utf8_repair(out, cut ? slice_part(line, 0, utf8_boundary(line, max_bytes)) : line);
    buf_add_str(out, cut ? "… (line cut)\n" : "\n");
}

static bool holds(struct slice text, char byte)
{
    return text.len && memchr(text.data, byte, text.len);
}

static const char *utf16_kind(struct slice bytes)
{
    if (slice_starts(bytes, "\xFF\xFE"))
        return "UTF-16LE";
    return slice_starts(bytes, "\xFE\xFF") ? "UTF-16BE" : NULL;
}

static bool has_cr_endings(struct slice text)
{
    return !holds(text, '\n') && holds(text, '\r');
}

bool textfile_needs_decoding(struct slice start)
{
    return utf16_kind(start) || has_cr_endings(start);
}

/* Between UTF-8 and UTF-16, which at most doubles the size. */
static int convert(struct buf *out, const char *to, const char *from, struct slice text,
                   struct error *err)
{
    iconv_t converter = iconv_open(to, from);
    size_t room = 2 * text.len;
    char *in = (char *)text.data, *end = buf_reserve(out, room);

    if ((intptr_t)converter == -1)
        return error_errno(err, "cannot convert from %s", from);
    iconv(converter, &in, &text.len, &end, &room);
    iconv_close(converter);
    buf_set_len(out, (size_t)(end - out->data));
    return text.len ? error_set(err, "it is not valid %s", from) : 0;
}

static void swap_bytes(struct buf *text, char from, char to)
{
    for (size_t i = 0; i < text->len; i++)
        if (text->data[i] == from)
            text->data[i] = to;
}

static bool lacks_final_newline(struct slice text)
{
    return text.len && !slice_ends(text, "\n");
}

static void make_view(struct textfile *file)
{
    struct buf plain = {0};

    file->foreign = !utf8_valid(file->body);
    file->view = file->body;
    if (!file->foreign && !holds(file->body, '\r') && !lacks_final_newline(file->body))
        return;
    text_add_lf(&plain, file->body);
    if (lacks_final_newline(file->body))
        buf_add_char(&plain, '\n');
    utf8_repair(&file->own_view, buf_slice(&plain));
    file->view = buf_slice(&file->own_view);
    buf_release(&plain);
}

int textfile_decode(struct textfile *file, struct slice bytes, struct error *err)
{
    *file = (struct textfile){.utf16 = utf16_kind(bytes)};
    file->body = file->utf16 ? slice_part(bytes, 2, bytes.len) : slice_skip_bom(bytes);
    file->bom = slice_part(bytes, 0, bytes.len - file->body.len);
    if (file->utf16) {
        if (convert(&file->own_body, "UTF-8", file->utf16, file->body, err) < 0)
            return -1;
        file->body = buf_slice(&file->own_body);
    }
    if (holds(file->body, '\0'))
        return error_set(err, "it is a binary file");
    file->cr_endings = has_cr_endings(file->body);
    if (file->cr_endings) {
        if (!file->utf16)
            buf_add_slice(&file->own_body, file->body);
        swap_bytes(&file->own_body, '\r', '\n');
        file->body = buf_slice(&file->own_body);
    }
    return 0;
}

int textfile_open(struct textfile *file, struct slice bytes, struct error *err)
{
    if (textfile_decode(file, bytes, err) < 0)
        return -1;
    make_view(file);
    return 0;
}

void textfile_release(struct textfile *file)
{
    buf_release(&file->own_body);
    buf_release(&file->own_view);
}

void splices_release(struct splices *splices)
{
    VEC_EACH (splice, splices->list)
        free(splice->text);
    free(splices->list.at);
    *splices = (struct splices){0};
}

/* Walks the body and the view in step, a line at a time, writing the new body. */
struct rewriter {
    const struct textfile *file;
    struct slice body, view; /* what is left of each */
    const char *ending;      /* of the line passed last */
    struct buf out;
    struct error *err;
};

static struct slice without_ending(struct slice line)
{
    return slice_part(line, 0, line.len - slice_ends(line, "\n") - slice_ends(line, "\r\n"));
}

static struct slice pass_lines(struct rewriter *rewriter, size_t count)
{
    struct slice lines = diff_take_lines(&rewriter->body, count);

    diff_take_lines(&rewriter->view, count);
    if (slice_ends(lines, "\n"))
        rewriter->ending = slice_ends(lines, "\r\n") ? "\r\n" : "\n";
    return lines;
}

static void keep_lines(struct rewriter *rewriter, size_t count)
{
    struct slice lines;

    /* In two steps, so that the last line can borrow the ending of the one before. */
    if (count > 1)
        buf_add_slice(&rewriter->out, pass_lines(rewriter, count - 1));
    lines = pass_lines(rewriter, count > 0);
    buf_add_slice(&rewriter->out, lines);
    if (lacks_final_newline(lines))
        buf_add_str(&rewriter->out, rewriter->ending);
}

/* The offset in a line's own bytes of an offset in its view. */
static size_t own_offset(struct slice own, size_t view_offset)
{
    size_t at = 0;

    for (size_t seen = 0; seen < view_offset && at < own.len;) {
        size_t len = utf8_char_len(slice_part(own, at, own.len));

        at += len ? len : 1;
        seen += len ? len : strlen(REPLACEMENT);
    }
    return at;
}

/* In GBK, Big5 and Shift-JIS a character's second byte can look like a letter. */
static bool may_split_character(struct slice own, size_t at)
{
    return at && at < own.len && (own.data[at - 1] & 0x80) && (unsigned char)own.data[at] >= 0x40;
}

/* Adds a line to a file of unknown encoding. What it shares at either end with the line `own` that
 * it replaces keeps its bytes, and the rest must be ASCII. */
static int add_foreign_line(struct rewriter *rewriter, struct slice own, struct slice line)
{
    struct buf shown = {0};
    size_t head = 0, tail = 0, from, to;
    bool ascii = true;

    utf8_repair(&shown, own);
    while (head < shown.len && head < line.len && shown.data[head] == line.data[head])
        head++;
    head = utf8_boundary(buf_slice(&shown), head);
    while (tail < MIN_OF(shown.len, line.len) - head &&
           shown.data[shown.len - tail - 1] == line.data[line.len - tail - 1])
        tail++;
    from = own_offset(own, head);
    to = own_offset(own, shown.len - tail);
    buf_release(&shown);
    line = slice_part(line, head, line.len - tail);
    for (size_t i = 0; i < line.len; i++)
        ascii &= !(line.data[i] & 0x80);
    if (!ascii || may_split_character(own, from) || may_split_character(own, to))
        return error_set(rewriter->err,
                         "it is not UTF-8, so only ASCII text that stands clear of its other "
                         "characters can be changed. Use escapes, or convert it with iconv first");
    buf_add_slice(&rewriter->out, slice_part(own, 0, from));
    buf_add_slice(&rewriter->out, line);
    buf_add_slice(&rewriter->out, slice_part(own, to, own.len));
    return 0;
}

static int replace_lines(struct rewriter *rewriter, size_t count, struct slice text)
{
    while (text.len) {
        struct slice line = diff_take_lines(&text, 1), own = pass_lines(rewriter, count > 0);

        count -= count > 0;
        if (!rewriter->file->foreign)
            buf_add_slice(&rewriter->out, without_ending(line));
        else if (add_foreign_line(rewriter, without_ending(own), without_ending(line)) < 0)
            return -1;
        if (slice_ends(line, "\n"))
            buf_add_str(&rewriter->out, slice_ends(line, "\r\n") ? "\r\n" : rewriter->ending);
    }
    pass_lines(rewriter, count);
    return 0;
}

/* Puts `text` in place of the view's next `len` bytes, which are whole lines. */
static int rewrite(struct rewriter *rewriter, size_t len, struct slice text)
{
    struct slice old = slice_part(rewriter->view, 0, len);
    size_t count = slice_count(old, '\n'), old_at = 0, new_at = 0;
    struct diff_runs runs;
    int rc = 0;

    /* Unchanged lines are sought only to keep their endings and their encoding. */
    if (rewriter->file->view.data == rewriter->file->body.data ||
        count + slice_count(text, '\n') <= 2)
        return replace_lines(rewriter, count, text);
    runs = diff_lines(old, text);
    VEC_EACH (run, runs.list) {
        keep_lines(rewriter, run->old_start - old_at);
        diff_take_lines(&text, run->new_start - new_at);
        rc = replace_lines(rewriter, run->old_count, diff_take_lines(&text, run->new_count));
        if (rc < 0)
            break;
        old_at = run->old_start + run->old_count;
        new_at = run->new_start + run->new_count;
    }
    keep_lines(rewriter, count - old_at);
    free(runs.list.at);
    return rc;
}

static struct rewriter rewriter_for(const struct textfile *file, struct error *err)
{
    struct slice rest = file->body;
    bool crlf = slice_ends(diff_take_lines(&rest, 1), "\r\n");

    return (struct rewriter){file, file->body, file->view, crlf ? "\r\n" : "\n", .err = err};
}

/* Encodes the new body unless `rc` tells of a failure, and releases the rewriter. */
static int finish(struct buf *out, struct rewriter *rewriter, bool drop_final_newline, int rc)
{
    const struct textfile *file = rewriter->file;
    struct slice body = buf_slice(&rewriter->out);

    if (drop_final_newline)
        body = without_ending(body);
    if (file->cr_endings)
        swap_bytes(&rewriter->out, '\n', '\r');
    buf_add_slice(out, file->bom);
    if (!file->utf16)
        buf_add_slice(out, body);
    else if (rc == 0)
        rc = convert(out, file->utf16, "UTF-8", body, rewriter->err);
    buf_release(&rewriter->out);
    return rc;
}

/* Rewrites the lines that the splice *next touches, with any later splices that share them. */
static int splice_lines(struct rewriter *rewriter, const struct splice **next,
                        const struct splice *end)
{
    struct slice view = rewriter->file->view;
    size_t start = view.len - rewriter->view.len, at;
    struct buf text = {0};
    int rc;

    keep_lines(rewriter, slice_count(slice_part(view, start, (*next)->at), '\n'));
    at = start = view.len - rewriter->view.len;
    for (;;) {
        struct slice gap = slice_part(view, at, *next < end ? (*next)->at : view.len);
        bool ends_line = at > start && view.data[at - 1] == '\n';

        if (ends_line && !lacks_final_newline(buf_slice(&text)))
            break;
        gap = diff_take_lines(&gap, 1);
        buf_add_slice(&text, gap);
        at += gap.len;
        if (*next == end || slice_ends(gap, "\n"))
            break;
        buf_add_str(&text, (*next)->text);
        at += (*next)++->len;
    }
    rc = rewrite(rewriter, at - start, buf_slice(&text));
    buf_release(&text);
    return rc;
}

int textfile_splice(struct buf *out, const struct textfile *file, const struct splices *splices,
                    struct error *err)
{
    struct rewriter rewriter = rewriter_for(file, err);
    const struct splice *next = splices->list.at, *end = next ? next + splices->list.len : NULL;
    int rc = 0;

    while (next != end && rc == 0)
        rc = splice_lines(&rewriter, &next, end);
    keep_lines(&rewriter, SIZE_MAX);
    return finish(out, &rewriter, lacks_final_newline(file->body), rc);
}

static struct slice last_line(struct slice text)
{
    size_t at = text.len ? text.len - 1 : 0;

    while (at && text.data[at - 1] != '\n')
        at--;
    return slice_part(text, at, text.len);
}

int textfile_overwrite(struct buf *out, const struct textfile *file, struct slice content,
                       struct error *err)
{
    struct rewriter rewriter = rewriter_for(file, err);
    bool same_end;

    if (file->bom.len)
        content = slice_skip_bom(content);
    /* A read does not show that the final newline is missing, so one that comes with a change
     * elsewhere is not meant. */
    same_end =
        slice_equal(last_line(content), last_line(file->view)) && !slice_equal(content, file->view);
    return finish(out, &rewriter, same_end && lacks_final_newline(file->body),
                  rewrite(&rewriter, file->view.len, content));
}
