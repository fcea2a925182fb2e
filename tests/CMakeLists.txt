# A test's label is its group, as in `./dev test GROUP`.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest pytest-3 HINTS /usr/bin)

# Each unit/FOLDER/test_NAME.c is a program of its own.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/test_*.c)
if(NOT TARGET overlay)
  list(FILTER unit_tests EXCLUDE REGEX "^overlay/")
endif()
# It has one thread, and its large inputs take minutes under ThreadSanitizer.
if(SANITIZE STREQUAL "thread")
  list(REMOVE_ITEM unit_tests project/test_outline.c)
endif()
foreach(source IN LISTS unit_tests)
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "unit_\\1_\\2" name ${source})
  add_executable(${name} unit/${source})
  target_include_directories(${name} PRIVATE unit)
  if(source MATCHES "^overlay/")
    target_link_libraries(${name} overlay)
  endif()
  target_link_libraries(${name} core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 120)
endforeach()

add_subdirectory(fuzz)

# The tests build this themselves; the target only tells the linter how.
add_library(full_disk MODULE EXCLUDE_FROM_ALL harness/full_disk.c)

function(add_pytest name group file program)
  add_test(NAME ${name} COMMAND ${PYTEST} -q tests/${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${group} TIMEOUT 600
                       ENVIRONMENT TEST_PROGRAM=${PROJECT_BINARY_DIR}/${program})
endfunction()

set(program agent)
if(WITH_OVERLAY)
  set(program opencodez)
endif()

# Each FOLDER/test_NAME.py is a test, and its folder is its group. The group "plain" repeats e2e on
# the agent without the overlay.
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
# These test scripts and builds of their own, which sanitizers do not reach.
if(SANITIZE)
  list(FILTER python_tests EXCLUDE REGEX "^release/test_(package|install_.*)\\.py$")
endif()
if(NOT WITH_OVERLAY)
  list(FILTER python_tests EXCLUDE REGEX "^release/")
endif()
foreach(file IN LISTS python_tests)
  string(REGEX MATCH "^(.*)/test_(.*)\\.py$" matched ${file})
  set(group ${CMAKE_MATCH_1})
  set(topic ${CMAKE_MATCH_2})
  add_pytest(${group}_${topic} ${group} ${file} ${program})
  if(group STREQUAL "e2e" AND WITH_OVERLAY AND NOT SANITIZE)
    add_pytest(plain_${topic} plain ${file} agent)
  endif()
endforeach()

# It compiles for most of its time, and on a fresh machine the libraries too.
if(TEST release_package)
  set_tests_properties(release_package PROPERTIES TIMEOUT 1200 COST 300)
endif()
