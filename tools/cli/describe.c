#include "describe.h"

#include "util.h"

const char *param_type_name(rawdev_param_type type) {
    static const char *const names[] = {"bool", "int", "number", "choice", "list", "curve", "file", "text"};
    return (int)type < COUNT(names) ? names[type] : "unknown";
}

static void put_values(FILE *out, const rawdev_param_info *param) {
    const rawdev_param_type type = param->type;
    for (int i = 0; param->choices && param->choices[i]; i++)
        fprintf(out, "%s%s", param->choices[i], param->choices[i + 1] || type == RAWDEV_PARAM_FILE ? " | " : "");
    if (type == RAWDEV_PARAM_LIST || type == RAWDEV_PARAM_CURVE) {
        if (param->min_count < param->max_count)
            fprintf(out, "%d to ", param->min_count);
        fprintf(out, "%d %s, each ", param->max_count, type == RAWDEV_PARAM_LIST ? "numbers" : "x:y points");
    }
    if (type == RAWDEV_PARAM_BOOL)
        fputs("true | false", out);
    else if (type == RAWDEV_PARAM_FILE || type == RAWDEV_PARAM_TEXT)
        fputs(type == RAWDEV_PARAM_FILE ? "a file" : "text", out);
    else if (type != RAWDEV_PARAM_CHOICE)
        fprintf(out, "%.12g to %.12g%s%s", param->min, param->max, *param->unit ? " " : "", param->unit);
}

char *param_values(const rawdev_param_info *param) {
    char *text = NULL;
    size_t length;
    FILE *out = checked(open_memstream(&text, &length));
    fputs(param->optional ? "auto | " : "", out);
    put_values(out, param);
    fclose(out);
    return checked(text);
}
