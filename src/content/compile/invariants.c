/* Compiling a scenario's `never` and `sometimes` sections. */
#include "content/compile/compiler.h"

struct invariant_reader {
    struct compiler *compiler;
    struct map sections; /* name -> the key of the section that has it */
    struct invariant_def *items;
    size_t count;
};

static void read_section(struct invariant_reader *reader, const struct node *root,
                         enum invariant_kind kind) {
    struct reader *in = &reader->compiler->in;
    const char *word = type_invariant_kind.names[kind];
    struct node *section = node_get(root, word);
    for (size_t i = 0, count = node_pairs(in, section, word); i < count; i++) {
        const struct node *key = node_key(section, i);
        struct node *condition = node_value(section, i);
        const char *name = node_keep_name(in, key, "an invariant");
        const char *other = map_get_text(&reader->sections, name);
        if (other)
            reader_fail(in, key->at, "\"%s\" is also a name in %s; rename one of them", name,
                        other);
        if (reader->count == LIMIT_INVARIANTS)
            reader_fail(in, key->at, "a scenario has at most %d invariants", LIMIT_INVARIANTS);
        map_put_text(in->pool, &reader->sections, name, word);
        struct invariant_def *def = &reader->items[reader->count++];
        *def = (struct invariant_def){.name = name, .kind = kind, .written = key->at};
        struct scope scope = scope_open(reader->compiler, NULL);
        scope.in_invariant = true;
        def->condition = condition_compile(&scope, condition);
        scope_close(&scope);
        def->hash = hash_text(hash_text(hash_tree(condition), word), name);
    }
}

void invariants_compile(struct compiler *compiler, struct content *content,
                        const struct node *root) {
    struct reader *in = &compiler->in;
    size_t count = node_pairs(in, node_get(root, "never"), "never");
    count += node_pairs(in, node_get(root, "sometimes"), "sometimes");
    if (!count)
        return;
    struct invariant_reader reader = {
        .compiler = compiler, .items = reader_keep(in, root->at, count, sizeof *reader.items)};
    for (size_t i = 0; i < content->expectations.count; i++)
        map_put_text(in->pool, &reader.sections, content->expectations.items[i].name, "expect");
    read_section(&reader, root, INVARIANT_NEVER);
    read_section(&reader, root, INVARIANT_SOMETIMES);
    map_release(in->pool, &reader.sections);
    struct declared_invariant *declared = reader_keep(in, root->at, count, sizeof *declared);
    for (size_t i = 0; i < count; i++) {
        const struct invariant_def *def = &reader.items[i];
        declared[i] =
            (struct declared_invariant){def->name, def->kind, def->hash, def->written.line};
    }
    content->invariants = (struct invariant_defs){reader.items, count};
    content->declared_invariants = (struct declared_invariants){declared, count};
}
