# `cmake --install`, `cpack -G DEB` and, under scikit-build-core, the wheel.

if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(CMAKE_INSTALL_DATAROOTDIR "${SKBUILD_DATA_DIR}/share")
endif()
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS reprobox)

set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
install(CODE "
  foreach(kind man bash zsh)
    # An install under sudo leaves these files to root.
    file(REMOVE \"${generated}/\${kind}\")
    execute_process(COMMAND [[$<TARGET_FILE:reprobox>]] generate \${kind} OUTPUT_FILE \"${generated}/\${kind}\"
                    COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  execute_process(COMMAND gzip -9nkf [[${generated}/man]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${generated}/man.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" RENAME reprobox.1.gz)
install(FILES "${generated}/bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME reprobox)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs manifests DESTINATION "${CMAKE_INSTALL_DOCDIR}")
# Not in /etc: the .deb's postinst links it there if the system's AppArmor can read it.
install(DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/apparmor" DESTINATION "${CMAKE_INSTALL_DATADIR}/reprobox")

# Under /usr, Debian's zsh looks in another folder.
install(FILES "${generated}/zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" RENAME _reprobox
        COMPONENT not_debian)
install(FILES "${generated}/zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions" RENAME _reprobox
        COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The reprobox authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It builds a pinned system, packages and variables in a rootless sandbox, runs a
script, and searches the differences from a side that works for the cause.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "apt, ca-certificates, debian-archive-keyring, debootstrap")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, python3-pip, qemu-user-static | qemu-user, skopeo, ubuntu-keyring | ubuntu-archive-keyring")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "micromamba, slurm-client, qemu-system-x86, qemu-system-arm, erofs-utils, e2fsprogs")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/postinst" "${CMAKE_CURRENT_LIST_DIR}/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
