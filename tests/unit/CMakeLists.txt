find_package(GTest REQUIRED)
add_executable(unit-tests answer_test.cpp
                          brands_test.cpp baseline_test.cpp byte_search_test.cpp gpu_names_test.cpp interpreter_test.cpp
                          lexer_test.cpp names_test.cpp reading_test.cpp scratch_test.cpp)
target_link_libraries(unit-tests PRIVATE kernlink_commands kernlink_compile kernlink_reduce GTest::gtest_main)
add_test(NAME unit COMMAND unit-tests)

kernlink_program(prove-pruned SOURCES prove_pruned.cpp LINK kernlink_prune)
