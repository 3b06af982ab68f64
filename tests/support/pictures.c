#include "support/pictures.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <lcms2.h>
#include <png.h>
#include <tiffio.h>

#include "base/file.h"

const struct export_case export_cases[EXPORT_CASES] = {
    {"plain.tif", RAWDEV_FORMAT_TIFF, RAWDEV_COMPRESSION_NONE},
    {"deflate.tif", RAWDEV_FORMAT_TIFF, RAWDEV_COMPRESSION_DEFLATE},
    {"lzw.tif", RAWDEV_FORMAT_TIFF, RAWDEV_COMPRESSION_LZW},
    {"picture.jpg", RAWDEV_FORMAT_JPEG, RAWDEV_COMPRESSION_NONE},
    {"picture.png", RAWDEV_FORMAT_PNG, RAWDEV_COMPRESSION_NONE},
};

/* Exposure and aperture have passed through float, as LibRaw's have. */
static const struct rd_metadata metadata = {.make = "A&B <\"Optics\">",
                                            .model = "]]></tiff:Model>",
                                            .lens = "18-55 %s",
                                            .artist = "Zoë 写真",
                                            .copyright = "© it's mine",
                                            .date = "2024:06:30 17:05:09",
                                            .exposure_time = 1.0F / 250,
                                            .aperture = 2.8F,
                                            .focal_length = 35,
                                            .iso = 200,
                                            .has_gps = true,
                                            .latitude = -33.8568,
                                            .longitude = -70.99999999999,
                                            .altitude = -12.5};

static void attach_profile(struct rd_picture *picture) {
    static uint8_t bytes[2048];
    static cmsUInt32Number length;
    if (!length) {
        cmsHPROFILE profile = cmsCreate_sRGBProfile();
        assert_true(cmsSaveProfileToMem(profile, NULL, &length) && length <= sizeof bytes);
        assert_true(cmsSaveProfileToMem(profile, bytes, &length));
        cmsCloseProfile(profile);
    }
    picture->icc = bytes;
    picture->icc_length = length;
}

struct test_picture noise_picture(struct export_case how, int width, int height, int channels, rawdev_depth depth) {
    struct test_picture test = {
        .picture = {width, height, channels, depth, NULL, 0, &metadata, "[exposure]\nev = 0.5\n"},
        .options = {.size = sizeof test.options, .format = how.format, .compression = how.compression, .overwrite = 1}};
    if (channels == 3)
        attach_profile(&test.picture);
    test.row_bytes = (size_t)width * channels * (depth == RAWDEV_DEPTH_8 ? 1 : depth == RAWDEV_DEPTH_FLOAT ? 4 : 2);
    test.length = test.row_bytes * (size_t)height;
    test.pixels = allocate(test.length, 1);
    uint64_t seed = test.length;
    for (size_t i = 0; i < test.length; i++)
        test.pixels[i] = (uint8_t)(random_bits(&seed) >> 40);
    return test;
}

rawdev_status send_picture(struct test_picture *test, struct rd_destination destination, int band) {
    struct rd_writer *writer;
    rawdev_status status = rd_writer_open(&test->picture, &test->options, &destination, &writer, &test->error);
    for (int y = 0; y < test->picture.height && status == RAWDEV_OK; y += band)
        status = rd_writer_rows(writer, test->pixels + y * test->row_bytes, rd_min(band, test->picture.height - y));
    if (status == RAWDEV_OK)
        status = rd_writer_finish(writer);
    rd_writer_free(writer);
    return status;
}

rawdev_status save_picture(struct test_picture *test, const char *path) {
    return send_picture(test, (struct rd_destination){.path = path}, test->picture.height);
}

int collect_bytes(void *user, const void *bytes, size_t length) {
    rd_text_append(user, bytes, length);
    return 0;
}

struct rd_text file_content(const char *path) {
    struct rd_text content = {0};
    struct rd_error error;
    assert_int_equal(rd_read_file(path, "file", 256, &content, &error), RAWDEV_OK);
    return content;
}

static void *next_row(struct decoded_picture *decoded) {
    const size_t length = (size_t)decoded->width * decoded->channels * decoded->bits / 8;
    rd_text_append(&decoded->pixels, NULL, length);
    return decoded->pixels.bytes + decoded->pixels.length - length;
}

static struct decoded_picture decode_tiff(const char *path) {
    TIFF *tiff = TIFFOpen(path, "r");
    assert_non_null(tiff);
    uint32_t width = 0, height = 0, icc_length = 0;
    uint16_t channels = 0, bits = 0, format = 0;
    const void *icc;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    struct decoded_picture decoded = {(int)width, (int)height, channels, bits,
                                      .is_float = format == SAMPLEFORMAT_IEEEFP};
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &icc_length, &icc))
        rd_text_append(&decoded.icc, icc, icc_length);
    for (uint32_t y = 0; y < height; y++)
        assert_int_equal(TIFFReadScanline(tiff, next_row(&decoded), y, 0), 1);
    TIFFClose(tiff);
    return decoded;
}

static struct decoded_picture decode_jpeg(FILE *file) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&codec);
    jpeg_stdio_src(&codec, file);
    jpeg_save_markers(&codec, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(&codec, TRUE);
    struct decoded_picture decoded = {(int)codec.image_width, (int)codec.image_height, codec.num_components, 8,
                                      .full_chroma = codec.max_h_samp_factor * codec.max_v_samp_factor == 1};
    JOCTET *icc;
    unsigned icc_length;
    if (jpeg_read_icc_profile(&codec, &icc, &icc_length))
        rd_text_append(&decoded.icc, icc, icc_length);
    free(icc);
    jpeg_start_decompress(&codec);
    for (int y = 0; y < decoded.height; y++)
        jpeg_read_scanlines(&codec, &(JSAMPROW){next_row(&decoded)}, 1);
    jpeg_finish_decompress(&codec);
    assert_int_equal(errors.num_warnings, 0);
    jpeg_destroy_decompress(&codec);
    return decoded;
}

static void fail_png(png_structp codec, const char *message) {
    (void)codec;
    fail_msg("libpng: %s", message);
}

static struct decoded_picture decode_png(FILE *file) {
    png_structp codec = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, fail_png, fail_png);
    png_infop info = png_create_info_struct(codec);
    png_init_io(codec, file);
    png_read_info(codec, info);
    struct decoded_picture decoded = {(int)png_get_image_width(codec, info), (int)png_get_image_height(codec, info),
                                      png_get_channels(codec, info), .bits = png_get_bit_depth(codec, info)};
    png_bytep icc;
    png_uint_32 icc_length;
    if (png_get_iCCP(codec, info, &(png_charp){0}, &(int){0}, &icc, &icc_length))
        rd_text_append(&decoded.icc, icc, icc_length);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(codec);
    for (int y = 0; y < decoded.height; y++)
        png_read_row(codec, next_row(&decoded), NULL);
    png_read_end(codec, NULL);
    png_destroy_read_struct(&codec, &info, NULL);
    return decoded;
}

struct decoded_picture decode_picture(const char *path, rawdev_format format) {
    if (format == RAWDEV_FORMAT_TIFF)
        return decode_tiff(path);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const struct decoded_picture decoded = format == RAWDEV_FORMAT_JPEG ? decode_jpeg(file) : decode_png(file);
    fclose(file);
    return decoded;
}

void decoded_picture_free(struct decoded_picture *decoded) {
    rd_text_free(&decoded->pixels);
    rd_text_free(&decoded->icc);
}
