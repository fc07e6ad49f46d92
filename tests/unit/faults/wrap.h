/* The linker sends calls of the functions that tests/faults.cmake lists to their wrappers. */
#ifndef INGOT_TESTS_UNIT_FAULTS_WRAP_H
#define INGOT_TESTS_UNIT_FAULTS_WRAP_H

/* Begins the definition of a wrapper, in which real_NAME is the function itself. */
#define WRAP(type, name, ...)                                  \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);    \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrapped_##name(__VA_ARGS__)

#endif
