find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(RAWDEV_PACKAGES libraw_r>=0.20 OpenCL lcms2 libtiff-4>=4.5 expat libjpeg libpng libdeflate zlib inih libxxhash)
option(RAWDEV_LENSFUN "Use lensfun for lens correction, if it is installed" ON)
if(RAWDEV_LENSFUN)
  # Debian's package does not bring the glib files that its pkg-config entry needs.
  pkg_check_modules(LENSFUN QUIET glib-2.0 lensfun>=0.3 lensfun<0.3.95) # later ones have another API
endif()
if(RAWDEV_LENSFUN AND LENSFUN_FOUND)
  list(APPEND RAWDEV_PACKAGES lensfun)
  set(RAWDEV_HAS_LENSFUN 1)
  pkg_get_variable(RAWDEV_LENSFUN_DATA lensfun datadir)
else()
  set(RAWDEV_HAS_LENSFUN 0)
endif()
pkg_check_modules(RAWDEV_DEPS REQUIRED IMPORTED_TARGET ${RAWDEV_PACKAGES})
