/* Has another program develop the DNG. */
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

#include "truth.h"

static bool run(char *command, char *input, char *output) {
    char shell[] = "sh", flag[] = "-c", *arguments[] = {shell, flag, command, shell, input, output, NULL};
    pid_t child = 0;
    int status = 0;
    return (posix_spawnp(&child, shell, NULL, NULL, arguments, environ) == 0 && waitpid(child, &status, 0) == child &&
            status == 0) ||
           complain(command, "the command failed");
}

static bool read_rows(TIFF *tiff, const struct dng *dng, const struct truth *truth, struct developed *developed) {
    uint32_t width = 0, height = 0;
    uint16_t bits = 0, channels = 0;
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width) || !TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height) ||
        !TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits) || !TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels))
        return false;
    if (bits != 16 || channels != 3 || width < (uint32_t)truth->width || width > (uint32_t)dng->width ||
        height < (uint32_t)truth->height || height > (uint32_t)dng->height ||
        TIFFScanlineSize(tiff) != (tmsize_t)width * 6)
        return false;
    const size_t length = (size_t)width * 3;
    *developed = (struct developed){(int)width, (int)height, calloc(length * height, sizeof(float))};
    uint16_t *row = calloc(length, sizeof *row);
    bool ok = row && developed->rgb;
    for (uint32_t y = 0; ok && y < height; y++) {
        ok = TIFFReadScanline(tiff, row, y, 0) == 1;
        for (size_t i = 0; i < length; i++) {
            const float value = (float)row[i] / UINT16_MAX;
            developed->rgb[y * length + i] = value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
        }
    }
    free(row);
    return ok;
}

bool develop_with_command(char *command, const struct truth *truth, struct developed *developed) {
    char folder[] = "/tmp/rawdev-score-XXXXXX", input[64], output[64];
    if (!mkdtemp(folder))
        return complain(folder, "cannot make the folder");
    (void)snprintf(input, sizeof input, "%s/in.dng", folder);
    (void)snprintf(output, sizeof output, "%s/out.tif", folder);
    const struct dng dng = truth_dng(truth);
    bool ok = (dng_write(&dng, input) || complain(input, "cannot write the DNG")) && run(command, input, output);
    TIFFSetWarningHandler(NULL);
    TIFF *tiff = ok ? TIFFOpen(output, "r") : NULL;
    ok = ok && ((tiff && read_rows(tiff, &dng, truth, developed)) ||
                complain(command, "expected a 16-bit RGB TIFF of the DNG's size"));
    if (tiff)
        TIFFClose(tiff);
    unlink(input);
    unlink(output);
    rmdir(folder);
    return ok;
}
