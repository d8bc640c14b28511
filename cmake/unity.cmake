# With CMAKE_UNITY_BUILD, the sources of each target are compiled as one file, so that the standard
# library is parsed once for all of them, however many folders they lie in.

function(whorl_unify_by_target directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    foreach(source IN LISTS sources)
      if(NOT IS_ABSOLUTE ${source})  # which a generated one is
        # Only under this name does clang-tidy's analyser look into the included sources.
        set_source_files_properties(${directory}/${source} DIRECTORY ${directory}
          PROPERTIES UNITY_GROUP UnifiedSource)
      endif()
    endforeach()
  endforeach()

  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    whorl_unify_by_target(${subdirectory})
  endforeach()
endfunction()

whorl_unify_by_target(${PROJECT_SOURCE_DIR})
