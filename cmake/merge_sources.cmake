# Compiles a target's files eight to a translation unit, so that they share the work of parsing and
# instantiating Eigen and hamopt. Each file is wrapped in a namespace of its own, so its names cannot
# clash with another's; their includes are all hoisted above that. So a file must not:
#   - define a macro for a header to see, or include under an #if;
#   - open namespace hamopt, std or Catch, or replace a global function such as operator new.
# A support header or a standalone test may do all of these.
function(merge_sources target)
  get_target_property(sources ${target} SOURCES)
  set(includes "")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "^#include")
    list(APPEND includes ${lines})
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})

  set_target_properties(
    ${target}
    PROPERTIES UNITY_BUILD ON
               UNITY_BUILD_UNIQUE_ID FILE_NAMESPACE
               UNITY_BUILD_CODE_BEFORE_INCLUDE "${includes}\nnamespace FILE_NAMESPACE {"
               UNITY_BUILD_CODE_AFTER_INCLUDE "}"
               DISABLE_PRECOMPILE_HEADERS ON)
endfunction()
