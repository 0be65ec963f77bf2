/* A soak's folder. It needs only that rename and link are atomic, so many hosts can share it. */
#include "apps/cli/soak.h"

#include "apps/cli/terminal.h"
#include "nav/nav.h"
#include "render/render.h"
#include "runtime/fingerprint.h"
#include "runtime/recorder/overwrite.h"
#include "sim/sim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define TERMS "soak.json"
#define UNFINISHED ".seed-"

PRINTF_LIKE(2, 3)
static struct soak_path path_in(const struct soak *soak, const char *format, ...) {
    struct soak_path path;
    size_t size = (size_t)snprintf(path.text, sizeof path.text, "%s/", soak->folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path.text + size, sizeof path.text - size, format, arguments);
    va_end(arguments);
    return path;
}

struct soak_path soak_log_path(const struct soak *soak, uint64_t seed) {
    return path_in(soak, "seed-%" PRIu64 ".trp", seed);
}

static struct soak_path result_path(const struct soak *soak, uint64_t seed) {
    return path_in(soak, "seed-%" PRIu64 ".json", seed);
}

static struct soak_path unfinished_path(const struct soak *soak, uint64_t seed, const char *what) {
    return path_in(soak, UNFINISHED "%" PRIu64 ".%" PRIx64 ".%s", seed, soak->mark, what);
}

struct soak_path soak_unfinished_log_path(const struct soak *soak, uint64_t seed) {
    return unfinished_path(soak, seed, "log");
}

static enum status cannot_write(const char *path, struct error *error) {
    return error_set(error, STATUS_IO, "%s: cannot write it: %s", path, strerror(errno));
}

static bool write_json(const char *path, const json_t *value) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    bool written = !json_dumpf(value, file, 0) && fputc('\n', file) != EOF && !fflush(file) &&
                   !fsync(fileno(file));
    return !fclose(file) && written;
}

json_t *soak_result_read(const struct soak *soak, uint64_t seed) {
    json_t *result = json_load_file(result_path(soak, seed).text, 0, NULL);
    json_int_t its_seed = 0;
    int ok = 0;
    const char *outcome = NULL;
    if (!json_unpack(result, "{sI sb ss s[]}", "seed", &its_seed, "ok", &ok, "outcome", &outcome,
                     "problems") &&
        (uint64_t)its_seed == seed)
        return result;
    json_decref(result);
    return NULL;
}

static enum status commit(const struct soak *soak, uint64_t seed, const json_t *result,
                          struct error *error) {
    struct soak_path from = soak_unfinished_log_path(soak, seed);
    struct soak_path to = soak_log_path(soak, seed);
    struct stat log;
    bool wanted =
        !soak->temporary && (soak->keeps_passing || !json_is_true(json_object_get(result, "ok")));
    if (overwrite_prepare_rename(from.text, to.text, terminal_notify, error))
        return error->status;
    if (!wanted || stat(from.text, &log) || !log.st_size)
        unlink(to.text); /* an earlier try's */
    else if (rename(from.text, to.text))
        return cannot_write(to.text, error);
    from = unfinished_path(soak, seed, "result");
    to = result_path(soak, seed);
    if (write_json(from.text, result) && !rename(from.text, to.text))
        return STATUS_OK;
    cannot_write(to.text, error);
    unlink(from.text);
    return error->status;
}

enum status soak_result_write(const struct soak *soak, uint64_t seed, json_t *result,
                              struct error *error) {
    if (!result)
        return error_no_memory(error);
    json_t *earlier = soak_result_read(soak, seed); /* another soak may have the same seeds */
    enum status status = earlier ? STATUS_OK : commit(soak, seed, result, error);
    json_decref(earlier);
    json_decref(result);
    return status;
}

/* All that a seed's result and log depend on. */
static json_t *terms_of(const struct soak *soak) {
    const struct session_def *def = &soak->def;
    char hash[HASH_TEXT_SIZE];
    return json_pack("{ss s[siiii] so sI sI sb sb so sI sI}", "scenario",
                     hash_format(fingerprint_of(def->content), hash), "release", PACKAGE_VERSION,
                     SIM_VERSION, NAV_VERSION, HEARING_VERSION, RENDER_VERSION, "--duration",
                     def->ticks.set ? json_integer(def->ticks.value) : json_null(),
                     "--random-commands", (json_int_t)soak->chaos.commands, "--random-stalls",
                     (json_int_t)soak->chaos.stalls, "--no-expect", !soak->expects,
                     "--only-failures", !soak->keeps_passing, "--label", cli_json_text(def->label),
                     "--timeout", (json_int_t)soak->timeout_us, "--memory",
                     (json_int_t)soak->memory_mb);
}

static enum status compare_terms(const struct soak *soak, json_t *terms, struct error *error) {
    struct soak_path path = path_in(soak, TERMS);
    json_error_t why;
    json_t *found = json_load_file(path.text, 0, &why);
    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "%s: cannot read it: %s", path.text, why.text);
    enum status status = STATUS_OK;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(terms, key, value) {
        if (!status && !json_equal(value, json_object_get(found, key)))
            status = error_set(error, STATUS_BAD_INPUT,
                               "%s holds a soak with a different %s; use another folder, or "
                               "remove that one",
                               soak->folder, key);
    }
    json_decref(found);
    return status;
}

/* Of soaks that start together, the first to link its terms sets them for all. */
static enum status agree_terms(const struct soak *soak, struct error *error) {
    struct soak_path path = path_in(soak, TERMS);
    struct soak_path draft = path_in(soak, ".terms.%" PRIx64, soak->mark);
    json_t *terms = terms_of(soak);
    enum status status = terms ? STATUS_OK : error_no_memory(error);
    if (!status && access(path.text, F_OK) != 0) {
        /* Some file systems have no links. */
        if (!write_json(draft.text, terms) ||
            (link(draft.text, path.text) && errno != EEXIST && rename(draft.text, path.text)))
            status = cannot_write(path.text, error);
        unlink(draft.text);
    }
    if (!status)
        status = compare_terms(soak, terms, error);
    json_decref(terms);
    return status;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    mkdir(path, 0777);
}

enum status soak_folder_open(struct soak *soak, const char *folder, struct error *error) {
    const char *scratch = getenv("TMPDIR");
    int size = folder ? snprintf(soak->folder, sizeof soak->folder, "%s", folder)
                      : snprintf(soak->folder, sizeof soak->folder, "%s/troupe-soak-XXXXXX",
                                 scratch && *scratch ? scratch : "/tmp");
    if (size < 1 || size >= PATH_MAX)
        return error_set(error, STATUS_BAD_INPUT,
                         "--logs needs the name of a folder, of fewer than %d bytes", PATH_MAX);
    while (size > 1 && soak->folder[size - 1] == '/')
        soak->folder[--size] = '\0';
    if (getentropy(&soak->mark, sizeof soak->mark))
        return error_set(error, STATUS_IO, "cannot draw a file's name: %s", strerror(errno));
    soak->temporary = !folder;
    if (soak->temporary)
        return mkdtemp(soak->folder) ? STATUS_OK : cannot_write(soak->folder, error);
    make_folders(soak->folder);
    return agree_terms(soak, error);
}

static bool is_litter(const struct soak *soak, const char *name) {
    if (strncmp(name, UNFINISHED, strlen(UNFINISHED)) != 0)
        return false;
    uint64_t seed = strtoull(name + strlen(UNFINISHED), NULL, 10);
    return soak_owns(soak, seed) && !access(result_path(soak, seed).text, F_OK);
}

void soak_folder_close(const struct soak *soak) {
    DIR *listing = opendir(soak->folder);
    if (!listing)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));)
        if (soak->temporary || is_litter(soak, entry->d_name))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    if (soak->temporary)
        rmdir(soak->folder);
}
