// The ranks of an MPI job. Each exchange opens with a roll call, at which a rank says how much it
// sends, or that it has ended. So one that fails never leaves the others waiting. A signal to any
// rank reaches the others there too.
#include "../cluster.h"

#include <cblas.h>
#include <limits.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../interrupt.h"
#include "../print.h"
#include "../run.h"

enum { ENDED = -1, MESSAGE_SIZE = 2048 };

typedef struct {
    int size; // in bytes, or ENDED
    int is_interrupted;
} Answer;

typedef struct {
    Run *run;
    Answer *answers;      // [rank]
    int *sizes, *offsets; // [rank], in bytes
    char *received;
    size_t capacity;
    double exchanges, bytes; // so far, of all ranks together
} Cluster;

// MPI's own wait spins, which would take a shared core from the rank that is being waited for.
static void nap_until_done(MPI_Request request) {
    const double eager = 2e-4, longest_nap = 5e-3; // s
    double start = MPI_Wtime();
    for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;) {
        double waited = MPI_Wtime() - start;
        if (waited > eager)
            usleep((useconds_t)(1e6 * fmin(waited / 20, longest_nap)));
    }
}

// Returns whether any rank has ended.
static bool call_roll(const Cluster *cluster, int size) {
    MPI_Request request;
    Answer own = {size, interrupt_was_asked()};
    MPI_Iallgather(&own, 1, MPI_2INT, cluster->answers, 1, MPI_2INT, MPI_COMM_WORLD, &request);
    nap_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    bool any_ended = false;
    for (int rank = 0; rank < cluster->run->ranks.count; rank++) {
        cluster->sizes[rank] = cluster->answers[rank].size;
        any_ended |= cluster->sizes[rank] == ENDED;
        if (cluster->answers[rank].is_interrupted && size != ENDED)
            interrupt_ask();
    }
    return any_ended;
}

// After a roll call at which some rank had ended. The first reports the earliest rank's error.
static int disband(Cluster *cluster, bool has_ended) {
    Run *run = cluster->run;
    int none = run->ranks.count, failed = run->status == VV_OK ? none : run->ranks.rank;
    int all_ended = has_ended;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &all_ended, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    struct {
        vv_status status;
        char message[MESSAGE_SIZE];
    } error = {run->status, ""};
    if (failed != none) {
        snprintf(error.message, MESSAGE_SIZE, "%s", text_at(run->result, "error"));
        MPI_Bcast(&error, sizeof error, MPI_BYTE, failed, MPI_COMM_WORLD);
    }
    if (failed == none && !all_ended)
        run_fail(run, VV_FAILED, "the ranks are out of step; give all the same command and files");
    else if (failed != none && failed > 0)
        run_fail(run, error.status, "rank %d: %s", failed, error.message);
    else if (run->status == VV_OK && run->result)
        json_object_set_new(run->result, "cluster",
                            json_pack("{si sI sI}", "ranks", run->ranks.count, "exchanges",
                                      (json_int_t)cluster->exchanges, "bytes",
                                      (json_int_t)cluster->bytes));
    bool is_first = run->ranks.rank == 0;
    int status = run_finish(run);
    MPI_Finalize();
    free(cluster->answers);
    free(cluster->sizes);
    free(cluster->received);
    free(cluster);
    return is_first ? status : 0;
}

static void quit(void *self, const char *reason) {
    Cluster *cluster = self;
    run_fail(cluster->run, VV_FAILED, "%s", reason);
    _exit(cluster_finish(cluster->run));
}

static const void *gather(void *self, const void *bytes, size_t size) {
    static const char TOO_MUCH[] = "an exchange between ranks exceeds 2 GB; fit less data at once";
    Cluster *cluster = self;
    if (size > INT_MAX)
        quit(cluster, TOO_MUCH);
    if (call_roll(cluster, (int)size))
        _exit(disband(cluster, false));
    size_t total = 0;
    for (int rank = 0; rank < cluster->run->ranks.count; rank++) {
        cluster->offsets[rank] = (int)total;
        total += (size_t)cluster->sizes[rank];
    }
    if (total > INT_MAX)
        quit(cluster, TOO_MUCH);
    if (total > cluster->capacity) {
        free(cluster->received);
        cluster->received = malloc(cluster->capacity = total);
    }
    if (!cluster->received) // the others are past the roll call
        MPI_Abort(MPI_COMM_WORLD, VV_FAILED);
    MPI_Allgatherv(bytes, (int)size, MPI_BYTE, cluster->received, cluster->sizes, cluster->offsets,
                   MPI_BYTE, MPI_COMM_WORLD);
    cluster->exchanges++;
    cluster->bytes += (double)total;
    return cluster->received;
}

// Ranks that may run on the same cores divide them.
static void share_cores(void) {
    MPI_Comm machine;
    int neighbours;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
    MPI_Comm_free(&machine);
    int share = CPU_COUNT(&cores) / neighbours;
    if (!getenv("OMP_NUM_THREADS") && share < omp_get_max_threads())
        omp_set_num_threads(share > 0 ? share : 1);
}

// Other vector instructions round otherwise, and the ranks' decisions would part.
static void check_processors(Cluster *cluster) {
    char own[64] = "", first[sizeof own];
    snprintf(own, sizeof own, "%s", openblas_get_corename());
#ifdef __x86_64__
    snprintf(own, sizeof own, "%s%s%s", openblas_get_corename(),
             __builtin_cpu_supports("avx2") ? " AVX2" : "",
             __builtin_cpu_supports("avx512f") ? " AVX-512" : "");
#endif
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    char reason[256];
    snprintf(reason, sizeof reason,
             "its processor (%s) is not of the first rank's kind (%s); run on machines of one kind",
             own, first);
    if (strcmp(own, first) != 0)
        quit(cluster, reason);
}

void cluster_start(Run *run) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    Cluster *cluster = calloc(1, sizeof *cluster);
    run->ranks = (vv_ranks){sizeof run->ranks, .gather = gather, .quit = quit, .self = cluster};
    MPI_Comm_rank(MPI_COMM_WORLD, &run->ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run->ranks.count);
    int *sizes = calloc(2 * (size_t)run->ranks.count, sizeof(int));
    Answer *answers = calloc((size_t)run->ranks.count, sizeof *answers);
    if (!cluster || !sizes || !answers ||
        (run->ranks.rank > 0 &&
         !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))) {
        MPI_Abort(MPI_COMM_WORLD, VV_FAILED);
        _exit(VV_FAILED);
    }
    *cluster = (Cluster){run, answers, sizes, .offsets = sizes + run->ranks.count};
    share_cores();
    check_processors(cluster);
}

int cluster_finish(Run *run) {
    Cluster *cluster = run->ranks.self;
    call_roll(cluster, ENDED);
    return disband(cluster, true);
}
