/* The player's entry points. */
#include "apps/player/general.h"
#include "content/inputs.h"

#include <stdlib.h>

/* Some patterns suit any scenario, so drawing from all of them soon succeeds. */
enum { TRIES_OF_ALL = 10000, TRIES_OF_ONE = 16 };

struct player {
    const struct content *content;
    struct general *general;
    struct pool pool;
};

bool player_has_commands(const struct content *content) {
    return !content->player;
}

static void create(void *context) {
    struct player *player = context;
    general_create(player->content, &player->pool, &player->general);
}

enum status player_create(const struct content *content, struct player **player,
                          struct error *error) {
    *player = calloc(1, sizeof **player);
    if (!*player)
        return error_no_memory(error);
    (*player)->content = content;
    if (!pool_run(&(*player)->pool, create, *player, error))
        return STATUS_OK;
    player_destroy(*player);
    *player = NULL;
    return error->status;
}

void player_destroy(struct player *player) {
    if (!player)
        return;
    general_destroy(player->general);
    pool_release(&player->pool);
    free(player);
}

struct player_request {
    struct player *player;
    struct maybe_int entry;
    struct random *random;
    struct player_moment moment;
    struct pool *pool;
    struct command *command;
};

static void draw(void *context) {
    const struct player_request *request = context;
    for (int left = request->entry.set ? TRIES_OF_ONE : TRIES_OF_ALL; left; left--)
        if (general_try(request->player->general, request->entry, request->random, request->moment,
                        request->pool, request->command))
            return;
    *request->command = (struct command){0};
}

enum status player_draw(struct player *player, struct random *random, struct player_moment moment,
                        struct pool *pool, struct command *command, struct error *error) {
    struct player_request request = {player, {0}, random, moment, pool, command};
    return pool_run(&player->pool, draw, &request, error);
}

size_t player_entry_count(const struct player *player) {
    (void)player;
    return general_pattern_count();
}

enum status player_draw_entry(struct player *player, size_t entry, struct random *random,
                              struct player_moment moment, struct pool *pool,
                              struct command *command, struct error *error) {
    struct player_request request = {player, SOME_INT((int64_t)entry), random, moment, pool,
                                     command};
    return pool_run(&player->pool, draw, &request, error);
}

enum status player_allows(struct player *player, const char *json, bool *allowed,
                          struct error *error) {
    struct pool pool = {0};
    struct command command;
    enum status status = inputs_compile_command(player->content, json, &pool, &command, error);
    pool_release(&pool);
    *allowed = !status;
    return status == STATUS_BAD_INPUT ? STATUS_OK : status;
}

enum status player_simplify(struct player *player, const char *json, struct pool *pool,
                            struct commands *simpler, struct error *error) {
    (void)player, (void)json, (void)pool, (void)error;
    *simpler = (struct commands){0};
    return STATUS_OK;
}
