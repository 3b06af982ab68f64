/* Writes the test scene as a DNG. */
#include <stdio.h>
#include <stdlib.h>

#include "support/scene.h"

int main(int argc, char **argv) {
    char *rest = NULL;
    const long width = argc > 2 ? strtol(argv[2], &rest, 10) : 1800;
    const long height = !rest ? 1200 : *rest == 'x' ? strtol(rest + 1, NULL, 10) : 0;
    if (argc < 2 || argc > 4 || width < 22 || height < 22 || width > 65535 || height > 65535) {
        fprintf(stderr, "usage: rawdev-scene OUT.dng [WIDTHxHEIGHT [xtrans]]\n");
        return 2;
    }
    struct dng dng;
    scene_dng(&dng, (int)width, (int)height);
    if (argc > 3)
        dng.pattern = DNG_XTRANS;
    if (dng_write(&dng, argv[1]))
        return 0;
    perror(argv[1]);
    return 1;
}
