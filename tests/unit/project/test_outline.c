#include "unit.h"

#include "project/outline.h"

/* `expected` has "name:first-last " for each declaration. */
static void assert_names(enum language language, const char *text, const char *expected)
{
    struct outline outline = outline_scan(language, slice_of(text));
    struct buf out = {0};

    VEC_EACH (each, outline.list) {
        outline_add_name(&out, &outline, each);
        buf_printf(&out, ":%u-%u ", each->first_line, each->last_line);
    }
    assert_string_equal(buf_str(&out), expected);
    buf_release(&out);
    free(outline.list.at);
}

TEST(c_and_its_preprocessor)
{
    assert_names(LANGUAGE_C,
                 "\xEF\xBB\xBF#define MAX(a) { \\\r\n a\r\n"
                 "typedef struct {\n int (*f)(void);\n} pair;\n"
                 "static const char *text = \"int no() {\"; /* { */\n"
                 "#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n return '}';\n}\n"
                 "#if 0\nit's {\n#endif\n"
                 "struct pair *g(void) LIKE(1);\ntypedef void (*done)(int);\nUSE(x);\n",
                 "MAX:1-2 pair:3-5 text:6-6 f:8-13 g:17-17 done:18-18 ");
}

TEST(cpp_java_and_csharp)
{
    assert_names(
        LANGUAGE_C,
        "namespace n SEEN(all) {\ntemplate <class T = int> class A : public B<T> {\n "
        "Q_OBJECT\npublic:\n"
        " A() : x{1'000} { s = R\"x(})\" )x\"; }\n bool operator==(A a);\n};\nA::~A() {}\n}\n",
        "n:1-9 n.A:2-7 n.A.A:5-5 n.A.operator==:6-6 n.A::~A:8-8 ");
    assert_names(LANGUAGE_C,
                 "enum E { A(1), B(2);\n @Override @X(a = 1)\n int f() throws Y { s = "
                 "\"\"\"\n}\"\"\"; }\n}\n"
                 "class C {\n string S { get => @\"\\\"; }\n}\n",
                 "E:1-5 E.f:3-4 C:6-8 C.S:7-7 ");
}

TEST(rust_with_lifetimes_and_raw_strings)
{
    assert_names(LANGUAGE_RUST,
                 "#[derive(Debug)]\npub(crate) struct A<'a>(&'a str);\n/* /* */ fn no() { */\n"
                 "impl<'a, T: Fn() -> u8> Show<T> for A<'a> {\n"
                 " pub const fn f(x: [u8; 4]) { r#\"\" }\"#; '}'; \"\n}\"; }\n}\n"
                 "const B: A = A { x: 1 };\nmacro_rules! m { () => { fn no() {} } }\n",
                 "A:2-2 A:4-7 A.f:5-6 B:8-8 m:9-9 ");
}

TEST(go_with_groups_and_receivers)
{
    assert_names(
        LANGUAGE_GO,
        "import (\n \"a\"\n)\nconst (\n A = iota\n B\n)\ntype R interface {\n Read() error\n}\n"
        "func (s *S) F() interface{} {\n return `\\`+`\n}`\n}\nvar v = 1\n",
        "A:5-5 B:6-6 R:8-10 R.Read:9-9 F:11-14 v:15-15 ");
}

TEST(typescript_with_templates_regexes_and_jsx)
{
    assert_names(LANGUAGE_JS,
                 "const a = `${ { b: `}` }.b } function no() {`\n"
                 "export const f = async ({ x }) => {\n if (x) /[/}]/.test(x / 2)\n}\n"
                 "@mark({})\nclass A<T> extends B {\n n = 1\n get x(): { a: 1 } { return <p>it's "
                 "{x}'</p> }\n"
                 " #h = () => {}\n}\n"
                 "type U =\n | { a: 1 }\n | B\n"
                 ";(function () {\n function inner() {}\n x.y = { m() {}, k: 1 }\n})()\nimport { "
                 "type T } from 't'",
                 "a:1-1 f:2-4 A:6-10 A.x:8-8 A.h:9-9 U:11-13 inner:15-15 m:16-16 ");
}

TEST(python_by_indentation)
{
    assert_names(LANGUAGE_PYTHON,
                 "TEXT = '''\ndef no():\n'''\nclass A:\n  @x\n  async def f(self,\n a: int):\n    "
                 "X = (\n1)\n"
                 "# note\n\n  def g(): return (\ndef h(): pass",
                 "TEXT:1-3 A:4-12 A.f:6-9 A.g:12-12 h:13-13 ");
}

TEST(a_map_that_is_too_long_loses_inner_levels_first)
{
    struct outline outline = outline_scan(
        LANGUAGE_RUST,
        slice_of("mod a {\nimpl B {\nfn c() {}\nfn d() {}\n}\n}\nfn e(\n x: u8\n) {}"));
    struct buf out = {0};

    assert_false(outline_add_map(&out, &outline, 0, 30));
    assert_string_equal(out.data,
                        "1-6 mod a\n 2-5 impl B\n7-9 fn e(x: u8)\n(2 more, from line 3)\n");
    buf_release(&out);
    free(outline.list.at);
}

static void check_bounds(enum language language, struct slice text)
{
    struct outline outline = outline_scan(language, text);
    struct buf out = {0};

    VEC_EACH (each, outline.list) {
        assert_in_range(each->last_line, each->first_line, slice_count(text, '\n') + 1);
        assert_true(each->signature.data + each->signature.len <= text.data + text.len);
        outline_add_name(&out, &outline, each);
    }
    outline_add_map(&out, &outline, 0, 1000);
    buf_release(&out);
    free(outline.list.at);
}

TEST(any_jumble_stays_within_its_bytes)
{
    static const char *const pieces[] = {
        "{",     "}",          "(",       ")",       "[",       "]",      "<",        ">",
        ";",     ",",          ":",       "::",      "=",       "=>",     "*",        "/",
        "/*",    "\\",         "\"",      "'",       "`",       "${",     "#",        "@",
        "\n",    "\n",         " ",       "a",       "B",       "r",      "R",        "\xF0",
        "def ",  "class ",     "fn ",     "func ",   "impl ",   "const ", "typedef ", "operator",
        "enum ", "\n#define ", "\n#if 0", "\n#else", "\n#endif"};
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        struct buf text = {0};

        for (int i = 0; i <= round % 90; i++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            if (round % 7)
                buf_add_str(&text, pieces[(seed >> 33) % ARRAY_LEN(pieces)]);
            else
                buf_add_char(&text, (char)(seed >> 33));
        }
        char *exact = memcpy(xmalloc(text.len), text.data, text.len);

        for (enum language language = LANGUAGE_C; language <= LANGUAGE_RUST; language++)
            check_bounds(language, (struct slice){exact, text.len});
        free(exact);
        buf_release(&text);
    }
}

TEST(endless_openers_neither_recurse_nor_rescan)
{
    static const char *const openers[] = {"class a{", "`${", "=/[", "\\'", "(", "r#", "a<", "/*"};

    for (size_t i = 0; i < ARRAY_LEN(openers); i++) {
        struct buf text = {0};

        while (text.len < 500000)
            buf_add_str(&text, openers[i]);
        for (enum language language = LANGUAGE_C; language <= LANGUAGE_RUST; language++)
            check_bounds(language, buf_slice(&text));
        buf_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_and_its_preprocessor),
        cmocka_unit_test(cpp_java_and_csharp),
        cmocka_unit_test(rust_with_lifetimes_and_raw_strings),
        cmocka_unit_test(go_with_groups_and_receivers),
        cmocka_unit_test(typescript_with_templates_regexes_and_jsx),
        cmocka_unit_test(python_by_indentation),
        cmocka_unit_test(a_map_that_is_too_long_loses_inner_levels_first),
        cmocka_unit_test(any_jumble_stays_within_its_bytes),
        cmocka_unit_test(endless_openers_neither_recurse_nor_rescan),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
