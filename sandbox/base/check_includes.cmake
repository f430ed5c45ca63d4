# cmake -DFOLDER=… -DALLOWED=… -P: fails if a file in FOLDER includes a header of a module outside ALLOWED.
# Include paths cannot do this, because a header that may be included needs those of its own dependencies.
cmake_minimum_required(VERSION 3.25)

file(GLOB files "${FOLDER}/*.[ch]pp")
foreach(file IN LISTS files)
  file(STRINGS "${file}" lines REGEX "^#include \"(sandbox|images|runner|tests)/")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"(.*)/[^/]*\".*" "\\1" path "${line}")
    string(REPLACE "/" "_" module "${path}")
    if(NOT module IN_LIST ALLOWED)
      message(SEND_ERROR "${file} includes a header of ${path}, but ${FOLDER}/CMakeLists.txt does not name ${module}.")
    endif()
  endforeach()
endforeach()
