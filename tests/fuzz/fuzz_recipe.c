#include <string.h>

#include "rawdev.h"
#include "seeds.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (memchr(bytes, '/', length)) /* a recipe reads the files that it names: keep it in the working folder */
        return -1;
    rawdev_recipe *recipe;
    if (rawdev_recipe_new(&recipe) == RAWDEV_OK)
        rawdev_recipe_load_text(recipe, (const char *)bytes, length, NULL);
    rawdev_recipe_free(recipe);
    return 0;
}

void make_seeds(void) {
    static const char utf16[] = "\xff\xfe[\0e\0x\0p\0o\0s\0u\0r\0e\0]\0\n\0e\0v\0=\0\x31\0\n";
    add_text_seed("version = 1\nbase = linear\n[exposure]\nev = 0,7 ; comment\n[sharpen]\nenabled = false\n");
    add_text_seed("\xef\xbb\xbf[tonecurve]\r\npoints = \"0:0 0.25:0.22 1:1\"\r\n[whitebalance]\r\ngains = 2 1 1.5\r\n");
    add_text_seed("[colorout]\nprofile = 'adobergb'\n[rawprepare]\nblack = auto\ncrop = sensor\n");
    add_seed(utf16, sizeof utf16);
}
