# What the core links. Each shared library costs every start time and memory, so the archive of one
# that needs nothing else is taken where the system has it. Those that speak TLS stay shared, and so
# get the system's security updates.
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libcjson libcrypto libcurl libgit2 zlib)
pkg_check_modules(SMALL REQUIRED gumbo libcmark-gfm libevent_core libevent_extra libpcre2-8
                  libutf8proc minizip sqlite3 yaml-0.1)
target_include_directories(core SYSTEM PUBLIC ${SMALL_INCLUDE_DIRS})

# libgit2 uses PCRE2 too, and two copies of a library must not meet.
find_library(PCRE2_FILE pcre2-8 HINTS ${SMALL_LIBRARY_DIRS} REQUIRED)
foreach(name cmark-gfm-extensions cmark-gfm event_extra event_core gumbo minizip sqlite3 utf8proc yaml)
  find_library(${name}_FILE NAMES lib${name}.a ${name} HINTS ${SMALL_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(core PUBLIC ${${name}_FILE})
endforeach()
find_library(TERMINFO_FILE NAMES libtinfo.a tinfo ncurses REQUIRED)
target_link_libraries(core PUBLIC ${TERMINFO_FILE} PkgConfig::LIBS ${PCRE2_FILE} Threads::Threads m)
