/* Allocation that never returns NULL, and growable arrays of any element type. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include <stddef.h>
#include <stdlib.h>

/* All three give zeroed memory, and end the process with a message when there is none. */
void *must_allocate(size_t count, size_t size);
void *must_allocate_aligned(size_t size);
void *must_grow(void *items, size_t *capacity, size_t needed, size_t size);

/* The same, but what it adds is not zeroed. */
void *must_resize(void *items, size_t count, size_t size);

/* printf into a new string. */
__attribute__((format(printf, 1, 2))) char *must_format(const char *format, ...);

#define NEW(type, count) ((type *)must_allocate(count, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed VECTOR is empty. Growing one moves its items. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define VECTOR_RESERVE(vector, needed)                                                             \
    ((needed) > (vector).capacity                                                                  \
         ? (void)((vector).items = must_grow((vector).items, &(vector).capacity, needed,           \
                                             sizeof(__typeof__(*(vector).items))))                 \
         : (void)0)

#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, (vector).count + 1);                                                \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)

#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__(&*(vector).items) item = (vector).items;                                       \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#define VECTOR_FREE(vector)                                                                        \
    (free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)

#endif
