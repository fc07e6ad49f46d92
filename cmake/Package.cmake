# `cpack` in the build folder makes a .deb, and `cpack -G TGZ` a tree to unpack anywhere.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR "The Ingot project")
set(CPACK_PACKAGE_CONTACT "The Ingot project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU compute in Metal's model")
set(CPACK_PACKAGE_DESCRIPTION
    "A C library, and a command, that run unmodified Metal compute kernels and
dense linear algebra on GPUs and on the CPU.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Archives and the linear algebra run without it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19 | clang (>= 1:19)")
include(CPack)
