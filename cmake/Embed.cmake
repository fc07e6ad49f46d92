# Puts files into a target as the `embedded_file`s of src/base/embedded.h. The assembler includes
# the bytes, which is far quicker than compiling them as an array.

# Sets `definition` to C code that holds the file, and `entry` to its initialiser.
function(ingot_embed_bytes label name path definition entry)
  set(${definition} "__asm__(\"${INGOT_EMBED_SECTION}\\n.balign 64\\n${label}_begin:\\n\"
        \".incbin \\\"${path}\\\"\\n${label}_end:\\n.byte 0\\n.text\");
extern const char ${label}_begin[] __asm__(\"${label}_begin\") __attribute__((visibility(\"hidden\")));
extern const char ${label}_end[] __asm__(\"${label}_end\") __attribute__((visibility(\"hidden\")));
" PARENT_SCOPE)
  set(${entry} "{\"${name}\", ${label}_begin, ${label}_end}" PARENT_SCOPE)
endfunction()

function(ingot_embed_source target symbol code)
  set(source ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  file(GENERATE OUTPUT ${source} CONTENT "#include \"base/embedded.h\"\n${code}\n")
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
endfunction()

set(INGOT_EMBED_SECTION ".section .rodata")

# Defines `const embedded_file <symbol>`.
function(ingot_embed_file target symbol path)
  get_filename_component(name ${path} NAME)
  ingot_embed_bytes(${symbol} ${name} ${path} definition entry)
  ingot_embed_source(${target} ${symbol} "${definition}const embedded_file ${symbol} = ${entry};"
                     ${path})
endfunction()

# Defines `const embedded_file <symbol>[]`: the named files of `folder`, then a zeroed entry.
function(ingot_embed_table target symbol folder)
  set(definitions "")
  set(entries "")
  set(paths "")
  foreach(name IN LISTS ARGN)
    list(LENGTH paths number)
    ingot_embed_bytes(${symbol}_${number} ${name} ${folder}/${name} definition entry)
    string(APPEND definitions "${definition}")
    string(APPEND entries "    ${entry},\n")
    list(APPEND paths ${folder}/${name})
  endforeach()
  ingot_embed_source(${target} ${symbol}
                     "${definitions}const embedded_file ${symbol}[] = {\n${entries}    {0}};" ${paths})
endfunction()
