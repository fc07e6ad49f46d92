# The extension module of the Python package. pip builds this folder as a project of its own, with
# the library as a subproject or, under INGOT_PREBUILT, from an installed one. In the library's
# development build it makes a package to import from BUILD/python.
cmake_minimum_required(VERSION 3.22)
project(ingot_python LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  set(INGOT_PREBUILT "" CACHE PATH "The prefix of an installed Ingot to put in the wheel")
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  if(INGOT_PREBUILT)
    find_package(ingot CONFIG REQUIRED PATHS ${INGOT_PREBUILT} NO_DEFAULT_PATH)
  else()
    find_path(XXHASH_INCLUDE_DIR xxhash.h)
    find_package(ZLIB)
    if(NOT XXHASH_INCLUDE_DIR OR NOT ZLIB_FOUND)
      message(FATAL_ERROR "Ingot needs the headers of xxHash and zlib. On Debian and Ubuntu:\n"
                          "  sudo apt-get install libxxhash-dev zlib1g-dev clang-19")
    endif()
    add_subdirectory(.. ingot EXCLUDE_FROM_ALL)
  endif()
else()
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module QUIET)
  if(NOT Python_FOUND)
    message(STATUS "Building without the Python package, which needs Python 3.10 and its headers")
    return()
  endif()
endif()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(ingot_python MODULE ${sources})
target_link_libraries(ingot_python PRIVATE ingot::ingot Python::Module)
add_dependencies(ingot_python ingot::command)
set_target_properties(ingot_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                                              C_STANDARD 11 C_VISIBILITY_PRESET hidden
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ingot)

if(NOT PROJECT_IS_TOP_LEVEL)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ingot/*.py)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/ingot)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${module} ${PROJECT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
  return()
endif()

if(APPLE)
  set_target_properties(ingot_python PROPERTIES INSTALL_RPATH @loader_path)
else()
  # The older kind of run path comes before LD_LIBRARY_PATH, which may lead to another release.
  set_target_properties(ingot_python PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(ingot_python PRIVATE LINKER:--disable-new-dtags)
endif()
install(TARGETS ingot_python DESTINATION ingot COMPONENT python)
# A wheel holds no links, so the library goes under the name that the loader asks for.
install(FILES $<TARGET_FILE:ingot::ingot> DESTINATION ingot
        RENAME $<TARGET_SONAME_FILE_NAME:ingot::ingot> COMPONENT python)
install(PROGRAMS $<TARGET_FILE:ingot::command> DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
