/* Develops a raw file to a 16-bit TIFF.  cc convert.c $(pkg-config --cflags --libs rawdev) */
#include <rawdev.h>
#include <stdio.h>

int main(int argc, char **argv) {
    rawdev_context *context = NULL;
    rawdev_renderer *renderer = NULL;
    rawdev_image *image = NULL;
    rawdev_recipe *recipe = NULL;
    const char *error = NULL;
    if (argc != 3 && argc != 4)
        error = "usage: rawdev-convert RAW OUT.tif [RECIPE]";
    else if (rawdev_context_new(NULL, &context) || rawdev_renderer_new(context, &renderer) ||
             rawdev_image_new(&image) || rawdev_recipe_new(&recipe))
        error = "out of memory";
    else if (argc == 4 && rawdev_recipe_load_file(recipe, argv[3]))
        error = rawdev_recipe_error(recipe);
    else if (rawdev_image_open_file(image, argv[1]) || rawdev_image_decode(image))
        error = rawdev_image_error(image);
    else if (rawdev_export_file(renderer, image, recipe, NULL, NULL, argv[2]))
        error = rawdev_renderer_error(renderer);
    if (error)
        fprintf(stderr, "%s\n", error);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
    rawdev_renderer_free(renderer);
    rawdev_context_free(context);
    return error != NULL;
}
