/* The kernels that nearly every recipe uses. They form one program, because each program costs start-up time; any
 * other file of passes is a program of its own, built when a plan first needs it. */
#include "border.cl"
#include "chain.cl"
#include "copy.cl"
#include "demosaic_bayer.cl"
#include "demosaic_linear.cl"
