/* Walking folders, and setting aside what is no scenario or only part of one. */
#include "apps/cli/discover.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"
#include "content/parse/survey.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct candidate {
    const char *path;
    struct survey survey;
    bool named;
    bool included; /* by any other */
    bool covered;  /* by a scenario that will be loaded, which a ring of includes is not */
};

struct search {
    const struct cli *cli;
    struct discovery *found;
    struct pool *pool;
    struct map files, folders; /* by real path */
    VEC(struct candidate *) candidates;
    DIR *listing; /* open only while it is read */
};

static const char *real_path(struct search *search, const char *path) {
    char real[PATH_MAX];
    return pool_copy_text(search->pool, realpath(path, real) ? real : path);
}

static bool has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && text_equal_any_case(dot, ending);
}

static void add_file(struct search *search, const char *path, bool named) {
    const char *real = real_path(search, path);
    struct candidate *candidate = map_get_text(&search->files, real);
    if (!candidate) {
        candidate = POOL_NEW(search->pool, struct candidate);
        candidate->path = path;
        struct stat file; /* a pipe can be read only once */
        if (stat(path, &file) || S_ISREG(file.st_mode))
            candidate->survey = survey_file(search->pool, path);
        map_put_text(search->pool, &search->files, real, candidate);
        VEC_PUSH(search->pool, &search->candidates, candidate);
    }
    candidate->named |= named;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *join(struct pool *pool, const char *folder, const char *name) {
    if (!strcmp(folder, "."))
        return pool_copy_text(pool, name);
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = pool_alloc(pool, size, 1);
    (void)snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                   name);
    return path;
}

static void add_folder(struct search *search, const char *folder) {
    const char *real = real_path(search, folder);
    if (map_get_text(&search->folders, real))
        return;
    map_put_text(search->pool, &search->folders, real, search);
    search->listing = opendir(folder);
    if (!search->listing)
        pool_fail(search->pool, STATUS_IO, "cannot list %s: %s", folder, strerror(errno));
    VEC(const char *) paths = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(search->listing));)
        if (entry->d_name[0] != '.')
            VEC_PUSH(search->pool, &paths, join(search->pool, folder, entry->d_name));
    closedir(search->listing);
    search->listing = NULL;
    sort_items((void *)paths.items, paths.count, sizeof *paths.items, compare_names);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct stat file;
        if (!stat(path, &file) && S_ISDIR(file.st_mode))
            add_folder(search, path);
        else if (has_ending(path, ".yaml") || has_ending(path, ".yml") || has_ending(path, ".json"))
            add_file(search, path, false);
    }
}

static struct candidate *include_of(struct search *search, const struct candidate *candidate,
                                    size_t index) {
    return map_get_text(&search->files, real_path(search, candidate->survey.includes.items[index]));
}

static void cover(struct search *search, const struct candidate *candidate) {
    for (size_t i = 0; i < candidate->survey.includes.count; i++) {
        struct candidate *part = include_of(search, candidate, i);
        if (part && !part->covered) {
            part->covered = true;
            cover(search, part);
        }
    }
}

static void follow_includes(struct search *search) {
    struct candidate **candidates = search->candidates.items;
    for (size_t i = 0; i < search->candidates.count; i++) {
        for (size_t j = 0; j < candidates[i]->survey.includes.count; j++) {
            struct candidate *part = include_of(search, candidates[i], j);
            if (part)
                part->included = true;
        }
    }
    for (size_t i = 0; i < search->candidates.count; i++)
        if (candidates[i]->named || (candidates[i]->survey.scenario && !candidates[i]->included))
            cover(search, candidates[i]);
}

static void find(void *context) {
    struct search *search = context;
    if (!search->cli->operand_count)
        add_folder(search, ".");
    for (int i = 0; i < search->cli->operand_count; i++) {
        const char *path = search->cli->operands[i];
        struct stat file;
        if (!stat(path, &file) && S_ISDIR(file.st_mode))
            add_folder(search, path);
        else
            add_file(search, path, true);
    }
    follow_includes(search);
    for (size_t i = 0; i < search->candidates.count; i++) {
        const struct candidate *candidate = search->candidates.items[i];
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
                  search->cli->operand_count == 1 ? search->cli->operands[0]
                  : search->cli->operand_count    ? "those folders"
                                                  : "this folder");
}

enum status discover_scenarios(const struct cli *cli, struct discovery *discovery,
                               struct error *error) {
    *discovery = (struct discovery){0};
    struct search search = {.cli = cli, .found = discovery, .pool = &discovery->pool};
    enum status status = pool_run(search.pool, find, &search, error);
    if (search.listing)
        closedir(search.listing);
    return status;
}
