/* Respelling the names among a command's options, before the command sees them. */
#include "apps/cli/frame.h"
#include "apps/text/spelling.h"

#include <string.h>

/* What the help calls the values that are names. */
static const struct name_form {
    const char *value;
    const char *separators; /* between the names of a list */
} name_forms[] = {
    {"NAME", ""}, {"NAME...", ""}, {"SOUND", ""}, {"NAMES", ","}, {"DOORS", ","},
};

static const char variable_field[] = "vars.";

struct respelling {
    struct cli *cli;
    struct speller speller;
};

static const struct name_form *form_of(const struct cli_option *option) {
    for (size_t i = 0; i < COUNT_OF(name_forms); i++)
        if (text_equal(option->value, name_forms[i].value))
            return &name_forms[i];
    return NULL;
}

static const char *spell_value(struct speller *speller, const struct cli_option *option,
                               const char *value) {
    bool variable = text_equal(option->name, "--field") &&
                    strncmp(value, variable_field, strlen(variable_field)) == 0;
    VEC(char) spelt = {0};
    for (size_t i = 0; variable && variable_field[i]; i++)
        VEC_PUSH(speller->pool, &spelt, *value++);
    for (char *name = pool_copy_text(speller->pool, value), after = ','; after;) {
        size_t size = strcspn(name, form_of(option)->separators);
        after = name[size];
        name[size] = '\0';
        for (const char *letter = speller_spell(speller, name); *letter; letter++)
            VEC_PUSH(speller->pool, &spelt, *letter);
        VEC_PUSH(speller->pool, &spelt, after);
        name += size + 1;
    }
    return spelt.items;
}

static void spell_options(void *context) {
    struct respelling *respelling = context;
    struct speller *speller = &respelling->speller;
    struct cli *cli = respelling->cli;
    const struct cli_option *options = cli->command->options;
    for (int row = 0; row < CLI_MOST_OPTIONS && options[row].name; row++) {
        if (!cli->values[row] || !form_of(&options[row]))
            continue;
        cli->values[row] = spell_value(speller, &options[row], cli->values[row]);
        for (size_t i = 0; strstr(options[row].value, "...") && i < cli->repeated_count; i++)
            cli->repeated[i] = spell_value(speller, &options[row], cli->repeated[i]);
    }
}

enum status cli_spell_names(struct cli *cli, struct error *error) {
    struct respelling respelling = {
        cli,
        {.pool = &cli->pool,
         .database = cli_text(cli, "--db"),
         .recording_name = cli->operand_count ? cli->operands[0] : NULL}};
    enum status status = pool_run(&cli->pool, spell_options, &respelling, error);
    speller_release(&respelling.speller);
    return status;
}
