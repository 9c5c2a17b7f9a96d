# What `make install` gives. No installed file names the prefix, so the tree can be moved.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(OUTPUT visviva.1
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/manual-page $<TARGET_FILE:visviva> visviva.1
  DEPENDS visviva scripts/manual-page)
add_custom_target(manual_page ALL DEPENDS visviva.1)

file(RELATIVE_PATH LIBRARY_TO_HEADER
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/visviva.pc.in visviva.pc @ONLY)
write_basic_package_version_file(visvivaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

set(PACKAGE_FOLDER ${CMAKE_INSTALL_LIBDIR}/cmake/visviva)
install(TARGETS visviva)
install(TARGETS library EXPORT package INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/visviva.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/visviva.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/visviva.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/visvivaConfigVersion.cmake DESTINATION ${PACKAGE_FOLDER})
install(EXPORT package NAMESPACE visviva:: FILE visvivaConfig.cmake DESTINATION ${PACKAGE_FOLDER})
install(DIRECTORY docs/ TYPE DOC)
