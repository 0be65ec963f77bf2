/* Drawing commands and stalls. A command is a pattern filled in with the scenario's own names. The
 * compiler judges it as it would a user's, and one that it refuses is drawn again. */
#include "apps/cli/soak_chaos.h"

#include "apps/cli/json.h"
#include "base/decimal.h"
#include "base/fixed.h"
#include "base/sort.h"
#include "content/compile/compiler.h"
#include "nav/nav.h"

#include <string.h>

enum { MOST_TRIES = 100, NEARBY_MM = 30000, LONGEST_STALL_MS = 4000 };

/* What random commands spawn. Later ones may name it. */
#define EXTRA "soak_extra"

/* ' stands for ". After $: A the command's actor, E any entity, T a target, P a point, C a clip,
 * S a sound, D a door, K a kind of entity, I an interaction, W roles for that, V a variable of the
 * actor, N a small number, F a facing, B a boolean, X a component of a velocity. What cannot be
 * undone is rare, so that the scenario's own life goes on. */
static const struct {
    uint64_t weight;
    const char *text;
} patterns[] = {
    {16, "'do':$I,'with':$W"},
    {6, "'route':$A,'to':$T"},
    {3, "'route':$A,'to':$P,'speed':$N,'face':$F"},
    {2, "'route':$A,'to':$E,'near':$N,'after':$E"},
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
    {4, "'door':$D,'open':$B"},
    {1, "'door':$D,'locked':$B"},
    {1, "'demolish':$P,'radius':$N"},
    {1, "'claim':$E"},
    {1, "'release':$E"},
    {8, "'cancel':$E"},
    {2, "'cancel':$A,'only':$I"},
    {3, "'steer':$A,'velocity':[$X,$X]"},
    {3, "'steer':$A,'velocity':[0,0]"},
    {1, "'dump':'soak'"},
};

struct drawing {
    const struct content *content;
    struct chaos_def def;
    uint64_t seed;
    struct chaos *chaos;
    struct nav *nav;
    struct random random;
    VEC(const struct cast_member *) actors;
    struct name_list clips, sounds; /* sorted, since their order is no part of the content's hash */
    bool spawned;

    struct bytes json; /* the command being drawn, and what its parts must agree on */
    const struct cast_member *actor;
    const struct program *program;
    bool lacking; /* the scenario has nothing of some sort that the pattern needs */
};

static size_t below(struct drawing *drawing, size_t bound) {
    return (size_t)random_below(&drawing->random, bound);
}

static void put_name(struct drawing *drawing, const char *name) {
    drawing->lacking |= !name;
    if (name)
        cli_append_json_text(&drawing->json, name, strlen(name));
}

static const char *any_name(struct drawing *drawing, struct name_list names) {
    return names.count ? names.items[below(drawing, names.count)] : NULL;
}

static void put_thousandths(struct drawing *drawing, int64_t value) {
    char text[DECIMAL_TEXT_SIZE];
    bytes_append_text(&drawing->json, decimal_format(value, 3, text));
}

static const struct cast_member *any_member(struct drawing *drawing) {
    size_t count = drawing->content->cast.count;
    return count ? &drawing->content->cast.items[below(drawing, count)] : NULL;
}

static void put_entity(struct drawing *drawing) {
    const struct cast_member *member = any_member(drawing);
    if (drawing->spawned && !below(drawing, 8))
        put_name(drawing, EXTRA);
    else
        put_name(drawing, member ? member->name : NULL);
}

/* One that the actor could reach when the session began. */
static void put_point(struct drawing *drawing) {
    struct point from = {0};
    struct point at;
    if (drawing->actor)
        from = content_start(drawing->content, drawing->actor, drawing->seed);
    if (!nav_random_reachable(drawing->nav, from, NEARBY_MM, &drawing->random, &at))
        at = from;
    int32_t axes[] = {at.x, at.y, at.z};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        bytes_append_text(&drawing->json, i ? "," : "[");
        put_thousandths(drawing, axes[i]);
    }
    bytes_append_text(&drawing->json, "]");
}

static void put_target(struct drawing *drawing) {
    const struct cast_member *member = any_member(drawing);
    if (!member || !below(drawing, 3)) {
        put_point(drawing);
    } else if (member->kind->parts.count && below(drawing, 2)) {
        struct bytes name = {0};
        bytes_printf(&name, "%s.%s", member->name,
                     member->kind->parts.items[below(drawing, member->kind->parts.count)].name);
        put_name(drawing, bytes_text(&name));
        bytes_release(&name);
    } else {
        put_entity(drawing);
    }
}

static void put_roles(struct drawing *drawing) {
    bytes_append_text(&drawing->json, "{");
    for (size_t i = 0; drawing->program && i < drawing->program->declared_roles; i++) {
        bytes_append_text(&drawing->json, i ? "," : "");
        put_name(drawing, drawing->program->roles[i]);
        bytes_append_text(&drawing->json, ":");
        if (i)
            put_target(drawing);
        else
            put_name(drawing, drawing->actor ? drawing->actor->name : NULL);
    }
    bytes_append_text(&drawing->json, "}");
}

static const char *any_variable(struct drawing *drawing) {
    struct vars vars = drawing->actor ? drawing->actor->kind->vars : (struct vars){0};
    const struct var *var = vars.count ? &vars.items[below(drawing, vars.count)] : NULL;
    return var && var->value.kind == VALUE_NUMBER ? var->name : NULL;
}

static void put_blank(struct drawing *drawing, char letter) {
    const struct content_names *names = drawing->content->names;
    switch (letter) {
    case 'A':
        put_name(drawing, drawing->actor ? drawing->actor->name : NULL);
        break;
    case 'E':
        put_entity(drawing);
        break;
    case 'T':
        put_target(drawing);
        break;
    case 'P':
        put_point(drawing);
        break;
    case 'C':
        put_name(drawing, any_name(drawing, drawing->clips));
        break;
    case 'S':
        put_name(drawing, any_name(drawing, drawing->sounds));
        break;
    case 'D':
        put_name(drawing, any_name(drawing, names->doors));
        break;
    case 'K':
        put_name(drawing, any_name(drawing, names->kinds));
        break;
    case 'I':
        put_name(drawing, drawing->program ? drawing->program->name : NULL);
        break;
    case 'W':
        put_roles(drawing);
        break;
    case 'V':
        put_name(drawing, any_variable(drawing));
        break;
    case 'N':
        put_thousandths(drawing, random_between(&drawing->random, 200, 3000));
        break;
    case 'F':
        put_thousandths(drawing, random_between(&drawing->random, 0, 359) * 1000);
        break;
    case 'B':
        bytes_append_text(&drawing->json, below(drawing, 2) ? "true" : "false");
        break;
    default:
        ENSURE(letter == 'X');
        put_thousandths(drawing, random_between(&drawing->random, -3000, 3000));
    }
}

static const char *any_pattern(struct drawing *drawing) {
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        total += patterns[i].weight;
    size_t row = 0;
    for (uint64_t left = random_below(&drawing->random, total); left >= patterns[row].weight; row++)
        left -= patterns[row].weight;
    return patterns[row].text;
}

static bool is_extra(const void *context, const char *name) {
    const struct drawing *drawing = context;
    return drawing->spawned && !strcmp(name, EXTRA);
}

static bool try_command(struct drawing *drawing, struct command *command) {
    const struct content *content = drawing->content;
    struct pool *pool = &drawing->chaos->pool;
    size_t actors = drawing->actors.count;
    const char *program = any_name(drawing, content->names->programs);
    drawing->program = program ? map_get_text(&content->programs, program) : NULL;
    drawing->actor = actors ? drawing->actors.items[below(drawing, actors)] : NULL;
    drawing->lacking = false;
    drawing->json.size = 0;
    bytes_append_text(&drawing->json, "{");
    for (const char *at = any_pattern(drawing); *at; at++)
        if (*at == '$')
            put_blank(drawing, *++at);
        else
            bytes_append(&drawing->json, *at == '\'' ? "\"" : at, 1);
    bytes_append_text(&drawing->json, "}");
    const char *json = bytes_text(&drawing->json);
    if (drawing->json.failed)
        pool_fail_no_memory(pool);
    if (drawing->lacking)
        return false;
    struct error error;
    enum status status = content_compile_random_command(
        content, json, (struct known_names){is_extra, drawing}, pool, command, &error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(pool, &error);
    return !status;
}

static int compare_times(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first;
    int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

/* Whole milliseconds, ascending. One in four is the same as another, since faults gather where
 * things happen in one tick. */
static const int64_t *draw_times(struct drawing *drawing, size_t count) {
    int64_t *times_us = pool_alloc(&drawing->chaos->pool, count + 1, sizeof *times_us);
    int64_t tick_us = fixed_div_ceil(SECOND_US, drawing->content->tick_rate);
    int64_t last_ms = fixed_max(drawing->def.span_us - tick_us, 0) / 1000; /* the last tick's */
    for (size_t i = 0; i < count; i++)
        times_us[i] = i && !below(drawing, 4) ? times_us[i - 1]
                                              : random_between(&drawing->random, 0, last_ms) * 1000;
    sort_items(times_us, count, sizeof *times_us, compare_times);
    return times_us;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static struct name_list sorted(struct pool *pool, struct name_list names) {
    struct name_list copy = {0};
    for (size_t i = 0; i < names.count; i++)
        VEC_PUSH(pool, &copy, names.items[i]);
    sort_items(copy.items, copy.count, sizeof *copy.items, compare_names);
    return copy;
}

static void draw_commands(struct drawing *drawing) {
    const struct content *content = drawing->content;
    struct pool *pool = &drawing->chaos->pool;
    for (size_t i = 0; i < content->cast.count; i++)
        if (content->cast.items[i].kind->actor)
            VEC_PUSH(pool, &drawing->actors, &content->cast.items[i]);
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
static void draw_stalls(struct drawing *drawing) {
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
    struct drawing *drawing = context;
    if (drawing->def.commands)
        draw_commands(drawing);
    draw_stalls(drawing);
}

enum status chaos_draw(const struct content *content, struct chaos_def def, uint64_t seed,
                       struct chaos *chaos, struct error *error) {
    *chaos = (struct chaos){.content = *content};
    struct drawing drawing = {.content = content, .def = def, .seed = seed, .chaos = chaos};
    struct world *world = NULL;
    enum status status = def.commands ? content_make_world(content, &world, error) : STATUS_OK;
    if (!status && world)
        status = nav_create(world, &drawing.nav, error);
    if (!status)
        status = pool_run(&chaos->pool, draw, &drawing, error);
    bytes_release(&drawing.json);
    if (drawing.nav)
        nav_destroy(drawing.nav);
    if (world)
        world_destroy(world);
    return status;
}
