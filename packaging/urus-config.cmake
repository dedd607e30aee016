# find_package(urus) defines the target urus::loader.
#
# oneAPI's ur_api.h is looked for under CMAKE_PREFIX_PATH; UR_INCLUDE_DIR names its place.

find_path(UR_INCLUDE_DIR unified-runtime/ur_api.h)
if(NOT UR_INCLUDE_DIR)
  set(urus_FOUND FALSE)
  set(urus_NOT_FOUND_MESSAGE
    "unified-runtime/ur_api.h is missing: install the intel-sycl-rt wheel, and add its prefix to CMAKE_PREFIX_PATH")
  return()
endif()

if(NOT TARGET urus::loader)
  get_filename_component(urus_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(urus::loader SHARED IMPORTED)
  set_target_properties(urus::loader PROPERTIES
    IMPORTED_LOCATION "${urus_PREFIX}/lib/libur_loader.so.0"
    IMPORTED_SONAME libur_loader.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${urus_PREFIX}/include;${UR_INCLUDE_DIR}")
endif()
