# The fuzzer, which needs clang and VISVIVA_SANITIZE; and the test of the cases that it has found.
add_library(fuzzed_readers STATIC EXCLUDE_FROM_ALL tests/fuzz/readers.c)
target_include_directories(fuzzed_readers PUBLIC tests)
target_link_libraries(fuzzed_readers PUBLIC engine)
target_link_libraries(support PUBLIC fuzzed_readers)

add_executable(fuzzer EXCLUDE_FROM_ALL tests/fuzz/fuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzzed_readers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
if(VISVIVA_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  # Only the readers steer the search, so that none of it is spent on the numerics behind them.
  set(READER_SOURCES ${ENGINE_SOURCES})
  list(FILTER READER_SOURCES INCLUDE REGEX "/src/(base|format)/")
  set_property(SOURCE ${READER_SOURCES} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  # These are only linked, so they are built the quickest way.
  set(IDLE_SOURCES ${ENGINE_SOURCES})
  list(FILTER IDLE_SOURCES INCLUDE REGEX "/src/(contact|fit|plan|report|step|.*/field|.*/generator)/")
  set_property(SOURCE ${IDLE_SOURCES} APPEND PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=all)
endif()
