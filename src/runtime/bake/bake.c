/* A parallel bake. Each sector is a function of the level alone, and the result only adds them up,
 * so neither depends on which thread took which. */
#include "runtime/bake/bake.h"

#include "runtime/bake/bake_sites.h"

#include <pthread.h>
#include <unistd.h>

struct bakery {
    const struct bake_def *def;
    struct pool pool;
    struct bake_sites sites;
    pthread_mutex_t lock; /* over the rest */
    size_t next;
    struct bake_result result;
    struct error error;
};

static void list_sites(void *context) {
    struct bakery *bakery = context;
    const struct bake_def *def = bakery->def;
    bakery->result.is_too_large =
        !bake_sites_list(&bakery->pool, def->level,
                         def->is_unlimited ? SIZE_MAX : BAKE_MOST_SECTORS, &bakery->sites);
    if (bakery->result.is_too_large)
        bakery->sites.list.count = 0;
}

static const struct site *take_site(struct bakery *bakery) {
    pthread_mutex_lock(&bakery->lock);
    bool is_over = bakery->next == bakery->sites.list.count || bakery->error.status;
    const struct site *site = is_over ? NULL : &bakery->sites.list.items[bakery->next++];
    pthread_mutex_unlock(&bakery->lock);
    return site;
}

/* Returns how many sectors are done. */
static int64_t bake_site(struct bakery *bakery, const struct site *site) {
    const struct bake_def *def = bakery->def;
    struct bytes packed = {0};
    struct cached_sector sector = bake_cache_fetch(def->cache, def->level, site, &packed);
    struct sector_census census = {0};
    struct error error;
    enum status status = packed.failed ? error_no_memory(&error)
                                       : sector_count(bytes_span(&packed), &census, &error);
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = hash_number(hash, (uint32_t)site->at[axis]);
    hash = hash_bytes(hash, packed.data, packed.size);

    pthread_mutex_lock(&bakery->lock);
    struct bake_result *result = &bakery->result;
    ++*(sector.was_reused ? &result->reused : &result->baked);
    result->nodes += census.nodes;
    result->links += census.links;
    result->packed_bytes += (int64_t)packed.size;
    result->compressed_bytes += (int64_t)sector.compressed_bytes;
    result->largest_packed_bytes = fixed_max(result->largest_packed_bytes, (int64_t)packed.size);
    result->hash += hash;
    if (sector.failure)
        result->cache_failure = sector.failure;
    if (status)
        bakery->error = error;
    int64_t done = result->baked + result->reused;
    pthread_mutex_unlock(&bakery->lock);
    bytes_release(&packed);
    return done;
}

static void *help(void *context) {
    for (const struct site *site = NULL; (site = take_site(context));)
        bake_site(context, site);
    return NULL;
}

/* A thread that cannot be started only leaves more for the others. */
static void bake_sites(struct bakery *bakery) {
    const struct bake_def *def = bakery->def;
    int64_t wanted = def->threads ? def->threads : sysconf(_SC_NPROCESSORS_ONLN);
    wanted = fixed_min(wanted, fixed_min(BAKE_MOST_THREADS, (int64_t)bakery->sites.list.count));
    pthread_t threads[BAKE_MOST_THREADS];
    int started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, help, bakery) == 0)
        started++;
    for (const struct site *site = NULL; (site = take_site(bakery));) {
        int64_t done = bake_site(bakery, site);
        if (def->show)
            def->show(def->context, done, (int64_t)bakery->sites.list.count);
    }
    while (started)
        pthread_join(threads[--started], NULL);
}

enum status bake_level(const struct bake_def *def, struct bake_result *result,
                       struct error *error) {
    struct bakery bakery = {.def = def, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (pool_run(&bakery.pool, list_sites, &bakery, &bakery.error) == STATUS_OK)
        bake_sites(&bakery);
    pthread_mutex_destroy(&bakery.lock);
    pool_release(&bakery.pool);
    *result = bakery.result;
    if (bakery.error.status)
        *error = bakery.error;
    return bakery.error.status;
}
