include(GNUInstallDirs)
install(TARGETS ingot ingot_static ingot_command)
install(DIRECTORY include/ingot TYPE INCLUDE)
