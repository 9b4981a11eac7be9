/* Seconds from some fixed moment, to a microsecond or better. */

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static double slep_seconds(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double) count.QuadPart / (double) frequency.QuadPart;
}
#else
#include <time.h>

static double slep_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}
#endif
