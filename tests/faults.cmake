# The programs of unit/faults put their own functions between the library and what it calls, which
# Apple's linker cannot do.
if(NOT APPLE)
  target_link_libraries(faults_helpers PUBLIC compiler_helpers mirror_helpers ingot_io)
  set(allocators malloc calloc realloc strdup aligned_alloc posix_memalign mmap munmap pthread_create
                 pthread_join arena_alloc arena_copy text_reserve text_append text_add text_format
                 thread_scratch)
  set(writers write pwrite mkdir mkdtemp linkat rename platform_create_unnamed)
  foreach(function IN LISTS allocators writers ITEMS process_run file_create)
    target_link_options(faults_helpers PUBLIC LINKER:--wrap=${function},--undefined=__wrap_${function})
  endforeach()
  ingot_add_test(faults_allocations.cuda faults_allocations INGOT_DEVICE=cuda)
  ingot_add_metal_test(faults_allocations.metal faults_allocations INGOT_TEST_FILTER=events*)
  target_link_options(faults_cache PRIVATE LINKER:--wrap=processor_features)
endif()
