#include "reference/ciede2000.h"

#include <math.h>

static double cos_degrees(double angle) {
    return cos(angle * M_PI / 180);
}

static double sin_degrees(double angle) {
    return sin(angle * M_PI / 180);
}

static double hue_degrees(double a, double b) {
    const double hue = a == 0 && b == 0 ? 0 : atan2(b, a) * 180 / M_PI;
    return hue < 0 ? hue + 360 : hue;
}

static double vividness(double chroma) {
    return sqrt(pow(chroma, 7) / (pow(chroma, 7) + pow(25, 7)));
}

double ciede2000(const double lab1[3], const double lab2[3]) {
    const double stretch = 1.5 - vividness((hypot(lab1[1], lab1[2]) + hypot(lab2[1], lab2[2])) / 2) / 2;
    const double c1 = hypot(stretch * lab1[1], lab1[2]), c2 = hypot(stretch * lab2[1], lab2[2]);
    const double h1 = hue_degrees(stretch * lab1[1], lab1[2]), h2 = hue_degrees(stretch * lab2[1], lab2[2]);

    double turn = h2 - h1, hue = (h1 + h2) / 2;
    if (fabs(turn) > 180 + 1e-9) { /* exactly opposite hues do not wrap */
        turn -= copysign(360, turn);
        hue += hue < 180 ? 180 : -180;
    }
    const double chroma = (c1 + c2) / 2, from_middle = pow((lab1[0] + lab2[0]) / 2 - 50, 2);
    const double t = 1 - 0.17 * cos_degrees(hue - 30) + 0.24 * cos_degrees(2 * hue) + 0.32 * cos_degrees(3 * hue + 6) -
                     0.20 * cos_degrees(4 * hue - 63);

    const double dl = (lab2[0] - lab1[0]) / (1 + 0.015 * from_middle / sqrt(20 + from_middle));
    const double dc = (c2 - c1) / (1 + 0.045 * chroma);
    const double dh = 2 * sqrt(c1 * c2) * sin_degrees(turn / 2) / (1 + 0.015 * chroma * t);
    const double rotation = -2 * vividness(chroma) * sin_degrees(60 * exp(-pow((hue - 275) / 25, 2)));
    return sqrt(dl * dl + dc * dc + dh * dh + rotation * dc * dh);
}
