/* Finds the facts that make an invariant hold, and records them with a line for users. Of several
 * bearers that would do, it names the first in the cast's order. */
#include "base/decimal.h"
#include "record/value.h"
#include "record/writer.h"
#include "sim/invariants/monitor.h"
#include "sim/steps/operand.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_FACTS = 32, TEXT_SIZE = 1024, VALUE_TEXT_SIZE = 120 };

struct witness {
    struct monitor *monitor;
    struct fact facts[MOST_FACTS];
    size_t count;
    char text[TEXT_SIZE];
};

/* Appends to the text. What does not fit is cut, and ends in "...". */
static void say(struct witness *witness, const char *format, ...) PRINTF_LIKE(2, 3);
static void say(struct witness *witness, const char *format, ...) {
    size_t size = strlen(witness->text);
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(witness->text + size, TEXT_SIZE - size, format, arguments);
    va_end(arguments);
    if (wanted < 0 || size + (size_t)wanted < TEXT_SIZE)
        return;
    size = text_valid_prefix(witness->text, TEXT_SIZE - sizeof "...");
    memset(witness->text + size, '.', TEXT_SIZE - 1 - size);
}

static void begin_clause(struct witness *witness) {
    say(witness, "%s", *witness->text ? "; " : "");
}

static void say_point(struct witness *witness, struct point at) {
    char numbers[3][DECIMAL_TEXT_SIZE];
    say(witness, "[%s, %s, %s]", decimal_format(at.x, 3, numbers[0]),
        decimal_format(at.y, 3, numbers[1]), decimal_format(at.z, 3, numbers[2]));
}

static void say_value(struct witness *witness, struct value value) {
    struct bytes json = {0};
    json_put(&json, &type_value, &value);
    const char *text = bytes_text(&json);
    size_t size = strlen(text);
    size_t shown = size > VALUE_TEXT_SIZE ? text_valid_prefix(text, VALUE_TEXT_SIZE) : size;
    say(witness, "%.*s%s", (int)shown, text, shown < size ? "..." : "");
    bool failed = json.failed;
    bytes_release(&json);
    if (failed)
        pool_fail_no_memory(&witness->monitor->sim->pool);
}

static void add_fact(struct witness *witness, struct fact fact) {
    if (fact.entity && witness->count < MOST_FACTS)
        witness->facts[witness->count++] = fact;
}

static void explain_variable(struct witness *witness, const struct ref *owner, const char *var) {
    const struct sim *sim = witness->monitor->sim;
    struct bindings picks = monitor_picks(witness->monitor);
    const char *name = operand_name(sim, owner, picks);
    const struct entity *entity = variable_owner(sim, name);
    struct fact fact = {
        .entity = name, .var = var, .value = operand_variable(sim, owner, var, picks)};
    for (size_t i = 0; i < witness->count; i++)
        if (text_equal(witness->facts[i].var, var) && text_equal(witness->facts[i].entity, name))
            return;
    if (entity && !entity->is_world)
        fact.at = SOME_POINT(pose_position(sim, entity));
    add_fact(witness, fact);
    begin_clause(witness);
    if (!entity) {
        say(witness, "%s does not exist, so it has no %s", name, var);
        return;
    }
    say(witness, "%s%s%s is ", entity->is_world ? "" : name, entity->is_world ? "" : ".", var);
    say_value(witness, fact.value);
}

static void explain_refs(struct witness *witness, struct refs refs) {
    for (size_t i = 0; i < refs.count; i++)
        if (refs.items[i].kind == REF_VAR)
            explain_variable(witness, refs.items[i].owner, refs.items[i].var);
}

/* Returns where a `who` or a `near` is, as a fact. A point has no `entity`. */
static struct fact whereabouts(const struct witness *witness, const struct ref *ref) {
    const struct sim *sim = witness->monitor->sim;
    struct bindings picks = monitor_picks(witness->monitor);
    struct locus locus;
    bool exists = locus_find(sim, ref, picks, &locus);
    return (struct fact){.entity = operand_name(sim, ref, picks),
                         .part = locus.part ? locus.part->name : ref->part,
                         .at = {exists, locus.at}};
}

static void say_whereabouts(struct witness *witness, const struct fact *fact) {
    if (fact->entity)
        say(witness, "%s%s%s%s", fact->entity, fact->part ? "." : "", fact->part ? fact->part : "",
            fact->at.set ? " at " : "");
    if (fact->at.set)
        say_point(witness, fact->at.value);
}

/* Returns false, and says so, if the ref means nothing that exists. */
static bool explain_presence(struct witness *witness, const struct ref *ref, struct fact *fact) {
    *fact = whereabouts(witness, ref);
    explain_refs(witness, (struct refs){ref, 1});
    if (fact->at.set || !fact->entity)
        return fact->at.set;
    add_fact(witness, *fact);
    begin_clause(witness);
    say_whereabouts(witness, fact);
    say(witness, " does not exist");
    return false;
}

static void explain_place(struct witness *witness, const struct condition *condition, bool holds) {
    struct fact who;
    struct fact other = {0};
    if (!explain_presence(witness, &condition->owner, &who) ||
        (!condition->zone && !explain_presence(witness, &condition->other, &other)))
        return;
    who.zone = condition->zone ? condition->zone->name : NULL;
    who.near = other.entity;
    who.negated = !holds;
    add_fact(witness, who);
    add_fact(witness, other);
    begin_clause(witness);
    say_whereabouts(witness, &who);
    if (who.zone) {
        say(witness, " is %sin %s", holds ? "" : "not ", who.zone);
        return;
    }
    char metres[DECIMAL_TEXT_SIZE];
    say(witness, " is %swithin %s m of ", holds ? "" : "not ",
        decimal_format(condition->within_mm, 3, metres));
    say_whereabouts(witness, &other);
}

static bool evaluate(struct witness *witness, const struct condition *condition) {
    bool holds = evaluate_condition(witness->monitor, condition).holds;
    witness->monitor->read.count = witness->monitor->posted.count = 0;
    return holds;
}

static bool comes_before(const struct candidate *a, const struct candidate *b) {
    if (a->entity != b->entity)
        return a->entity->order < b->entity->order;
    return b->part && (!a->part || a->part < b->part);
}

static void pick_first(struct witness *witness, const struct condition *some) {
    const struct census *census = monitor_census(witness->monitor, some);
    const struct candidate *first = NULL;
    LIST_EACH (candidate, &census->passed, struct candidate, in_passed) {
        bool meets = !first || comes_before(candidate, first);
        evaluate_pick(witness->monitor, candidate);
        for (size_t i = 0; meets && i < some->terms.count; i++)
            meets = evaluate(witness, &some->terms.items[i]);
        first = meets ? candidate : first;
    }
    ENSURE(first);
    evaluate_pick(witness->monitor, first);
}

static void explain(struct witness *witness, const struct condition *condition, bool holds);
static void explain_terms(struct witness *witness, const struct condition *condition, bool holds);

/* Says that no bearer meets the terms of a CONDITION_SOME; or if there is just one, why not. */
static void explain_nobody(struct witness *witness, const struct condition *some) {
    const struct link *first = monitor_census(witness->monitor, some)->all.first;
    if (first && !first->next && !condition_vicinity(some).term) {
        evaluate_pick(witness->monitor, OWNER_OF(first, struct candidate, in_all));
        explain_terms(witness, some, false);
        return;
    }
    const struct condition *term = some->terms.items;
    struct vicinity vicinity = condition_vicinity(some);
    struct fact centre;
    char metres[DECIMAL_TEXT_SIZE];
    if (vicinity.term && !explain_presence(witness, vicinity.centre, &centre))
        return;
    bool is_only = some->terms.count == 1;
    bool every = is_only && term->kind == CONDITION_NONE;
    term = every ? term->terms.items : term;
    begin_clause(witness);
    if (!first) {
        say(witness, "there is no %s", some->tag->name);
    } else if (vicinity.term) {
        add_fact(witness, centre);
        say(witness, "no %s%s is within %s m of ", is_only ? "" : "such ", some->tag->name,
            decimal_format(vicinity.term->within_mm, 3, metres));
        say_whereabouts(witness, &centre);
    } else if (is_only && term->zone && term->owner.kind == REF_PICK) {
        say(witness, "%s %s is in %s", every ? "every" : "no", some->tag->name, term->zone->name);
    } else {
        say(witness, "%s %s meets the condition", every ? "every" : "no", some->tag->name);
    }
}

/* One term may decide the result. Otherwise all of them do. */
static void explain_terms(struct witness *witness, const struct condition *condition, bool holds) {
    bool decisive = condition->kind == CONDITION_ANY || condition->kind == CONDITION_NONE;
    bool by_one = holds == (condition->kind == CONDITION_ANY);
    for (size_t i = 0; i < condition->terms.count; i++) {
        const struct condition *term = &condition->terms.items[i];
        if (!by_one) {
            explain(witness, term, !decisive);
        } else if (evaluate(witness, term) == decisive) {
            explain(witness, term, decisive);
            return;
        }
    }
}

static void explain_somebody(struct witness *witness, const struct condition *some) {
    pick_first(witness, some);
    const char *name = operand_pick(monitor_picks(witness->monitor), some->pick)->entity;
    size_t size = strlen(witness->text);
    explain_terms(witness, some, true);
    if (strstr(witness->text + size, name))
        return;
    struct fact fact = whereabouts(witness, &(struct ref){.kind = REF_PICK, .role = some->pick});
    add_fact(witness, fact);
    begin_clause(witness);
    say(witness, "the %s is ", some->tag->name);
    say_whereabouts(witness, &fact);
}

static void explain(struct witness *witness, const struct condition *condition, bool holds) {
    if (condition->kind == CONDITION_VAR) {
        const struct wanted *all[] = CONDITION_WANTED(condition);
        explain_variable(witness, &condition->owner, condition->var);
        for (size_t i = 0; i < COUNT_OF(all); i++)
            explain_refs(witness, all[i]->refs);
    } else if (condition->kind == CONDITION_IN || condition->kind == CONDITION_NEAR) {
        explain_place(witness, condition, holds);
    } else if (condition->kind == CONDITION_SOME) {
        (holds ? explain_somebody : explain_nobody)(witness, condition);
    } else {
        explain_terms(witness, condition, holds);
    }
}

void witness_record(struct monitor *monitor, const struct invariant_def *def) {
    struct sim *sim = monitor->sim;
    struct witness *witness = SCRATCH(sim, struct witness, 1);
    witness->monitor = monitor;
    explain(witness, def->condition, true);
    struct invariant record = {.name = def->name,
                               .kind = def->kind,
                               .hash = def->hash,
                               .at_us = sim->now_us,
                               .witness = {witness->facts, witness->count},
                               .text = witness->text,
                               .line = def->written.line};
    record_put(sim->tick->log, RECORD_INVARIANT, &record);
    if (!sim->tick->held)
        return;
    record_put(sim->tick->held, RECORD_INVARIANT, &record);
    if (sim->tick->held->failed)
        pool_fail_no_memory(&sim->pool);
}
