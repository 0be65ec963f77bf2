/* troupe import: logs and other databases into this one. */
#include "store/import.h"
#include "apps/cli/recording.h"
#include "apps/cli/rows.h"
#include "apps/cli/terminal.h"
#include "apps/text/plural.h"
#include "log/file.h"
#include "platform/file.h"
#include "store/salvage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

struct importer {
    const char *database;
    struct store *store; /* opened for the first usable file, so a mistyped name makes none */
    struct rows rows;
    enum status worst;
    bool stopped;
};

static const char *const change_names[] = {
    [IMPORT_UNCHANGED] = "already there",
    [IMPORT_EXTENDED] = "extended",
    [IMPORT_ADDED] = "added",
};

static void note_failure(struct importer *importer, const struct error *error) {
    terminal_report("%s", error->message);
    if (error->status > importer->worst)
        importer->worst = error->status;
}

static bool open_store(struct importer *importer) {
    struct error error;
    if (!importer->store &&
        store_open(importer->database, STORE_CREATE, &importer->store, &error)) {
        note_failure(importer, &error);
        importer->stopped = true;
    }
    return importer->store;
}

static void put_row(struct importer *importer, const char *path, int64_t original,
                    struct import_result result, enum status status) {
    struct rows *rows = &importer->rows;
    if (!result.session || (status && !result.change && status != STATUS_DAMAGED))
        return;
    rows_text(rows, path);
    if (original)
        rows_integer(rows, original);
    else
        rows_null(rows);
    rows_integer(rows, result.session);
    rows_text(rows, change_names[result.change]);
}

static void leave_open(void *context) {
    (void)context;
}

static enum status check_preamble(struct log_source source, struct error *error) {
    struct log_reader *reader = NULL;
    source.close = leave_open;
    enum status status = log_reader_create(source, &reader, error);
    log_reader_destroy(reader);
    return status;
}

static void import_file(struct importer *importer, const char *path) {
    struct error error;
    struct log_source source;
    if (log_file_source(path, &source, &error)) {
        note_failure(importer, &error);
        return;
    }
    struct import_result result = {0};
    bool running = log_file_is_running(path);
    enum status status = importer->store ? STATUS_OK : check_preamble(source, &error);
    if (!status && open_store(importer))
        status = import_log(importer->store, source, &result, &error);
    else
        source.close(source.context);
    if (status == STATUS_DAMAGED && running && result.session)
        terminal_report("%s is still being recorded: importing again extends the copy", path);
    else if (status)
        note_failure(importer, &error);
    put_row(importer, path, 0, result, status);
}

/* How many of a database's sessions came through. */
struct tally {
    int64_t whole, partial;
};

static void import_one_session(struct importer *importer, const char *path, struct store *from,
                               int64_t session, struct tally *tally) {
    struct error error;
    struct import_copy copy;
    enum status status = import_session(importer->store, from, session, &copy, &error);
    if (status)
        note_failure(importer, &error);
    else if (copy.running)
        terminal_report("session %" PRId64 " of %s is still running: the copy has %" PRId64
                        " tick%s of it, and importing again extends that",
                        session, path, copy.ticks, plural(copy.ticks));
    tally->whole += !status;
    tally->partial += status == STATUS_DAMAGED && copy.result.session;
    put_row(importer, path, session, copy.result, status);
}

/* Closes its store. */
static void import_sessions(struct importer *importer, const char *path, struct salvage from) {
    struct error error;
    struct tally tally = {0};
    int64_t session = 0;
    enum status status = STATUS_OK;
    while (open_store(importer) && !(status = store_next_session(from.store, &session, &error)) &&
           session)
        import_one_session(importer, path, from.store, session, &tally);
    store_close(from.store);
    if (!status && from.damaged && !importer->stopped)
        status = error_set(
            &error, STATUS_DAMAGED,
            "%s is damaged or cut short; %" PRId64 " session%s came through whole, and %" PRId64
            " in part%s",
            path, tally.whole, plural(tally.whole), tally.partial,
            from.list_damaged ? "; its list of sessions is damaged, so it may have had more" : "");
    if (status)
        note_failure(importer, &error);
}

/* A database may have lost the first bytes by which it is known. A pipe can be read only once. */
static void import_any_file(struct importer *importer, const char *path) {
    struct error error;
    struct salvage from = {0};
    struct stat about;
    bool known = file_is_database(path);
    bool possible = !stat(path, &about) && S_ISREG(about.st_mode) && !recording_file_is_log(path);
    if ((known || (possible && about.st_size)) && !salvage_open(path, &from, &error))
        import_sessions(importer, path, from);
    else if (known)
        note_failure(importer, &error);
    else
        import_file(importer, path);
}

/* `troupe import *` may name these, and closing one would drop SQLite's locks on it. */
static bool is_part_of(const char *path, const char *database) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    char *real = realpath(database, NULL);
    struct bytes name = {0};
    bool is = false;
    for (size_t i = 0; real && i < COUNT_OF(suffixes); i++) {
        name.size = 0;
        bytes_printf(&name, "%s%s", real, suffixes[i]);
        is |= file_is_same(path, bytes_text(&name));
    }
    bytes_release(&name);
    free(real);
    return is;
}

static bool import_if_log(void *context, const char *path) {
    struct importer *importer = context;
    bool is_log = !is_part_of(path, importer->database) && recording_file_is_log(path);
    if (is_log && !importer->stopped)
        import_file(importer, path);
    return is_log;
}

static bool is_folder(const char *path) {
    struct stat about;
    return !stat(path, &about) && S_ISDIR(about.st_mode);
}

static void import_folder(struct importer *importer, const char *path) {
    struct error error;
    if (recording_visit_folder(path, import_if_log, importer, &error))
        note_failure(importer, &error);
}

static enum status run(struct cli *cli, struct error *error) {
    (void)error; /* each is reported as it happens */
    static const char *const columns[] = {"file", "original", "session", "result"};
    struct importer importer = {.database = cli_text(cli, "--db")};
    rows_begin(&importer.rows, cli->out, rows_format_asked(cli));
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        rows_column(&importer.rows, columns[i]);
    for (int i = 0; i < cli->operand_count && !importer.stopped; i++) {
        const char *path = cli->operands[i];
        if (is_part_of(path, importer.database))
            terminal_report("%s belongs to the database itself, so it is passed over", path);
        else if (is_folder(path))
            import_folder(&importer, path);
        else
            import_any_file(&importer, path);
    }
    rows_end(&importer.rows);
    cli->out->keep = importer.store != NULL;
    store_close(importer.store);
    return importer.worst;
}

const struct cli_command cli_import_command = {
    .name = "import",
    .summary = "add logs or other databases to the database",
    .usage = "FILE|FOLDER... [OPTIONS]",
    .description =
        "Adds each log, and each session of each database, with the same rows as running it gave. "
        "A folder stands for the logs in it. "
        "A session that is already there is not added again, but a longer copy completes an "
        "interrupted one. So a running session can be copied. Of a damaged log or database, all "
        "that can be read is kept. A bad file does not "
        "stop the rest; the exit status is the highest of any.",
    .examples = {"troupe import bug.trp", "troupe import shards/*.trp laptop.db --db all.db"},
    .options = {CLI_OPTION_DB, CLI_OPTION_JSON, CLI_OPTION_CSV, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
