# Lets the test pretend to be on a poorer file system.
target_link_options(test_output_files PRIVATE LINKER:--wrap=openat64,--wrap=renameat2,--wrap=linkat)
