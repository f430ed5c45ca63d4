reprobox_module(USES sandbox_confine sandbox_spec PACKAGES re2)

# The shim runs inside any root, before every emulated program, so it has no C library and none of our flags.
set(shim "${CMAKE_CURRENT_BINARY_DIR}/qemu_shim")
add_custom_command(OUTPUT "${shim}" DEPENDS shim.c VERBATIM
                   COMMAND "${CMAKE_C_COMPILER}" -Os -Wall -Wextra -static -nostdlib -ffreestanding -fno-pie -no-pie
                           -fno-stack-protector -s -o "${shim}" "${CMAKE_CURRENT_SOURCE_DIR}/shim.c")
reprobox_embed(sandbox_emulate qemu_shim "${shim}")
