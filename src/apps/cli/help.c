/* The help pages, made from the commands' descriptors. */
#include "apps/cli/frame.h"

#include <string.h>

enum { PAGE_COLUMNS = 80, COMMAND_COLUMNS = 13, OPTION_COLUMNS = 22 };

const char *const help_statuses[] = {
    "fine",
    "a check or the session failed, or a replay diverged",
    "wrong usage or bad input",
    "a recording is truncated or damaged",
    "a file was made by a newer release",
    "I/O error",
    "a recording is outdated: behaviour has since changed on purpose",
    NULL,
};

/* The cursor stands at `indent`, where every further line starts too. */
static void wrap(struct output *out, const char *text, int indent) {
    int column = indent;
    while (*text) {
        int gap = (int)strspn(text, " ");
        int word = (int)strcspn(text + gap, " \n");
        if (*text == '\n' || (column > indent && column + gap + word > PAGE_COLUMNS)) {
            text += *text == '\n' ? 1 : gap;
            if (*text)
                output_printf(out, "\n%*s", indent, "");
            column = indent;
        } else {
            output_printf(out, "%.*s", gap + word, text);
            column += gap + word;
            text += gap + word;
        }
    }
    output_text(out, "\n");
}

static void print_entry(struct output *out, const char *term, int columns, const char *meaning) {
    if ((int)strlen(term) + 4 > columns)
        output_printf(out, "  %s\n%*s", term, columns, "");
    else
        output_printf(out, "  %-*s", columns - 2, term);
    wrap(out, meaning, columns);
}

static void print_option(struct output *out, const struct cli_option *option) {
    struct bytes term = {0};
    struct bytes meaning = {0};
    bytes_append_text(&term, option->name);
    if (option->alias)
        bytes_printf(&term, ", %s", option->alias);
    if (option->value)
        bytes_printf(&term, " %s", option->value);
    bytes_append_text(&meaning, option->help);
    if (option->fallback)
        bytes_printf(&meaning, " (default: %s)", option->fallback);
    print_entry(out, bytes_text(&term), OPTION_COLUMNS, bytes_text(&meaning));
    bytes_release(&term);
    bytes_release(&meaning);
}

void help_overview(struct output *out, const struct cli_command *const *commands) {
    output_text(out, "Usage: troupe COMMAND [ARGUMENTS]\n\n"
                     "A deterministic simulation server for games: it runs, records, replays and\n"
                     "explains sessions.\n\nCommands:\n");
    for (; *commands; commands++)
        print_entry(out, (*commands)->name, COMMAND_COLUMNS, (*commands)->summary);
    print_entry(out, "help", COMMAND_COLUMNS, "explain a command: troupe help COMMAND");
    print_entry(out, "--version", COMMAND_COLUMNS, "print the version");
    print_entry(out, "--man", COMMAND_COLUMNS, "print the manual page: troupe --man | man -l -");
    output_text(out, "\nExit status:\n");
    for (int status = 0; help_statuses[status]; status++)
        output_printf(out, "  %d  %s\n", status, help_statuses[status]);
}

void help_command(struct output *out, const struct cli_command *command) {
    output_printf(out, "Usage: troupe %s %s\n\n", command->name, command->usage);
    wrap(out, command->description, 0);
    output_text(out, "\nOptions:\n");
    for (int row = 0; row < CLI_MOST_OPTIONS && command->options[row].name; row++)
        print_option(out, &command->options[row]);
    print_entry(out, "-h, --help", OPTION_COLUMNS, "print this help");
    for (int i = 0; i < CLI_MOST_EXAMPLES && command->examples[i]; i++)
        output_printf(out, "%s  %s\n", i ? "" : "\nExamples:\n", command->examples[i]);
}
