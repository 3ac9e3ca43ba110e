# What `cmake --install` and the Debian package hold. The folders are fixed under the prefix, because
# the programs and scripts find one another by relative paths.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

install(TARGETS loops DESTINATION bin)
install(TARGETS loops-guest DESTINATION libexec/agent-loops)
install(PROGRAMS ${packaging}/set-up-service.sh DESTINATION libexec/agent-loops RENAME set-up-service)
install(FILES ${packaging}/agent-loops.service DESTINATION lib/systemd/system)
install(FILES ${packaging}/agent-loops.cron DESTINATION share/agent-loops)
install(DIRECTORY examples DESTINATION share/agent-loops PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ${packaging}/try-example.sh DESTINATION share/agent-loops RENAME try-example)
install(FILES README.md CHANGELOG.md ${packaging}/debian/copyright DESTINATION share/doc/agent-loops)
install(DIRECTORY docs DESTINATION share/doc/agent-loops)

# Installs what `loops WORDS` prints.
function(install_printed path words)
    string(CONFIGURE [[
        set(file "${CMAKE_INSTALL_PREFIX}/@path@")
        message(STATUS "Installing: $ENV{DESTDIR}${file}")
        execute_process(COMMAND "$<TARGET_FILE:loops>" @words@ OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
        cmake_path(GET file PARENT_PATH folder)
        file(INSTALL DESTINATION "${folder}" TYPE DIRECTORY FILES "")
        file(WRITE "$ENV{DESTDIR}${file}" "${text}")
        file(CHMOD "$ENV{DESTDIR}${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
        list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${file}")
    ]] code @ONLY)
    install(CODE "${code}")
endfunction()
install_printed(share/man/man1/loops.1 "manual")
install_printed(share/bash-completion/completions/loops "completion bash")
install_printed(share/zsh/vendor-completions/_loops "completion zsh")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "Agent Loops <agent-loops@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs AI coding agents in capped containers on one server")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A daemon takes JSON specs from a queue, runs their tasks in sandboxes,
and pushes one merged and verified git branch for each.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, git, passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "docker.io | docker-ce, git-lfs, openssh-client")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bubblewrap, mmdebstrap")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${packaging}/debian/postinst ${packaging}/debian/prerm ${packaging}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
