/* Allocation that never returns NULL. */
#include "support/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static void *checked(void *memory) {
    if (!memory) {
        fputs("emulator: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *must_allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *must_allocate_aligned(size_t size) {
    size_t rounded = (size / CACHE_LINE + 1) * CACHE_LINE;
    return memset(checked(aligned_alloc(CACHE_LINE, rounded)), 0, rounded);
}

void *must_resize(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, count, size));
}

void *must_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t old = *capacity;
    *capacity = needed > 2 * old ? needed : 2 * old;
    char *grown = must_resize(items, *capacity, size);
    memset(grown + old * size, 0, (*capacity - old) * size);
    return grown;
}

char *must_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}
