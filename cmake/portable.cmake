# -DPORTABLE=ON, as release/build sets it: one hardened file that needs only the C library.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a ${CMAKE_FIND_LIBRARY_SUFFIXES})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
                    -ffunction-sections -fdata-sections -ffile-prefix-map=${CMAKE_SOURCE_DIR}/=)

if(APPLE)
  add_link_options(LINKER:-dead_strip)
  return()
endif()

add_compile_options(-fstack-clash-protection)
add_link_options(-pie LINKER:-z,relro,-z,now,-z,noexecstack,-z,pack-relative-relocs
                 LINKER:--gc-sections,--as-needed,-O1,-Map=link.map)
add_link_options(LINKER:-T,${CMAKE_SOURCE_DIR}/release/layout.ld)
# In a group, the archives may be named in any order.
add_link_options(LINKER:--start-group)
set(CMAKE_C_STANDARD_LIBRARIES -Wl,--end-group)

# What OpenSSL's archive needs in its turn depends on the distribution, such as zstd in Debian 13.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CRYPTO REQUIRED libcrypto)
list(FILTER CRYPTO_STATIC_LIBRARIES EXCLUDE REGEX "^(crypto|dl|m|pthread)$")
foreach(name IN LISTS CRYPTO_STATIC_LIBRARIES)
  string(REGEX REPLACE "^:" "" name ${name})
  find_library(CRYPTO_NEEDS_${name} ${name} REQUIRED)
  link_libraries(${CRYPTO_NEEDS_${name}})
endforeach()
