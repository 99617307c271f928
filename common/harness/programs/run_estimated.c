/* -speed on the emulator: estimates the timed case's time on a card.
 *
 * The emulator reads its settings when it starts, so each attempt is this program run again. The
 * first runs a sample of each launch's blocks. If a kernel then steered by data that the sample
 * left unmade, the next runs them all. If that is too long, or even one block is, two smaller
 * problems show how the work grows, and the larger of them is scaled up. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases/cases.h"
#include "emu.h"
#include "emu_summary.h"
#include "programs/request.h"
#include "programs/run.h"
#include "timing/speed.h"

#define SUMMARY_VARIABLE "EMU_ESTIMATE_SUMMARY"
#define SIZES_VARIABLE "LAB_ESTIMATE_SIZES"

/* In a warp's instructions. Each takes some seconds. */
#define BLOCK_BUDGET "80000000"
#define TOTAL_BUDGET "250000000"
#define SMALL_BUDGET "40000000"
static const double most_effort = 4e8, most_doubt = 0.25;

/* Sizes under SHRINKS_FROM are counts of steps and the like, and stay as they are. */
enum { ATTEMPT_SECONDS = 120, SHRINKS_FROM = 128, LAST_FORMAT = 1 };

typedef struct {
    lab_case row;
    const char *mode, *block_budget;
    char scale[96];
    bool ended; /* the rest is only good if so */
    emu_summary summary;
    FILE *advice, *output;
} attempt;

static void copy_rest(FILE *from) {
    for (int c; (c = fgetc(from)) != EOF;)
        putchar(c);
}

static FILE *temporary_file(void) {
    FILE *file = tmpfile();
    if (!file)
        lab_refuse("cannot make a temporary file: %s", strerror(errno));
    return file;
}

/* In the attempt's own process. */
static int attempt_here(const lab_program *program, const char *sizes) {
    lab_options options = program->options;
    for (int i = 0; i < LAB_MAX_SIZES; i++) {
        options.size[i] = (int)strtol(sizes, (char **)&sizes, 10);
        options.size_given[i] = true;
    }
    lab_problem p;
    lab_generate_request(&p, program->spec, &options);
    /* No result is fetched, so the device's arrays need no copy on the host. */
    for (int i = 0; i < p.task.array_count; i++)
        if (p.task.arrays[i].memory == LAB_DEVICE)
            p.after[i] = NULL;
    lab_place(&p);
    emu_phase("setup");
    lab_invoke(&p, program->call);
    if (p.answer.ending != LAB_ANSWERED)
        puts(p.answer.error);
    return p.answer.ending == LAB_ANSWERED ? EXIT_SUCCESS : EXIT_FAILURE;
}

static _Noreturn void become(const lab_program *program, const attempt *try) {
    char text[LAB_MAX_SIZES * 12 + 1] = "";
    for (int i = 0; i < LAB_MAX_SIZES; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%d ", try->row.size[i]);
    setenv(SIZES_VARIABLE, text, true);
    snprintf(text, sizeof text, "/proc/self/fd/%d", fileno(try->advice));
    setenv(SUMMARY_VARIABLE, text, true);
    setenv("EMU_ESTIMATE", try->mode, true);
    setenv("EMU_ESTIMATE_SCALE", try->scale, true);
    setenv("EMU_CHECKS", "0", true);
    setenv("EMU_BUDGET", try->block_budget, true);
    setenv("EMU_TOTAL_BUDGET", TOTAL_BUDGET, true);
    dup2(fileno(try->output), STDOUT_FILENO);
    dup2(fileno(try->output), STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(ATTEMPT_SECONDS);
    execv("/proc/self/exe", program->options.argv);
    lab_refuse("cannot run this program again: %s", strerror(errno));
}

static void run(const lab_program *program, attempt *try) {
    try->advice = temporary_file();
    try->output = temporary_file();
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        lab_refuse("cannot start a process: %s", strerror(errno));
    if (child == 0)
        become(program, try);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    rewind(try->output);
    try->ended = status == 0 && fread(&try->summary, sizeof try->summary, 1, try->advice) == 1;
    if (WIFEXITED(status) && WEXITSTATUS(status) == LAB_EXIT_REFUSED && !*try->scale) {
        copy_rest(try->output);
        exit(LAB_EXIT_REFUSED);
    }
}

static bool halve(lab_case *row, int times) {
    bool has_shrunk = false;
    for (int i = 0; i < LAB_MAX_SIZES; i++)
        for (int turn = 0; turn < times && row->size[i] >= SHRINKS_FROM; turn++) {
            row->size[i] /= 2;
            has_shrunk = true;
        }
    return has_shrunk;
}

static double elements_of(const lab_spec *spec, const lab_case *row) {
    lab_problem p;
    lab_describe(&p, spec, row);
    return (double)lab_shape_count(&p.task.arrays[0].shape);
}

/* What has grown by `seen` over one doubling grows by a whole power of two at each. */
static double growth(double seen, int doublings) {
    double each = 1, all = 1;
    while (seen > each * M_SQRT2)
        each *= 2;
    for (int i = 0; i < doublings; i++)
        all *= each;
    return all;
}

/* Whether each size that has yet to grow did so from one attempt to the next. */
static bool all_grew(const lab_case *before, const lab_case *after, const lab_case *whole) {
    for (int i = 0; i < LAB_MAX_SIZES; i++)
        if (after->size[i] == before->size[i] && after->size[i] < whole->size[i])
            return false;
    return true;
}

/* Doubles the problem from its smallest until the next would take too long, then scales that up. */
static attempt scale_up(const lab_program *program, lab_case row) {
    int halvings = 0;
    for (lab_case smallest = row; halve(&smallest, 1);)
        halvings++;
    attempt last = {0};
    double wider = 1, more = 1;
    bool shows_growth = true;
    for (; halvings > 0; halvings--) {
        attempt try = {row, "1", SMALL_BUDGET, .scale = "1 1 1"};
        halve(&try.row, halvings);
        run(program, &try);
        if (!try.ended)
            break;
        if (last.ended) {
            wider = try.summary.width / fmax(last.summary.width, 1);
            more = try.summary.effort / fmax(last.summary.effort, 1);
            shows_growth = all_grew(&last.row, &try.row, &row);
        }
        last = try;
        if (try.summary.effort * more > most_effort / 8) {
            halvings--;
            break;
        }
    }
    if (!last.ended)
        return last;
    /* Where one size stood still, the work is taken to grow as the input does. */
    double larger = elements_of(program->spec, &row) / elements_of(program->spec, &last.row);
    double in_all = shows_growth ? growth(more, halvings + 1) : larger;
    wider = fmin(growth(fmin(wider, more), halvings + 1), in_all);
    snprintf(last.scale, sizeof last.scale, "%g %g %g", wider, in_all / wider, larger);
    run(program, &last);
    return last;
}

static attempt estimate(const lab_program *program, lab_case row) {
    attempt sampled = {row, "sample", .block_budget = BLOCK_BUDGET};
    run(program, &sampled);
    if (sampled.ended && sampled.summary.doubt <= most_doubt)
        return sampled;
    if (!sampled.ended || sampled.summary.effort <= most_effort) {
        attempt whole = {row, "1", .block_budget = SMALL_BUDGET};
        run(program, &whole);
        if (whole.ended)
            return whole;
    }
    attempt scaled = scale_up(program, row);
    return scaled.ended ? scaled : sampled;
}

/* A wrong program can be very fast. */
static bool passes_its_cases(const lab_program *program) {
    attempt cases = {.output = temporary_file()};
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        lab_refuse("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        dup2(fileno(cases.output), STDOUT_FILENO);
        dup2(fileno(cases.output), STDERR_FILENO);
        unsetenv("EMU_PROFILE");
        execl("/proc/self/exe", program->options.argv[0], NULL);
        lab_refuse("cannot run this program again: %s", strerror(errno));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    rewind(cases.output);
    if (status != 0)
        copy_rest(cases.output);
    return status == 0;
}

/* The last estimate is kept beside the program. */
static void print_change(const lab_program *program, const char *name, const emu_summary *now) {
    char *path = NULL, *start = NULL, line[512] = "";
    if (asprintf(&path, "%s.estimate", program->options.argv[0]) < 0 ||
        asprintf(&start, "%d %s %s ", LAST_FORMAT, now->card, name) < 0)
        lab_refuse("there is not enough memory");
    FILE *file = fopen(path, "r");
    bool has_last = file && fgets(line, sizeof line, file) && !strncmp(line, start, strlen(start));
    double last = has_last ? strtod(line + strlen(start), NULL) : 0;
    if (file)
        fclose(file);
    if (last > 0 && fabs(now->seconds / last - 1) < 0.01)
        puts("  change none since the last run");
    else if (last > 0)
        printf("  change %.2f times as %s as the last run's %.3g ms\n",
               fmax(now->seconds / last, last / now->seconds),
               now->seconds < last ? "fast" : "slow", last * 1e3);
    file = fopen(path, "w");
    if (file) {
        fprintf(file, "%s%.9g\n", start, now->seconds);
        fclose(file);
    }
    free(path);
    free(start);
}

static void print_estimate(const lab_program *program, const lab_case *row, attempt *result) {
    const emu_summary *summary = &result->summary;
    lab_problem p, small;
    lab_describe(&p, program->spec, row);
    lab_describe(&small, program->spec, &result->row);
    lab_card card = {
        .flops = summary->flops, .bytes = summary->bytes, .link_bytes = summary->link_bytes};
    const char *limit;
    lab_work work = program->spec->work(&p);
    double least = lab_limit_seconds(work, &card, &limit);
    if (lab_is_tensor_work(work) && work.items / summary->tensor_flops > least) {
        least = work.items / summary->tensor_flops;
        limit = "tensor core";
    }
    if (program->options.json) {
        printf("{\"card\": \"%s\", \"estimated_seconds\": %.4g}\n", summary->card,
               summary->seconds);
        return;
    }
    if (getenv("EMU_PROFILE")) {
        copy_rest(result->output);
        putchar('\n');
    }
    double milliseconds = summary->seconds * 1e3;
    printf("%s on the emulator%s%s\n", p.name, *result->scale ? ", scaled up from " : "",
           *result->scale ? small.name : "");
    printf(milliseconds < 999 ? "  time  %.3g ms" : "  time  %.0f ms", milliseconds);
    printf(", estimated for %s\n", summary->card);
    printf("  share  %.2g%% of the card's %s limit\n", fmin(100 * least / summary->seconds, 99),
           limit);
    print_change(program, p.name, summary);
    copy_rest(result->advice);
    if (*result->scale)
        puts("It is rough: a smaller problem may differ in its caches, launches and contention.");
    else if (summary->doubt > most_doubt)
        puts("It is rough: some kernels steer by data that was too large to work out.");
    if (least > 0 && summary->seconds < least / 2)
        puts("This is under the card's limit: work that your host code does is not counted.");
}

int lab_run_estimated(const lab_program *program) {
    const char *sizes = getenv(SIZES_VARIABLE);
    if (sizes)
        return attempt_here(program, sizes);
    lab_case row = lab_requested_case(program->spec, &program->options);
    bool passes = program->options.unchecked || passes_its_cases(program);
    bool goes_on = passes || getenv("EMU_PROFILE");
    attempt result = goes_on ? estimate(program, row) : (attempt){0};
    if (result.ended) {
        print_estimate(program, &row, &result);
    } else if (goes_on) {
        copy_rest(result.output);
        puts("There is no estimate: the function did not get through this size, or smaller ones.");
    } else {
        puts("There is no estimate until these pass.");
    }
    /* The attempts used CUDA, and this process did not: it has no report or profile to write. */
    fflush(NULL);
    _exit(result.ended && passes ? EXIT_SUCCESS : EXIT_FAILURE);
}
