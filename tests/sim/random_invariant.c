/* Draws conditions, and tests them by trying every entity. */
#include "sim/random_invariant.h"

#include "base/text.h"
#include "sim/random_scenario.h"
#include "support/test.h"

enum { MOST_DEPTH = 3, MOST_TERMS = 3 };

static const struct {
    const char *name;
    struct point low, high;
} zones[] = {
    {"sliver", {2000, -9000, -9000}, {2003, 9000, 9000}},
    {"corner", {5000, -9000, 2000}, {7000, 9000, 4000}},
    {"loft", {0, 600, 0}, {7000, 990, 4000}},
    {"spot", {1400, 0, 2400}, {1501, 1, 2501}},
    {"hall", {1000, -9000, 1000}, {6000, 9000, 3000}},
};

/* One entity or part; or with `many`, whatever is like `name`. "folk" is a tag of `drifter` and
 * `sprite`. Some scenarios spawn several as "imp", and some of those like "cup". */
static const struct subject {
    const char *text, *name;
    bool many;
    struct point offset;
} subjects[] = {
    {"ann", "ann", false, {0}},        {"bob", "bob", false, {0}},
    {"cy", "cy", false, {0}},          {"cup", "cup", false, {0}},
    {"imp", "imp", false, {0}},        {"box.left", "box", false, {0, 0, 1000}},
    {"drifter", "drifter", true, {0}}, {"sprite", "sprite", true, {0}},
    {"folk", "folk", true, {0}},       {"hat", "drifter", true, {300, 700, 0}},
};
enum { FIRST_SPAWNED = 3, FIRST_MANY = 6 };

static void put_point(struct bytes *text, struct point at) {
    bytes_printf(text, "[%de-3, %de-3, %de-3]", at.x, at.y, at.z);
}

static void put_after(struct bytes *text, const char *mark, const char *more) {
    struct bytes joined = {0};
    const char *all = bytes_text(text);
    const char *found = strstr(all, mark);
    if (found)
        bytes_printf(&joined, "%.*s%s%s%s", (int)(found - all), all, mark, more,
                     found + strlen(mark));
    else
        bytes_printf(&joined, "%s%s%s", mark + 1, more, all);
    bytes_release(text);
    *text = joined;
}

void random_watched_scenario(uint64_t seed, struct bytes *text) {
    struct random random = random_stream(seed, NULL, "rates");
    struct bytes more = {0};
    random_scenario(seed, text);
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        bytes_printf(&more, "  %s: {box: [", zones[i].name);
        put_point(&more, zones[i].low);
        bytes_append_text(&more, ", ");
        put_point(&more, zones[i].high);
        bytes_append_text(&more, "]}\n");
    }
    put_after(text, "\nzones:\n", bytes_text(&more));
    put_after(text, "  sprite: {", "tags: folk, ");
    put_after(text, "\nactors:\n",
              "  drifter: {count: 4, at: [1.5, 0.5], speed: 3, does: roam, tags: folk,\n"
              "    parts: {top: {at: [0.3, 0.7, 0], tags: hat}}}\n");
    more.size = 0;
    bytes_append_text(&more, "  - {at: 0, set: world, vars: {clock: {value: 0, rate: 1}}}\n");
    for (int i = 0; i < 12; i++) {
        bytes_printf(&more, "  - {at: %s, now: true, ", PICK(&random, "0", "0", "0.5", "1.3", "2"));
        bytes_printf(&more, "set: %s, ",
                     PICK(&random, "ann", "bob", "cy", "drifter_1", "drifter_2", "drifter_4"));
        bytes_printf(&more, "vars: {r: {value: %s, ", PICK(&random, "0", "1", "1.001", "3"));
        bytes_printf(&more, "rate: %s", PICK(&random, "1", "1", "-1", "0.7", "-0.3333", "4"));
        bytes_printf(&more, "%s}}}\n",
                     PICK(&random, "", "", ", max: 3", ", min: 0", ", levels: [2]"));
    }
    put_after(text, "\nscript:\n", bytes_text(&more));
    bytes_release(&more);
}

/* A subject; or what an enclosing FORMULA_SOME has picked. */
struct noun {
    const struct subject *subject;
    const struct formula *picker;
};

struct formula {
    enum formula_kind {
        FORMULA_IN,
        FORMULA_NEAR,
        FORMULA_ABOVE,
        FORMULA_BELOW,
        FORMULA_IS,
        FORMULA_SAME,
        FORMULA_NOT,
        FORMULA_ALL,
        FORMULA_ANY,
        FORMULA_SOME,
        FORMULA_EVERY,
        FORMULA_LATE, /* its term holds, and the clock is above `number` */
    } kind;
    struct noun a, b;
    int64_t number; /* a zone's index, millimetres or thousandths */
    const struct formula *terms[MOST_TERMS];
    size_t depth, id; /* `id` makes the name that a picker gives with `as` */
};

struct drawing {
    struct random *random;
    struct arena *arena;
    struct bytes *text;
    const struct formula *pickers[MOST_DEPTH + 1];
    size_t picker_count, ids;
};

/* Only a `who` or a `near` names many here, so that no terms are tied except by `as`. */
static struct noun draw_noun(struct drawing *drawing, size_t choices) {
    if (drawing->picker_count && random_below(drawing->random, 3)) {
        const struct formula *picker =
            drawing->pickers[random_below(drawing->random, drawing->picker_count)];
        return (struct noun){picker->a.subject, picker};
    }
    return (struct noun){&subjects[random_below(drawing->random, choices)], NULL};
}

static void put_noun(struct drawing *drawing, const char *before, struct noun noun) {
    if (noun.picker)
        bytes_printf(drawing->text, "%sp%zu", before, noun.picker->id);
    else
        bytes_printf(drawing->text, "%s%s", before, noun.subject->text);
}

static void draw_place(struct drawing *drawing, struct formula *formula) {
    static const int64_t distances[] = {0, 50, 300, 1000, 1000, 2500, 5000};
    formula->a = draw_noun(drawing, COUNT_OF(subjects));
    put_noun(drawing, "{who: ", formula->a);
    if (formula->kind == FORMULA_IN) {
        formula->number = (int64_t)random_below(drawing->random, COUNT_OF(zones));
        bytes_printf(drawing->text, ", in: %s}", zones[formula->number].name);
        return;
    }
    do
        formula->b = draw_noun(drawing, COUNT_OF(subjects));
    while (formula->b.subject == formula->a.subject && formula->b.picker == formula->a.picker &&
           (formula->a.picker || !formula->a.subject->many));
    formula->number = distances[random_below(drawing->random, COUNT_OF(distances))];
    put_noun(drawing, ", near: ", formula->b);
    bytes_printf(drawing->text, ", within: %de-3}", (int)formula->number);
}

static void draw_comparison(struct drawing *drawing, struct formula *formula) {
    static const char *const words[] = {"above", "below", "is"};
    formula->a = draw_noun(drawing, FIRST_SPAWNED);
    formula->number = random_between(drawing->random, -2, 12) * 333;
    put_noun(drawing, "{var: ", formula->a);
    if (formula->kind != FORMULA_SAME) {
        bytes_printf(drawing->text, ".r, %s: %de-3}", words[formula->kind - FORMULA_ABOVE],
                     (int)formula->number);
        return;
    }
    formula->b = draw_noun(drawing, FIRST_SPAWNED);
    put_noun(drawing, ".r, is: {var: ", formula->b);
    bytes_append_text(drawing->text, ".r}}");
}

static const struct formula *draw(struct drawing *drawing, size_t depth);

static void draw_terms(struct drawing *drawing, struct formula *formula, const char *before,
                       size_t count, const char *after) {
    bytes_append_text(drawing->text, before);
    for (size_t i = 0; i < count; i++) {
        bytes_append_text(drawing->text, i ? ", " : "");
        formula->terms[i] = draw(drawing, formula->depth + 1);
    }
    bytes_append_text(drawing->text, after);
}

static void draw_picker(struct drawing *drawing, struct formula *formula) {
    bool every = formula->kind == FORMULA_EVERY;
    formula->a.subject =
        &subjects[FIRST_MANY + random_below(drawing->random, COUNT_OF(subjects) - FIRST_MANY)];
    bytes_printf(drawing->text, "%s[{who: %s, as: p%zu}, ", every ? "{all: {all: " : "",
                 formula->a.subject->text, formula->id);
    drawing->pickers[drawing->picker_count++] = formula;
    draw_terms(drawing, formula, "", 1 + random_below(drawing->random, 2), every ? "]}}" : "]");
    drawing->picker_count--;
}

static const struct formula *draw(struct drawing *drawing, size_t depth) {
    struct formula *formula = arena_alloc(drawing->arena, 1, sizeof *formula);
    bool is_leaf = depth >= MOST_DEPTH || !random_below(drawing->random, 3);
    formula->depth = depth;
    formula->id = drawing->ids++;
    if (!is_leaf)
        formula->kind = FORMULA_NOT + (enum formula_kind)random_below(drawing->random,
                                                                      FORMULA_LATE - FORMULA_NOT);
    else if (random_below(drawing->random, 2))
        formula->kind = (enum formula_kind)random_below(drawing->random, FORMULA_ABOVE);
    else
        formula->kind = (enum formula_kind)random_below(drawing->random, FORMULA_NOT);
    if (formula->kind <= FORMULA_NEAR)
        draw_place(drawing, formula);
    else if (is_leaf)
        draw_comparison(drawing, formula);
    else if (formula->kind == FORMULA_NOT)
        draw_terms(drawing, formula, "{not: ", 1, "}");
    else if (formula->kind >= FORMULA_SOME)
        draw_picker(drawing, formula);
    else
        draw_terms(drawing, formula, formula->kind == FORMULA_ALL ? "{all: [" : "{any: [",
                   2 + random_below(drawing->random, 2), "]}");
    return formula;
}

/* Most conditions hold early on, so a term about the clock makes later states count too. */
const struct formula *formula_draw(struct random *random, struct arena *arena, struct bytes *text) {
    struct drawing drawing = {.random = random, .arena = arena, .text = text};
    struct formula *formula = arena_alloc(arena, 1, sizeof *formula);
    formula->kind = FORMULA_LATE;
    formula->number = random_between(random, -500, 3000);
    bytes_append_text(text, "[");
    formula->terms[0] = draw(&drawing, 0);
    bytes_printf(text, ", {var: clock, above: %de-3}]", (int)formula->number);
    return formula;
}

struct trial {
    const struct world_sample *world;
    const struct entity_sample *picked[MOST_DEPTH]; /* by the picker's depth */
};

static bool is_meant(const struct trial *trial, struct noun noun,
                     const struct entity_sample *entity) {
    const char *like = entity->fields.like;
    if (noun.picker)
        return entity == trial->picked[noun.picker->depth];
    if (text_equal(noun.subject->name, "folk"))
        return text_equal(like, "drifter") || text_equal(like, "sprite");
    if (text_equal(noun.subject->name, "imp"))
        return !strncmp(entity->name, "imp", strlen("imp"));
    return text_equal(noun.subject->name, like);
}

static struct point place_of(struct noun noun, const struct entity_sample *entity) {
    return point_offset(entity->fields.at, entity->fields.facing, noun.subject->offset);
}

static bool has_place(const struct trial *trial, const struct formula *formula,
                      const struct entity_sample *who) {
    struct point at = place_of(formula->a, who);
    if (formula->kind == FORMULA_IN) {
        struct point low = zones[formula->number].low;
        struct point high = zones[formula->number].high;
        return at.x >= low.x && at.y >= low.y && at.z >= low.z && at.x < high.x && at.y < high.y &&
               at.z < high.z;
    }
    for (size_t i = 0; i < trial->world->entities.count; i++) {
        const struct entity_sample *other = &trial->world->entities.items[i];
        if (other != who && is_meant(trial, formula->b, other) &&
            point_distance_squared(at, place_of(formula->b, other)) <=
                (uint64_t)(formula->number * formula->number))
            return true;
    }
    return false;
}

static struct value value_in(struct vars vars, const char *name) {
    for (size_t i = 0; i < vars.count; i++)
        if (text_equal(vars.items[i].name, name))
            return vars.items[i].value;
    return (struct value){0};
}

static struct value value_of(const struct trial *trial, struct noun noun) {
    for (size_t i = 0; i < trial->world->entities.count; i++)
        if (is_meant(trial, noun, &trial->world->entities.items[i]))
            return value_in(trial->world->entities.items[i].vars, "r");
    return (struct value){0};
}

/* A variable that is not set counts as 0, but no number is null. */
static bool compares(const struct trial *trial, const struct formula *formula) {
    struct value value = value_of(trial, formula->a);
    if (formula->kind == FORMULA_SAME) {
        struct value other = value_of(trial, formula->b);
        return value.number == other.number && (other.kind || !value.kind);
    }
    return formula->kind == FORMULA_ABOVE   ? value.number > formula->number
           : formula->kind == FORMULA_BELOW ? value.number < formula->number
                                            : value.number == formula->number;
}

static bool holds(struct trial *trial, const struct formula *formula);

static bool has_term(struct trial *trial, const struct formula *formula, bool truth) {
    for (size_t i = 0; i < MOST_TERMS && formula->terms[i]; i++)
        if (holds(trial, formula->terms[i]) == truth)
            return true;
    return false;
}

static bool has_entity(struct trial *trial, const struct formula *formula) {
    for (size_t i = 0; i < trial->world->entities.count; i++) {
        const struct entity_sample *entity = &trial->world->entities.items[i];
        if (!is_meant(trial, formula->a, entity))
            continue;
        if (formula->kind >= FORMULA_SOME)
            trial->picked[formula->depth] = entity;
        if (formula->kind >= FORMULA_SOME
                ? has_term(trial, formula, false) == (formula->kind == FORMULA_EVERY)
                : has_place(trial, formula, entity))
            return true;
    }
    return false;
}

static bool holds(struct trial *trial, const struct formula *formula) {
    switch (formula->kind) {
    case FORMULA_IN:
    case FORMULA_NEAR:
    case FORMULA_SOME:
        return has_entity(trial, formula);
    case FORMULA_EVERY:
        return !has_entity(trial, formula);
    case FORMULA_NOT:
        return !has_term(trial, formula, true);
    case FORMULA_ALL:
        return !has_term(trial, formula, false);
    case FORMULA_ANY:
        return has_term(trial, formula, true);
    case FORMULA_LATE:
        return value_in(trial->world->vars, "clock").number > formula->number &&
               has_term(trial, formula, true);
    default:
        return compares(trial, formula);
    }
}

bool formula_holds(const struct formula *formula, const struct world_sample *world) {
    return holds(&(struct trial){.world = world}, formula);
}
