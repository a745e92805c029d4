set(KERNLINK_SEED_SOURCE ${PROJECT_SOURCE_DIR}/build/tests/lit
    CACHE PATH "The output of a whole run of the lit tests, for the sanitizers to read")
add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(fuzz)
if(KERNLINK_GPU_TESTS)
  add_subdirectory(gpu)
endif()
