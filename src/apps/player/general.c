/* Drawing the general commands. Each is a pattern filled in with the scenario's own names. The
 * compiler judges it as it would a user's. */
#include "apps/player/general.h"

#include "apps/player/lottery.h"
#include "content/groups.h"
#include "content/listable.h"
#include "content/names.h"
#include "nav/nav.h"
#include "record/writer.h"

#include <stdio.h>
#include <string.h>

enum { NEARBY_MM = 30000, MOST_MEMBERS = 5, FIRST_COPIES = 4 };

/* ' stands for ". After $: A the command's actor, E any entity, T a target, P a point, C a clip,
 * S a sound, D a door, K a kind of entity, I an interaction, W roles for that, V a variable of the
 * actor, G a top-level one, N a small number, F a facing, B a boolean, X a component of a velocity.
 * Commands that cannot be undone are rare, so that the scenario keeps working. */
static const struct {
    uint64_t weight;
    const char *text;
} patterns[] = {
    {16, "'do':$I,'with':$W"},
    {6, "'route':$A,'to':$T"},
    {3, "'route':$A,'to':$P,'speed':$N,'face':$F"},
    {2, "'route':$A,'to':$E,'near':$N,'after':$E"},
    {2, "'route':$A,'to':$E,'follow':true,'near':$N,'for':20"},
    {2, "'route':$A,'to':'random','within':20"},
    {4, "'play':{$A:$C}"},
    {2, "'play':{$A:[$C,$C],$E:$C},'skippable':{$A:$C}"},
    {2, "'play':{$A:$C},'for':$N,'also_blocks':[$E]"},
    {2, "'wait':$A,'for':$N"},
    {2, "'move':$E,'to':$T,'for':$N,'arc':$N"},
    {2, "'repeat':2,'steps':[{'route':$A,'to':$T},{'wait':$A,'for':$N}]"},
    {4, "'sound':$S,'from':$T"},
    {1, "'vfx':'soak','from':$T"},
    {1, "'ui':'soak','from':$E"},
    {1, "'voice':$A,'intensity':{'max':0.5},'over':$N"},
    {1, "'tune':$S,'on':$B"},
    {3, "'place':$E,'to':$P,'face':$F,'now':$B"},
    {2, "'turn':$A,'to':$T,'now':$B"},
    {2, "'parent':$E,'to':$A,'now':$B"},
    {2, "'parent':$E,'to':'none'"},
    {2, "'spawn':'" EXTRA_NAME "','like':$K,'to':$P"},
    {1, "'remove':$E,'now':$B"},
    {2, "'set':$A,'add':{$V:$X},'now':$B"},
    {1, "'set':'world','add':{$G:$X}"},
    {1, "'set':$A,'vars':{'soak_held':[{'entity':$E},{'entity':$E}]},'now':$B"},
    {4, "'door':$D,'open':$B"},
    {1, "'door':$D,'locked':$B"},
    {1, "'demolish':$P,'radius':$N"},
    {1, "'claim':$E"},
    {1, "'claim':$E,'queue':true,'for':$N"},
    {1, "'claim':$E,'queue':true,'line':[$P,$P],'for':$N,'after':$A"},
    {1, "'release':$E"},
    {8, "'cancel':$E"},
    {2, "'cancel':$A,'only':$I"},
    {3, "'steer':$A,'velocity':[$X,$X]"},
    {3, "'steer':$A,'velocity':[0,0]"},
    {1, "'dump':'soak'"},
};

struct general {
    const struct content *content;
    struct pool *pool;
    struct world *world;
    struct nav *nav;
    VEC(struct cast_member) members; /* the cast, and the first copies of each template */
    struct map copies;               /* the set of those copies' names */
    VEC(const struct cast_member *) actors;
    struct name_list clips, sounds; /* sorted, since their order is no part of the content's hash */

    /* The command being drawn, and what its parts must agree on. */
    struct random *random;
    struct player_moment moment;
    bool spawned;
    struct cast_member living; /* one that exists now; its name is NULL if that is not known */
    struct bytes text;
    struct writer json;
    const struct cast_member *actor;
    const struct program *program;
    bool lacking; /* the scenario has nothing of some sort that the pattern needs */
};

static size_t below(struct general *general, size_t bound) {
    return (size_t)random_below(general->random, bound);
}

static void put_word(struct general *general, const char *word, size_t size, bool is_key) {
    if (is_key)
        writer_key(&general->json, word, size);
    else
        writer_sized_text(&general->json, NULL, word, size);
}

static void put_name(struct general *general, const char *name, bool is_key) {
    general->lacking |= !name;
    put_word(general, name ? name : "", name ? strlen(name) : 0, is_key);
}

static const char *any_name(struct general *general, struct name_list names) {
    return names.count ? names.items[below(general, names.count)] : NULL;
}

static void put_number(struct general *general, int64_t least, int64_t most, int places) {
    writer_decimal(&general->json, NULL, random_between(general->random, least, most), places);
}

static const struct cast_member *any_member(struct general *general) {
    size_t count = general->members.count;
    if (general->living.name && !below(general, 4))
        return &general->living;
    return count ? &general->members.items[below(general, count)] : NULL;
}

static const char *any_entity(struct general *general) {
    const struct cast_member *member = any_member(general);
    if (general->spawned && !below(general, 8))
        return EXTRA_NAME;
    return member ? member->name : NULL;
}

/* Draws a point that the actor could reach when the session began. */
static void put_point(struct general *general) {
    struct point from = {0};
    struct point at;
    if (general->actor)
        from = content_start(general->content, general->actor, general->moment.seed);
    if (!nav_random_reachable(general->nav, from, NEARBY_MM, general->random, &at))
        at = from;
    writer_point(&general->json, NULL, at);
}

static void put_target(struct general *general) {
    const struct cast_member *member = any_member(general);
    if (!member || !below(general, 3)) {
        put_point(general);
    } else if (member->kind->parts.count && below(general, 2)) {
        struct bytes name = {0};
        bytes_printf(&name, "%s.%s", member->name,
                     member->kind->parts.items[below(general, member->kind->parts.count)].name);
        put_name(general, bytes_text(&name), false);
        bytes_release(&name);
    } else {
        put_name(general, any_entity(general), false);
    }
}

/* Most members are actors, and one may be listed twice. Now and then they are an entry's copies. */
static void put_group(struct general *general) {
    const char *kind = any_name(general, general->content->names->kinds);
    if (kind && groups_tag(general->content, kind) && !below(general, 3)) {
        put_name(general, kind, false);
        return;
    }
    writer_begin_array(&general->json, NULL);
    for (size_t left = below(general, MOST_MEMBERS + 1); left; left--) {
        size_t actors = general->actors.count;
        if (actors && below(general, 4))
            put_name(general, general->actors.items[below(general, actors)]->name, false);
        else
            put_name(general, any_entity(general), false);
    }
    writer_end_array(&general->json);
}

static void put_roles(struct general *general) {
    writer_begin_object(&general->json, NULL);
    for (size_t i = 0; general->program && i < general->program->declared_roles; i++) {
        put_name(general, general->program->roles[i], true);
        if (group_of_role(general->program, i))
            put_group(general);
        else if (i)
            put_target(general);
        else
            put_name(general, general->actor ? general->actor->name : NULL, false);
    }
    writer_end_object(&general->json);
}

static const char *any_variable(struct general *general, const struct kind *owner) {
    struct vars vars = owner ? owner->vars : (struct vars){0};
    const struct var *var = vars.count ? &vars.items[below(general, vars.count)] : NULL;
    return var && var->value.kind == VALUE_NUMBER ? var->name : NULL;
}

/* Returns NULL if the scenario has no name of that sort. */
static const char *name_for(struct general *general, char letter) {
    switch (letter) {
    case 'A':
        return general->actor ? general->actor->name : NULL;
    case 'E':
        return any_entity(general);
    case 'C':
        return any_name(general, general->clips);
    case 'S':
        return any_name(general, general->sounds);
    case 'D':
        return any_name(general, general->content->names->doors);
    case 'K':
        return any_name(general, general->content->names->kinds);
    case 'I':
        return general->program ? general->program->name : NULL;
    case 'G':
        return any_variable(general, general->content->world);
    default:
        ENSURE(letter == 'V');
        return any_variable(general, general->actor ? general->actor->kind : NULL);
    }
}

static void put_placeholder(struct general *general, char letter, bool is_key) {
    if (letter == 'T')
        put_target(general);
    else if (letter == 'P')
        put_point(general);
    else if (letter == 'W')
        put_roles(general);
    else if (letter == 'N')
        put_number(general, 200, 3000, 3);
    else if (letter == 'F')
        put_number(general, 0, 359, 0);
    else if (letter == 'X')
        put_number(general, -3000, 3000, 3);
    else if (letter == 'B')
        writer_bool(&general->json, NULL, below(general, 2));
    else
        put_name(general, name_for(general, letter), is_key);
}

static void put_pattern(struct general *general, const char *pattern) {
    struct writer *json = &general->json;
    writer_begin_object(json, NULL);
    for (size_t size = 0; *pattern; pattern += size ? size : 1) {
        size = strcspn(pattern, "{}[],:");
        if (*pattern == '$')
            put_placeholder(general, pattern[1], pattern[size] == ':');
        else if (*pattern == '\'')
            put_word(general, pattern + 1, size - 2, pattern[size] == ':');
        else if (size)
            writer_encoded(json, NULL, (struct span){(const uint8_t *)pattern, size});
        else if (*pattern == '{' || *pattern == '[')
            (*pattern == '{' ? writer_begin_object : writer_begin_array)(json, NULL);
        else if (*pattern == '}' || *pattern == ']')
            (*pattern == '}' ? writer_end_object : writer_end_array)(json);
    }
    writer_end_object(json);
}

static const char *any_pattern(struct general *general) {
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        total += patterns[i].weight;
    size_t row = 0;
    for (uint64_t left = random_below(general->random, total); left >= patterns[row].weight; row++)
        left -= patterns[row].weight;
    return patterns[row].text;
}

static bool may_be_spawned(const void *context, const char *name) {
    const struct general *general = context;
    const struct content *content = general->content;
    if (text_equal(name, general->living.name)) /* if an inputs file could name it too */
        return names_is_extra(name) || names_rules_may_spawn(content, name) ||
               names_rules_may_compute(content, name);
    return (general->spawned && !strcmp(name, EXTRA_NAME)) || map_get_text(&general->copies, name);
}

static struct name_list sorted(struct pool *pool, struct name_list names) {
    struct name_list copy = {0};
    for (size_t i = 0; i < names.count; i++)
        VEC_PUSH(pool, &copy, names.items[i]);
    sort_items(copy.items, copy.count, sizeof *copy.items, sort_by_name);
    return copy;
}

/* Copies are usually named after their template, by steps and by rules. */
static void add_first_copies(struct general *general, const struct kind *kind) {
    struct pool *pool = general->pool;
    for (int number = 1; number <= FIRST_COPIES; number++) {
        char text[LIMIT_NAME_BYTES + sizeof "_9"];
        (void)snprintf(text, sizeof text, "%s_%d", kind->name, number);
        const char *name = number > 1 ? pool_copy_text(pool, text) : kind->name;
        if (map_get_text(&general->content->members, name))
            continue;
        map_put_text(pool, &general->copies, name, name);
        VEC_PUSH(pool, &general->members, (struct cast_member){name, kind});
    }
}

static void list_members(struct general *general) {
    const struct content *content = general->content;
    struct pool *pool = general->pool;
    struct map in_cast = {0};
    for (size_t i = 0; i < content->cast.count; i++) {
        VEC_PUSH(pool, &general->members, content->cast.items[i]);
        map_put_text(pool, &in_cast, content->cast.items[i].kind->name, content);
    }
    for (size_t i = 0; i < content->names->kinds.count; i++) {
        const char *name = content->names->kinds.items[i];
        if (!map_get_text(&in_cast, name) &&
            (content->rules.name || map_get_text(&content->names->spawnables.map, name)))
            add_first_copies(general, map_get_text(&content->kinds, name));
    }
    for (size_t i = 0; i < general->members.count; i++)
        if (general->members.items[i].kind->actor)
            VEC_PUSH(pool, &general->actors, &general->members.items[i]);
}

void general_create(const struct content *content, struct pool *pool, struct general **result) {
    struct general *general = *result = POOL_NEW(pool, struct general);
    struct error error;
    *general = (struct general){.content = content, .pool = pool};
    list_members(general);
    general->clips = sorted(pool, content->names->clips);
    general->sounds = sorted(pool, content->names->sounds);
    if (content_make_world(content, &general->world, &error) ||
        nav_create(general->world, &general->nav, &error))
        pool_fail_with(pool, &error);
}

void general_destroy(struct general *general) {
    if (!general)
        return;
    bytes_release(&general->text);
    if (general->nav)
        nav_destroy(general->nav);
    if (general->world)
        world_destroy(general->world);
}

size_t general_pattern_count(void) {
    return COUNT_OF(patterns);
}

bool general_try(struct general *general, struct maybe_int pattern, struct random *random,
                 struct player_moment moment, struct pool *pool, struct command *command) {
    const struct content *content = general->content;
    size_t actors = general->actors.count;
    general->random = random;
    general->moment = moment;
    general->spawned = moment.sim ? sim_knows(moment.sim, EXTRA_NAME) : moment.has_extra;
    const char *program = any_name(general, content->names->programs);
    general->program = program ? map_get_text(&content->programs, program) : NULL;
    general->actor = actors ? general->actors.items[below(general, actors)] : NULL;
    general->living =
        moment.sim ? lottery_any(content, moment.sim, random) : (struct cast_member){0};
    if (general->living.name && general->living.kind->actor && !below(general, 4))
        general->actor = &general->living;
    general->lacking = false;
    general->text.size = 0;
    general->json = writer_json(&general->text);
    put_pattern(general, pattern.set ? patterns[pattern.value].text : any_pattern(general));
    const char *json = bytes_text(&general->text);
    if (general->text.failed)
        pool_fail_no_memory(general->pool);
    if (general->lacking)
        return false;
    struct error error;
    enum status status = content_compile_random_command(
        content, json, (struct known_names){may_be_spawned, general}, pool, command, &error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(general->pool, &error);
    return !status;
}
