/* Reading just enough of a file to tell whether it is a scenario. */
#include "content/survey.h"

#include "content/parse/sources.h"
#include "platform/file.h"

#include <string.h>

/* A file with none of these keys could not run anything. */
static const char *const scenario_keys[] = {"troupe", "actors", "interactions", "expect"};

struct surveying {
    struct reader in;
    struct source source;
    struct survey survey;
};

static void read_keys(void *context) {
    struct surveying *surveying = context;
    struct reader *in = &surveying->in;
    struct survey *survey = &surveying->survey;
    const struct node *root =
        node_read_document(in, sources_begin(in, &surveying->source, 1, true)->text);
    for (size_t i = 0; i < COUNT_OF(scenario_keys); i++)
        survey->scenario |= node_get(root, scenario_keys[i]) != NULL;
    for (size_t i = 0; root->form == NODE_MAP && i < root->count; i++) {
        struct nearest nearest = {.word = node_key(root, i)->text};
        nearest_offer(&nearest, "troupe");
        survey->scenario |= nearest.edits <= 1;
    }
    survey->versioned = node_get(root, "troupe") != NULL;
    survey->expects =
        node_get(root, "expect") || node_get(root, "never") || node_get(root, "sometimes");
    struct nodes names = node_one_or_list(node_get(root, "include"));
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i].form == NODE_SCALAR)
            VEC_PUSH(in->pool, &survey->includes,
                     pool_copy_text(in->pool, sources_path(in, &names.items[i], "include")));
}

struct survey survey_file(struct pool *pool, const char *path) {
    struct bytes text = {0};
    struct error error;
    if (file_read_text(path, LIMIT_FILE_BYTES, &text, &error)) {
        bytes_release(&text);
        return (struct survey){.scenario = true};
    }
    struct surveying surveying = {
        .in = {.pool = pool, .file = path, .scratch.pool = pool, .kept.pool = pool},
        .source = {path, bytes_text(&text)}};
    if (pool_run(pool, read_keys, &surveying, &error))
        for (size_t i = 0; i < COUNT_OF(scenario_keys); i++)
            surveying.survey.scenario |= strstr(surveying.source.text, scenario_keys[i]) != NULL;
    arena_release(&surveying.in.scratch);
    bytes_release(&text);
    return surveying.survey;
}
