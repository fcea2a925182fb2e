#include "tool/patch.h"

struct parser {
    struct patch *patch;
    struct patch_file *file;
    size_t blanks; /* empty lines passed; they count only if more of the same hunk follows */
    struct error *err;
};

static struct slice after_prefix(struct slice line, const char *prefix)
{
    return slice_trim(slice_part(line, strlen(prefix), line.len));
}

static int end_file(const struct parser *parser)
{
    const struct patch_file *file = parser->file;
    bool changes = false;

    if (!file || file->kind != PATCH_UPDATE || file->move_to)
        return 0;
    VEC_EACH (hunk, file->hunks)
        VEC_EACH (line, hunk->body.lines)
            changes |= line->op != ' ';
    return changes ? 0 : error_set(parser->err, "the update of %s has no + or - line", file->path);
}

static struct patch_hunk *open_hunk(const struct parser *parser)
{
    struct patch_file *file = parser->file;

    if (!file->hunks.len || file->hunks.at[file->hunks.len - 1].at_end)
        return VEC_PUSH(file->hunks);
    return &file->hunks.at[file->hunks.len - 1];
}

static int parse_header(struct parser *parser, struct slice line)
{
    static const char *const headers[] = {[PATCH_ADD] = "*** Add File:",
                                          [PATCH_UPDATE] = "*** Update File:",
                                          [PATCH_DELETE] = "*** Delete File:"};
    bool updating = parser->file && parser->file->kind == PATCH_UPDATE;

    for (enum patch_kind kind = PATCH_ADD; kind <= PATCH_DELETE; kind++) {
        if (!slice_starts(line, headers[kind]) || !after_prefix(line, headers[kind]).len)
            continue;
        if (end_file(parser) < 0)
            return -1;
        parser->file = VEC_PUSH(parser->patch->files);
        parser->file->kind = kind;
        parser->file->path = slice_dup(after_prefix(line, headers[kind]));
        return 0;
    }
    if (updating && !parser->file->move_to && slice_starts(line, "*** Move to:") &&
        after_prefix(line, "*** Move to:").len)
        parser->file->move_to = slice_dup(after_prefix(line, "*** Move to:"));
    else if (updating && slice_is(line, "*** End of File"))
        open_hunk(parser)->at_end = true;
    else if (!parser->file || !slice_is(line, "*** End of File"))
        return error_set(parser->err, "expected *** Add File:, *** Update File: or "
                                      "*** Delete File: and a path");
    return 0;
}

static void parse_anchor(struct parser *parser, struct slice line)
{
    struct patch_hunk *hunk = open_hunk(parser);
    struct slice anchor = after_prefix(line, "@@");

    if (hunk->body.lines.len)
        hunk = VEC_PUSH(parser->file->hunks);
    /* The ranges of a unified diff are no text to look for. */
    if (anchor.len && !(slice_starts(anchor, "-") && slice_find(anchor, slice_of(" @@"))))
        *VEC_PUSH(hunk->anchors) = anchor;
}

static int parse_content(struct parser *parser, struct slice line)
{
    struct patch_file *file = parser->file;
    struct slice text = slice_part(line, 1, line.len);
    struct hunk *body;

    if (!file || file->kind == PATCH_DELETE)
        return error_set(parser->err, "expected a *** header");
    if (file->kind == PATCH_ADD) {
        if (line.data[0] != '+')
            return error_set(parser->err, "each line of an added file must start with +");
        buf_add_repeat(&file->content, '\n', parser->blanks);
        buf_printf(&file->content, "%.*s\n", SLICE_ARGS(text));
    } else if (slice_starts(line, "@@")) {
        parse_anchor(parser, line);
    } else if (strchr(" +-", line.data[0])) {
        body = &open_hunk(parser)->body;
        for (size_t i = 0; body->lines.len && i < parser->blanks; i++)
            *VEC_PUSH(body->lines) = (struct hunk_line){' ', slice_of("")};
        *VEC_PUSH(body->lines) = (struct hunk_line){line.data[0], text};
    } else if (!slice_starts(line, "\\ No newline")) {
        return error_set(parser->err, "each line of a hunk must start with a space, + or -");
    }
    return 0;
}

/* Text around the markers, such as a code fence or a here-document, is ignored. */
int patch_parse(struct patch *patch, struct slice text, struct error *err)
{
    struct parser parser = {patch, .err = err};
    struct slice line;
    bool inside = false, begun = false;

    for (size_t number = 1; slice_line(&text, &line); number++) {
        bool header = slice_starts(line, "*** ");
        int rc = 0;

        if ((header || !inside) && slice_is(slice_trim(line), "*** Begin Patch"))
            inside = begun = true;
        else if (header && slice_is(slice_trim(line), "*** End Patch"))
            inside = false;
        else if (header && begun && !inside)
            rc = error_set(err, "it follows *** End Patch");
        else if (inside && header)
            rc = parse_header(&parser, slice_trim(line));
        else if (inside && line.len)
            rc = parse_content(&parser, line);
        if (rc < 0)
            return error_prefix(err, "invalid patch at line %zu", number);
        parser.blanks = line.len ? 0 : parser.blanks + 1;
    }
    if (!begun || inside)
        return error_set(err, "invalid patch: it lacks the line *** %s Patch",
                         begun ? "End" : "Begin");
    if (!patch->files.len)
        return error_set(err, "invalid patch: it names no file");
    return end_file(&parser) < 0 ? error_prefix(err, "invalid patch") : 0;
}

void patch_release(struct patch *patch)
{
    VEC_EACH (file, patch->files) {
        VEC_EACH (hunk, file->hunks) {
            free(hunk->anchors.at);
            free(hunk->body.lines.at);
        }
        free(file->hunks.at);
        free(file->path);
        free(file->move_to);
        buf_release(&file->content);
    }
    free(patch->files.at);
}

/* Moves *line to the first line from there on that is `anchor`, or failing that holds it. */
static bool seek_anchor(struct matcher *matcher, struct slice anchor, size_t *line)
{
    struct slice rest = slice_part(matcher->view, matcher_offset(matcher, *line), SIZE_MAX);
    size_t partial = SIZE_MAX, at = *line;
    const char *found;

    while ((found = slice_find(rest, anchor))) {
        at += slice_count(slice_part(rest, 0, (size_t)(found - rest.data)), '\n');
        if (slice_equal(slice_trim(matcher->lines.at[at]), anchor))
            break;
        partial = MIN_OF(partial, at);
        rest = slice_part(matcher->view, matcher_offset(matcher, ++at), SIZE_MAX);
    }
    if (!found && partial == SIZE_MAX)
        return false;
    *line = found ? at : partial;
    return true;
}

static size_t old_line_count(const struct hunk *hunk)
{
    size_t count = 0;

    VEC_EACH (line, hunk->lines)
        count += line->op != '+';
    return count;
}

/* Sets *start to where a hunk's old lines stand, at `query.from` or later. As the format has it,
 * the first exact match counts; a loose one must be alone unless an anchor leads to it. */
static int locate(struct matcher *matcher, const struct hunk *body, struct match_query query,
                  size_t *start, struct error *err)
{
    struct matches matches = matcher_find(matcher, body, query);
    struct buf lines = {0};
    int rc = 0;

    if (matches.starts.len == 1) {
        *start = matches.starts.at[0];
    } else if (matches.starts.len) {
        matcher_show_candidates(&lines, matcher, &matches);
        rc = error_set(err, "its lines match loosely more than once. Add context.%s",
                       buf_str(&lines));
    } else {
        if (err)
            matcher_show_nearest(&lines, matcher, body);
        rc = error_set(err, "its lines were not found%s.%s",
                       query.from ? " where they should be; hunks go in the file's order" : "",
                       buf_str(&lines));
    }
    free(matches.starts.at);
    buf_release(&lines);
    return rc;
}

/* *line is the first line that no earlier hunk has used. */
static int apply_hunk(struct splices *splices, struct matcher *matcher,
                      const struct patch_hunk *hunk, size_t *line, struct error *err)
{
    struct match_query query = {*line, MATCH_MAX_CANDIDATES + 1, true, MATCH_SPACING};
    size_t total = matcher_line_count(matcher), count = old_line_count(&hunk->body);
    size_t start = total, next = *line;

    VEC_EACH (anchor, hunk->anchors) {
        size_t earlier = 0;

        if (seek_anchor(matcher, *anchor, &next)) {
            /* The hunk may repeat its anchor as its first line. */
            query.from = next++;
            query.most = 1;
            start = hunk->at_end ? total : next;
        } else if (!count || !seek_anchor(matcher, *anchor, &earlier)) {
            /* One that an earlier hunk has passed is fine: both lie in the same function. */
            return error_set(err, "the line \"%.*s\" after @@ was not found", SLICE_ARGS(*anchor));
        }
    }
    if (hunk->at_end && total >= query.from + count)
        query.from = total - count;
    if (count && locate(matcher, &hunk->body, query, &start, err) < 0)
        return -1;
    if (hunk->body.lines.len)
        *line = matcher_apply(matcher, &hunk->body, start, splices);
    return 0;
}

static size_t trailing_context(const struct hunk *hunk)
{
    size_t count = 0;

    VEC_EACH (line, hunk->lines)
        count = line->op == ' ' ? count + 1 : 0;
    return count;
}

int patch_apply(struct splices *splices, const struct patch_file *file, struct slice view,
                bool quotable, struct error *err)
{
    struct matcher matcher = {view, quotable};
    size_t line = 0;
    int rc = 0;

    for (size_t i = 0; i < file->hunks.len && rc == 0; i++) {
        const struct patch_hunk *hunk = &file->hunks.at[i];
        size_t shared = i ? trailing_context(&hunk[-1].body) : 0;

        /* If it does not fit further on, it may share context with the hunk before. */
        if (shared && apply_hunk(splices, &matcher, hunk, &line, NULL) == 0)
            continue;
        line -= shared;
        if (apply_hunk(splices, &matcher, hunk, &line, err) < 0)
            rc = error_prefix(err, "hunk %zu", i + 1);
    }
    matcher_release(&matcher);
    return rc;
}
