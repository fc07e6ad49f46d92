# Each folder here is one program, bench_<folder>. A folder that needs peers has a CMakeLists.txt,
# which finds them and calls ingot_add_benchmark(). The target `benchmarks` builds them all.
file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(bench_common STATIC ${common_sources})
target_include_directories(bench_common PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(bench_common PUBLIC m)
add_custom_target(benchmarks)

function(ingot_add_benchmark folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/${folder}/*.c)
  add_executable(bench_${folder} ${sources})
  target_link_libraries(bench_${folder} PRIVATE bench_common ingot)
  set_target_properties(bench_${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(benchmarks bench_${folder})
endfunction()

# Has nvcc compile the current folder's NAME.cu into the target, with the options that follow.
function(ingot_add_cuda_source target name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${INGOT_NVCC} -c -std=c++17 ${ARGN} -arch=sm_80 -gencode=arch=compute_90,code=sm_90
            -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics -MD -MF ${object}.d
            -o ${object} ${source}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Building ${name}.cu for ${target}")
  target_sources(${target} PRIVATE ${object})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders common CMakeLists.txt)
foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    ingot_add_benchmark(${folder})
  endif()
endforeach()
