/* Compiling actors' `needs`, and the `offers` that satisfy them. */
#include "content/compile/members.h"
#include "content/compile/sites.h"

const struct keys keys_need = {.owner = "a need", .words = WORDS("weight", "above")};
const struct keys keys_offer = {.owner = "an offer",
                                .words = WORDS("satisfies", "promises", "within", "with", "if")};

static const struct range range_weight = {3, 0, LIMIT_NEED_WEIGHT, ""};
static const struct range range_amount = {3, -LIMIT_NEED_AMOUNT, LIMIT_NEED_AMOUNT, ""};

static void check_is_number(struct reader *in, const struct node *name, const struct kind *kind) {
    struct nearest nearest = {.word = node_name(in, name, "a need")};
    reader_spend(in, name->at, kind->vars.count);
    for (size_t i = 0; i < kind->vars.count; i++) {
        const struct var *var = &kind->vars.items[i];
        if (var->value.kind == VALUE_NUMBER && text_equal(var->name, name->text))
            return;
        if (var->value.kind == VALUE_NUMBER)
            nearest_offer(&nearest, var->name);
    }
    if (nearest.best)
        reader_fail_unknown(in, name, "number variable", &nearest);
    reader_fail(in, name->at, "the need \"%s\" must be a number under the \"vars\" of %s",
                reader_show(in, name->text), kind->name);
}

void needs_compile(struct reader *in, struct content *content, struct node *node,
                   struct kind *kind) {
    if (node_is_nothing(node))
        return;
    if (!kind->actor)
        reader_fail(in, node->at, "only an actor has needs; move %s under \"actors\"", kind->name);
    bool weighed = node->form == NODE_MAP;
    struct nodes list = weighed ? (struct nodes){NULL, node->count} : node_one_or_list(node);
    if (list.count > LIMIT_NEEDS)
        reader_fail(in, node->at, "an actor has at most %d needs", LIMIT_NEEDS);
    struct content_names *names = content->names;
    struct need *needs = reader_keep(in, node->at, list.count, sizeof *needs);
    for (size_t i = 0; i < list.count; i++) {
        const struct node *name = weighed ? node_key(node, i) : &list.items[i];
        struct node *map = weighed ? node_value(node, i) : NULL;
        check_is_number(in, name, kind);
        node_check_keys(in, map, &keys_need);
        const char *kept = map_get_text(&names->any_need, name->text);
        if (!kept) {
            kept = reader_keep_text(in, name->at, name->text);
            names_enter(in, name, &names->any_need, &names->needs, kept);
        }
        for (size_t k = 0; k < i; k++)
            if (needs[k].name == kept)
                reader_fail(in, name->at, "the need \"%s\" is listed twice", kept);
        needs[i] = (struct need){kept, node_number_or(in, map, "weight", &range_weight, FIXED_ONE),
                                 node_number_or(in, map, "above", &range_variable, 0)};
    }
    kind->needs.items = needs;
    kind->needs.count = list.count;
}

/* Resolves a need's name. If no actor has any needs, every name is accepted, so that such a
 * scenario can still include a file of objects with offers. */
static const char *need_named(struct compiler *compiler, const struct node *name) {
    const struct content_names *names = compiler->content->names;
    struct nearest nearest = {.word = node_name(&compiler->in, name, "a need")};
    if (!names->needs.count)
        return reader_keep_text(&compiler->in, name->at, name->text);
    const char *need = map_get_text(&names->any_need, name->text);
    if (need)
        return need;
    names_offer(&nearest, &names->needs);
    reader_fail_unknown(&compiler->in, name, "need", &nearest);
}

/* Returns the amounts in `before`, plus those under the offer's key. */
static struct vars add_amounts(struct compiler *compiler, struct vars before, struct node *offer,
                               const char *key) {
    struct reader *in = &compiler->in;
    struct node *map = node_get(offer, key);
    size_t count = node_pairs(in, map, key);
    if (!count)
        return before;
    if (count > LIMIT_NEEDS)
        reader_fail(in, map->at, "an offer %s at most %d needs", key, LIMIT_NEEDS);
    struct var *amounts = reader_keep(in, map->at, before.count + count, sizeof *amounts);
    size_t total = 0;
    for (; total < before.count; total++)
        amounts[total] = before.items[total];
    for (size_t i = 0; i < count; i++) {
        const char *need = need_named(compiler, node_key(map, i));
        size_t k = 0;
        while (k < total && amounts[k].name != need)
            k++;
        if (k == total)
            amounts[total++] = (struct var){.name = need, .value.kind = VALUE_NUMBER};
        amounts[k].value.number += node_number(in, node_value(map, i), need, &range_amount);
    }
    return (struct vars){amounts, total};
}

static struct offer_def read_offer(struct scope *scope, const struct node *name, struct node *map,
                                   const struct kind *kind) {
    struct compiler *compiler = scope->compiler;
    struct offer_def offer = {0};
    node_check_keys(scope->in, map, &keys_offer);
    offer.call = call_compile_offer(scope, name, node_get(map, "with"), kind, &offer.binds_offerer);
    offer.satisfies = add_amounts(compiler, (struct vars){0}, map, "satisfies");
    offer.amounts = add_amounts(compiler, offer.satisfies, map, "promises");
    if (!offer.amounts.count)
        reader_fail(scope->in, name->at,
                    "nobody would choose %s: give it \"satisfies\" or \"promises\"",
                    offer.call.program->name);
    offer.within_mm = node_maybe_number(scope->in, map, "within", &range_length);
    struct scope roles =
        scope_open(compiler, map_get_text(&compiler->content->programs, name->text));
    offer.condition = condition_compile(&roles, node_get(map, "if"));
    roster_check_offer(scope->in, map->at, offer.call, offer.condition);
    scope_close(&roles);
    offer.site = sites_add_handler(compiler, "offer", map, kind->name);
    offer.hash = hash_text(hash_tree(map), name->text);
    return offer;
}

void offers_compile(struct scope *scope, struct node *map, struct kind *kind) {
    size_t count = node_pairs(scope->in, map, "offers");
    if (!count)
        return;
    struct offer_def *offers = reader_keep(scope->in, map->at, count, sizeof *offers);
    for (size_t i = 0; i < count; i++)
        offers[i] = read_offer(scope, node_key(map, i), node_value(map, i), kind);
    kind->offers.items = offers;
    kind->offers.count = count;
}
