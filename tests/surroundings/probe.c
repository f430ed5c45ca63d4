// Asks for the time, waits for deadlines and lists folders in ways that a shell cannot. Exits with the failing line.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static void expect_at(int line, int holds) {
  if (!holds) exit(line);
}
#define EXPECT(condition) expect_at(__LINE__, (condition))

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct timespec soon(void) {
  const double then = seconds_on(CLOCK_REALTIME) + 0.05;
  return (struct timespec){(time_t)then, (long)((then - (double)(time_t)then) * 1e9)};
}

// A deadline that is left as it is comes either at once or years late.
static void expect_reached(struct timespec deadline) {
  EXPECT(seconds_on(CLOCK_REALTIME) >= (double)deadline.tv_sec + (double)deadline.tv_nsec / 1e9 - 1e-3);
}

static void* try_clock(void* start) {
  const time_t first = atol(start);
  struct timeval day;
  gettimeofday(&day, NULL);
  EXPECT(day.tv_sec >= first && day.tv_sec < first + 600 && time(NULL) >= first && time(NULL) < first + 600);

  struct timespec deadline = soon();
  EXPECT(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL) == 0);
  expect_reached(deadline);

  sem_t never;
  sem_init(&never, 0, 0);
  deadline = soon();
  EXPECT(sem_timedwait(&never, &deadline) < 0 && errno == ETIMEDOUT);
  expect_reached(deadline);

  const int timer = timerfd_create(CLOCK_REALTIME, 0);
  const struct itimerspec once = {.it_value = soon()};
  long long ticks = 0;
  EXPECT(timerfd_settime(timer, TFD_TIMER_ABSTIME, &once, NULL) == 0 && read(timer, &ticks, sizeof ticks) > 0);
  expect_reached(once.it_value);
  return NULL;
}

static void* try_listing(void* path) {
  DIR* folder = opendir(path);
  EXPECT(strcmp(readdir(folder)->d_name, ".") == 0 && strcmp(readdir(folder)->d_name, "..") == 0);
  const long place = telldir(folder);
  char* first = strdup(readdir(folder)->d_name);
  while (readdir(folder) != NULL) continue;
  seekdir(folder, place);
  EXPECT(strcmp(readdir(folder)->d_name, first) == 0);

  rewinddir(folder);
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) unlinkat(dirfd(folder), entry->d_name, 0);
  EXPECT(rmdir(path) == 0);
  puts(first);
  return NULL;
}

int main(int count, char** words) {
  pthread_t thread;
  EXPECT(count == 3);
  pthread_create(&thread, NULL, strcmp(words[1], "clock") == 0 ? try_clock : try_listing, words[2]);
  return pthread_join(thread, NULL);
}
