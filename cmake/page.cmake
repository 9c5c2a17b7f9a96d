# Puts the page's styles and scripts, and three.js, into one template, which page.c assembles in.
find_path(THREE_FOLDER build/three.min.js PATHS /usr/share/javascript/three REQUIRED
  DOC "Where three.js r111 is; Debian's package is libjs-three")
set(ASSETS ${PROJECT_SOURCE_DIR}/src/report/page/assets)
set(PAGE_TEMPLATE ${PROJECT_BINARY_DIR}/page.html)

function(read_files variable)
  set(all "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND all "${text}\n")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

file(GLOB SCRIPT_FILES CONFIGURE_DEPENDS ${ASSETS}/*.js)
read_files(PAGE_SCRIPTS ${SCRIPT_FILES})
read_files(PAGE_STYLE ${ASSETS}/page.css)
read_files(PAGE_THREE
  ${THREE_FOLDER}/build/three.min.js ${THREE_FOLDER}/examples/js/controls/OrbitControls.js)
configure_file(${ASSETS}/page.html ${PAGE_TEMPLATE} @ONLY)
set_source_files_properties(src/report/page/page.c PROPERTIES
  OBJECT_DEPENDS ${PAGE_TEMPLATE} COMPILE_DEFINITIONS PAGE_TEMPLATE="${PAGE_TEMPLATE}")
