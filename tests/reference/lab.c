#include "reference/lab.h"

#include <math.h>
#include <string.h>

const double reference_d50[3] = {0.9642, 1, 0.8249};

static const double srgb_to_xyz[3][3] = {{0.4360412516, 0.3851129108, 0.1430458376},
                                         {0.2224845402, 0.7169050786, 0.0606103812},
                                         {0.0139201875, 0.0970672387, 0.7139125738}};
static const double knee = 6.0 / 29;

static double compress(double t) {
    return t > knee * knee * knee ? cbrt(t) : t / (3 * knee * knee) + 4.0 / 29;
}

static double expand(double f) {
    return f > knee ? f * f * f : 3 * knee * knee * (f - 4.0 / 29);
}

void reference_xyz_to_lab(const double xyz[3], const double white[3], double lab[3]) {
    const double x = compress(xyz[0] / white[0]), y = compress(xyz[1] / white[1]), z = compress(xyz[2] / white[2]);
    lab[0] = 116 * y - 16;
    lab[1] = 500 * (x - y);
    lab[2] = 200 * (y - z);
}

void reference_lab_to_xyz(const double lab[3], const double white[3], double xyz[3]) {
    const double y = (lab[0] + 16) / 116, f[3] = {y + lab[1] / 500, y, y - lab[2] / 200};
    for (int c = 0; c < 3; c++)
        xyz[c] = white[c] * expand(f[c]);
}

void reference_srgb_to_lab(const double rgb[3], double lab[3]) {
    reference_transform(srgb_to_xyz, rgb, lab);
    reference_xyz_to_lab(lab, reference_d50, lab);
}

void reference_lab_to_srgb(const double lab[3], double rgb[3]) {
    reference_lab_to_xyz(lab, reference_d50, rgb);
    reference_solve(srgb_to_xyz, rgb, rgb);
}

double reference_srgb_encode(double linear) {
    return linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
}

double reference_srgb_decode(double encoded) {
    return encoded > 0.04045 ? pow((encoded + 0.055) / 1.055, 2.4) : encoded / 12.92;
}

void reference_transform(const double matrix[3][3], const double in[3], double out[3]) {
    double result[3];
    for (int i = 0; i < 3; i++)
        result[i] = matrix[i][0] * in[0] + matrix[i][1] * in[1] + matrix[i][2] * in[2];
    memcpy(out, result, sizeof result);
}

/* With column `replaced` taken from `column`, for Cramer's rule. */
static double determinant(const double matrix[3][3], int replaced, const double column[3]) {
    double m[3][3], sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            m[i][j] = j == replaced ? column[i] : matrix[i][j];
    for (int j = 0; j < 3; j++)
        sum += m[0][j] * (m[1][(j + 1) % 3] * m[2][(j + 2) % 3] - m[1][(j + 2) % 3] * m[2][(j + 1) % 3]);
    return sum;
}

void reference_solve(const double matrix[3][3], const double in[3], double out[3]) {
    double result[3];
    for (int j = 0; j < 3; j++)
        result[j] = determinant(matrix, j, in) / determinant(matrix, -1, in);
    memcpy(out, result, sizeof result);
}
