/* Merging a scenario, the files that it includes and its CSV tables into one tree. */
#include "content/compile/compiler.h"
#include "content/parse/sheet.h"

#include <string.h>

/* Across files, a top-level key's lists are joined, its maps are merged by name, and its scalars
 * are overridden. These keys differ: a setting is overridden whole, and a table may name CSV files.
 */
static const struct section_form {
    const char *key;
    enum { SECTION_SETTING, SECTION_TABLE } kind;
    const struct keys *columns;
} section_forms[] = {
    {"level", SECTION_SETTING, NULL},
    {"catch_up", SECTION_SETTING, NULL},
    {"clips", SECTION_TABLE, &keys_clip},
    {"sounds", SECTION_TABLE, &keys_sound},
};

struct document {
    const struct source_file *file;
    struct node *root;
    const struct document *includer; /* the first file that included it */
    VEC(struct document *) included;
    bool open;       /* its includes are being read */
    bool overridden; /* for the setting being merged */
};

struct include_merge {
    struct reader *in;
    struct map by_name;
    VEC(struct document *) documents; /* each comes after all that it includes */
    VEC(struct node *) parts;         /* each file's value for the section being merged */
};

/* Call this before checking any other key, since a newer release has keys that this one does not
 * know. */
static void check_version(struct reader *in, struct node *root, bool required) {
    static const struct range range_version = {0, 1, INT64_MAX, ""};
    struct node *version = node_get(root, "troupe");
    if (!version && !required)
        return;
    for (size_t i = 0; !version && root->form == NODE_MAP && i < root->count; i++) {
        struct nearest nearest = {.word = node_key(root, i)->text};
        nearest_offer(&nearest, "troupe");
        if (nearest.edits <= 2)
            reader_fail_unknown(in, node_key(root, i), "key", &nearest);
    }
    if (!version)
        reader_fail(in, root->at, "%s; a scenario begins with \"troupe: %d\"",
                    node_is_nothing(root) ? "the file is empty" : "the key \"troupe\" is missing",
                    SCENARIO_VERSION);
    if (version->style == NODE_PLAIN && (!node_is_number(version) || node_is_word(version, "0")))
        reader_fail(in, version->at, "troupe is the version of the format; write \"troupe: %d\"",
                    SCENARIO_VERSION);
    if (node_number(in, version, "troupe", &range_version) > SCENARIO_VERSION)
        pool_fail(in->pool, STATUS_NEWER,
                  "%s: this scenario is of version %s, and this release reads version %d; "
                  "use a newer troupe",
                  reader_place(in, version->at), reader_show(in, version->text), SCENARIO_VERSION);
}

static const char *chain_to(struct reader *in, const struct document *document) {
    const char *name = reader_show(in, document->file->name);
    if (!document->includer)
        return name;
    return reader_join(in, reader_join(in, chain_to(in, document->includer), ' ', "->"), ' ', name);
}

static struct document *gather(struct include_merge *merge, const struct source_file *file,
                               const struct document *includer, size_t depth) {
    struct reader *in = merge->in;
    struct document *document = arena_alloc(&in->scratch, 1, sizeof *document);
    *document = (struct document){.file = file, .includer = includer, .open = true};
    map_put_text(in->pool, &merge->by_name, file->name, document);
    document->root = node_read_within(in, file->text, source_position(file, 1, 1));
    check_version(in, document->root, !includer);
    node_check_keys(in, document->root, &keys_scenario);
    struct nodes names = node_one_or_list(node_get(document->root, "include"));
    for (size_t i = 0; i < names.count; i++) {
        const struct node *name = &names.items[i];
        const struct source_file *next = sources_read_once(in, name, "include");
        const struct document *same =
            map_get_text(&merge->by_name, (next->same_as ? next->same_as : next)->name);
        if (same && same->open)
            reader_fail(in, name->at, "a cycle of includes: %s -> %s", chain_to(in, document),
                        reader_show(in, same->file->name));
        struct document *included = map_get_text(&merge->by_name, next->name);
        if (!included && depth == LIMIT_INCLUDE_DEPTH)
            reader_fail(in, name->at, "includes are nested more than %d deep", LIMIT_INCLUDE_DEPTH);
        if (!included)
            included = gather(merge, next, document, depth + 1);
        VEC_PUSH(in->pool, &document->included, included);
    }
    document->open = false;
    VEC_PUSH(in->pool, &merge->documents, document);
    return document;
}

/* Returns the key's value, or NULL if it is missing or null. */
static struct node *given(const struct document *document, const char *key) {
    struct node *value = node_get(document->root, key);
    return node_is_nothing(value) ? NULL : value;
}

/* The same name for `rules`, written in two folders, names two different files. */
static bool is_same_setting(struct reader *in, const char *key, const struct node *a,
                            const struct node *b) {
    return a->form == NODE_SCALAR && node_is_word(b, a->text) &&
           (!text_equal(key, "rules") ||
            text_equal(sources_name(in, a, key), sources_name(in, b, key)) ||
            reader_ignores_old_mistake(in));
}

/* A file's setting overrides those of all that it includes. Any others must agree. */
static struct node *choose_setting(struct include_merge *merge, const char *key) {
    struct reader *in = merge->in;
    struct node *chosen = NULL;
    for (size_t i = merge->documents.count; i--;) {
        struct document *document = merge->documents.items[i];
        struct node *value = given(document, key);
        for (size_t j = 0; (value || document->overridden) && j < document->included.count; j++)
            document->included.items[j]->overridden = true;
        if (value && !document->overridden) {
            if (chosen && !is_same_setting(in, key, chosen, value))
                reader_fail(in, chosen->at,
                            "%s is also set at %s, and neither file includes the other; set it "
                            "once, or in the file that includes both",
                            key, reader_place(in, value->at));
            chosen = value;
        }
        document->overridden = false;
    }
    return chosen;
}

static void check_names(struct include_merge *merge, const struct node *map, const char *section) {
    struct reader *in = merge->in;
    struct map seen = {0};
    for (size_t i = 0; i < map->count; i++) {
        struct node *key = node_key(map, i);
        const struct node *first = map_get_text(&seen, key->text);
        if (first)
            reader_fail(in, key->at, "\"%s\" is defined twice in %s; it is first defined at %s",
                        reader_show(in, key->text), section, reader_place(in, first->at));
        map_put_text(in->pool, &seen, key->text, key);
        key->rank = (uint32_t)i;
    }
    map_release(in->pool, &seen);
}

static struct node join_parts(struct include_merge *merge, const char *key) {
    struct reader *in = merge->in;
    struct node *const *parts = merge->parts.items;
    struct node whole = *parts[0];
    if (merge->parts.count == 1)
        return whole;
    for (size_t i = 1; i < merge->parts.count; i++) {
        if (parts[i]->form != whole.form)
            reader_fail(in, parts[i]->at, "%s cannot be merged with that at %s; both must be %s",
                        key, reader_place(in, whole.at), "maps, or both lists");
        whole.count += parts[i]->count;
    }
    size_t width = whole.form == NODE_MAP ? 2 : 1;
    struct node *end = whole.items = arena_alloc(&in->scratch, width * whole.count, sizeof *end);
    for (size_t i = 0; i < merge->parts.count; i++)
        for (size_t j = 0; j < width * parts[i]->count; j++)
            *end++ = parts[i]->items[j];
    if (whole.form == NODE_MAP)
        check_names(merge, &whole, key);
    return whole;
}

/* A table that is named twice counts once, as an include does. */
static void add_tables(struct include_merge *merge, struct node *value,
                       const struct section_form *form, struct map *seen) {
    struct reader *in = merge->in;
    struct nodes names = node_one_or_list(value);
    for (size_t i = 0; i < names.count; i++) {
        if (names.items[i].form != NODE_SCALAR)
            reader_fail(in, value->at,
                        "%s must be a map, as {key: value}, or the names of CSV files", form->key);
        const struct source_file *file = sources_read(in, &names.items[i], form->key);
        if (map_get_text(seen, file->name))
            continue;
        map_put_text(in->pool, seen, file->name, file);
        struct node *records = arena_alloc(&in->scratch, 1, sizeof *records);
        *records = sheet_records(in, file, form->columns);
        VEC_PUSH(in->pool, &merge->parts, records);
    }
}

static const struct section_form *form_of(const char *key) {
    for (size_t i = 0; i < COUNT_OF(section_forms); i++)
        if (strcmp(section_forms[i].key, key) == 0)
            return &section_forms[i];
    return NULL;
}

/* `blank` is the result if no file gives the key a value. */
static struct node merge_section(struct include_merge *merge, const char *key, struct node blank) {
    const struct section_form *form = form_of(key);
    struct map tables = {0};
    bool scalars = true;
    merge->parts.count = 0;
    for (size_t i = 0; i < merge->documents.count; i++) {
        struct node *value = given(merge->documents.items[i], key);
        if (value && form && form->kind == SECTION_TABLE && value->form != NODE_MAP)
            add_tables(merge, value, form, &tables);
        else if (value)
            VEC_PUSH(merge->in->pool, &merge->parts, value);
    }
    map_release(merge->in->pool, &tables);
    if (!merge->parts.count)
        return blank;
    for (size_t i = 0; i < merge->parts.count; i++)
        scalars &= merge->parts.items[i]->form == NODE_SCALAR;
    if (scalars || (form && form->kind == SECTION_SETTING))
        return *choose_setting(merge, key);
    return join_parts(merge, key);
}

struct node *include_gather(struct reader *in, const struct source_file *scenario) {
    struct include_merge merge = {.in = in};
    struct node *root = arena_alloc(&in->scratch, 1, sizeof *root);
    *root = *gather(&merge, scenario, NULL, 0)->root;
    size_t keys = 0;
    for (size_t i = 0; i < merge.documents.count; i++)
        keys += merge.documents.items[i]->root->count;
    root->count = 0;
    root->items = arena_alloc(&in->scratch, 2 * keys, sizeof *root->items);
    /* The scenario's own keys keep their order, which is that of `actors` and `objects`. */
    for (size_t i = merge.documents.count; i--;) {
        struct node *own = merge.documents.items[i]->root;
        for (size_t j = 0, count = node_pairs(in, own, "a scenario"); j < count; j++) {
            const struct node *key = node_key(own, j);
            if (node_is_word(key, "include") || node_get(root, key->text))
                continue;
            *node_key(root, root->count) = *key;
            *node_value(root, root->count) = merge_section(&merge, key->text, *node_value(own, j));
            root->count++;
        }
    }
    for (size_t i = 0; i < merge.documents.count; i++)
        pool_free(in->pool, merge.documents.items[i]->included.items);
    pool_free(in->pool, merge.documents.items);
    pool_free(in->pool, merge.parts.items);
    map_release(in->pool, &merge.by_name);
    return root;
}
