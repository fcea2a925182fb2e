# embed_web_app(TARGET) bundles upstream/web and builds it into TARGET as the table `web_files`.
# The few packages that this takes go into the build folder, again only when the lock file changes.
function(embed_web_app target)
  find_program(NODE NAMES node nodejs REQUIRED)
  find_program(NPM npm REQUIRED)
  set(source ${PROJECT_SOURCE_DIR}/upstream/web)
  set(work ${CMAKE_BINARY_DIR}/web)
  set(output ${CMAKE_BINARY_DIR}/embedded/web_files.c)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${source}/*)
  configure_file(package.json ${work}/package.json COPYONLY)
  configure_file(package-lock.json ${work}/package-lock.json COPYONLY)
  add_custom_command(
    OUTPUT ${work}/installed
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    WORKING_DIRECTORY ${work}
    DEPENDS ${work}/package-lock.json
    COMMENT "Installing the web app's packages")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${NODE} ${source}/build.mjs ${work}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=web_files -DFOLDER=${work}/dist -DOUTPUT=${output} -P ${embed}
    DEPENDS ${files} ${work}/installed ${embed}
    COMMENT "Bundling the web app")
  target_sources(${target} PRIVATE ${output})
endfunction()
