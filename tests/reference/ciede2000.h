/* The CIEDE2000 colour difference, after Sharma, Wu and Dalal (2005). */
#pragma once

double ciede2000(const double lab1[3], const double lab2[3]);
