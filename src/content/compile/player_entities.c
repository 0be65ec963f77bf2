/* Finding the entities that `random`, a tag or an entry with copies can stand for in `player`. */
#include "content/compile/player.h"
#include "content/groups.h"

#include <string.h>

/* Interactions may call each other in a cycle, so a search through their steps stops here. */
enum { MOST_SEARCHED = 1000 };

static void note_spawns(struct compiler *compiler, struct candidates *all) {
    const struct content *content = compiler->content;
    const struct name_list *names = &content->names->spawnables.names;
    bool any = content->rules.text && strstr(content->rules.text, "spawn");
    for (size_t i = 0; i < names->count && !any; i++) {
        const struct kind *kind = names_known_kind(compiler, names->items[i]);
        struct candidate *candidate = kind ? map_get_text(&all->by_kind, kind->name) : NULL;
        if (candidate)
            candidate->spawned = true;
        any = !candidate;
    }
    for (size_t i = 0; any && i < all->count; i++)
        all->items[i].spawned = true;
}

struct candidates candidates_list(struct compiler *compiler) {
    const struct content *content = compiler->content;
    const struct name_list *kinds = &content->names->kinds;
    struct reader *in = &compiler->in;
    struct candidates all = {.count = kinds->count};
    all.items = arena_alloc(&in->scratch, all.count, sizeof *all.items);
    for (size_t i = 0; i < all.count; i++) {
        all.items[i].kind = map_get_text(&content->kinds, kinds->items[i]);
        map_put_text(in->pool, &all.by_kind, kinds->items[i], &all.items[i]);
    }
    for (size_t i = content->cast.count; i--;) { /* an entry's copies are adjacent */
        struct candidate *candidate = map_get_text(&all.by_kind, content->cast.items[i].kind->name);
        candidate->first = i;
        candidate->count++;
    }
    note_spawns(compiler, &all);
    return all;
}

bool candidates_are_named(const struct content *content, const char *name) {
    return text_equal(name, "random") || groups_tag(content, name);
}

/* ---- What a place requires. */

static bool meets(struct entity_need need, struct candidate candidate) {
    const struct name_list *parts = need.program ? &need.program->uses[need.role].parts : NULL;
    if ((need.actor && !candidate.kind->actor) ||
        (candidate.part && (need.whole || (parts && parts->count))))
        return false;
    for (size_t i = 0; parts && i < parts->count; i++)
        if (!kind_part(candidate.kind, parts->items[i]))
            return false;
    return true;
}

static _Noreturn void fail_unmet(struct reader *in, struct entity_need need, const char *part,
                                 const struct pattern *hole) {
    const struct name_list *parts = need.program ? &need.program->uses[need.role].parts : NULL;
    const char *word = reader_show(in, hole->word);
    if (part)
        reader_fail(in, hole->written,
                    "nothing that \"%s\" stands for has a part \"%s\" that can go here", word,
                    reader_show(in, part));
    if (parts && parts->count)
        reader_fail(in, hole->written,
                    "%s uses %s.%s, but nothing that \"%s\" stands for has all the parts that it "
                    "uses",
                    need.program->name, need.program->roles[need.role], parts->items[0], word);
    reader_fail(in, hole->written, "this takes %s, and \"%s\" stands for none",
                need.actor   ? "an actor"
                : need.whole ? "a whole entity"
                             : "an entity",
                word);
}

/* ---- What makes sense for `random`. */

static bool walks(struct block block, size_t role, size_t *left) {
    for (size_t i = 0; i < block.count && *left; i++) {
        const struct step *step = &block.steps[i];
        --*left;
        if ((step->kind == STEP_ROUTE && step->subject.kind == REF_ROLE &&
             step->subject.role == role) ||
            walks(step->body, role, left) || walks(step->otherwise, role, left))
            return true;
        for (size_t k = 0; step->kind == STEP_DO && k < step->call.with.count; k++) {
            const struct ref *bound = &step->call.with.items[k];
            if (bound->kind == REF_ROLE && bound->role == role &&
                walks(step->call.program->steps, k, left))
                return true;
        }
    }
    return false;
}

static bool has_number(const struct kind *kind, const char *name) {
    const struct var *var = vars_find(kind->declared, name);
    return var && (var->value.kind == VALUE_NUMBER || !var->value.kind);
}

static bool has_addends(const struct kind *kind, const struct role_use *use, size_t *left) {
    for (size_t i = 0; i < use->adds.count && *left; i++) {
        const struct role_add *add = &use->adds.items[i];
        --*left;
        if (!add->conditional &&
            !(add->callee ? has_addends(kind, add->callee, left) : has_number(kind, add->var)))
            return false;
    }
    return true;
}

static bool can_be_added_to(struct entity_need need, const struct kind *kind) {
    for (size_t i = 0; need.adds && need.adds->form == NODE_MAP && i < need.adds->count; i++)
        if (!has_number(kind, node_key(need.adds, i)->text))
            return false;
    return !need.program ||
           has_addends(kind, &need.program->uses[need.role], &(size_t){MOST_SEARCHED});
}

static bool can_act(struct entity_need need, const struct kind *kind) {
    return kind->actor || !need.acts;
}

/* Keeps the candidates that suit the need, unless none does. Returns how many are left. */
static size_t prefer(struct candidate *items, size_t count, struct entity_need need,
                     bool (*suits)(struct entity_need need, const struct kind *kind)) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (suits(need, items[i].kind))
            items[kept++] = items[i];
    return kept ? kept : count;
}

void candidates_choose(struct compiler *compiler, const struct candidates *all,
                       struct entity_need need, const char *part, struct pattern *hole) {
    const struct tag *tag = groups_tag(compiler->content, hole->word);
    if (!tag && need.program && !need.program->uses[need.role].entity)
        tag = groups_tag(compiler->content, need.program->roles[need.role]);
    size_t offered = tag ? tag->bearers.count : all->count;
    struct candidate *items = reader_keep(&compiler->in, hole->written, offered, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < offered; i++) {
        const struct tag_bearer *bearer = tag ? &tag->bearers.items[i] : NULL;
        struct candidate candidate =
            bearer ? *(struct candidate *)map_get_text(&all->by_kind, bearer->kind->name)
                   : all->items[i];
        candidate.part = bearer ? bearer->part : NULL;
        if (part && (candidate.part || !(candidate.part = kind_part(candidate.kind, part))))
            continue;
        if (meets(need, candidate))
            items[count++] = candidate;
    }
    if (!count)
        fail_unmet(&compiler->in, need, part, hole);
    if (!tag) {
        need.acts |=
            need.program && walks(need.program->steps, need.role, &(size_t){MOST_SEARCHED});
        count = prefer(items, prefer(items, count, need, can_be_added_to), need, can_act);
    }
    hole->candidates.items = items;
    hole->candidates.count = count;
}
