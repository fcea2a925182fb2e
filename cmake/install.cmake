# The program writes its own manual page and completions, from its command tables.
include(GNUInstallDirs)

install(TARGETS opencodez)
install(FILES LICENSE TYPE DOC)

function(install_output destination)
  list(JOIN ARGN " " words)
  get_filename_component(name ${destination} NAME)
  get_filename_component(folder ${destination} DIRECTORY)
  set(output ${CMAKE_BINARY_DIR}/manual/${name})
  install(CODE "file(MAKE_DIRECTORY \"${CMAKE_BINARY_DIR}/manual\")
                execute_process(COMMAND \"$<TARGET_FILE:opencodez>\" ${words}
                                OUTPUT_FILE \"${output}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${output} DESTINATION ${folder})
endfunction()

install_output(${CMAKE_INSTALL_MANDIR}/man1/opencodez.1 manual)
install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/opencodez completion bash)
install_output(${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_opencodez completion zsh)
install_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/opencodez.fish completion fish)
