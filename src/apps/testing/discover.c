/* Walking folders, and leaving out files that are not scenarios or that a scenario includes. */
#include "apps/testing/discover.h"

#include "base/map.h"
#include "base/text.h"
#include "content/survey.h"
#include "platform/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scenario_file {
    const char *path;
    struct survey survey;
    bool named;
    bool included; /* by any other */
    bool
        covered; /* included by a scenario that will be loaded; false in a mere cycle of includes */
};

struct scenario_search {
    char *const *paths;
    int count;
    struct discovery *found;
    struct pool *pool;
    struct map files, folders; /* by real path */
    VEC(struct scenario_file *) candidates;
};

static const char *real_path(struct scenario_search *search, const char *path) {
    char text[FILE_PATH_SIZE];
    char *real = path_real(path);
    (void)snprintf(text, sizeof text, "%s", real ? real : path);
    free(real); /* before the pool can fail */
    return pool_copy_text(search->pool, text);
}

static bool has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && text_equal_any_case(dot, ending);
}

static void add_file(struct scenario_search *search, const char *path, bool named) {
    const char *real = real_path(search, path);
    struct scenario_file *candidate = map_get_text(&search->files, real);
    if (!candidate) {
        candidate = POOL_NEW(search->pool, struct scenario_file);
        candidate->path = path;
        enum file_kind kind = file_inspect(path).kind;
        if (kind == FILE_MISSING || kind == FILE_PLAIN) /* a pipe can be read only once */
            candidate->survey = survey_file(search->pool, path);
        map_put_text(search->pool, &search->files, real, candidate);
        VEC_PUSH(search->pool, &search->candidates, candidate);
    }
    candidate->named |= named;
}

static void add_folder(struct scenario_search *search, const char *folder) {
    const char *real = real_path(search, folder);
    if (map_get_text(&search->folders, real))
        return;
    map_put_text(search->pool, &search->folders, real, search);
    const char **entries = folder_list(search->pool, folder);
    if (!entries)
        pool_fail(search->pool, STATUS_IO, "cannot list %s: %s", folder, strerror(errno));
    for (; *entries; entries++) {
        const char *path = strcmp(folder, ".") ? *entries : file_name(*entries);
        if (*file_name(path) == '.')
            continue;
        if (file_inspect(path).kind == FILE_FOLDER)
            add_folder(search, path);
        else if (has_ending(path, ".yaml") || has_ending(path, ".yml") || has_ending(path, ".json"))
            add_file(search, path, false);
    }
}

static struct scenario_file *include_of(struct scenario_search *search,
                                        const struct scenario_file *candidate, size_t index) {
    return map_get_text(&search->files, real_path(search, candidate->survey.includes.items[index]));
}

static void cover(struct scenario_search *search, const struct scenario_file *candidate) {
    for (size_t i = 0; i < candidate->survey.includes.count; i++) {
        struct scenario_file *part = include_of(search, candidate, i);
        if (part && !part->covered) {
            part->covered = true;
            cover(search, part);
        }
    }
}

static void follow_includes(struct scenario_search *search) {
    struct scenario_file **candidates = search->candidates.items;
    for (size_t i = 0; i < search->candidates.count; i++) {
        for (size_t j = 0; j < candidates[i]->survey.includes.count; j++) {
            struct scenario_file *part = include_of(search, candidates[i], j);
            if (part)
                part->included = true;
        }
    }
    for (size_t i = 0; i < search->candidates.count; i++)
        if (candidates[i]->named || (candidates[i]->survey.scenario && !candidates[i]->included))
            cover(search, candidates[i]);
}

static void find(void *context) {
    struct scenario_search *search = context;
    if (!search->count)
        add_folder(search, ".");
    for (int i = 0; i < search->count; i++) {
        const char *path = search->paths[i];
        if (file_inspect(path).kind == FILE_FOLDER)
            add_folder(search, path);
        else
            add_file(search, path, true);
    }
    follow_includes(search);
    for (size_t i = 0; i < search->candidates.count; i++) {
        const struct scenario_file *candidate = search->candidates.items[i];
        const struct survey *survey = &candidate->survey;
        if (candidate->named ||
            (candidate->covered ? survey->versioned && survey->expects : survey->scenario))
            VEC_PUSH(search->pool, &search->found->scenarios, candidate->path);
        else if (!candidate->covered && !has_ending(candidate->path, ".json"))
            VEC_PUSH(search->pool, &search->found->others, candidate->path);
    }
    if (!search->found->scenarios.count)
        pool_fail(search->pool, STATUS_BAD_INPUT,
                  "found no scenario in %s; one is a .yaml, .yml or .json file with \"troupe: 1\"",
                  search->count == 1 ? search->paths[0]
                  : search->count    ? "those folders"
                                     : "this folder");
}

enum status discover_scenarios(char *const *paths, int count, struct pool *pool,
                               struct discovery *discovery, struct error *error) {
    *discovery = (struct discovery){0};
    struct scenario_search search = {
        .paths = paths, .count = count, .found = discovery, .pool = pool};
    return pool_run(pool, find, &search, error);
}
