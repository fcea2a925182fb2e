#include "tui/text/languages.h"

#define C_COMMENTS "//", "/*", "*/"
#define HASH_COMMENTS "#", NULL, NULL
#define FLOW " if else for while do switch case default break continue return "

/* clang-format off */
const struct language languages[] = {
    {" c h cpp c++ cc cxx hpp hh objc m mm cu glsl proto ",
     SYNTAX_HASH_DIRECTIVES | SYNTAX_CHAR_LITERALS | SYNTAX_CAPITAL_TYPES, C_COMMENTS, "\"", {0},
     FLOW "goto sizeof typedef struct union enum static extern const volatile inline class "
     "namespace template typename using new delete public private protected virtual override try "
     "catch throw this operator constexpr noexcept true false NULL nullptr ",
     " void char short int long float double signed unsigned bool auto size_t ssize_t int8_t "
     "int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t "},
    {" javascript js jsx mjs cjs typescript ts tsx mts cts ",
     SYNTAX_CAPITAL_TYPES, C_COMMENTS, "\"'", {"`"},
     FLOW "const let var function class extends implements interface type enum import export from "
     "as async await yield new delete typeof instanceof in of this super try catch finally throw "
     "static public private protected readonly declare keyof satisfies true false null undefined ",
     " string number boolean void any unknown never object bigint symbol "},
    {" python py pyi python3 starlark bzl ",
     SYNTAX_CAPITAL_TYPES, HASH_COMMENTS, "\"'", {"\"\"\"", "'''"},
     " if elif else for while break continue return def class lambda import from as with try "
     "except finally raise assert yield async await pass del global nonlocal in is not and or "
     "match case True False None self ",
     " int str float bool bytes list dict set tuple object "},
    {" rust rs ", SYNTAX_CHAR_LITERALS | SYNTAX_CAPITAL_TYPES, C_COMMENTS, "", {"\""},
     " if else for while loop match break continue return fn let mut const static struct enum "
     "trait impl type pub use mod crate self super as in ref move async await dyn where unsafe "
     "extern true false ",
     " bool char str i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 "},
    {" go golang ", SYNTAX_CHAR_LITERALS, C_COMMENTS, "\"", {"`"},
     FLOW "func var const type struct interface map chan package import go defer select range "
     "fallthrough goto true false nil iota ",
     " bool byte rune string error any int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 "
     "float32 float64 "},
    {" java kotlin kt kts scala groovy gradle csharp cs c# dart swift ",
     SYNTAX_CAPITAL_TYPES, C_COMMENTS, "\"'", {"\"\"\""},
     FLOW "class interface enum struct record object protocol extension extends implements import "
     "package namespace using new this self super public private protected internal static final "
     "abstract override readonly const val var let fun func def when guard in is as try catch "
     "finally throw throws async await foreach true false null nil ",
     " void boolean bool byte char short int long float double string "},
    {" zig ", SYNTAX_CHAR_LITERALS | SYNTAX_CAPITAL_TYPES, "//", NULL, NULL, "\"", {0},
     FLOW "fn pub const var struct enum union error try catch defer errdefer comptime orelse test "
     "and or true false null undefined ",
     " void bool type usize isize u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 "},
    {" sh bash zsh shell fish console powershell ps1 ",
     SYNTAX_VARIABLES | SYNTAX_DASHED_WORDS | SYNTAX_SPACED_COMMENT, HASH_COMMENTS, "\"'", {0},
     " if then elif else fi for while until do done case esac in function return exit export local "
     "readonly set unset source "},
    {" dockerfile docker ", SYNTAX_VARIABLES | SYNTAX_SPACED_COMMENT, HASH_COMMENTS, "\"'", {0},
     " FROM AS RUN CMD COPY ADD ENV ARG WORKDIR USER EXPOSE VOLUME LABEL ENTRYPOINT HEALTHCHECK "},
    {" make makefile mk cmake cmakelists.txt ", SYNTAX_VARIABLES, HASH_COMMENTS, "\"", {0},
     " if else elseif endif ifeq ifneq ifdef ifndef foreach endforeach function endfunction "
     "include "},
    {" ruby rb gemfile elixir ex exs perl pl ", SYNTAX_CAPITAL_TYPES, HASH_COMMENTS, "\"'", {0},
     " if elsif else unless case when while until for do end def defp defmodule fn class module "
     "return yield begin rescue ensure raise require use import my sub self and or not true false "
     "nil "},
    {" php ", SYNTAX_VARIABLES | SYNTAX_CAPITAL_TYPES, C_COMMENTS, "\"'", {0},
     FLOW "elseif foreach as function fn class interface trait extends implements namespace use "
     "new public private protected static const echo try catch finally throw true false null ",
     " int float string bool array void mixed "},
    {" lua ", 0, "--", "--[[", "]]", "\"'", {0},
     " if then elseif else end for while repeat until do break return function local in and or not "
     "true false nil "},
    {" haskell hs elm ", SYNTAX_CHAR_LITERALS | SYNTAX_CAPITAL_TYPES, "--", "{-", "-}", "\"", {0},
     " if then else case of let in where do module import data type newtype class instance "
     "deriving "},
    {" sql psql sqlite mysql ", SYNTAX_ANY_CASE, "--", "/*", "*/", "'\"", {0},
     " select from where insert into values update set delete create alter drop table index view "
     "join left right inner outer on group by order having limit offset as and or not null is in "
     "like between exists distinct union all case when then else end primary key foreign "
     "references unique default begin commit rollback with returning asc desc if ",
     " integer int bigint text varchar real blob boolean timestamp date serial "},
    {" json jsonc json5 jsonl ", SYNTAX_KEYS, C_COMMENTS, "\"", {0}, " true false null "},
    {" yaml yml toml ini cfg conf env properties hcl tf nix ",
     SYNTAX_KEYS | SYNTAX_DASHED_WORDS | SYNTAX_SPACED_COMMENT, HASH_COMMENTS, "\"'", {"\"\"\""},
     " true false null "},
    {" css scss less ", SYNTAX_KEYS | SYNTAX_DASHED_WORDS, NULL, "/*", "*/", "\"'", {0},
     " important media import keyframes "},
    {" html htm xml svg vue svelte ", SYNTAX_TAGS | SYNTAX_DASHED_WORDS, NULL, "<!--", "-->", "\""},
    {" diff patch ", SYNTAX_DIFF},
    {0},
};
/* clang-format on */
