cmake_minimum_required(VERSION 3.24)
project(visviva VERSION 0.1.0 LANGUAGES C)

option(VISVIVA_TESTS "Build the tests and the benchmarks" ON)
option(VISVIVA_SANITIZE "Check memory use and undefined behaviour while running" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wno-psabi -fno-math-errno)
if(VISVIVA_SANITIZE)
  set(SANITIZERS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${SANITIZERS} -fno-omit-frame-pointer -g1)
  add_link_options(${SANITIZERS})
endif()

find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES IMPORTED_TARGET yaml-0.1 jansson libzip
  assimp qhull_r expat libpng libcrypto)
pkg_check_modules(ALGEBRA IMPORTED_TARGET openblas lapacke)
find_library(CSV_LIBRARY csv)
if(NOT (LIBRARIES_FOUND AND ALGEBRA_FOUND AND CSV_LIBRARY))
  message(FATAL_ERROR "A library is missing; docs/installing.md lists the packages to install.")
endif()
if(SKBUILD)
  # The library holds OpenBLAS to one thread, so in Python it must not share NumPy's or PyTorch's.
  find_library(LAPACKE_ARCHIVE liblapacke.a HINTS ${ALGEBRA_LIBRARY_DIRS} REQUIRED)
  find_library(OPENBLAS_ARCHIVE libopenblas.a HINTS ${ALGEBRA_LIBRARY_DIRS} REQUIRED)
  set_property(TARGET PkgConfig::ALGEBRA PROPERTY INTERFACE_LINK_LIBRARIES
    ${LAPACKE_ARCHIVE} ${OPENBLAS_ARCHIVE})
endif()

# The whole library with its inner symbols visible, for the tests and the command.
file(GLOB_RECURSE ENGINE_SOURCES CONFIGURE_DEPENDS src/*.c)
add_library(engine STATIC ${ENGINE_SOURCES})
target_compile_definitions(engine PRIVATE VISVIVA_VERSION="${PROJECT_VERSION}")
target_include_directories(engine PUBLIC src include)
target_link_libraries(engine PUBLIC OpenMP::OpenMP_C PkgConfig::LIBRARIES ${CSV_LIBRARY} m)
target_link_libraries(engine PUBLIC PkgConfig::ALGEBRA)

set_source_files_properties(src/math/band.c PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

# The built-in shape model is assembled into the library.
set(BUILTIN ${PROJECT_SOURCE_DIR}/src/kinematics/builtin.npz)
set_source_files_properties(src/format/kinematics_file.c PROPERTIES
  OBJECT_DEPENDS ${BUILTIN} COMPILE_DEFINITIONS BUILTIN_KINEMATICS="${BUILTIN}")

include(cmake/page.cmake)

# libvisviva.so, which exports only what include/visviva.h declares.
add_library(library SHARED $<TARGET_OBJECTS:engine>)
set_target_properties(library PROPERTIES
  OUTPUT_NAME visviva EXPORT_NAME visviva SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(library PRIVATE engine)
target_link_options(library PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)

file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS cli/*.c)
add_executable(visviva ${COMMAND_SOURCES})

if(SKBUILD)
  include(cmake/wheel.cmake)
  return()
endif()
set_target_properties(library PROPERTIES VERSION ${PROJECT_VERSION})
target_link_libraries(visviva PRIVATE engine)
include(cmake/install.cmake)
include(cmake/mpi.cmake)

# The examples are built as a user would build them: on the shared library and its header.
add_custom_target(examples)
file(GLOB_RECURSE EXAMPLE_SOURCES CONFIGURE_DEPENDS examples/*.c)
foreach(source ${EXAMPLE_SOURCES})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE library m)
  add_dependencies(examples ${name})
endforeach()

if(VISVIVA_TESTS)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

  file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS tests/support/*.c)
  add_library(support STATIC EXCLUDE_FROM_ALL ${SUPPORT_SOURCES})
  target_include_directories(support PUBLIC tests)
  target_compile_definitions(support PUBLIC
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
  target_link_libraries(support PUBLIC engine PkgConfig::CMOCKA)
  include(cmake/fuzz.cmake)

  # Makes a program of each matching file, and a target `group` that builds them all.
  function(add_programs group pattern)
    add_custom_target(${group})
    file(GLOB sources CONFIGURE_DEPENDS ${pattern})
    foreach(source ${sources})
      cmake_path(GET source STEM name)
      if(group STREQUAL benchmarks)
        add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
        set_target_properties(bench_${name} PROPERTIES
          OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bench)
        set(name bench_${name})
      else()
        add_executable(${name} EXCLUDE_FROM_ALL ${source})
        add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${name} PROPERTIES LABELS ${group})
      endif()
      target_link_libraries(${name} PRIVATE support)
      add_dependencies(${group} ${name})
      if(name MATCHES "^test_latent") # see tests/support/latent.h
        target_link_options(${name} PRIVATE LINKER:--wrap=kinematics_decoder)
      endif()
      if(name STREQUAL test_out_of_memory)
        foreach(function malloc calloc realloc arena_take arena_zeroed arena_copy arena_lines
            arena_format array_grow vectors_grow)
          target_link_options(${name} PRIVATE LINKER:--wrap=${function})
        endforeach()
      endif()
      if(name MATCHES "^test_(cli|fit)")
        add_dependencies(${name} visviva examples)
      endif()
    endforeach()
  endfunction()

  enable_testing()
  add_programs(quick_tests tests/test_*.c)
  add_programs(slow_tests tests/slow/test_*.c)
  add_programs(benchmarks "bench/*.c;bench/peers/*.c")
endif()
