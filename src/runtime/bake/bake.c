/* A parallel bake. Each sector depends only on the level, and the result only sums the sectors, so
 * neither depends on which thread baked which. */
#include "runtime/bake/bake.h"

#include "acoustics/sector.h"

struct bake_job {
    const struct bake_def *def;
    struct pool pool;
    sector_list cubes;
    struct mutex lock; /* guards the members below */
    size_t next;
    struct bake_result result;
    struct error error;
};

static void list_sectors(void *context) {
    struct bake_job *job = context;
    const struct bake_def *def = job->def;
    job->result.is_too_large = !sectors_find(
        &job->pool, def->level, def->is_unlimited ? SIZE_MAX : BAKE_MOST_SECTORS, &job->cubes);
    if (job->result.is_too_large)
        job->cubes.count = 0;
}

static const struct cube *take_sector(struct bake_job *job) {
    mutex_lock(&job->lock);
    bool is_over =
        job->next == job->cubes.count || job->error.status || (job->def->stop && *job->def->stop);
    const struct cube *cube = is_over ? NULL : &job->cubes.items[job->next++];
    mutex_unlock(&job->lock);
    return cube;
}

/* Returns how many sectors are done. */
static int64_t bake_one(struct bake_job *job, const struct cube *cube) {
    const struct bake_def *def = job->def;
    struct bytes packed = {0};
    struct cached_sector sector = bake_cache_fetch(def->cache, def->level, cube, &packed);
    struct sector_totals counts = {0};
    struct error error;
    enum status status = packed.failed ? error_no_memory(&error)
                                       : sector_count(bytes_span(&packed), &counts, &error);
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = hash_number(hash, (uint32_t)cube->at[axis]);
    hash = hash_bytes(hash, packed.data, packed.size);

    mutex_lock(&job->lock);
    struct bake_result *result = &job->result;
    ++*(sector.was_reused ? &result->reused : &result->baked);
    result->nodes += counts.nodes;
    result->links += counts.links;
    result->packed_bytes += (int64_t)packed.size;
    result->compressed_bytes += (int64_t)sector.compressed_bytes;
    result->largest_packed_bytes = fixed_max(result->largest_packed_bytes, (int64_t)packed.size);
    result->hash += hash;
    if (sector.failure)
        result->cache_failure = sector.failure;
    if (status)
        job->error = error;
    int64_t done = result->baked + result->reused;
    mutex_unlock(&job->lock);
    bytes_release(&packed);
    return done;
}

static void bake_sectors(void *context, bool is_caller) {
    struct bake_job *job = context;
    const struct bake_def *def = job->def;
    for (const struct cube *cube = NULL; (cube = take_sector(job));) {
        int64_t done = bake_one(job, cube);
        if (is_caller && def->show)
            def->show(def->context, done, (int64_t)job->cubes.count);
    }
}

enum status bake_level(const struct bake_def *def, struct bake_result *result,
                       struct error *error) {
    struct bake_job job = {.def = def};
    int threads = def->threads ? def->threads : thread_processor_count();
    mutex_init(&job.lock);
    if (pool_run(&job.pool, list_sectors, &job, &job.error) == STATUS_OK)
        thread_run_parallel(fixed_min(threads, (int64_t)job.cubes.count), bake_sectors, &job);
    mutex_destroy(&job.lock);
    pool_release(&job.pool);
    *result = job.result;
    return error_copy(error, &job.error);
}

enum status bake_ahead(const struct session_def *session, struct bake_def bake,
                       struct bake_result *result, struct error *error) {
    *result = (struct bake_result){0};
    if (session->mode != SESSION_REALTIME || !session->sectors.load)
        return STATUS_OK;
    bake.level = session_own_content(session)->level;
    return bake_level(&bake, result, error);
}
