/* What may come next on a command line, made from the commands' descriptors. */
#include "apps/cli/frame.h"

#include <string.h>

static void offer(struct output *out, const char *typed, const char *word, const char *meaning) {
    if (word && strncmp(word, typed, strlen(typed)) == 0)
        output_printf(out, "%s\t%.*s\n", word, (int)strcspn(meaning, "\n"), meaning);
}

static void offer_commands(struct output *out, const char *typed,
                           const struct cli_command *const *commands) {
    for (; *commands; commands++)
        offer(out, typed, (*commands)->name, (*commands)->summary);
}

static void offer_options(struct output *out, const char *typed,
                          const struct cli_command *command) {
    for (int row = 0; row < CLI_MOST_OPTIONS && command->options[row].name; row++) {
        offer(out, typed, command->options[row].name, command->options[row].help);
        offer(out, typed, command->options[row].alias, command->options[row].help);
    }
    offer(out, typed, "--help", "explain the command");
}

/* `names` is what the help calls the value or the operands: "FILE", "[FOLDER|SCENARIO...]". */
static void offer_values(struct output *out, const char *typed, const char *names) {
    static const char *const files[] = {"FILE", "PATH", "SCENARIO", "LEVEL", "RECORDING"};
    const char *kind = strstr(names, "FOLDER") ? "folders" : "words";
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strstr(names, files[i]))
            kind = "files";
    output_printf(out, "%s\n", kind);
    if (!strstr(names, "RECORDING") && !strstr(names, "SESSION"))
        return;
    const char *equals = typed[0] == '-' ? strchr(typed, '=') : NULL;
    char last[80];
    (void)snprintf(last, sizeof last, "%.*slast", equals ? (int)(equals + 1 - typed) : 0, typed);
    offer(out, typed, last, "the latest session");
}

/* The name of the value that this option takes, if it is one and takes one. */
static const char *value_of(const struct cli_command *command, const char *word, size_t length) {
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
    int row = cli_option_row(command, name);
    return row < 0 ? NULL : command->options[row].value;
}

static void complete_argument(struct output *out, const struct cli_command *command, int count,
                              char **words) {
    const char *typed = words[count - 1];
    const char *value = NULL;
    bool only_operands = false;
    for (int at = 0; at < count - 1 && !only_operands; at++) {
        only_operands = text_equal(words[at], "--");
        value = value_of(command, words[at], strlen(words[at]));
    }
    bool option = !only_operands && (typed[0] == '-' || command->most_operands == 0);
    if (!value && option && strchr(typed, '='))
        value = value_of(command, typed, strcspn(typed, "="));
    if (value) {
        offer_values(out, typed, value);
    } else if (option) {
        output_text(out, "words\n");
        offer_options(out, typed, command);
    } else {
        offer_values(out, typed, command->usage);
    }
}

void help_complete(struct output *out, const struct cli_command *const *commands, int count,
                   char **words) {
    for (const struct cli_command *const *command = commands; count > 1 && *command; command++) {
        if (text_equal((*command)->name, words[0])) {
            complete_argument(out, *command, count - 1, words + 1);
            return;
        }
    }
    output_text(out, "words\n");
    const char *typed = count ? words[count - 1] : "";
    if (count <= 1 || (count == 2 && text_equal(words[0], "help")))
        offer_commands(out, typed, commands);
    if (count <= 1)
        offer(out, typed, "help", "explain a command");
    if (count <= 1 && typed[0] == '-') {
        offer(out, typed, "--help", "list the commands");
        offer(out, typed, "--man", "print the manual page");
        offer(out, typed, "--version", "print the version");
    }
}
