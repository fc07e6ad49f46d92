# A user's project, which scripts/check-package builds outside the tree, beside the README's program.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)
if(EXISTS ${PROJECT_SOURCE_DIR}/fetch.cmake)
  include(fetch.cmake)
else()
  find_package(ingot 0.1 REQUIRED)
endif()

add_executable(shared scale.c)
target_link_libraries(shared PRIVATE ingot::ingot)
add_executable(static scale.c)
target_link_libraries(static PRIVATE ingot::static)

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE ingot::ingot)
add_subdirectory(kernels)
