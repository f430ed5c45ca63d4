reprobox_tests(USES sandbox_confine sandbox_emulate sandbox_launch)

# It runs in a root without libraries, so it is static whatever the build's flags.
set(attempt "${CMAKE_CURRENT_BINARY_DIR}/attempt")
add_custom_command(OUTPUT "${attempt}" DEPENDS attempt.c VERBATIM
                   COMMAND "${CMAKE_C_COMPILER}" -Wall -Wextra -static -s -o "${attempt}"
                           "${CMAKE_CURRENT_SOURCE_DIR}/attempt.c")
reprobox_embed(tests_sandbox attempt_program "${attempt}")
