# Embeds a list of hashes of all that decides what the compiler makes. It is part of each cache key,
# so a cache outlives a change to any other room, and none to this one.
file(GLOB_RECURSE fingerprinted CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/compiler/* stdlib/*)
list(TRANSFORM fingerprinted PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE fingerprinted_paths)
set(fingerprint ${PROJECT_BINARY_DIR}/compiler-fingerprint.txt)
add_custom_command(OUTPUT ${fingerprint}
                   COMMAND ${CMAKE_COMMAND} -E sha256sum ${fingerprinted} > ${fingerprint}
                   DEPENDS ${fingerprinted_paths} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                   COMMENT "Fingerprinting the compiler")
ingot_embed_file(ingot_objects embedded_fingerprint ${fingerprint})
