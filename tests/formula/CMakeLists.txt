add_executable(formula_tests graph_test.cpp mistakes_test.cpp parser_test.cpp printer_test.cpp
  spectral_test.cpp values_test.cpp)
target_link_libraries(formula_tests PRIVATE whorl_interpreter whorl_language whorl_test_support)
whorl_add_test(formula formula_tests)

# Release 0.1 read its formulas with muparser, so that is the reference where it is installed.
pkg_check_modules(MUPARSER QUIET IMPORTED_TARGET muparser=2.3.3)
if(MUPARSER_FOUND)
  target_sources(formula_tests PRIVATE muparser_test.cpp)
  target_link_libraries(formula_tests PRIVATE PkgConfig::MUPARSER)
endif()
