# The NVIDIA back end. nvcc turns each built-in .cu file into an image that the library embeds;
# nothing of the toolkit is linked.

set(INGOT_HAS_CUDA OFF)
if(INGOT_CUDA)
  find_program(INGOT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(NOT INGOT_CUDA OR NOT INGOT_NVCC)
  message(STATUS "Building without the NVIDIA back end, which needs nvcc")
  return()
endif()

execute_process(COMMAND ${INGOT_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_banner "${nvcc_banner}")
if(NOT CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.0)
  message(STATUS "Building without the NVIDIA back end: ${INGOT_NVCC} is older than CUDA 12.0")
  return()
endif()

set(INGOT_HAS_CUDA ON)
file(REAL_PATH ${INGOT_NVCC} nvcc_path)
cmake_path(GET nvcc_path PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH INGOT_CUDA_ROOT)
find_path(INGOT_CUDA_INCLUDE_DIR cuda.h HINTS ${INGOT_CUDA_ROOT}/include REQUIRED)

ingot_room_sources(ingot_objects backends/cuda)
target_include_directories(ingot_objects SYSTEM PRIVATE ${INGOT_CUDA_INCLUDE_DIR})
target_compile_definitions(ingot_objects PRIVATE INGOT_HAS_CUDA)

# A file named *_sm90.cu uses Hopper's own instructions. The rest are built for sm_80, whose PTX
# the driver compiles for GPUs newer than these, and for sm_90.
set(hopper_code -gencode=arch=compute_90a,code=sm_90a)
set(portable_code -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80
                  -gencode=arch=compute_90,code=sm_90)
set(nvcc_options -fatbin -std=c++17 -O3 -Xfatbin=-compress-all -I${PROJECT_SOURCE_DIR}/src
                 -I${PROJECT_SOURCE_DIR}/include)
if(INGOT_WERROR)
  list(APPEND nvcc_options -Werror=all-warnings)
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS src/backends/cuda/*.cu)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cuda)
foreach(kernel_file IN LISTS kernel_files)
  cmake_path(GET kernel_file STEM name)
  set(image ${PROJECT_BINARY_DIR}/cuda/${name}.fatbin)
  if(name MATCHES "_sm90$")
    set(code ${hopper_code})
  else()
    set(code ${portable_code})
  endif()
  add_custom_command(
    OUTPUT ${image}
    COMMAND ${INGOT_NVCC} ${nvcc_options} ${code} -MD -MF ${image}.d -o ${image} ${kernel_file}
    DEPENDS ${kernel_file}
    DEPFILE ${image}.d
    COMMENT "Building CUDA image ${name}")
  ingot_embed_file(ingot_objects cuda_image_${name} ${image})
endforeach()
