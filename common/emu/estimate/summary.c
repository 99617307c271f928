/* Writes the figures, and then what limits them. */
#include "estimate/summary.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "emu_summary.h"
#include "estimate/words.h"
#include "support/settings.h"

double summary_peak_flops(void) {
    return 2.0 * WARP_SIZE * card.multiprocessors * card.hertz / card.float_cycles;
}

double summary_peak_bytes(void) {
    return card.memory_copy_rate;
}

/* The kernel that is most to blame for a cause, unless copies or the host are more. */
static const KernelEstimate *culprit(const Estimates *estimates, Cause cause, double seconds) {
    const KernelEstimate *worst = NULL;
    double in_kernels = 0;
    VECTOR_EACH (kernel, estimates->kernels) {
        in_kernels += (*kernel)->blame.seconds[cause];
        if (!worst || (*kernel)->blame.seconds[cause] > worst->blame.seconds[cause])
            worst = *kernel;
    }
    return in_kernels > seconds / 2 ? worst : NULL;
}

void summary_write(const Estimates *estimates, const char *path) {
    FILE *out = fopen(path, "we");
    if (!out) {
        fprintf(stderr, "emulator: cannot write the estimate to %s: %s\n", path, strerror(errno));
        return;
    }
    Blame blame = estimates->blame;
    blame_add(&blame, &estimates->timeline.overheads, 1);
    double in_kernels = 0;
    for (size_t i = estimates->first_timed; i < estimates->end_timed; i++)
        in_kernels +=
            estimates->operations.items[i].kernel ? estimates->operations.items[i].seconds : 0;
    emu_summary summary = {.seconds = timeline_end(&estimates->timeline),
                           .doubt = estimates->doubtful_seconds / fmax(blame_total(&blame), 1e-12),
                           .effort = estimates->effort,
                           .width = estimates->width / fmax(in_kernels, 1e-12),
                           .flops = summary_peak_flops(),
                           .bytes = summary_peak_bytes(),
                           .tensor_flops =
                               2 * card.warpgroup_rate * card.multiprocessors * card.hertz,
                           .link_bytes = fmin(card.upload_rate, card.download_rate)};
    snprintf(summary.card, sizeof summary.card, "%s", card.name);
    fwrite(&summary, sizeof summary, 1, out);
    Cause limits[MOST_LIMITS];
    for (size_t i = 0, count = words_limits(&blame, limits); i < count; i++) {
        double seconds = blame.seconds[limits[i]];
        const KernelEstimate *kernel = culprit(estimates, limits[i], seconds);
        if (!kernel || !settings.profile) /* which has named it already */
            words_print_limit(out, limits[i], seconds / blame_total(&blame), kernel);
    }
    fclose(out);
}
