/* Compiles queries. Their names and points are read as a step's are. */
#include "content/query.h"

#include "content/compile/compiler.h"

#include <string.h>

static const struct keys keys_of[] = {
    [QUERY_PATH] = {.owner = "a path query", .words = WORDS("query", "from", "to", "near", "like")},
    [QUERY_FIT] = {.owner = "a fit query", .words = WORDS("query", "like", "entity", "to", "face")},
    [QUERY_SIGHT] = {.owner = "a sight query", .words = WORDS("query", "watcher", "target")},
};

/* A map would be a reference that only a running step can resolve. */
static void refuse_maps(struct reader *in, const struct node *map) {
    for (size_t i = 0; i < map->count; i++)
        if (node_value(map, i)->form == NODE_MAP)
            reader_fail(in, map->at, "a query's \"%s\" cannot be a map", node_key(map, i)->text);
}

static struct ref read_entity(struct scope *scope, struct node *map, const char *key) {
    struct node *name = node_get(map, key);
    return name ? names_ref(scope, name, key, 0) : (struct ref){0};
}

static struct ref read_place(struct scope *scope, struct node *map, const char *key,
                             const struct host_query *query, unsigned allows) {
    return names_ref(scope, node_require(scope->in, map, key, keys_of[query->kind].owner), key,
                     allows);
}

static void read_path(struct scope *scope, struct node *map, struct host_query *query) {
    struct step *step = &query->step;
    step->subject = read_place(scope, map, "from", query, ALLOW_POINT);
    step->to = read_place(scope, map, "to", query, ALLOW_PLACE);
    step->near_mm = node_number_or(scope->in, map, "near", &range_length, 0);
    if (step->like && step->subject.kind == REF_ENTITY)
        reader_fail(scope->in, map->at, "%s has its own radius; \"like\" goes with a point",
                    step->subject.entity);
}

static void read_fit(struct scope *scope, struct node *map, struct host_query *query) {
    struct step *step = &query->step;
    step->subject = read_entity(scope, map, "entity");
    if (!step->like == !step->subject.entity)
        reader_fail(
            scope->in, map->at,
            "a fit query needs either \"like\", to spawn a copy, or \"entity\", to move one");
    step->to = read_place(scope, map, "to", query, ALLOW_PLACE);
    step_read_face(scope, node_get(map, "face"), "face", step);
}

static void read_sight(struct scope *scope, struct node *map, struct host_query *query) {
    query->step.subject = read_entity(scope, map, "watcher");
    query->step.to = read_entity(scope, map, "target");
    if (!query->step.subject.entity && !query->step.to.entity)
        reader_fail(scope->in, map->at, "a sight query needs \"watcher\", \"target\" or both");
}

struct query_call {
    struct compiler compiler;
    struct span json;
    struct host_query *query;
};

static void compile(void *context) {
    static const char *const kinds[] = {
        [QUERY_PATH] = "path", [QUERY_FIT] = "fit", [QUERY_SIGHT] = "sight"};
    static void (*const readers[])(struct scope *, struct node *, struct host_query *) = {
        [QUERY_PATH] = read_path, [QUERY_FIT] = read_fit, [QUERY_SIGHT] = read_sight};
    struct query_call *call = context;
    struct reader *in = &call->compiler.in;
    struct host_query *query = call->query;
    struct position at = {1, 1};
    struct error problem;
    struct node *map = node_try_json(in, call->json, 1, &at, &problem);
    if (!map || map->form != NODE_MAP)
        reader_fail(in, at, "%s", map ? "a query must be a map" : problem.message);
    query->kind = (enum query_kind)node_choice(in, node_require(in, map, "query", "this"), "query",
                                               kinds, COUNT_OF(kinds));
    node_check_keys(in, map, &keys_of[query->kind]);
    refuse_maps(in, map);
    if (node_get(map, "like"))
        query->step.like = names_kind(&call->compiler, node_get(map, "like"));
    struct scope scope = scope_open(&call->compiler, NULL);
    readers[query->kind](&scope, map, query);
    scope_close(&scope);
}

enum status content_compile_query(const struct content *content, struct span json,
                                  struct known_names known, struct pool *pool,
                                  struct host_query *query, struct error *error) {
    struct query_call call = {
        .compiler = {.content = content, .origin = FROM_CLIENT, .known = known},
        .json = json,
        .query = query};
    struct reader *in = &call.compiler.in;
    in->file = "query";
    in->pool = in->scratch.pool = in->kept.pool = pool;
    call.compiler.spawnables = &(struct spawnables){0};
    *query = (struct host_query){0};
    enum status status = pool_run(pool, compile, &call, error);
    const char *cause = status == STATUS_BAD_INPUT ? strstr(error->message, ": ") : NULL;
    return cause ? error_set(error, status, "%s", cause + 2) : status;
}
