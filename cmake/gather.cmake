# gather(TARGET FOLDER HEADER PREFIX TYPE SUFFIX) lists the one symbol, PREFIX_NAME, that each
# FOLDER/NAME.c defines, as the NULL-terminated `const TYPE *const all_PREFIX[]`. SUFFIX is "[]" if
# the symbols are tables.
function(gather target folder header prefix type suffix)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.c)
  set(declarations "")
  set(rows "")
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    string(APPEND declarations "extern const ${type} ${prefix}_${name}${suffix};\n")
    string(APPEND rows "    (const ${type} *)&${prefix}_${name},\n")
  endforeach()
  set(output ${CMAKE_BINARY_DIR}/gathered/${prefix}.c)
  file(CONFIGURE OUTPUT ${output} CONTENT
       "#include \"${header}\"\n${declarations}const ${type} *const all_${prefix}[] = {\n${rows}    NULL,\n};\n")
  target_sources(${target} PRIVATE ${output})
endfunction()
