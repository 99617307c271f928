/* The search's cases. The vertices stand in a ring, and an edge leads at most `reach` places along
 * it: a short reach makes a deep graph, like a road map, and a long one a shallow graph. */
#include "lab.h"

static const lab_case cases[] = {
    {.size = {1, 1, 1}, .kind = "even"},
    {.size = {33, 66, 3}, .kind = "even"},
    {.size = {257, 300, 257}, .kind = "even", .again = true},
    {.size = {5003, 20011, 5003}, .kind = "hub"},
    {.size = {1021, 4000, 8}, .kind = "even", .hidden = true, .again = true},
    {.size = {9001, 70001, 9001}, .kind = "hub", .hidden = true},
    {.size = {32768, 131072, 256}, .kind = "even"},
    {.size = {2000003, 16000057, 2000003}, .kind = "even", .gpu_only = true},
    {.size = {1 << 24, 3 << 24, 1 << 15}, .kind = "even", .timed = true},
};

static void generate(lab_problem *p) {
    int vertices = lab_size(p, "vertices"), edges = lab_size(p, "edges");
    int source = lab_random_int(p, 0, vertices - 1), reach = lab_size(p, "reach");
    lab_set(p, "source", source);
    if (!(lab_value(p, "source") >= 0 && lab_value(p, "source") < vertices))
        lab_refuse("the source must be one of the vertices.");
    /* In a hub, half of all the edges leave the source. The rest are shared out evenly. */
    int from_hub = lab_is(p, "hub") ? edges / 2 : 0;
    int *first_edge = lab_input(p, "first_edge"), *neighbour = lab_input(p, "neighbour");
    for (long long vertex = 1; vertex <= vertices; vertex++)
        first_edge[vertex] =
            (int)(vertex * (edges - from_hub) / vertices) + (vertex > source) * from_hub;
    lab_fill_integers(p, "neighbour", -(reach % (vertices + 1)), reach % (vertices + 1));
    for (int vertex = 0; vertex < vertices; vertex++) {
        for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; edge++)
            neighbour[edge] = (int)(((long long)vertex + vertices + neighbour[edge]) % vertices);
        /* A path leads on from the source, so that no search ends by chance at its first steps. */
        if (vertex >= source && vertex < source + 16 && first_edge[vertex] < first_edge[vertex + 1])
            neighbour[first_edge[vertex]] = (vertex + 1) % vertices;
    }
}

static void check_files(lab_problem *p) {
    lab_require_starts(p, "first_edge", lab_size(p, "edges"));
    lab_require_indices(p, "neighbour", lab_size(p, "vertices"));
}

LAB_CALL(p) {
    bfs(lab_arg(p, "first_edge"), lab_arg(p, "neighbour"), lab_arg(p, "level"),
        lab_arg(p, "scratch"), lab_size(p, "vertices"), lab_size(p, "edges"),
        (int)lab_value(p, "source"));
}

static int *gold(lab_problem *p) {
    int vertices = lab_size(p, "vertices");
    int *level = lab_scratch(p, 2 * (size_t)vertices, sizeof *level);
    bfs_gold(lab_input(p, "first_edge"), lab_input(p, "neighbour"), level, level + vertices,
             vertices, (int)lab_value(p, "source"));
    return level;
}

static void expect(lab_problem *p) {
    const int *want = gold(p);
    lab_output *level = lab_compare(p, "level");
    for (int vertex = 0, vertices = lab_size(p, "vertices"); vertex < vertices; vertex++)
        lab_expect(level, vertex, want[vertex], 0);
}

static void diagnose(lab_problem *p) {
    const int *want = gold(p), *got = lab_result(p, "level");
    int vertices = lab_size(p, "vertices"), first_wrong = INT32_MAX, deepest = -1;
    bool none_too_near = true;
    for (int vertex = 0; vertex < vertices; vertex++) {
        if (got[vertex] < -1 || got[vertex] > vertices)
            return; /* Junk, which the harness explains. */
        deepest = got[vertex] > deepest ? got[vertex] : deepest;
        if (got[vertex] != want[vertex] && want[vertex] < first_wrong)
            first_wrong = want[vertex];
        none_too_near &= got[vertex] == -1 || (want[vertex] >= 0 && got[vertex] >= want[vertex]);
    }
    if (none_too_near && first_wrong > deepest)
        lab_fail(p, "stopped", "The search is right up to level %d, and then stops.", deepest);
    else if (none_too_near && first_wrong > 0)
        lab_fail(p, "dropped", "Some vertices of level %d were missed, or found late.",
                 first_wrong);
}

/* The levels must be written; how much of the graph can be reached is a matter of chance. */
static lab_work work(const lab_problem *p) {
    double vertices = lab_size(p, "vertices");
    return (lab_work){.bytes = 4 * vertices, .items = lab_size(p, "edges"), .unit = "edges"};
}

static void run_gold(lab_problem *p) {
    gold(p);
}

LAB_SPEC = {
    .sizes = "vertices edges reach",
    .arrays = {{"first_edge", LAB_IN, LAB_INT, LAB_DEVICE, "vertices+1"},
               {"neighbour", LAB_IN, LAB_INT, LAB_DEVICE, "edges"},
               {"level", LAB_OUT, LAB_INT, LAB_DEVICE, "vertices"},
               {"scratch", LAB_TEMPORARY, LAB_INT, LAB_DEVICE, "vertices*2+4096"}},
    LAB_CASES(cases),
    .generate = generate,
    .expect = expect,
    .check_files = check_files,
    .diagnose = diagnose,
    .work = work,
    .cpu = run_gold,
    .view = {.size = {1021, 4000, 16}, .kind = "even"},
};
