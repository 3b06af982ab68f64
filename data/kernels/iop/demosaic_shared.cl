/* What the demosaic kernels have in common. Every measure in them scales with the picture, so exposure changes no
 * decision, and every choice is a smooth weight, so devices that round differently still agree. */
#include "kernels/lib/pass.cl"

/* Keeps a divisor above zero in pure black. */
#define DEMOSAIC_TINY 1e-15f

/* Where the samples around a site are saturated, so is the site: another colour's detail must not pull it back below,
 * which would speckle a blown area. The floor falls away quickly as their `mean` leaves saturation. */
INLINE vfloat keep_saturated(vfloat value, vfloat mean, vfloat saturation) {
    return vmax(value, vmad(-8.0f, vmax(saturation - mean, 0.0f), saturation));
}
