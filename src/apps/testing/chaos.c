/* Drawing commands and stalls. A command is a pattern filled in with the scenario's own names. The
 * compiler judges it as it would a user's, and one that it refuses is drawn again. */
#include "apps/testing/chaos.h"

#include "content/groups.h"
#include "content/limits.h"
#include "content/names.h"
#include "nav/nav.h"
#include "record/writer.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TRIES = 100, NEARBY_MM = 30000, LONGEST_STALL_MS = 4000 };
enum { MOST_MEMBERS = 5, FIRST_COPIES = 4 };

/* What random commands spawn. Later ones may name it. */
#define EXTRA "soak_extra"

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
    {2, "'spawn':'" EXTRA "','like':$K,'to':$P"},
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

struct chaos_drawing {
    const struct content *content;
    struct chaos_def def;
    uint64_t seed;
    struct chaos *chaos;
    struct nav *nav;
    struct random random;
    VEC(struct cast_member) members; /* the cast, and the first copies of each template */
    struct map copies;               /* the set of those copies' names */
    VEC(const struct cast_member *) actors;
    struct name_list clips, sounds; /* sorted, since their order is no part of the content's hash */
    bool spawned;

    /* The command being drawn, and what its parts must agree on. */
    struct bytes text;
    struct writer json;
    const struct cast_member *actor;
    const struct program *program;
    bool lacking; /* the scenario has nothing of some sort that the pattern needs */
};

static size_t below(struct chaos_drawing *drawing, size_t bound) {
    return (size_t)random_below(&drawing->random, bound);
}

static void put_word(struct chaos_drawing *drawing, const char *word, size_t size, bool is_key) {
    if (is_key)
        writer_key(&drawing->json, word, size);
    else
        writer_sized_text(&drawing->json, NULL, word, size);
}

static void put_name(struct chaos_drawing *drawing, const char *name, bool is_key) {
    drawing->lacking |= !name;
    put_word(drawing, name ? name : "", name ? strlen(name) : 0, is_key);
}

static const char *any_name(struct chaos_drawing *drawing, struct name_list names) {
    return names.count ? names.items[below(drawing, names.count)] : NULL;
}

static void put_number(struct chaos_drawing *drawing, int64_t least, int64_t most, int places) {
    writer_decimal(&drawing->json, NULL, random_between(&drawing->random, least, most), places);
}

static const struct cast_member *any_member(struct chaos_drawing *drawing) {
    size_t count = drawing->members.count;
    return count ? &drawing->members.items[below(drawing, count)] : NULL;
}

static const char *any_entity(struct chaos_drawing *drawing) {
    const struct cast_member *member = any_member(drawing);
    if (drawing->spawned && !below(drawing, 8))
        return EXTRA;
    return member ? member->name : NULL;
}

/* Draws a point that the actor could reach when the session began. */
static void put_point(struct chaos_drawing *drawing) {
    struct point from = {0};
    struct point at;
    if (drawing->actor)
        from = content_start(drawing->content, drawing->actor, drawing->seed);
    if (!nav_random_reachable(drawing->nav, from, NEARBY_MM, &drawing->random, &at))
        at = from;
    writer_point(&drawing->json, NULL, at);
}

static void put_target(struct chaos_drawing *drawing) {
    const struct cast_member *member = any_member(drawing);
    if (!member || !below(drawing, 3)) {
        put_point(drawing);
    } else if (member->kind->parts.count && below(drawing, 2)) {
        struct bytes name = {0};
        bytes_printf(&name, "%s.%s", member->name,
                     member->kind->parts.items[below(drawing, member->kind->parts.count)].name);
        put_name(drawing, bytes_text(&name), false);
        bytes_release(&name);
    } else {
        put_name(drawing, any_entity(drawing), false);
    }
}

/* Most members are actors, and one may be listed twice. Now and then they are an entry's copies. */
static void put_group(struct chaos_drawing *drawing) {
    const char *kind = any_name(drawing, drawing->content->names->kinds);
    if (kind && groups_tag(drawing->content, kind) && !below(drawing, 3)) {
        put_name(drawing, kind, false);
        return;
    }
    writer_begin_array(&drawing->json, NULL);
    for (size_t left = below(drawing, MOST_MEMBERS + 1); left; left--) {
        size_t actors = drawing->actors.count;
        if (actors && below(drawing, 4))
            put_name(drawing, drawing->actors.items[below(drawing, actors)]->name, false);
        else
            put_name(drawing, any_entity(drawing), false);
    }
    writer_end_array(&drawing->json);
}

static void put_roles(struct chaos_drawing *drawing) {
    writer_begin_object(&drawing->json, NULL);
    for (size_t i = 0; drawing->program && i < drawing->program->declared_roles; i++) {
        put_name(drawing, drawing->program->roles[i], true);
        if (group_of_role(drawing->program, i))
            put_group(drawing);
        else if (i)
            put_target(drawing);
        else
            put_name(drawing, drawing->actor ? drawing->actor->name : NULL, false);
    }
    writer_end_object(&drawing->json);
}

static const char *any_variable(struct chaos_drawing *drawing, const struct kind *owner) {
    struct vars vars = owner ? owner->vars : (struct vars){0};
    const struct var *var = vars.count ? &vars.items[below(drawing, vars.count)] : NULL;
    return var && var->value.kind == VALUE_NUMBER ? var->name : NULL;
}

/* Returns NULL if the scenario has no name of that sort. */
static const char *name_for(struct chaos_drawing *drawing, char letter) {
    switch (letter) {
    case 'A':
        return drawing->actor ? drawing->actor->name : NULL;
    case 'E':
        return any_entity(drawing);
    case 'C':
        return any_name(drawing, drawing->clips);
    case 'S':
        return any_name(drawing, drawing->sounds);
    case 'D':
        return any_name(drawing, drawing->content->names->doors);
    case 'K':
        return any_name(drawing, drawing->content->names->kinds);
    case 'I':
        return drawing->program ? drawing->program->name : NULL;
    case 'G':
        return any_variable(drawing, drawing->content->world);
    default:
        ENSURE(letter == 'V');
        return any_variable(drawing, drawing->actor ? drawing->actor->kind : NULL);
    }
}

static void put_placeholder(struct chaos_drawing *drawing, char letter, bool is_key) {
    if (letter == 'T')
        put_target(drawing);
    else if (letter == 'P')
        put_point(drawing);
    else if (letter == 'W')
        put_roles(drawing);
    else if (letter == 'N')
        put_number(drawing, 200, 3000, 3);
    else if (letter == 'F')
        put_number(drawing, 0, 359, 0);
    else if (letter == 'X')
        put_number(drawing, -3000, 3000, 3);
    else if (letter == 'B')
        writer_bool(&drawing->json, NULL, below(drawing, 2));
    else
        put_name(drawing, name_for(drawing, letter), is_key);
}

static void put_pattern(struct chaos_drawing *drawing, const char *pattern) {
    struct writer *json = &drawing->json;
    writer_begin_object(json, NULL);
    for (size_t size = 0; *pattern; pattern += size ? size : 1) {
        size = strcspn(pattern, "{}[],:");
        if (*pattern == '$')
            put_placeholder(drawing, pattern[1], pattern[size] == ':');
        else if (*pattern == '\'')
            put_word(drawing, pattern + 1, size - 2, pattern[size] == ':');
        else if (size)
            writer_encoded(json, NULL, (struct span){(const uint8_t *)pattern, size});
        else if (*pattern == '{' || *pattern == '[')
            (*pattern == '{' ? writer_begin_object : writer_begin_array)(json, NULL);
        else if (*pattern == '}' || *pattern == ']')
            (*pattern == '}' ? writer_end_object : writer_end_array)(json);
    }
    writer_end_object(json);
}

static const char *any_pattern(struct chaos_drawing *drawing) {
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        total += patterns[i].weight;
    size_t row = 0;
    for (uint64_t left = random_below(&drawing->random, total); left >= patterns[row].weight; row++)
        left -= patterns[row].weight;
    return patterns[row].text;
}

static bool may_be_spawned(const void *context, const char *name) {
    const struct chaos_drawing *drawing = context;
    return (drawing->spawned && !strcmp(name, EXTRA)) || map_get_text(&drawing->copies, name);
}

static bool try_command(struct chaos_drawing *drawing, struct command *command) {
    const struct content *content = drawing->content;
    struct pool *pool = &drawing->chaos->pool;
    size_t actors = drawing->actors.count;
    const char *program = any_name(drawing, content->names->programs);
    drawing->program = program ? map_get_text(&content->programs, program) : NULL;
    drawing->actor = actors ? drawing->actors.items[below(drawing, actors)] : NULL;
    drawing->lacking = false;
    drawing->text.size = 0;
    drawing->json = writer_json(&drawing->text);
    put_pattern(drawing, any_pattern(drawing));
    const char *json = bytes_text(&drawing->text);
    if (drawing->text.failed)
        pool_fail_no_memory(pool);
    if (drawing->lacking)
        return false;
    struct error error;
    enum status status = content_compile_random_command(
        content, json, (struct known_names){may_be_spawned, drawing}, pool, command, &error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(pool, &error);
    return !status;
}

/* Whole milliseconds, ascending. One in four is the same as another, since faults gather where
 * things happen in one tick. */
static const int64_t *draw_times(struct chaos_drawing *drawing, size_t count) {
    int64_t *times_us = pool_alloc(&drawing->chaos->pool, count + 1, sizeof *times_us);
    int64_t tick_us = fixed_div_ceil(SECOND_US, drawing->content->tick_rate);
    int64_t last_ms = fixed_max(drawing->def.span_us - tick_us, 0) / 1000; /* the last tick's */
    for (size_t i = 0; i < count; i++)
        times_us[i] = i && !below(drawing, 4) ? times_us[i - 1]
                                              : random_between(&drawing->random, 0, last_ms) * 1000;
    sort_items(times_us, count, sizeof *times_us, sort_by_number);
    return times_us;
}

static struct name_list sorted(struct pool *pool, struct name_list names) {
    struct name_list copy = {0};
    for (size_t i = 0; i < names.count; i++)
        VEC_PUSH(pool, &copy, names.items[i]);
    sort_items(copy.items, copy.count, sizeof *copy.items, sort_by_name);
    return copy;
}

/* Copies are usually named after their template, by steps and by rules. */
static void add_first_copies(struct chaos_drawing *drawing, const struct kind *kind) {
    struct pool *pool = &drawing->chaos->pool;
    for (int number = 1; number <= FIRST_COPIES; number++) {
        char text[LIMIT_NAME_BYTES + sizeof "_9"];
        (void)snprintf(text, sizeof text, "%s_%d", kind->name, number);
        const char *name = number > 1 ? pool_copy_text(pool, text) : kind->name;
        if (map_get_text(&drawing->content->members, name))
            continue;
        map_put_text(pool, &drawing->copies, name, name);
        VEC_PUSH(pool, &drawing->members, (struct cast_member){name, kind});
    }
}

static void list_members(struct chaos_drawing *drawing) {
    const struct content *content = drawing->content;
    struct pool *pool = &drawing->chaos->pool;
    struct map in_cast = {0};
    for (size_t i = 0; i < content->cast.count; i++) {
        VEC_PUSH(pool, &drawing->members, content->cast.items[i]);
        map_put_text(pool, &in_cast, content->cast.items[i].kind->name, content);
    }
    for (size_t i = 0; i < content->names->kinds.count; i++) {
        const char *name = content->names->kinds.items[i];
        if (!map_get_text(&in_cast, name) &&
            (content->rules.name || map_get_text(&content->names->spawnables.map, name)))
            add_first_copies(drawing, map_get_text(&content->kinds, name));
    }
    for (size_t i = 0; i < drawing->members.count; i++)
        if (drawing->members.items[i].kind->actor)
            VEC_PUSH(pool, &drawing->actors, &drawing->members.items[i]);
}

static void draw_commands(struct chaos_drawing *drawing) {
    const struct content *content = drawing->content;
    struct pool *pool = &drawing->chaos->pool;
    list_members(drawing);
    drawing->clips = sorted(pool, content->names->clips);
    drawing->sounds = sorted(pool, content->names->sounds);
    drawing->random = random_stream(drawing->seed, "soak", "commands");
    size_t wanted = (size_t)drawing->def.commands;
    const int64_t *times_us = draw_times(drawing, wanted);
    VEC(struct command) commands = {0};
    for (size_t tries = 0; commands.count < wanted && tries < wanted * MOST_TRIES; tries++) {
        struct command command;
        if (!try_command(drawing, &command))
            continue;
        command.at_us = times_us[commands.count];
        drawing->spawned |= !strcmp(command.name, "spawn");
        VEC_PUSH(pool, &commands, command);
    }
    drawing->chaos->commands = (struct commands){commands.items, commands.count};
}

/* Most are hitches of a few frames; one in four may be long enough for a resync. */
static void draw_stalls(struct chaos_drawing *drawing) {
    struct pool *pool = &drawing->chaos->pool;
    const struct stall *own = drawing->content->stalls.items;
    size_t own_count = drawing->content->stalls.count;
    size_t count = (size_t)drawing->def.stalls;
    drawing->random = random_stream(drawing->seed, "soak", "stalls");
    const int64_t *times_us = draw_times(drawing, count);
    VEC(struct stall) stalls = {0};
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        for (; next < own_count && own[next].at_us <= times_us[i]; next++)
            VEC_PUSH(pool, &stalls, own[next]);
        int64_t most_ms = below(drawing, 4) ? LONGEST_STALL_MS / 10 : LONGEST_STALL_MS;
        int64_t for_us = random_between(&drawing->random, 1, most_ms) * 1000;
        VEC_PUSH(pool, &stalls, (struct stall){times_us[i], for_us, below(drawing, 2) == 1});
    }
    for (; next < own_count; next++)
        VEC_PUSH(pool, &stalls, own[next]);
    drawing->chaos->content.stalls.items = stalls.items;
    drawing->chaos->content.stalls.count = stalls.count;
}

static void draw(void *context) {
    struct chaos_drawing *drawing = context;
    if (drawing->def.commands)
        draw_commands(drawing);
    draw_stalls(drawing);
}

enum status chaos_draw(const struct content *content, struct chaos_def def, uint64_t seed,
                       struct chaos *chaos, struct error *error) {
    *chaos = (struct chaos){.content = *content};
    struct chaos_drawing drawing = {.content = content, .def = def, .seed = seed, .chaos = chaos};
    struct world *world = NULL;
    enum status status = def.commands ? content_make_world(content, &world, error) : STATUS_OK;
    if (!status && world)
        status = nav_create(world, &drawing.nav, error);
    if (!status)
        status = pool_run(&chaos->pool, draw, &drawing, error);
    bytes_release(&drawing.text);
    if (drawing.nav)
        nav_destroy(drawing.nav);
    if (world)
        world_destroy(world);
    return status;
}
