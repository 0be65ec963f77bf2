/* The index from an entity to the variables that hold it, and clearing them. */
#include "sim/state/holders.h"

#include "base/sort.h"
#include "record/value.h"
#include "sim/steps/effect.h"

struct hold {
    struct variable *variable;
    struct entity *entity;
    struct link in_entity;
};

void holders_index(struct sim *sim, struct variable *variable, bool gone) {
    for (size_t i = 0; i < variable->hold_count; i++)
        list_remove(&variable->holds[i].entity->holders, &variable->holds[i].in_entity);
    pool_free(&sim->pool, variable->holds);
    variable->holds = NULL;
    variable->hold_count = 0;
    struct value value = variable_as_written(variable).value;
    if (gone || !value_has_entity(value))
        return;
    struct values all = value_items(&value);
    variable->holds = pool_alloc(&sim->pool, all.count, sizeof *variable->holds);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].kind != VALUE_ENTITY)
            continue;
        struct entity *entity = entity_named(sim, all.items[i].text);
        struct hold *hold = &variable->holds[variable->hold_count++];
        *hold = (struct hold){.variable = variable, .entity = entity};
        list_append(&entity->holders, &hold->in_entity);
    }
}

bool holders_may_hold(const struct sim *sim, const char *name, struct pins pins) {
    const struct entity *entity = map_get_text(&sim->entities, name);
    if (!entity || !entity->row)
        return false;
    for (size_t i = 0; i < pins.count; i++)
        if (pins.items[i].born != entity->fields->born && text_equal(pins.items[i].entity, name))
            return false;
    return true;
}

/* Which entities stay in a value. */
struct sieve {
    struct pins pins;
    bool only_declared;
    const char *only_without; /* if set, every other entity stays */
};

static bool stays(const struct sim *sim, struct value item, const struct sieve *sieve) {
    if (item.kind != VALUE_ENTITY)
        return true;
    if (sieve->only_without)
        return !text_equal(item.text, sieve->only_without);
    if (!holders_may_hold(sim, item.text, sieve->pins))
        return false;
    const struct entity *entity = map_get_text(&sim->entities, item.text);
    return !sieve->only_declared || !entity->fields->born;
}

static struct value sift(struct sim *sim, struct value value, const struct sieve *sieve) {
    if (value.kind != VALUE_LIST || !value_has_entity(value))
        return stays(sim, value, sieve) ? value : (struct value){0};
    struct value *items = SCRATCH(sim, struct value, value.list.count);
    size_t count = 0;
    for (size_t i = 0; i < value.list.count; i++)
        if (stays(sim, value.list.items[i], sieve))
            items[count++] = value.list.items[i];
    return LIST_VALUE(items, count);
}

struct value holders_keep_living(struct sim *sim, struct value value, struct pins pins) {
    return sift(sim, value, &(struct sieve){.pins = pins});
}

struct vars holders_keep_declared(struct sim *sim, struct vars declared) {
    if (!vars_have_entity(declared))
        return declared;
    struct var *vars = SCRATCH(sim, struct var, declared.count);
    size_t count = 0;
    for (size_t i = 0; i < declared.count; i++) {
        vars[count] = declared.items[i];
        vars[count].value = sift(sim, vars[count].value, &(struct sieve){.only_declared = true});
        count += vars[count].value.kind != VALUE_NONE;
    }
    return (struct vars){vars, count};
}

/* The index's own order depends on history, which a restored simulation lacks. */
static int by_owner_and_place(const void *first, const void *second) {
    const struct variable *a = *(const struct variable *const *)first;
    const struct variable *b = *(const struct variable *const *)second;
    if (a->entity == b->entity)
        return compare_numbers(a->place, b->place);
    return compare_numbers(a->entity->order, b->entity->order);
}

/* Emits one operation for the first variables, which have one owner. Returns how many they are. */
static size_t clear_owner(struct sim *sim, const struct entity *gone, struct variable *const *all,
                          size_t total) {
    size_t end = 1;
    while (end < total && all[end]->entity == all[0]->entity)
        end++;
    struct var *vars = SCRATCH(sim, struct var, end);
    size_t count = 0;
    for (size_t i = 0; i < end; i++) {
        if (i && all[i] == all[i - 1])
            continue; /* a list that has the entity twice */
        struct var var = variable_as_written(all[i]);
        var.value = sift(sim, var.value, &(struct sieve){.only_without = gone->name});
        vars[count++] = var;
    }
    /* It has no channel, and so no cause: it is shown on time even if the removal is late. Then the
     * game never has a variable that holds what it has seen go. */
    struct timer_fields effect = {
        .op = {.kind = OP_VARS, .actor = all[0]->entity->name, .vars = {vars, count}}};
    emit_op(sim, &effect.op);
    effect_apply(sim, &effect);
    return end;
}

static void clear_now(struct sim *sim, struct entity *entity) {
    size_t total = 0;
    LIST_EACH (hold, &entity->holders, struct hold, in_entity) {
        total++;
    }
    struct variable **all = SCRATCH(sim, struct variable *, total);
    total = 0;
    LIST_EACH (hold, &entity->holders, struct hold, in_entity) {
        all[total++] = hold->variable;
    }
    sort_items((void *)all, total, sizeof(struct variable *), by_owner_and_place);
    for (size_t done = 0; done < total;)
        done += clear_owner(sim, entity, all + done, total - done);
}

/* A clearing that waits for the end of the operations that take effect at this instant. */
struct clearing {
    struct alarm alarm;
    struct entity *entity;
};

static void clear_at_last(struct sim *sim, struct alarm *alarm) {
    struct clearing *clearing = OWNER_OF(alarm, struct clearing, alarm);
    clear_now(sim, clearing->entity);
    pool_free(&sim->pool, clearing);
}

/* An early operation has a lower id than the clearing will, so the renderer takes it as the earlier
 * of the two. Then it must be applied first here too. */
static bool is_set_at_this_instant(const struct sim *sim, const struct entity *owner) {
    LIST_EACH (timer, &owner->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_APPLY && timer->fields->due_us == sim->now_us)
            return true;
    }
    return false;
}

void holders_clear(struct sim *sim, struct entity *entity) {
    static const int64_t after_every_timer = INT64_C(1) << 59;
    if (!entity->holders.first)
        return;
    bool waits = false;
    if (heap_least_key(&sim->alarms) <= sim->now_us) {
        LIST_EACH (hold, &entity->holders, struct hold, in_entity) {
            waits = waits || is_set_at_this_instant(sim, hold->variable->entity);
        }
    }
    if (!waits) {
        clear_now(sim, entity);
        return;
    }
    struct clearing *clearing = POOL_NEW(&sim->pool, struct clearing);
    *clearing = (struct clearing){{.fire = clear_at_last}, entity};
    alarm_set(sim, &clearing->alarm, sim->now_us, ALARM_APPLY, after_every_timer + entity->order);
}
