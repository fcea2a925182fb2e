# What a plugin is built against: cmake --install build --component sdk. See docs/extending.md.
include(GNUInstallDirs)
set(sdk COMPONENT sdk EXCLUDE_FROM_ALL)
set(sdk_headers ${CMAKE_INSTALL_INCLUDEDIR}/opencodez)

install(TARGETS overlay core ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/opencodez ${sdk})
install(FILES upstream/extension.h overlay/opencodez.h DESTINATION ${sdk_headers} ${sdk})
install(DIRECTORY upstream/base DESTINATION ${sdk_headers} ${sdk} FILES_MATCHING PATTERN *.h)
foreach(header client extend prompts route ui)
  install(FILES upstream/api/${header}.h DESTINATION ${sdk_headers}/api ${sdk})
endforeach()

# Everything that core links, as flags.
get_target_property(linked core INTERFACE_LINK_LIBRARIES)
set(sdk_libraries "")
foreach(library IN LISTS linked)
  if(library MATCHES "^PkgConfig::(.*)")
    list(APPEND sdk_libraries ${${CMAKE_MATCH_1}_LINK_LIBRARIES})
  elseif(IS_ABSOLUTE ${library})
    list(APPEND sdk_libraries ${library})
  elseif(NOT TARGET ${library})
    list(APPEND sdk_libraries -l${library})
  endif()
endforeach()
if(SANITIZE)
  list(APPEND sdk_libraries -fsanitize=${SANITIZE})
endif()
list(JOIN sdk_libraries " " sdk_libraries)
file(RELATIVE_PATH sdk_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/opencodez)
file(WRITE ${CMAKE_BINARY_DIR}/opencodez.pc
     "Name: opencodez\n"
     "Description: The opencodez coding agent, for programs that extend it\n"
     "Version: 1\n"
     "Cflags: -I\${pcfiledir}/${sdk_to_headers}\n"
     "Libs: -L\${pcfiledir}/../opencodez -loverlay -lcore ${sdk_libraries} -pthread\n")
install(FILES ${CMAKE_BINARY_DIR}/opencodez.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${sdk})
