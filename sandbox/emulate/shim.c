// The interpreter that binfmt_misc starts. It passes the CPU model to QEMU, since `env -i` would drop a variable, and
// the limit on the stack, which QEMU by itself heeds only if it is finite and above its own default.
//
//   shim PATH ARGV0 ARGS...   becomes   qemu -cpu MODEL -s STACK -0 ARGV0 -- PATH ARGS...

// Reprobox writes the model over this mark in its copy of the program.
static char model[512] = "reprobox cpu model";

static void call(long number, const void* first, const void* second, const void* third);

enum { stack_resource = 3, address_space_resource = 9 };

#if defined(__x86_64__)
enum { getrlimit_call = 97, execve_call = 59, exit_call = 60 };
__asm__(".globl _start\n_start: mov %rsp, %rdi\n call start");

static void call(long number, const void* first, const void* second, const void* third) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
}
#elif defined(__aarch64__)
enum { getrlimit_call = 163, execve_call = 221, exit_call = 93 };
__asm__(".globl _start\n_start: mov x0, sp\n bl start");

static void call(long number, const void* first, const void* second, const void* third) {
  register long x8 __asm__("x8") = number;
  register const void* x0 __asm__("x0") = first;
  register const void* x1 __asm__("x1") = second;
  register const void* x2 __asm__("x2") = third;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
}
#endif

static unsigned long soft_limit(long resource) {
  unsigned long limit[2] = {0, 0};
  call(getrlimit_call, (const void*)resource, limit, 0);
  return limit[0];
}

// QEMU maps the whole stack at once, so "unlimited" needs a size, and one that leaves room in the address space.
static unsigned long stack_size(void) {
  const unsigned long usual = 8UL << 20;
  const unsigned long limit = soft_limit(stack_resource);
  if (limit != ~0UL) return limit;
  const unsigned long room = soft_limit(address_space_resource) / 4;
  const unsigned long size = room < 1UL << 30 ? room : 1UL << 30;
  return size > usual ? size : usual;
}

// `end` is one past a buffer of 21 bytes or more.
static char* decimal(unsigned long number, char* end) {
  *--end = '\0';
  do {
    *--end = (char)('0' + number % 10);
  } while ((number /= 10) != 0);
  return end;
}

// The stack holds argc, the arguments, a null and the variables.
__attribute__((used)) static void start(char** stack) {
  const long count = (long)stack[0];
  char** given = stack + 1;
  char* arguments[count + 10];
  char digits[24];
  long length = 0;
  arguments[length++] = "/dev/.emulator/qemu";
  if (model[0] != '\0') {
    arguments[length++] = "-cpu";
    arguments[length++] = model;
  }
  arguments[length++] = "-s";
  arguments[length++] = decimal(stack_size(), digits + sizeof digits);
  arguments[length++] = "-0";
  arguments[length++] = given[2];
  arguments[length++] = "--";
  arguments[length++] = given[1];
  for (long index = 3; index <= count; ++index) arguments[length++] = given[index];
  if (count >= 3) call(execve_call, arguments[0], arguments, given + count + 1);
  call(exit_call, (const void*)126, 0, 0);
}
