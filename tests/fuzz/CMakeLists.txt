# The program `fuzzer`, which only `./dev fuzz` builds. libFuzzer needs clang whatever compiles the
# rest, so clang compiles the parsers again, instrumented, and all else comes from `core` as it is.

file(GLOB targets CONFIGURE_DEPENDS *.c)
# Compiled with the other tests too, for the warnings and the linter.
add_library(fuzz_targets OBJECT ${targets})
target_link_libraries(fuzz_targets core)

set(patterns
    base/alloc base/archive base/buf base/json* base/semver base/sse base/strv base/text
    config/frontmatter permission/command permission/paths permission/program permission/read_only
    permission/sensitive permission/shell* permission/wrappers project/git_index project/glob
    project/ignore project/lexer project/literals project/outline* project/statement
    project/wildmatch provider/*/events provider/reader tool/html* tool/indent tool/match tool/patch
    tool/replace tool/textfile tui/term/input tui/term/key tui/term/sequence tui/text/*)
list(TRANSFORM patterns REPLACE ".+" "${PROJECT_SOURCE_DIR}/upstream/\\0.c")
file(GLOB parsers CONFIGURE_DEPENDS ${patterns})

set(clang clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
set(includes ${PROJECT_SOURCE_DIR}/upstream ${LIBS_INCLUDE_DIRS} ${SMALL_INCLUDE_DIRS})
list(TRANSFORM includes PREPEND -I)
foreach(source IN LISTS targets parsers)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${clang} -O1 -gline-tables-only -D_GNU_SOURCE ${includes} -MD -c ${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  list(APPEND objects ${object})
endforeach()

get_target_property(libraries core LINK_LIBRARIES)
list(FILTER libraries INCLUDE REGEX "^/")
add_custom_command(
  OUTPUT fuzz
  COMMAND ${clang} -o fuzz ${objects} $<TARGET_FILE:core> ${libraries} ${LIBS_LDFLAGS}
  DEPENDS ${objects} core)
add_custom_target(fuzzer DEPENDS fuzz)
