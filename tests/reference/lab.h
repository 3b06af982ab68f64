/* CIE Lab and sRGB in double precision. Input and output may be the same array. */
#pragma once

extern const double reference_d50[3];

void reference_xyz_to_lab(const double xyz[3], const double white[3], double lab[3]);
void reference_lab_to_xyz(const double lab[3], const double white[3], double xyz[3]);

/* Linear sRGB and Lab under D50, by Bradford's adaptation. */
void reference_srgb_to_lab(const double rgb[3], double lab[3]);
void reference_lab_to_srgb(const double lab[3], double rgb[3]);

/* sRGB's transfer curve. Its straight part goes on below 0. */
double reference_srgb_encode(double linear);
double reference_srgb_decode(double encoded);

/* out = matrix * in, and the solution of matrix * out = in. */
void reference_transform(const double matrix[3][3], const double in[3], double out[3]);
void reference_solve(const double matrix[3][3], const double in[3], double out[3]);
