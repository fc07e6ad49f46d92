# The readers are not in the shared library.
ingot_add_benchmark(files)
set_property(TARGET bench_files PROPERTY LINK_LIBRARIES bench_common ingot_io)
