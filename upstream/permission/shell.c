/* The shell's grammar, by recursive descent. Nested commands are added to the script while their
 * parent is still being read, so commands are referred to by index. */
#include "base/text.h"
#include "permission/shell_scan.h"

static void read_list(struct scanner *scan);
static bool read_command(struct scanner *scan, size_t after, bool piped);

static struct shell_command *command_at(const struct scanner *scan, size_t index)
{
    return &scan->script->commands.at[index];
}

static bool at_keyword(const struct scanner *scan, const char *keyword)
{
    return str_starts(scan->at, keyword) && strchr(" \t\n;&|()<>", scan->at[strlen(keyword)]);
}

static bool take_keyword(struct scanner *scan, const char *keyword)
{
    scan_blanks(scan);
    return at_keyword(scan, keyword) && scan_take(scan, keyword);
}

static void require(struct scanner *scan, bool found)
{
    if (!found)
        scan_fail(scan);
}

static void skip_word(struct scanner *scan)
{
    scan_blanks(scan);
    struct shell_word word = scan_word(scan);

    shell_word_release(&word);
    scan_blanks(scan);
}

void scan_blanks(struct scanner *scan)
{
    do
        scan->at += strspn(scan->at, " \t");
    while (scan_take(scan, "\\\n"));
    if (*scan->at == '#')
        scan->at += strcspn(scan->at, "\n");
}

/* Unless the document is literal, a final backslash joins the next line on. */
static void read_document_line(struct scanner *scan, const struct heredoc *doc, struct buf *body)
{
    if (doc->strips_tabs)
        scan->at += strspn(scan->at, "\t");
    while (*scan->at && *scan->at != '\n') {
        if (!doc->literal && scan_take(scan, "\\\n"))
            continue;
        size_t len = !doc->literal && *scan->at == '\\' && scan->at[1] ? 2 : 1;

        buf_add(body, scan->at, len);
        scan->at += len;
    }
    scan_take(scan, "\n");
}

static void read_heredoc(struct scanner *scan, const struct heredoc *doc)
{
    struct buf body = {0};

    while (*scan->at) {
        size_t start = body.len;

        read_document_line(scan, doc, &body);
        if (str_is(buf_str(&body) + start, doc->delimiter)) {
            buf_set_len(&body, start);
            break;
        }
        buf_add_char(&body, '\n');
    }
    if (!doc->literal)
        scan_nested(scan, buf_str(&body), scan_document);
    free(command_at(scan, doc->command)->input);
    command_at(scan, doc->command)->input = buf_detach(&body);
}

static void drop_heredocs(struct scanner *scan)
{
    VEC_EACH (doc, scan->heredocs)
        free(doc->delimiter);
    free(scan->heredocs.at);
    memset(&scan->heredocs, 0, sizeof(scan->heredocs));
}

void scan_lines(struct scanner *scan)
{
    for (scan_blanks(scan); scan_take(scan, "\n"); scan_blanks(scan)) {
        VEC_EACH (doc, scan->heredocs)
            read_heredoc(scan, doc);
        drop_heredocs(scan);
    }
}

/* ">&2" and "<&-" name no file. */
static bool is_descriptor(const char *text)
{
    const char *rest = text + strspn(text, "0123456789");

    return *text && (!*rest || str_is(rest, "-"));
}

static void add_redirect(struct scanner *scan, size_t index, const char *sign,
                         struct shell_word target)
{
    struct shell_command *command = command_at(scan, index);

    if (str_is(sign, "<<<")) {
        str_set(&command->input, target.text);
    } else if (str_starts(sign, "<<")) {
        /* Shells differ on where a document with such a delimiter ends. */
        require(scan, !target.expands && !strchr(target.raw, '\n'));
        *VEC_PUSH(scan->heredocs) = (struct heredoc){
            xstrdup(target.text), !str_is(target.raw, target.text), sign[2] == '-', index};
    } else if (!str_ends(sign, "&") || !is_descriptor(target.text)) {
        /* Bash expands the word after >& a second time. */
        require(scan, !str_ends(sign, "&") || !strpbrk(target.text, "`("));
        *VEC_PUSH(command->redirects) = (struct shell_redirect){target, strchr(sign, '>') != NULL};
        return;
    }
    shell_word_release(&target);
}

static bool read_redirect(struct scanner *scan, size_t index)
{
    static const char *const signs[] = {"<<<", "<<-", "<<",  "<>", "<&", "<",
                                        ">>",  ">|",  "&>>", "&>", ">&", ">"};
    const char *at = scan->at + strspn(scan->at, "0123456789");

    if (str_starts(at, "<(") || str_starts(at, ">(") || (*at == '&' && at != scan->at))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
        if (!str_starts(at, signs[i]))
            continue;
        scan->at = at + strlen(signs[i]);
        scan_blanks(scan);
        add_redirect(scan, index, signs[i], scan_word(scan));
        return true;
    }
    return false;
}

static bool take_parentheses(struct scanner *scan)
{
    if (!scan_take(scan, "("))
        return false;
    scan_blanks(scan);
    require(scan, scan_take(scan, ")"));
    return true;
}

static void read_function_body(struct scanner *scan)
{
    scan_lines(scan);
    scan_descend(scan);
    read_command(scan, 0, false);
    scan->depth--;
}

/* False if it turns out to define a function. */
static bool read_simple(struct scanner *scan, size_t index)
{
    const char *start = scan->at;

    for (;; scan_blanks(scan)) {
        if (read_redirect(scan, index))
            continue;
        if (strchr("\n;&|()", *scan->at))
            break;
        struct shell_word word = scan_word(scan);
        struct shell_command *command = command_at(scan, index);

        if (command->assignments == command->words.len && shell_assigned_name(word.raw))
            command->assignments++;
        else if (command->assignments == command->words.len)
            require(scan, !strstr(word.raw, "\\\n")); /* joined, it could be a keyword */
        *VEC_PUSH(command->words) = word;
    }
    require(scan, scan->at != start);
    struct shell_command *command = command_at(scan, index);
    if (command->words.len != 1 || !take_parentheses(scan))
        return true;
    shell_word_release(command->words.at);
    command->words.len = command->assignments = 0;
    read_function_body(scan);
    return false;
}

static void read_until(struct scanner *scan, const char *keyword)
{
    read_list(scan);
    require(scan, take_keyword(scan, keyword));
}

static void read_if(struct scanner *scan)
{
    do {
        read_until(scan, "then");
        read_list(scan);
    } while (take_keyword(scan, "elif"));
    if (take_keyword(scan, "else"))
        read_list(scan);
    require(scan, take_keyword(scan, "fi"));
}

static void read_while(struct scanner *scan)
{
    read_until(scan, "do");
    read_until(scan, "done");
}

static void read_for(struct scanner *scan)
{
    scan_blanks(scan);
    if (scan_take(scan, "(("))
        scan_arithmetic(scan);
    else
        skip_word(scan);
    scan_lines(scan);
    if (take_keyword(scan, "in"))
        for (scan_blanks(scan); !strchr(";\n", *scan->at);)
            skip_word(scan);
    scan_take(scan, ";");
    scan_lines(scan);
    require(scan, take_keyword(scan, "do"));
    read_until(scan, "done");
}

static void read_case(struct scanner *scan)
{
    skip_word(scan);
    scan_lines(scan);
    require(scan, take_keyword(scan, "in"));
    for (scan_lines(scan); *scan->at && !at_keyword(scan, "esac"); scan_lines(scan)) {
        scan_take(scan, "(");
        do
            skip_word(scan);
        while (scan_take(scan, "|"));
        require(scan, scan_take(scan, ")"));
        read_list(scan);
        if (!scan_take(scan, ";;&") && !scan_take(scan, ";;") && !scan_take(scan, ";&"))
            break;
    }
    require(scan, take_keyword(scan, "esac"));
}

/* Inside [[ ]], operators compare and group; only the words can run anything. */
static void read_test(struct scanner *scan)
{
    for (scan_lines(scan); *scan->at && !at_keyword(scan, "]]"); scan_lines(scan)) {
        if (strchr("&|()", *scan->at) || (strchr("<>", *scan->at) && scan->at[1] != '('))
            scan->at++;
        else
            skip_word(scan);
    }
    require(scan, take_keyword(scan, "]]"));
}

static void read_group(struct scanner *scan)
{
    read_until(scan, "}");
}

static void read_function(struct scanner *scan)
{
    skip_word(scan);
    take_parentheses(scan);
    read_function_body(scan);
}

static bool read_compound(struct scanner *scan)
{
    static const struct {
        const char *keyword;
        void (*read)(struct scanner *scan);
    } forms[] = {
        {"if", read_if},   {"while", read_while}, {"until", read_while},
        {"for", read_for}, {"select", read_for},  {"case", read_case},
        {"[[", read_test}, {"{", read_group},     {"function", read_function},
    };

    if (scan_take(scan, "((")) {
        scan_arithmetic(scan);
        return true;
    }
    if (scan_take(scan, "(")) {
        read_list(scan);
        require(scan, scan_take(scan, ")"));
        return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        if (take_keyword(scan, forms[i].keyword)) {
            forms[i].read(scan);
            return true;
        }
    }
    return false;
}

/* Whether it was a simple command. */
static bool read_command(struct scanner *scan, size_t after, bool piped)
{
    size_t index = scan->script->commands.len;

    *VEC_PUSH(scan->script->commands) = (struct shell_command){.piped = piped, .after = after};
    scan_blanks(scan);
    if (!read_compound(scan))
        return read_simple(scan, index);
    do
        scan_blanks(scan);
    while (read_redirect(scan, index));
    return false;
}

static bool take_pipe(struct scanner *scan)
{
    if (str_starts(scan->at, "||") || (!scan_take(scan, "|&") && !scan_take(scan, "|")))
        return false;
    scan_lines(scan);
    return true;
}

/* With options, `time` is read as a program that wraps another. */
static bool take_time(struct scanner *scan)
{
    return at_keyword(scan, "time") && scan->at[4 + strspn(scan->at + 4, " \t")] != '-' &&
           scan_take(scan, "time");
}

/* Returns the `after` of what follows its success. */
static size_t read_pipeline(struct scanner *scan, size_t after)
{
    size_t first = scan->script->commands.len;
    bool negated = false;

    for (scan_blanks(scan); take_time(scan) || at_keyword(scan, "!"); scan_blanks(scan))
        negated |= scan_take(scan, "!");
    bool simple = read_command(scan, after, false);
    if (!take_pipe(scan))
        return simple && !negated ? first + 1 : 0;
    do
        read_command(scan, after, true);
    while (take_pipe(scan));
    return after; /* its parts ran in shells of their own */
}

/* Returns whether it began with a lone simple command. */
static bool read_and_or(struct scanner *scan)
{
    size_t after = read_pipeline(scan, 0);
    bool simple = after, branched = false;

    while (str_starts(scan->at, "&&") || str_starts(scan->at, "||")) {
        branched |= *scan->at == '|';
        scan->at += 2;
        scan_lines(scan);
        after = read_pipeline(scan, branched ? 0 : after);
    }
    return simple;
}

static bool at_list_end(const struct scanner *scan)
{
    static const char *const closers[] = {"then", "elif", "else", "fi", "do", "done", "esac", "}"};

    for (size_t i = 0; i < ARRAY_LEN(closers); i++)
        if (at_keyword(scan, closers[i]))
            return true;
    return strchr(");", *scan->at);
}

static void read_list(struct scanner *scan)
{
    scan_descend(scan);
    for (scan_lines(scan); !at_list_end(scan); scan_lines(scan)) {
        size_t first = scan->script->commands.len;
        bool simple = read_and_or(scan), background = scan_take(scan, "&");

        command_at(scan, first)->certain = simple && !background && scan->depth == 1;
        if (str_starts(scan->at, ";;") || str_starts(scan->at, ";&"))
            break;
        if (!background && *scan->at != '\n' && !scan_take(scan, ";"))
            break;
    }
    scan->depth--;
}

void scan_substitution(struct scanner *scan)
{
    __typeof__(scan->heredocs) outer = scan->heredocs;

    memset(&scan->heredocs, 0, sizeof(scan->heredocs));
    read_list(scan);
    require(scan, scan_take(scan, ")") && !scan->heredocs.len);
    drop_heredocs(scan);
    scan->heredocs = outer;
}

void scan_script(struct scanner *scan)
{
    read_list(scan);
    require(scan, !*scan->at);
}

void scan_nested(struct scanner *scan, const char *text, void (*read)(struct scanner *scan))
{
    struct scanner inner = {text, scan->script, .depth = scan->depth};

    read(&inner);
    drop_heredocs(&inner);
    require(scan, !inner.failed);
}

bool shell_parse(struct shell_script *out, const char *text)
{
    struct scanner scan = {"", out};

    scan_nested(&scan, text, scan_script);
    return !scan.failed;
}

void shell_script_release(struct shell_script *script)
{
    VEC_EACH (command, script->commands) {
        VEC_EACH (word, command->words)
            shell_word_release(word);
        VEC_EACH (redirect, command->redirects)
            shell_word_release(&redirect->target);
        free(command->words.at);
        free(command->redirects.at);
        free(command->input);
    }
    free(script->commands.at);
    strv_release(&script->suspects);
    *script = (struct shell_script){0};
}
