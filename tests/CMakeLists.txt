pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each unit/FOLDER/test_NAME.c is a program of its own.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/test_*.c)
foreach(source IN LISTS unit_tests)
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "unit_\\1_\\2" name ${source})
  add_executable(${name} unit/${source})
  target_include_directories(${name} PRIVATE unit)
  target_link_libraries(${name} core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()
