/* rawdev-generate TEMPLATE OUTPUT: fills in the manual's and the completions' @MARKERS@ from the option table and the
 * library's parameter tables. */
#include <stdlib.h>
#include <string.h>

#include "../describe.h"
#include "../option_table.h"
#include "../util.h"

/* Puts a backslash before each of `special`. */
static void put_escaped(FILE *out, const char *text, const char *special) {
    for (; *text; text++)
        fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void put_roff(FILE *out, const char *before, const char *text, const char *after) {
    fprintf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '\\')
            fputs("\\e", out);
        else
            fprintf(out, "%s%c", *text == '-' ? "\\" : "", *text);
    }
    fputs(after, out);
}

static void man_options(FILE *out) {
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        if (row->heading)
            fprintf(out, ".SS \"%s\"\n", row->heading);
        char *synopsis = option_synopsis(row);
        put_roff(out, ".TP\n\\fB", synopsis, "\\fR\n");
        put_roff(out, "", row->help, ".\n");
        free(synopsis);
    }
}

static void markdown_options(FILE *out) {
    fputs("| Option | Meaning |\n|---|---|\n", out);
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        if (row->heading)
            fprintf(out, "| **%s** | |\n", row->heading);
        char *synopsis = option_synopsis(row);
        fputs("| `", out);
        put_escaped(out, synopsis, "|");
        fprintf(out, "` | %s |\n", row->help);
        free(synopsis);
    }
}

static void man_modules(FILE *out) {
    rawdev_module_info module = RAWDEV_INIT(rawdev_module_info);
    for (int m = 0; rawdev_module_describe(m, &module) == RAWDEV_OK; m++) {
        fprintf(out, ".SS %s\n", module.name);
        put_roff(out, "", module.help, "\n");
        rawdev_param_info param = RAWDEV_INIT(rawdev_param_info);
        for (int p = 0; rawdev_param_describe(m, p, &param) == RAWDEV_OK; p++) {
            char *values = param_values(&param);
            fprintf(out, ".TP\n.B %s\n", param.name);
            put_roff(out, "", param.help, "\n.br\n");
            put_roff(out, "", values, "; default ");
            put_roff(out, "", *param.default_value ? param.default_value : "none", ".\n");
            free(values);
        }
    }
}

static void recipe_words(FILE *out) {
    for (int i = 0; rawdev_builtin_recipe(i); i++)
        fprintf(out, "%s%s", i ? " " : "", rawdev_builtin_recipe(i));
}

static void module_words(FILE *out) {
    rawdev_module_info module = RAWDEV_INIT(rawdev_module_info);
    for (int m = 0; rawdev_module_describe(m, &module) == RAWDEV_OK; m++) {
        fprintf(out, "%s%s", m ? " " : "", module.name);
    }
}

static void parameter_words(FILE *out, bool files_only) {
    rawdev_module_info module = RAWDEV_INIT(rawdev_module_info);
    for (int m = 0; rawdev_module_describe(m, &module) == RAWDEV_OK; m++) {
        if (!files_only && !module.required)
            fprintf(out, " %s=", module.name);
        rawdev_param_info param = RAWDEV_INIT(rawdev_param_info);
        for (int p = 0; rawdev_param_describe(m, p, &param) == RAWDEV_OK; p++)
            if (!files_only || param.type == RAWDEV_PARAM_FILE)
                fprintf(out, " %s.%s=", module.name, param.name);
    }
}

static void setting_names(FILE *out) {
    parameter_words(out, false);
}

static void file_settings(FILE *out) {
    parameter_words(out, true);
}

static void setting_values(FILE *out) {
    rawdev_module_info module = RAWDEV_INIT(rawdev_module_info);
    for (int m = 0; rawdev_module_describe(m, &module) == RAWDEV_OK; m++) {
        if (!module.required)
            fprintf(out, " %s=on %s=off", module.name, module.name);
        rawdev_param_info param = RAWDEV_INIT(rawdev_param_info);
        for (int p = 0; rawdev_param_describe(m, p, &param) == RAWDEV_OK; p++) {
            static const char *const booleans[] = {"true", "false", NULL};
            const char *const *words = param.type == RAWDEV_PARAM_BOOL ? booleans : param.choices;
            for (; words && *words; words++)
                fprintf(out, " %s.%s=%s", module.name, param.name, *words);
            if (param.optional)
                fprintf(out, " %s.%s=auto", module.name, param.name);
        }
    }
}

/* Each template has a function or a case for each of these; OFFER_WORDS is followed by its words. */
static void put_offer(FILE *out, const struct option_row *row) {
    static const char *const names[] = {"nothing", "words", "files", "recipes", "settings", "modules"};
    fputs(names[row->offer], out);
    for (const char *word = row->value; row->offer == OFFER_WORDS && *word;) {
        const int length = (int)strcspn(word, "|");
        if (*word < 'A' || *word > 'Z')
            fprintf(out, " %.*s", length, word);
        word += length + (word[length] == '|');
    }
}

static void option_words(FILE *out) {
    for (int id = 0; id < OPTION_COUNT; id++)
        fprintf(out, "%s--%s", id ? " " : "", option_table[id].name);
}

static void bash_cases(FILE *out) {
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        if (!row->value)
            continue;
        if (row->letter)
            fprintf(out, "    -%c | --%s) _rawdev_offer ", row->letter, row->name);
        else
            fprintf(out, "    --%s) _rawdev_offer ", row->name);
        put_offer(out, row);
        fputs(" ;;\n", out);
    }
}

static void zsh_option(FILE *out, const struct option_row *row, const char *spelling, char joint) {
    fprintf(out, "    \"*%s%.*s[", spelling, row->value != NULL, &joint);
    put_escaped(out, row->help, "[]:\"$`");
    fputc(']', out);
    if (row->value) {
        fprintf(out, ":%s:{_rawdev_offer ", row->value);
        put_offer(out, row);
        fputc('}', out);
    }
    fputs("\"\n", out);
}

static void zsh_options(FILE *out) {
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        char *name = formatted("--%s", row->name);
        zsh_option(out, row, name, '=');
        if (row->letter)
            zsh_option(out, row, (const char[]){'-', row->letter, '\0'}, '+');
        free(name);
    }
}

static void fish_options(FILE *out) {
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        fprintf(out, "complete -c rawdev -l %s", row->name);
        if (row->letter)
            fprintf(out, " -s %c", row->letter);
        if (row->value) {
            fputs(" -x -a '(__rawdev_offer ", out);
            put_offer(out, row);
            fputs(")'", out);
        }
        fputs(" -d '", out);
        put_escaped(out, row->help, "'\\");
        fputs("'\n", out);
    }
}

static void version(FILE *out) {
    fputs(rawdev_version(), out);
}

/* A marker for whole lines takes its own line end with it. */
static const struct marker {
    const char *name;
    void (*put)(FILE *out);
} markers[] = {
    {"@VERSION@", version},
    {"@MAN_OPTIONS@\n", man_options},
    {"@MAN_MODULES@\n", man_modules},
    {"@MARKDOWN_OPTIONS@\n", markdown_options},
    {"@BASH_CASES@\n", bash_cases},
    {"@ZSH_OPTIONS@\n", zsh_options},
    {"@FISH_OPTIONS@\n", fish_options},
    {"@OPTIONS@", option_words},
    {"@RECIPES@", recipe_words},
    {"@MODULES@", module_words},
    {"@SETTING_NAMES@", setting_names},
    {"@SETTING_VALUES@", setting_values},
    {"@FILE_SETTINGS@", file_settings},
};

static void fill_in(const char *text, FILE *out) {
    while (*text) {
        const struct marker *found = NULL;
        for (int i = 0; i < COUNT(markers); i++)
            if (strncmp(text, markers[i].name, strlen(markers[i].name)) == 0)
                found = &markers[i];
        if (found)
            found->put(out);
        else
            fputc(*text, out);
        text += found ? strlen(found->name) : 1;
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: rawdev-generate TEMPLATE OUTPUT\n", stderr);
        return EXIT_USAGE;
    }
    FILE *template = fopen(argv[1], "rb");
    char *text = NULL;
    size_t length;
    FILE *out = template && read_all(template, 1 << 20, &text, &length) == 0 ? fopen(argv[2], "wb") : NULL;
    if (out && text)
        fill_in(text, out);
    const bool written = out && fclose(out) == 0;
    if (!written)
        perror("rawdev-generate");
    if (template)
        fclose(template);
    free(text);
    return written ? EXIT_DONE : EXIT_SOME_FAILED;
}
