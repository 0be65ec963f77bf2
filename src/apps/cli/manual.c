/* The manual page, in roff, made from the commands' descriptors. */
#include "apps/cli/frame.h"

#include <string.h>

/* Plain text, such that roff takes none of it for a request, and a command can be copied from the
 * page: left alone, - ' ` ^ and ~ come out as typographers' marks. */
static void escape(struct output *out, const char *text) {
    static const char marks[] = "\\-'`^~\"";
    static const char *const spellings[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                            "\\(ha", "\\(ti", "\\(dq"};
    const char *line = text;
    while (*text) {
        uint32_t code_point = 0;
        size_t size = text_character(text, strlen(text), &code_point);
        const char *mark = strchr(marks, *text);
        if (text == line && *text == '.')
            output_text(out, "\\&");
        if (*text == '\n') {
            output_text(out, text == line ? ".sp\n" : "\n.br\n");
            line = text + 1;
        } else if (mark) {
            output_text(out, spellings[mark - marks]);
        } else if (size > 1) {
            output_printf(out, "\\[u%04X]", (unsigned)code_point);
        } else {
            output_write(out, text, 1);
        }
        text += size ? size : 1;
    }
}

static void put(struct output *out, const char *before, const char *text, const char *after) {
    output_text(out, before);
    escape(out, text);
    output_text(out, after);
}

static void print_option(struct output *out, const struct cli_option *option) {
    put(out, ".TP\n\\fB", option->name, "\\fR");
    if (option->alias)
        put(out, ", \\fB", option->alias, "\\fR");
    if (option->value)
        put(out, " \\fI", option->value, "\\fR");
    put(out, "\n", option->help, "");
    if (option->fallback)
        put(out, " (default: ", option->fallback, ")");
    output_text(out, "\n");
}

static void print_command(struct output *out, const struct cli_command *command) {
    put(out, ".SS troupe ", command->name, "\n");
    put(out, "\\fBtroupe ", command->name, "\\fR");
    put(out, " ", command->usage, "\n");
    put(out, ".PP\n", command->description, "\n");
    for (int row = 0; row < CLI_MOST_OPTIONS && command->options[row].name; row++)
        print_option(out, &command->options[row]);
    if (!command->examples[0])
        return;
    output_text(out, ".PP\nFor example:\n.RS 4\n.EX\n");
    for (int i = 0; i < CLI_MOST_EXAMPLES && command->examples[i]; i++)
        put(out, "", command->examples[i], "\n");
    output_text(out, ".EE\n.RE\n");
}

void help_manual(struct output *out, const struct cli_command *const *commands) {
    output_text(out, ".TH TROUPE 1 \"\" \"troupe " PACKAGE_VERSION "\" \"User Commands\"\n"
                     ".nr HY 0\n.nh\n.ad l\n"
                     ".SH NAME\n"
                     "troupe \\- a deterministic simulation server for games\n"
                     ".SH SYNOPSIS\n"
                     "\\fBtroupe\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n.br\n"
                     "\\fBtroupe help\\fR [\\fICOMMAND\\fR]\n.br\n"
                     "\\fBtroupe \\-\\-version\\fR\n"
                     ".SH DESCRIPTION\n"
                     "\\fBtroupe\\fR runs, records, replays and explains sessions of a game.\n"
                     ".PP\n"
                     "A \\fISCENARIO\\fR is a YAML or JSON file that describes the game.\n"
                     "A \\fIRECORDING\\fR is the number of a session in the database,\n"
                     "\\fBlast\\fR, or a log file.\n"
                     "Results go to standard output; progress and errors go to standard error.\n"
                     "Options follow the command, and every command takes \\fB\\-\\-help\\fR.\n");
    for (const struct cli_command *const *command = commands; *command; command++) {
        put(out, ".TP 11\n.B ", (*command)->name, "\n");
        put(out, "", (*command)->summary, "\n.PD 0\n");
    }
    output_text(out, ".PD\n.SH COMMANDS\n");
    for (; *commands; commands++)
        print_command(out, *commands);
    output_text(out, ".SH EXIT STATUS\n");
    for (int status = 0; help_statuses[status]; status++) {
        output_printf(out, ".TP\n.B %d\n", status);
        put(out, "", help_statuses[status], "\n");
    }
    output_text(out, ".SH ENVIRONMENT\n"
                     ".TP\n.B XDG_CACHE_HOME\n"
                     "Baked levels are cached under this folder, or else under\n"
                     "\\fI\\(ti/.cache\\fR.\n"
                     ".SH SEE ALSO\n"
                     "The full manual, the examples and the schemas are in \\fIshare/troupe\\fR\n"
                     "under the prefix where \\fBtroupe\\fR is installed.\n"
                     "Begin with \\fIdocs/tutorial.md\\fR.\n");
}
