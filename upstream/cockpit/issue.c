#include "cockpit/issue.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

enum { MAX_TITLE_CHARS = 250, MAX_POSTED_BYTES = 60000 /* GitHub takes 65,536 characters */ };

static const char *const required[] = {"CONTEXT", "APPROACH", "ACCEPTANCE_CRITERIA", "SCOPE",
                                       "CONSTRAINTS"};

/* Without the marks of lists, tables and emphasis at its start. */
static struct slice undecorated(struct slice line)
{
    for (;;) {
        if (slice_starts(line, "[ ]") || slice_starts(line, "[x]"))
            line = slice_part(line, 3, line.len);
        else if (line.len && strchr(" \t-*_`#|:", *line.data))
            line = slice_part(line, 1, line.len);
        else
            return line;
    }
}

/* Passes a word in any letter case, where a space also stands for an underscore. */
static bool take_word(struct slice *text, const char *word)
{
    size_t len = strlen(word);

    if (text->len < len || (text->len > len && isalnum((unsigned char)text->data[len])))
        return false;
    for (size_t i = 0; i < len; i++)
        if ((text->data[i] == ' ' ? '_' : toupper((unsigned char)text->data[i])) != word[i])
            return false;
    *text = slice_part(*text, len, text->len);
    return true;
}

static bool is_heading(struct slice line, const char *name)
{
    struct slice rest = undecorated(line);

    return slice_starts(line, "## ") && take_word(&rest, name) && !undecorated(rest).len;
}

/* Its data is NULL if there is no such section. */
static struct slice section(const char *body, const char *name)
{
    struct slice found = {0};
    bool in_code = false;

    for (struct slice rest = slice_skip_bom(slice_of(body)), line; slice_line(&rest, &line);) {
        in_code ^= slice_starts(line, "```");
        if (found.data && !in_code && slice_starts(line, "## "))
            return slice_trim(slice_part(found, 0, (size_t)(line.data - found.data)));
        if (!in_code && is_heading(line, name))
            found = rest.len ? rest : slice_of("");
    }
    return found.data ? slice_trim(found) : found;
}

/* Passes an id such as AC-12 at the line's start. */
static char *take_criterion(struct slice *line)
{
    struct slice text = undecorated(*line);
    size_t len = 3;

    if (text.len <= len || strncasecmp(text.data, "AC-", len) != 0)
        return NULL;
    while (len < text.len && isdigit((unsigned char)text.data[len]))
        len++;
    *line = slice_part(text, len, text.len);
    return len > 3 ? xasprintf("AC-%.*s", (int)len - 3, text.data + 3) : NULL;
}

void issue_criteria(struct strv *out, const char *body)
{
    for (struct slice rest = section(body, "ACCEPTANCE_CRITERIA"), line;
         slice_line(&rest, &line);) {
        char *id = take_criterion(&line);

        if (id && undecorated(line).len)
            strv_add(out, id);
        free(id);
    }
}

char *issue_branch(const char *body)
{
    struct slice rest = section(body, "BRANCH"), line;

    if (!slice_line(&rest, &line))
        return NULL;
    line = slice_trim(line);
    if (line.len > 2 && slice_starts(line, "`") && slice_ends(line, "`"))
        line = slice_part(line, 1, line.len - 1);
    return slice_dup(line);
}

bool issue_branch_is_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("~^:?*[\\`\x7f", *at))
            return false;
    return *name && !strchr("-/.", *name) && !strstr(name, "..") && !strstr(name, "@{") &&
           !strstr(name, "//") && !strstr(name, "/.") && !str_ends(name, "/") &&
           !str_ends(name, ".") && !str_ends(name, ".lock");
}

static void check_criteria(struct strv *problems, const char *body)
{
    struct strv ids = {0}, seen = {0};

    issue_criteria(&ids, body);
    if (!ids.len)
        strv_add(problems, "ACCEPTANCE_CRITERIA has no line like \"AC-1: a condition\".");
    VEC_EACH (id, ids)
        if (!strv_add_once(&seen, *id))
            strv_take(problems, xasprintf("%s stands twice.", *id));
    strv_release(&seen);
    strv_release(&ids);
}

static bool names_a_file(struct slice scope)
{
    for (struct slice line; slice_line(&scope, &line);) {
        line = undecorated(line);
        if (take_word(&line, "[MODIFY]") || take_word(&line, "[CREATE]") ||
            take_word(&line, "[DELETE]"))
            return true;
    }
    return false;
}

json *issue_problems(const char *title, const char *body)
{
    struct strv problems = {0};
    char *branch = issue_branch(body);

    if (str_blank(title) || strchr(title, '\n') || utf8_count(slice_of(title)) > MAX_TITLE_CHARS)
        strv_add(&problems, "It needs a title of one line, at most 250 characters long.");
    if (slice_of(body).len > MAX_POSTED_BYTES)
        strv_add(&problems, "It is over 60,000 bytes long.");
    for (size_t i = 0; i < ARRAY_LEN(required); i++)
        if (!section(body, required[i]).len)
            strv_take(&problems,
                      xasprintf("The section \"## %s\" is missing or empty.", required[i]));
    if (section(body, "ACCEPTANCE_CRITERIA").len)
        check_criteria(&problems, body);
    if (section(body, "SCOPE").len && !names_a_file(section(body, "SCOPE")))
        strv_add(&problems, "SCOPE has no line that starts with [modify], [create] or [delete].");
    if (branch && !issue_branch_is_valid(branch))
        strv_add(&problems, "BRANCH must hold only a branch's name.");
    json *list = json_strings(&problems);

    strv_release(&problems);
    free(branch);
    return list;
}

json *issue_draft(const char *reply)
{
    struct slice rest = slice_trim(slice_of(reply)), line, title = slice_of("");
    const char *end = rest.data + rest.len;
    bool fenced = false;

    while (slice_line(&rest, &line)) {
        fenced ^= slice_starts(line, "```");
        if (slice_starts(line, "# "))
            title = slice_trim(slice_part(line, 2, line.len));
        if (!is_heading(line, "CONTEXT") && !is_heading(line, "ACCEPTANCE_CRITERIA"))
            continue;
        struct slice body = {line.data, (size_t)(end - line.data)};

        body.len -= fenced && slice_ends(body, "```") ? 3 : 0;
        json *draft = json_build("{title:S, body:S}", title, slice_trim(body));

        json_add(draft, "problems",
                 issue_problems(json_str(draft, "title"), json_str(draft, "body")));
        return draft;
    }
    return NULL;
}

/* Passes whatever stands before the next letter. */
static struct slice next_word(struct slice text)
{
    while (text.len && !isalpha((unsigned char)*text.data))
        text = slice_part(text, 1, text.len);
    return text;
}

static enum review_verdict read_judgement(struct slice text)
{
    text = next_word(text);
    if (take_word(&text, "PASS"))
        return REVIEW_PASS;
    return take_word(&text, "FAIL") || take_word(&text, "NEEDS_CHANGES") ? REVIEW_CHANGES
                                                                         : REVIEW_UNCLEAR;
}

enum review_verdict issue_verdict(const char *body, const char *report)
{
    struct strv wanted = {0}, passed = {0};
    enum review_verdict verdict = REVIEW_UNCLEAR;
    bool failed = false;

    for (struct slice rest = slice_of(report), line; slice_line(&rest, &line);) {
        char *id = take_criterion(&line);

        line = undecorated(line);
        if (id && read_judgement(line) == REVIEW_PASS)
            strv_add(&passed, id);
        else if (id || take_word(&line, "VERDICT")) {
            failed |= read_judgement(line) == REVIEW_CHANGES;
            verdict = id ? verdict : read_judgement(line);
        }
        free(id);
    }
    issue_criteria(&wanted, body);
    VEC_EACH (id, wanted)
        verdict = strv_has(&passed, *id) ? verdict : REVIEW_UNCLEAR;
    strv_release(&wanted);
    strv_release(&passed);
    return failed ? REVIEW_CHANGES : verdict;
}

void issue_add_tagged(struct buf *out, const char *tag, const char *text)
{
    static const char *const ours[] = {"ISSUE", "REVIEW", "SYSTEM-REMINDER"};

    buf_printf(out, "<%s>\n", tag);
    for (struct slice rest = slice_of(text); rest.len; rest = slice_part(rest, 1, rest.len)) {
        bool opens = false;

        for (size_t i = 0; *rest.data == '<' && i < ARRAY_LEN(ours); i++) {
            struct slice name = slice_part(rest, 1 + strspn(rest.data + 1, "/ "), rest.len);

            opens |= take_word(&name, ours[i]);
        }
        buf_add_slice(out, opens ? slice_of("&lt;") : slice_part(rest, 0, 1));
    }
    buf_printf(out, "\n</%s>\n", tag);
}

void issue_add_fenced(struct buf *out, const char *text)
{
    struct slice whole = slice_trim(slice_of(text));
    struct slice kept =
        slice_part(whole, 0, utf8_boundary(whole, MIN_OF(whole.len, (size_t)MAX_POSTED_BYTES)));
    size_t fence = 3;

    for (size_t i = 0, run = 0; i < kept.len; i++) {
        run = kept.data[i] == '`' ? run + 1 : 0;
        fence = MAX_OF(fence, run + 1);
    }
    buf_add_repeat(out, '`', fence);
    buf_printf(out, "text\n%.*s%s\n", SLICE_ARGS(kept), kept.len < whole.len ? "\n(cut)" : "");
    buf_add_repeat(out, '`', fence);
}
