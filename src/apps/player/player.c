/* The player's entry points. They choose an entry, and leave the rest to listed.h or general.h. */
#include "apps/player/general.h"
#include "apps/player/listed.h"
#include "content/inputs.h"

#include <stdlib.h>

/* Some of the general patterns suit any scenario, so drawing from all of them soon succeeds. */
enum { GENERAL_TRIES = 10000, TRIES = 16, TRIES_OF_EACH = 2 };

struct player {
    const struct player_def *def; /* if it is NULL, `general` is in use */
    struct general *general;
    struct listed listed;
    struct pool pool;
};

bool player_has_commands(const struct content *content) {
    return !content->player || content->player->total_weight;
}

void player_report(const struct content *content, void (*notify)(const char *message)) {
    for (size_t i = 0; content->player && i < content->player->entries.count; i++) {
        const struct player_entry *entry = &content->player->entries.items[i];
        struct place place = content_place(content, entry->pattern.written);
        struct error line;
        if (!entry->why_never)
            continue;
        error_set(&line, STATUS_OK, "%s:%u: " PLAYER_NEVER_DRAWN, place.file, place.line,
                  entry->why_never);
        notify(line.message);
    }
}

static void create(void *context) {
    struct player *player = context;
    if (player->def)
        player->listed.picks =
            pool_alloc(&player->pool, player->def->most_holes + 1, sizeof(struct pick));
    else
        general_create(player->listed.content, &player->pool, &player->general);
}

enum status player_create(const struct content *content, struct player **player,
                          struct error *error) {
    *player = calloc(1, sizeof **player);
    if (!*player)
        return error_no_memory(error);
    struct pool *pool = &(*player)->pool;
    (*player)->def = content->player;
    (*player)->listed =
        (struct listed){content, pool, {.content = content, .pool = pool}, .names.pool = pool};
    if (!pool_run(pool, create, *player, error))
        return STATUS_OK;
    player_destroy(*player);
    *player = NULL;
    return error->status;
}

void player_destroy(struct player *player) {
    if (!player)
        return;
    general_destroy(player->general);
    ground_release(&player->listed.ground);
    pool_release(&player->pool);
    free(player);
}

size_t player_entry_count(const struct player *player) {
    return player->def ? player->def->entries.count : general_pattern_count();
}

/* ---- Drawing */

struct draw_request {
    struct player *player;
    struct maybe_int entry;
    struct random *random;
    struct player_moment moment;
    struct pool *pool;
    struct command *command;
};

static bool try_entry(const struct draw_request *request, size_t index, int tries) {
    const struct player_entry *entry = &request->player->def->entries.items[index];
    while (!entry->why_never && tries--)
        if (listed_try(&request->player->listed, entry, request->random, request->moment,
                       request->pool, request->command))
            return true;
    return false;
}

static size_t by_weight(const struct player_def *def, struct random *random) {
    int64_t drawn = random_between(random, 0, def->total_weight - 1);
    size_t low = 0;
    for (size_t high = def->entries.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (def->entries.items[middle].weight_until > drawn)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* If the likely entries lack their entities at this moment, every entry gets its turn. */
static bool draw_listed(const struct draw_request *request) {
    const struct player_def *def = request->player->def;
    if (request->entry.set)
        return try_entry(request, (size_t)request->entry.value, TRIES);
    if (!def->total_weight)
        return false;
    for (int left = TRIES; left; left--)
        if (try_entry(request, by_weight(def, request->random), 1))
            return true;
    size_t first = (size_t)random_below(request->random, def->entries.count);
    for (size_t i = 0; i < def->entries.count; i++)
        if (try_entry(request, (first + i) % def->entries.count, TRIES_OF_EACH))
            return true;
    return false;
}

static bool draw_general(const struct draw_request *request) {
    for (int left = request->entry.set ? TRIES : GENERAL_TRIES; left; left--)
        if (general_try(request->player->general, request->entry, request->random, request->moment,
                        request->pool, request->command))
            return true;
    return false;
}

static void draw(void *context) {
    struct draw_request *request = context;
    /* The first tick creates the cast, and then takes its commands. */
    if (request->moment.sim && !sim_summary(request->moment.sim).ticks)
        request->moment.sim = NULL;
    if (!(request->player->def ? draw_listed(request) : draw_general(request)))
        *request->command = (struct command){0};
}

enum status player_draw(struct player *player, struct random *random, struct player_moment moment,
                        struct pool *pool, struct command *command, struct error *error) {
    struct draw_request request = {player, {0}, random, moment, pool, command};
    return pool_run(&player->pool, draw, &request, error);
}

enum status player_draw_entry(struct player *player, size_t entry, struct random *random,
                              struct player_moment moment, struct pool *pool,
                              struct command *command, struct error *error) {
    struct draw_request request = {player, SOME_INT((int64_t)entry), random, moment, pool, command};
    return pool_run(&player->pool, draw, &request, error);
}

/* ---- Given commands */

struct match_request {
    struct player *player;
    const char *json;
    struct pool *pool; /* for the simpler commands; NULL if they are not wanted */
    bool allowed;
    struct commands simpler;
};

static void find_entry(void *context) {
    struct match_request *request = context;
    struct listed *listed = &request->player->listed;
    const struct player_entry *entry = listed_match(listed, request->json);
    request->allowed = entry;
    if (entry && request->pool)
        request->simpler = listed_simplify(listed, entry, request->pool);
}

static enum status examine(struct match_request *request, struct error *error) {
    struct player *player = request->player;
    struct pool pool = {0};
    struct command command;
    enum status status =
        inputs_compile_command(player->listed.content, request->json, &pool, &command, error);
    request->allowed = !status;
    request->json = command.json;
    if (!status && player->def)
        status = pool_run(&player->pool, find_entry, request, error);
    pool_release(&pool);
    return status == STATUS_BAD_INPUT ? STATUS_OK : status;
}

enum status player_allows(struct player *player, const char *json, bool *allowed,
                          struct error *error) {
    struct match_request request = {.player = player, .json = json};
    enum status status = examine(&request, error);
    *allowed = request.allowed;
    return status;
}

enum status player_simplify(struct player *player, const char *json, struct pool *pool,
                            struct commands *simpler, struct error *error) {
    struct match_request request = {.player = player, .json = json, .pool = pool};
    enum status status = examine(&request, error);
    *simpler = request.simpler;
    return status;
}
