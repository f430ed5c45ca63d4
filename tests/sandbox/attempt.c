// Does one thing that a shell cannot, and prints "ok" or the errno's name.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

static long connect_to(const char* place) {
  if (place[0] == '/' || place[0] == '@') {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, place, sizeof address.sun_path - 1);
    if (place[0] == '@') address.sun_path[0] = '\0';
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr*)&address, sizeof address);
  }
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(atoi(place)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr*)&address, sizeof address);
}

static long start_children(int count) {
  for (int started = 0; started < count; ++started) {
    const pid_t child = fork();
    if (child < 0) return -1;
    if (child == 0) _exit(0);  // a zombie keeps its place
  }
  return 0;
}

static long fill_memory(size_t mebibytes) {
  char* memory = malloc(mebibytes << 20);
  if (memory == NULL) return -1;
  memset(memory, 1, mebibytes << 20);
  return 0;
}

static long fill_stack(size_t mebibytes) {
  volatile char* memory = alloca(mebibytes << 20);
  for (size_t left = mebibytes << 20; left > 0; left -= 4096) memory[left - 1] = 1;
  return 0;
}

static long use_semaphore(const char* name) {
  sem_t* semaphore = sem_open(name, O_CREAT | O_EXCL, 0600, 1);
  return semaphore == SEM_FAILED || sem_wait(semaphore) < 0 ? -1 : sem_unlink(name);
}

static long call_as_32_bit(long number) {
#if defined(__x86_64__)
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(-1), "c"(0), "d"(0) : "memory");
#endif
  errno = -(int)number;
  return (int)number;
}

int main(int argc, char** argv) {
  long numbers[7] = {0};
  for (int index = 2; index < argc && index < 9; ++index) numbers[index - 2] = strtol(argv[index], NULL, 0);
  const char* what = argv[1];
  struct rlimit limit = {1, 1};
  long result = 0;
  if (strcmp(what, "call") == 0)
    result = syscall(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]);
  if (strcmp(what, "call32") == 0) result = call_as_32_bit(numbers[0]);
  if (strcmp(what, "connect") == 0) result = connect_to(argv[2]);
  if (strcmp(what, "children") == 0) result = start_children((int)numbers[0]);
  if (strcmp(what, "memory") == 0) result = fill_memory((size_t)numbers[0]);
  if (strcmp(what, "limit-init") == 0) result = prlimit(1, RLIMIT_NOFILE, &limit, NULL);
  if (strcmp(what, "stack") == 0) result = fill_stack((size_t)numbers[0]);
  if (strcmp(what, "semaphore") == 0) result = use_semaphore(argv[2]);
  if (strcmp(what, "rename") == 0) result = rename(argv[2], argv[3]);
  if (strcmp(what, "truncate") == 0) result = truncate(argv[2], 0);
  if (strcmp(what, "open-to-truncate") == 0) result = open(argv[2], O_RDONLY | O_TRUNC);
  if (strcmp(what, "fchmod") == 0) result = fchmod(open(argv[2], O_RDONLY), 0);
  if (strcmp(what, "setxattr") == 0) result = setxattr(argv[2], "user.mark", "y", 1, 0);
  puts(result < 0 ? strerrorname_np(errno) : "ok");
  return 0;
}
