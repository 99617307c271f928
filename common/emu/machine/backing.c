/* The host memory that holds an allocation's bytes. */
#include "machine/backing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "emu.h"

enum {
    ALIGNMENT = 64,
    HUGE_PAGE_BYTES = 2 << 20,
    JUNK_FILE_BYTES = 2 << 20,
    LARGE_BYTES = 64 << 20,
    READ_WRITE = PROT_READ | PROT_WRITE,
    RESERVED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
};

static void fill_with_junk(void *bytes, size_t size) {
    uint32_t *words = bytes;
    for (size_t i = 0; i < (size + 3) / 4; i++)
        words[i] = EMU_JUNK;
}

/* Huge pages spare the host most of its misses in address translation. */
static void *allocate(size_t size) {
    void *bytes = NULL;
    if (posix_memalign(&bytes, size < HUGE_PAGE_BYTES ? ALIGNMENT : HUGE_PAGE_BYTES, size) != 0)
        return NULL;
    if (size >= HUGE_PAGE_BYTES)
        madvise(bytes, size / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return bytes;
}

/* A file of junk in memory, or -1. */
static int junk_file(Memory *memory) {
    int file = memory->junk_file;
    struct rlimit limit;
    if (file >= 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < JUNK_FILE_BYTES)
        return file;
    uint32_t *junk = malloc(JUNK_FILE_BYTES);
    if (!junk)
        return file;
    fill_with_junk(junk, JUNK_FILE_BYTES);
    file = memfd_create("junk", MFD_CLOEXEC);
    if (file >= 0 && write(file, junk, JUNK_FILE_BYTES) != JUNK_FILE_BYTES) {
        close(file);
        file = -1;
    }
    free(junk);
    memory->junk_file = file;
    return file;
}

/* Private copies of the junk file: a page costs memory only once it is written. */
static void *map_large(Memory *memory, size_t size) {
    uint8_t *bytes = mmap(NULL, size, READ_WRITE, RESERVED, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    int file = junk_file(memory);
    size_t done = 0;
    for (; file >= 0 && size - done >= JUNK_FILE_BYTES; done += JUNK_FILE_BYTES) {
        int flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
        if (mmap(bytes + done, JUNK_FILE_BYTES, READ_WRITE, flags, file, 0) == MAP_FAILED) {
            munmap(bytes, size);
            return NULL;
        }
    }
    fill_with_junk(bytes + done, size - done);
    return bytes;
}

/* The program's view may be made to trap, so the emulator gets a second view of the same pages.
 * Where the system cannot make one, the two share a view, as they do for registered memory. */
static void *map_for_host(const Memory *memory, void *address, size_t size) {
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED;
    if (memory->is_shared ? mprotect(address, size, READ_WRITE) != 0
                          : mmap(address, size, READ_WRITE, flags, -1, 0) == MAP_FAILED)
        return NULL;
    void *second = mremap(address, 0, size, MREMAP_MAYMOVE);
    return second == MAP_FAILED ? address : second;
}

bool backing_create(Memory *memory, Allocation *allocation) {
    size_t size = memory_padded_size(allocation->size);
    if (memory_host_can_reach(allocation)) {
        allocation->bytes = map_for_host(memory, (void *)allocation->address, size);
        if (allocation->bytes && allocation->kind == MEMORY_MANAGED)
            fill_with_junk(allocation->bytes, size);
    } else if (size >= LARGE_BYTES) {
        allocation->bytes = map_large(memory, size);
    } else {
        allocation->bytes = allocate(size);
        if (allocation->bytes)
            fill_with_junk(allocation->bytes, size);
    }
    return allocation->bytes != NULL;
}

void backing_destroy(Allocation *allocation) {
    size_t size = memory_padded_size(allocation->size);
    if (memory_host_can_reach(allocation)) {
        void *address = (void *)allocation->address;
        if (allocation->bytes != address)
            munmap(allocation->bytes, size);
        if (allocation->memory->is_shared) {
            madvise(address, size, MADV_REMOVE);
            mprotect(address, size, PROT_NONE);
        } else {
            (void)mmap(address, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0);
        }
    } else if (size >= LARGE_BYTES) {
        munmap(allocation->bytes, size);
    } else {
        free(allocation->bytes);
    }
}
