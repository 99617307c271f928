/* Reads a card's file, which is the part of TOML that `make card` writes: KEY = VALUE lines. */
#include "card/card.h"

#include <stdio.h>
#include <string.h>

#include "support/vector.h"

enum { CARD_FORMAT = 1, LONGEST_KEY = 63, LARGEST_LIMIT = 1 << 30 };

/* Names and texts in turn, and then NULL. make/libraries.mk has them written. */
extern const char *const built_in_cards[];

/* The link points this at a card's name. */
extern const char emu_linked_card[] __attribute__((weak, visibility("default")));

Card card = {.product = "CUDA Lab Kit emulator",
             .capability = EMU_ARCH,
             .multiprocessors = 4,
             .threads_per_multiprocessor = 2048,
             .blocks_per_multiprocessor = 32,
             .shared_per_multiprocessor = 164 << 10,
             .shared_per_block = 163 << 10,
             .shared_reserved = 1 << 10,
             .l2_bytes = 1 << 20,
             .memory_bus_bits = 64,
             .memory_kilohertz = 1000000,
             .hertz = 1e9};

/* What follows `key =` on its line, or NULL. */
static const char *value_of(const char *text, const char *key) {
    for (const char *line = text; line; line = strchr(line + 1, '\n')) {
        char found[LONGEST_KEY + 1];
        int used = 0;
        if (sscanf(line, " %63[a-z0-9_] =%n", found, &used) == 1 && used && !strcmp(found, key))
            return line + used + strspn(line + used, " \t");
        if (!*line)
            break;
    }
    return NULL;
}

/* Keeps the first problem that it meets. */
static double number(const char *text, const char *key, double least, double most, char **problem) {
    const char *value = value_of(text, key);
    char *end = NULL;
    double result = value ? strtod(value, &end) : 0;
    if (value && end > value && strchr("#\r\n", end[strspn(end, " \t")]) && result >= least &&
        result <= most)
        return result;
    if (!*problem)
        *problem = value ? must_format("%s must be a number from %g to %g", key, least, most)
                         : must_format("%s is missing", key);
    return least;
}

char *card_parse(Card *into, const char *text) {
    char *problem = NULL;
    if (number(text, "format", 1, LARGEST_LIMIT, &problem) != CARD_FORMAT)
        return must_format("its format is not %d: it needs a newer kit", CARD_FORMAT);
    const char *product = value_of(text, "product"), *target = value_of(text, "architecture");
    if (!problem && (!product || sscanf(product, "\"%255[^\"\n]", into->product) != 1))
        return must_format("product must be a name in quotes");
    into->capability = target && *target == '"' ? (int)strtol(target + 1, NULL, 10) : 0;
    if (!problem && into->capability <= 0)
        return must_format("architecture must be like \"86\" or \"90a\"");
#define READ_LIMIT(key)                                                                            \
    into->key =                                                                                    \
        (int)number(text, #key, &into->key != &into->shared_reserved, LARGEST_LIMIT, &problem);
#define READ_FIGURE(key) into->key = number(text, #key, 1e-15, 1e15, &problem);
    CARD_LIMITS(READ_LIMIT)
    CARD_FIGURES(READ_FIGURE)
    into->l2_kept_bytes = into->l2_bytes / 2.0;
    if (value_of(text, "l2_kept_bytes"))
        READ_FIGURE(l2_kept_bytes)
    into->registering_seconds = into->pinning_seconds / 10;
    if (value_of(text, "registering_seconds"))
        READ_FIGURE(registering_seconds)
    into->warpgroup_rate = into->matrix_rate;
    if (value_of(text, "warpgroup_rate"))
        READ_FIGURE(warpgroup_rate)
    return problem;
}

char *card_present(const char *name, const char *otherwise) {
    name = name ? name : emu_linked_card ? emu_linked_card : otherwise;
    if (!name)
        return NULL;
    const char *const *entry = built_in_cards;
    while (*entry && strcmp(*entry, name) != 0)
        entry += 2;
    if (!*entry)
        return must_format("there is no common/cards/%s.toml", name);
    card.name = entry[0];
    char *problem = card_parse(&card, entry[1]);
    char *whole = problem ? must_format("common/cards/%s.toml: %s", name, problem) : NULL;
    free(problem);
    return whole;
}
