/* Generates the rules of schema/log.cddl from the type descriptors, and checks that the file has
 * them. With TROUPE_UPDATE_CDDL set, as tools/update-cddl sets it, writes the file instead.
 *
 * The file is paragraphs: comment lines, and then one rule. The comments and the paragraphs' order
 * are written by hand and are kept. A new rule is added at the end. */
#include "log/frame.h"
#include "record/field.h"
#include "support/scratch.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_RULES = 400, LINE_WIDTH = 100 };

struct cddl_rules {
    struct cddl_rule {
        const char *name, *text;
        bool placed;
    } items[MOST_RULES];
    size_t count;
};

static struct cddl_rule *find_rule(struct cddl_rules *rules, const char *name) {
    for (size_t i = 0; i < rules->count; i++)
        if (!strcmp(rules->items[i].name, name))
            return &rules->items[i];
    return NULL;
}

static struct cddl_rule *add_rule(struct cddl_rules *rules, const char *name) {
    REQUIRE(rules->count < MOST_RULES, "raise MOST_RULES");
    rules->items[rules->count] = (struct cddl_rule){.name = name};
    return &rules->items[rules->count++];
}

/* Appends a word after `gap`, or on a new line after `indent` if the line is full. */
static const char *wrap(const char *text, const char *gap, const char *indent, const char *word) {
    const char *last_break = strrchr(text, '\n');
    size_t used = strlen(last_break ? last_break + 1 : text);
    return used + strlen(gap) + strlen(word) > LINE_WIDTH
               ? scratch_printf("%s\n%s%s", text, indent, word)
               : scratch_printf("%s%s%s", text, gap, word);
}

static const char *describe(struct cddl_rules *rules, const struct type *type, const char *suffix);

static const char *enum_rule(const struct type *type) {
    const char *text = scratch_printf("%s = 0..%zu\n;", type->name, type->count - 1);
    for (size_t i = 1; i < type->count; i++)
        text = wrap(text, " ", "; ",
                    scratch_printf("%zu %s%s", i, type->names[i], i + 1 < type->count ? "," : ""));
    return text;
}

static const char *member_entry(struct cddl_rules *rules, const struct member *member,
                                const char *suffix) {
    const char *type = member->type->form != FORM_CBOR ? describe(rules, member->type, "")
                       : !strcmp(member->name, "end")  ? scratch_printf("[%d, end]", RECORD_END)
                                                       : member->name;
    return scratch_printf("? %u: %s%s,", member->key, type, suffix);
}

static const char *struct_rule(struct cddl_rules *rules, const struct type *type,
                               const char *suffix) {
    size_t width = 0;
    for (size_t i = 0; i < type->count; i++) {
        size_t size = strlen(member_entry(rules, &type->members[i], suffix));
        width = size > width ? size : width;
    }
    const char *text = scratch_printf("%s = {\n", type->name);
    for (size_t i = 0; i < type->count; i++)
        text =
            scratch_printf("%s  %-*s ; %s\n", text, (int)width,
                           member_entry(rules, &type->members[i], suffix), type->members[i].name);
    return scratch_printf("%s}", text);
}

/* Returns the type's name in CDDL, and adds the rules that it needs. `suffix` follows the type of
 * each member of a struct. */
static const char *describe(struct cddl_rules *rules, const struct type *type, const char *suffix) {
    if (type == &type_time || type == &type_maybe_time)
        return "micros";
    if (type == &type_maybe_milli || type == &type_maybe_point)
        return type->name + strlen("maybe_");
    if (type->form == FORM_MAYBE_INT)
        return "int";
    if ((!type->count && !type->item) || find_rule(rules, type->name))
        return type->name;
    struct cddl_rule *rule = add_rule(rules, type->name);
    if (type->item)
        rule->text = scratch_printf("%s = [* %s]", type->name, describe(rules, type->item, ""));
    else
        rule->text = type->names ? enum_rule(type) : struct_rule(rules, type, suffix);
    return type->name;
}

static void generate(struct cddl_rules *rules) {
    struct cddl_rule *record = add_rule(rules, "record");
    record->text = "record =";
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        const char *pair =
            scratch_printf("[%d, %s]", kind, describe(rules, record_kinds[kind].type, ""));
        record->text = scratch_printf("%s\n  %c %-25s ; %s", record->text, kind ? '/' : ' ', pair,
                                      record_kinds[kind].name);
    }
    struct cddl_rule *cells = add_rule(rules, "cells");
    cells->text = "cells";
    for (int table = 0; table < TABLE_COUNT; table++)
        cells->text = wrap(cells->text, " ", "      ",
                           scratch_printf("%c %s", table ? '/' : '=',
                                          describe(rules, tables[table].fields, " / null")));
    describe(rules, &type_log_about, "");
    describe(rules, &type_frame_index, "");
}

/* Returns the schema with its rules replaced. The simple values, from `micros` on, are kept. A
 * paragraph whose rule no longer exists is dropped. */
static const char *regenerate(const char *schema) {
    struct cddl_rules rules = {0};
    struct bytes out = {0};
    generate(&rules);
    for (const char *start = schema; *start;) {
        const char *gap = strstr(start, "\n\n");
        const char *end = gap ? gap + 1 : start + strlen(start);
        const char *body = start;
        while (body < end && *body == ';')
            body += strcspn(body, "\n") + (strchr(body, '\n') != NULL);
        const char *name = scratch_printf("%.*s", (int)strcspn(body, " \n"), body);
        struct cddl_rule *rule = find_rule(&rules, name);
        if (rule && !rule->placed) {
            bytes_printf(&out, "%.*s%s\n\n", (int)(body - start), start, rule->text);
            rule->placed = true;
        } else if (body == end || !strcmp(name, "micros")) {
            bytes_printf(&out, "%.*s\n", (int)(end - start), start);
        }
        start = end + strspn(end, "\n");
    }
    for (size_t i = 0; i < rules.count; i++)
        if (!rules.items[i].placed)
            bytes_printf(&out, "%s\n\n", rules.items[i].text);
    const char *text = scratch_printf("%.*s", (int)out.size - 1, bytes_text(&out));
    bytes_release(&out);
    return text;
}

TEST(the_schema_is_up_to_date) {
    const char *path = source_path("schema/log.cddl");
    const char *fresh = regenerate(scratch_read(path));
    if (getenv("TROUPE_UPDATE_CDDL")) {
        FILE *file = fopen(path, "w");
        REQUIRE(file && fputs(fresh, file) >= 0 && !fclose(file), "cannot write %s", path);
    }
    REQUIRE(!strcmp(scratch_read(path), fresh), "schema/log.cddl is stale: run tools/update-cddl");
}

TEST(regenerating_keeps_comments_and_mends_rules) {
    const char *fresh = regenerate("; ---- A heading\n\n"
                                   "; Why it is so.\nmark = {\n  ? 7: text, ; wrong\n}\n\n"
                                   "; About a type that has gone.\nobsolete = 0..1\n");
    const char *expected =
        "; ---- A heading\n\n"
        "; Why it is so.\nmark = {\n  ? 0: int,  ; tick\n  ? 1: hash, ; hash\n}\n\n"
        "record =\n";
    ck_assert_str_eq(scratch_printf("%.*s", (int)strlen(expected), fresh), expected);
    REQUIRE_CONTAINS(fresh, "\nclip_outcome = 0..3\n; 1 played, 2 cut, 3 skipped\n");
    ck_assert_str_eq(regenerate(fresh), fresh);
}
