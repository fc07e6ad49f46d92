# The fuzzers are built by scripts/fuzz. This target is not built, but it tells the linter their
# flags.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL ${fuzzer_sources})
target_include_directories(fuzzer_sources PRIVATE ../include ../src ../examples)
