# The libraries that only the terminal interface calls. Their archives are preferred, since each
# shared library slows the start of every command.
pkg_check_modules(TERMINAL REQUIRED libcmark-gfm)
target_include_directories(core PRIVATE ${TERMINAL_INCLUDE_DIRS})
find_library(CMARK_EXTENSIONS NAMES libcmark-gfm-extensions.a cmark-gfm-extensions
             HINTS ${TERMINAL_LIBRARY_DIRS} REQUIRED)
find_library(CMARK NAMES libcmark-gfm.a cmark-gfm HINTS ${TERMINAL_LIBRARY_DIRS} REQUIRED)
find_library(TERMINFO NAMES libtinfo.a tinfo ncurses REQUIRED)
target_link_libraries(core PUBLIC ${CMARK_EXTENSIONS} ${CMARK} ${TERMINFO})
