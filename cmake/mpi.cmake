# visviva-mpi: the same commands, with MPI in place of cli/alone.c. The library never links MPI.
find_package(MPI COMPONENTS C QUIET)
if(MPI_C_FOUND)
  list(FILTER COMMAND_SOURCES EXCLUDE REGEX "/alone\\.c$")
  add_executable(visviva-mpi ${COMMAND_SOURCES} cli/mpi/cluster.c)
  target_link_libraries(visviva-mpi PRIVATE engine MPI::MPI_C)
  install(TARGETS visviva-mpi OPTIONAL)
endif()
