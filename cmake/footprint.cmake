# Link options that make a start quicker and lighter, each where the linker has it.
include(CheckLinkerFlag)
foreach(option -z,pack-relative-relocs -T,${CMAKE_SOURCE_DIR}/release/layout.ld
               --export-dynamic-symbol=_gnutls_global_init_skip)
  string(MAKE_C_IDENTIFIER "linker${option}" known)
  check_linker_flag(C "LINKER:--fatal-warnings,${option}" ${known})
  if(${known})
    add_link_options(LINKER:${option})
  endif()
endforeach()
