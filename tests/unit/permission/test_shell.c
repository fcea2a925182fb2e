#include "unit.h"

#include "base/strv.h"
#include "permission/shell.h"

/* The commands found, between " ; ", with their words unquoted and redirects as >FILE or <FILE. */
static char *outline(const char *line, bool *parsed)
{
    struct shell_script script = {0};
    struct strv commands = {0};

    *parsed = shell_parse(&script, line);
    VEC_EACH (command, script.commands) {
        struct buf text = {0};

        VEC_EACH (word, command->words)
            buf_printf(&text, "%s%s", text.len ? " " : "", word->text);
        VEC_EACH (redirect, command->redirects)
            buf_printf(&text, "%s%c%s", text.len ? " " : "", redirect->writes ? '>' : '<',
                       redirect->target.text);
        if (text.len)
            strv_add(&commands, text.data);
        buf_release(&text);
    }
    char *all = strv_join(&commands, " ; ");

    strv_release(&commands);
    shell_script_release(&script);
    return all;
}

TEST(every_simple_command_is_found)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"a 1; b && c || d | e |& f & g\nh;", "a 1 ; b ; c ; d ; e ; f ; g ; h"},
        {"a &&\n\n b |\n c", "a ; b ; c"},
        {"a 'x; y' \"p && q\" r\\;s", "a x; y p && q r;s"},
        {"\\g'i'\"t\" $'a\\'b' $\"c\"", "git a'b c"},
        {"git \\\n pu\\\nsh", "git push"},
        {"a # b; c\nd e#f; g", "a ; d e#f ; g"},
        {"a $(b $(c)) \"$(d \")\")\"", "a $(b $(c)) $(d \")\") ; b $(c) ; c ; d )"},
        {"a `b \\`c\\``", "a `b \\`c\\`` ; b `c` ; c"},
        {"a '$(b)' \"\\$(c)\" \\`d\\`", "a $(b) $(c) `d`"},
        {"a <(b) >(c) \"<(d)\"", "a <(b) >(c) <(d) ; b ; c"},
        {"X=$(a) Y=`b` c", "X=$(a) Y=`b` c ; a ; b"},
        {"X=(1 $(a)\n 2); b", "X= ; a ; b"},
        {"a ${x:-$(b)} ${#y} ${z%'}'}", "a ${x:-$(b)} ${#y} ${z%'}'} ; b"},
        {"a \"${x:-'$(b)'}\"", "a ${x:-'$(b)'} ; b"},
        {"a $((1 + (2 << $(b))))", "a $((1 + (2 << $(b)))) ; b"},
        {"(( x > $(a) )) && b", "a ; b"},
        {"(a; (b) ) | { c; d; }", "a ; b ; c ; d"},
        {"! a; time b; time { c; }", "a ; b ; c"},
        {"if a; then b; elif c; then d; else e; fi", "a ; b ; c ; d ; e"},
        {"while a; do b; done < in; until c\ndo d\ndone", "<in ; a ; b ; c ; d"},
        {"for x in 1 $(a); do b; done; for y; do c; done", "a ; b ; c"},
        {"for ((i = 0; i < $(a); i++)); do b; done", "a ; b"},
        {"case $(a) in x|y) b;; (z) c;& *) ;; esac; d", "a ; b ; c ; d"},
        {"a $(case x in x) b;; esac)", "a $(case x in x) b;; esac) ; b"},
        {"[[ $(a) =~ ^(x|y)$ && 1 < 2 ]] && b", "a ; b"},
        {"f() { a; }; function g { b; }; function h() (c); f", "a ; b ; c ; f"},
        {"echo if then done } fi", "echo if then done } fi"},
        {"a > 1 >> 2 2> 3 &> 4 >| 5 <> 6 < 7 >& f", "a >1 >2 >3 >4 >5 >6 <7 >f"},
        {"a 2>&1 >&2 <&- 3>&-", "a"},
        {">f a b>g", "a b >f >g"},
        {"{ a; } > f 2> $(b)", ">f >$(b) ; a ; b"},
        {"a <<E; b\nc $(d)\n`e`\nE\nf", "a ; b ; d ; e ; f"},
        {"a <<'E'\n$(b)\nE\nc", "a ; c"},
        {"a <<-E <<\\F\n\tb\n\tE\n$(c)\nF\nd", "a ; d"},
        {"a <<E\nE\\\n\nb", "a ; b"},
        {"a <<E\n'$(b)'\n E\nE", "a ; b"},
        {"a \"$(b <<'E'\nit's )\nE\n)\"; c", "a $(b <<'E'\nit's )\nE\n) ; b ; c"},
        {"a <<< $(b)", "a ; b"},
        {"find . -exec a {} \\;", "find . -exec a {} ;"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        bool parsed;
        char *found = outline(cases[i][0], &parsed);

        assert_string_equal(found, cases[i][1]);
        if (!parsed)
            fail_msg("not parsed: %s", cases[i][0]);
        free(found);
    }
}

static bool parses(const char *line)
{
    bool parsed;

    free(outline(line, &parsed));
    return parsed;
}

TEST(broken_or_foreign_syntax_is_not_understood)
{
    static const char *const cases[] = {
        "a 'b",       "a \"b",        "a `b",      "a $(b",     "a ${b",       "a $((1)",
        "(a",         "a)",           "{ a",       "a &&",      "| a",         "; a",
        "a ;; b",     "a >",          "if a; b",   "done",      "while a; do", "case x in",
        "[[ a",       "a *(e:b:)",    "a ${ b; }", "a ${(e)b}", "a $((b) )",   "a \"$\\\n(b)\"",
        "a <<$(b)\n", "a $(b <<E)\n", "(a) b",     "x=()y a",   "!\\\n a",     "a $['$(b)']",
        "a >&'$(b)'",
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (parses(cases[i]))
            fail_msg("parsed: %s", cases[i]);
}

TEST(deep_nesting_is_refused)
{
    static const char *const openers[] = {"$(", "( ", "{ ", "${x:-", "\"$(", "f() ", "x=(", "$(("};

    for (size_t i = 0; i < ARRAY_LEN(openers); i++) {
        struct buf line = {0};

        for (int depth = 0; depth < 100000; depth++)
            buf_add_str(&line, openers[i]);
        assert_false(parses(line.data));
        buf_release(&line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_simple_command_is_found),
        cmocka_unit_test(broken_or_foreign_syntax_is_not_understood),
        cmocka_unit_test(deep_nesting_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
