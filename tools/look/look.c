/* Prints how far the `standard` and `camera` recipes are from each raw file's embedded JPEG, or makes such a file. */
#include <stdio.h>
#include <string.h>

#include "support/camera_shot.h"
#include "support/jpeg_distance.h"

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--generate") == 0) {
        write_shot(&(struct shot){.style = {.saturation = 0.2}}, argv[2]);
        return 0;
    }
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: rawdev-look RAW...\n       rawdev-look --generate OUT.dng\n", stderr);
        return 2;
    }
    double sums[2] = {0};
    int count = 0;
    printf("%8s %8s  mean CIEDE2000 to the embedded JPEG\n", "standard", "camera");
    for (int i = 1; i < argc; i++) {
        rawdev_image *image = open_file(argv[i]);
        const double standard = distance_to_jpeg(image, NULL),
                     camera = distance_to_jpeg(image, SETTINGS("base=camera"));
        if (camera < 0) {
            printf("%8s %8s  %s\n", "-", "-", argv[i]);
        } else {
            printf("%8.2f %8.2f  %s\n", standard, camera, argv[i]);
            sums[0] += standard;
            sums[1] += camera;
            count++;
        }
        rawdev_image_free(image);
    }
    if (count)
        printf("%8.2f %8.2f  mean\n", sums[0] / count, sums[1] / count);
    return count ? 0 : 1;
}
