# cmake -DINGOT=COMMAND -DOUTPUT=FILE -P ManPage.cmake
# Writes ingot(1) from the command's own help, so that the two cannot differ.
cmake_minimum_required(VERSION 3.22)

function(ask answer)
  execute_process(COMMAND ${INGOT} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

# A help text is a usage, then paragraphs, and lists under a heading. An entry of a list has its
# term at column 2, and its meaning at column 24 or after two spaces.
function(convert help usage body)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REGEX REPLACE "`([^`]+)`" "\\\\fB\\1\\\\fR" help "${help}")
  string(REGEX MATCH "^usage: [^\n]*(\n [^\n]*)*" found "${help}")
  string(LENGTH "${found}" length)
  string(SUBSTRING "${help}" ${length} -1 rest)
  string(REPLACE "usage: " "" found "${found}")
  string(REPLACE "\n       " "\n" found "${found}")
  string(REPLACE "-" "\\-" found "${found}")
  set(${usage} "${found}" PARENT_SCOPE)

  string(REPEAT "[^\n]" 21 term_column)
  set(page "")
  while(rest MATCHES "^([^\n]*)\n(.*)$")
    set(line "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(line STREQUAL "")
      set(line ".PP")
    elseif(line MATCHES "^([A-Z][a-z]*):$")
      set(line "\\fI${CMAKE_MATCH_1}\\fR")
    elseif(line MATCHES "^  (ingot .*)$")
      set(line ".IP\n.EX\n${CMAKE_MATCH_1}\n.EE")
    elseif(line MATCHES "^   +(.*)$")
      set(line "\\&${CMAKE_MATCH_1}")
    elseif(line MATCHES "^  (([^ ]| [^ ])+)  +(.*)$")
      set(line ".TP\n\\fB${CMAKE_MATCH_1}\\fR\n\\&${CMAKE_MATCH_3}")
    elseif(line MATCHES "^  (${term_column}) (.*)$")
      set(line ".TP\n\\fB${CMAKE_MATCH_1}\\fR\n\\&${CMAKE_MATCH_2}")
    else()
      set(line "\\&${line}")
    endif()
    string(APPEND page "${line}\n")
  endwhile()
  string(REPLACE "-" "\\-" page "${page}")
  string(REGEX REPLACE "^(\\.PP\n)+" "" page "${page}")
  set(${body} "${page}" PARENT_SCOPE)
endfunction()

ask(version --version)
ask(overview help)
string(STRIP "${version}" version)
string(TIMESTAMP date "%Y-%m-%d" UTC)
convert("${overview}" synopsis description)

set(sections "")
string(REGEX MATCH "\nCommands:(\n [^\n]*)+" commands "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${commands}")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  ask(help help ${command})
  convert("${help}" usage body)
  string(APPEND sections ".SS ${command}\n.nf\n${usage}\n.fi\n.PP\n${body}")
endforeach()

file(WRITE ${OUTPUT} ".TH INGOT 1 ${date} \"${version}\" \"User Commands\"
.nh
.ad l
.SH NAME
ingot \\- run Metal kernels and dense linear algebra
.SH SYNOPSIS
${synopsis}
.SH DESCRIPTION
${description}.SH COMMANDS
${sections}.SH SEE ALSO
The manual, which is installed in \\fIshare/doc/ingot\\fR.
")
