# The Python package holds the library, and the command beside it.
target_link_libraries(visviva PRIVATE library PkgConfig::LIBRARIES m)
set_target_properties(visviva PROPERTIES INSTALL_RPATH $ORIGIN)
target_link_options(library PRIVATE LINKER:--no-undefined)
install(TARGETS library LIBRARY DESTINATION visviva NAMELINK_SKIP)
install(TARGETS visviva RUNTIME DESTINATION visviva)
