#include "formats.h"

#include <strings.h>

#include "util.h"

static const struct {
    const char *name, *extensions[2];
} formats[] = {
    [RAWDEV_FORMAT_TIFF] = {"TIFF", {"tif", "tiff"}},
    [RAWDEV_FORMAT_JPEG] = {"JPEG", {"jpg", "jpeg"}},
    [RAWDEV_FORMAT_PNG] = {"PNG", {"png", "png"}},
};

bool format_by_extension(const char *extension, rawdev_format *format) {
    for (int i = 0; i < COUNT(formats); i++) {
        if (strcasecmp(extension, formats[i].extensions[0]) == 0 ||
            strcasecmp(extension, formats[i].extensions[1]) == 0) {
            *format = (rawdev_format)i;
            return true;
        }
    }
    return false;
}

const char *format_extension(rawdev_format format) {
    return formats[format].extensions[0];
}

const char *format_name(rawdev_format format) {
    return formats[format].name;
}

bool is_raw_extension(const char *extension) {
    /* Formats that LibRaw may lack are here too, so that such a file is reported and not passed over in silence. */
    static const char *const raws[] = {"3fr", "ari", "arq", "arw", "bay", "bmq", "cap", "cine", "cr2", "cr3",
                                       "crw", "cs1", "dc2", "dcr", "dcs", "dng", "drf", "eip",  "erf", "fff",
                                       "gpr", "ia",  "iiq", "k25", "kc2", "kdc", "mdc", "mef",  "mos", "mrw",
                                       "nef", "nrw", "orf", "ori", "pef", "ptx", "pxn", "qtk",  "raf", "raw",
                                       "rdc", "rw2", "rwl", "rwz", "sr2", "srf", "srw", "sti",  "x3f"};
    for (int i = 0; i < COUNT(raws); i++)
        if (strcasecmp(extension, raws[i]) == 0)
            return true;
    return false;
}
