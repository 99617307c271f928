/* The card that the emulator presents. common/cards has a file for each, and all are built in. */
#ifndef CARD_CARD_H
#define CARD_CARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
/* What the driver reports. */
#define CARD_LIMITS(X) \
    X(multiprocessors) X(threads_per_multiprocessor) X(blocks_per_multiprocessor) \
    X(shared_per_multiprocessor) X(shared_per_block) X(shared_reserved) X(l2_bytes) \
    X(memory_bus_bits) X(memory_kilohertz)

/* What common/cards/measure measures, where each is described. */
#define CARD_FIGURES(X) \
    X(hertz) X(float_cycles) X(float_latency) X(integer_cycles) X(integer_latency) \
    X(multiply_cycles) X(multiply_latency) X(half_cycles) X(half_latency) X(double_cycles) \
    X(double_latency) X(special_cycles) X(special_latency) X(convert_cycles) X(convert_latency) \
    X(shuffle_cycles) X(shuffle_latency) X(match_cycles) X(match_latency) X(float_divide_cycles) \
    X(float_divide_latency) X(float_root_cycles) X(float_root_latency) X(double_divide_cycles) \
    X(double_divide_latency) X(double_root_cycles) X(double_root_latency) \
    X(integer_divide_cycles) X(integer_divide_latency) X(shared_latency) X(constant_latency) \
    X(texture_latency) X(l1_latency) X(l2_latency) X(memory_latency) X(scattered_latency) \
    X(atomic_latency) X(fence_latency) X(barrier_latency)  X(memory_read_rate) \
    X(memory_write_rate) X(memory_copy_rate) X(memory_scattered_reads) \
    X(memory_scattered_writes) X(l2_read_rate) X(l2_write_rate) X(l2_scattered_reads) \
    X(l2_scattered_writes)  X(port_read_line) X(port_read_sector) \
    X(port_write_line) X(port_write_sector) X(l1_line_cycles) X(constant_cycles) \
    X(texture_cycles) X(l1_cycles) X(shared_cycles) X(shared_broadcast_cycles) \
    X(integer_atomic_cycles) X(float_atomic_cycles) X(integer_line_atomic_cycles) \
    X(float_line_atomic_cycles) X(scattered_atomics) X(line_atomics) \
    X(shared_integer_atomic_cycles) X(shared_integer_clash_cycles) X(shared_float_atomic_cycles) \
    X(shared_float_clash_cycles) X(matrix_rate) X(matrix_latency) X(small_block_cycles) \
    X(large_block_cycles) X(small_block_latency) X(large_block_latency)  \
     X(barrier_cycles) X(launch_seconds) X(call_seconds) \
    X(round_trip_seconds) X(allocation_seconds) X(large_allocation_seconds) X(pinning_seconds) \
    X(download_rate) X(upload_rate) X(duplex_rate) X(pageable_download_rate) \
    X(pageable_upload_rate) X(mapped_rate) X(managed_rate) X(copy_seconds)
/* clang-format on */

#define CARD_LIMIT_FIELD(key) int key;
#define CARD_FIGURE_FIELD(key) double key;

typedef struct {
    const char *name; /* its file's; NULL for the small device, which has no figures */
    char product[256];
    int capability; /* 90 for 9.0 */
    CARD_LIMITS(CARD_LIMIT_FIELD)
    CARD_FIGURES(CARD_FIGURE_FIELD)
    /* A file may leave these out: see docs/estimates.md. */
    double l2_kept_bytes, registering_seconds, warpgroup_rate;
} Card;

extern Card card;

#define DEVICE_MULTIPROCESSORS (card.multiprocessors)
#define DEVICE_THREADS_PER_MULTIPROCESSOR (card.threads_per_multiprocessor)
#define DEVICE_BLOCKS_PER_MULTIPROCESSOR (card.blocks_per_multiprocessor)
#define DEVICE_SHARED_PER_MULTIPROCESSOR (card.shared_per_multiprocessor)
#define DEVICE_SHARED_PER_BLOCK_ON_REQUEST (card.shared_per_block)
#define DEVICE_SHARED_RESERVED (card.shared_reserved)

/* Fills in all but the name from a file's text. Returns NULL, or a new string that says what is
 * wrong. */
char *card_parse(Card *into, const char *text);

/* Presents the card of that name; for NULL, the one that the program was linked for, or else
 * `otherwise`, which may be NULL too. Returns what card_parse does. */
char *card_present(const char *name, const char *otherwise);

#endif
