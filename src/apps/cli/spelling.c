/* Respelling the names in a command's options. */
#include "apps/cli/spelling.h"

#include "apps/cli/recording.h"
#include "base/normal.h"
#include "base/text.h"
#include "platform/file.h"
#include "runtime/replay/misread.h"

#include <string.h>

/* What the help calls the values that are names. */
static const struct name_form {
    const char *value;
    bool listed; /* with commas between */
} name_forms[] = {
    {"NAME", false}, {"NAME...", false}, {"SOUND", false}, {"NAMES", true}, {"DOORS", true},
};

static const char variable_field[] = "vars.";

struct speller {
    struct cli *cli;
    struct pool pool;
    struct recording old; /* with no reader unless it may have names that are not composed */
    bool looked;
};

static const struct name_form *form_of(const struct cli_option *option) {
    for (size_t i = 0; i < COUNT_OF(name_forms); i++)
        if (text_equal(option->value, name_forms[i].value))
            return &name_forms[i];
    return NULL;
}

/* Whatever goes wrong here, the command meets again and reports. A pipe can be read only once. */
static struct log_reader *old_recording(struct speller *speller) {
    const char *operand = speller->cli->operand_count ? speller->cli->operands[0] : NULL;
    struct error ignored;
    if (!speller->looked && operand &&
        (recording_is_session(operand) ||
         (!file_check_plain(operand, &ignored) && recording_file_is_log(operand))))
        (void)recording_open(speller->cli, operand, &speller->old, &ignored);
    speller->looked = true;
    struct log_reader *reader = speller->old.reader;
    return reader && log_reader_preamble(reader)->header.sequencer <= MISREADING_SEQUENCER ? reader
                                                                                           : NULL;
}

struct search {
    struct pool *pool;
    const char *given, *composed;
    const char *found; /* the given spelling if it is there, or else the first equal one */
};

static void consider(struct search *search, const char *name) {
    struct normal_room room;
    if (text_equal(name, search->given))
        search->found = search->given;
    else if (!search->found && text_equal(normal_name(name, &room), search->composed))
        search->found = pool_copy_text(search->pool, name);
}

/* Entities and variables are in changes, and sounds in operations. */
static void search_records(struct search *search, struct log_reader *reader) {
    struct arena scratch = {.pool = search->pool};
    struct log_batch batch;
    struct error ignored;
    bool more = !log_reader_rewind(reader, &ignored);
    while (more && search->found != search->given && !log_reader_next(reader, &batch, &ignored)) {
        more = !batch.end;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            union record_value value;
            arena_reset(&scratch);
            if ((record->kind != RECORD_CHANGE && record->kind != RECORD_OP) ||
                record_get(record, &scratch, &value, &ignored))
                continue;
            consider(search, record->kind == RECORD_OP ? value.op.sound : value.change.entity);
            consider(search, record->kind == RECORD_OP ? NULL : value.change.name);
        }
    }
    arena_release(&scratch);
}

static bool is_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

static const char *spell_name(struct speller *speller, const char *name) {
    struct normal_room room;
    struct search search = {&speller->pool, name, normal_name(name, &room), NULL};
    struct log_reader *reader = is_ascii(name) ? NULL : old_recording(speller);
    if (reader)
        search_records(&search, reader);
    return search.found ? search.found : pool_copy_text(&speller->pool, search.composed);
}

static const char *spell_value(struct speller *speller, const struct cli_option *option,
                               const char *value) {
    if (is_ascii(value))
        return value;
    const char *separators = form_of(option)->listed ? "," : "";
    bool variable = text_equal(option->name, "--field") &&
                    strncmp(value, variable_field, strlen(variable_field)) == 0;
    VEC(char) spelt = {0};
    for (size_t i = 0; variable && variable_field[i]; i++)
        VEC_PUSH(&speller->pool, &spelt, *value++);
    for (char *name = pool_copy_text(&speller->pool, value), after = ','; after;) {
        size_t size = strcspn(name, separators);
        after = name[size];
        name[size] = '\0';
        for (const char *letter = spell_name(speller, name); *letter; letter++)
            VEC_PUSH(&speller->pool, &spelt, *letter);
        VEC_PUSH(&speller->pool, &spelt, after);
        name += size + 1;
    }
    return spelt.items;
}

static void spell_options(void *context) {
    struct speller *speller = context;
    struct cli *cli = speller->cli;
    const struct cli_option *options = cli->command->options;
    for (int row = 0; row < CLI_MOST_OPTIONS && options[row].name; row++) {
        if (!cli->values[row] || !form_of(&options[row]))
            continue;
        cli->values[row] = spell_value(speller, &options[row], cli->values[row]);
        for (size_t i = 0; strstr(options[row].value, "...") && i < cli->repeated_count; i++)
            cli->repeated[i] = spell_value(speller, &options[row], cli->repeated[i]);
    }
}

enum status spelling_run(struct cli *cli, struct error *error) {
    struct speller speller = {.cli = cli};
    struct error ignored;
    enum status status = pool_run(&speller.pool, spell_options, &speller, error);
    (void)recording_close(&speller.old, STATUS_OK, &ignored);
    if (!status)
        status = cli->command->run(cli, error);
    pool_release(&speller.pool);
    return status;
}
