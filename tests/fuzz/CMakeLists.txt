# Each NAME_fuzzer.cpp is a libFuzzer target, which scripts/fuzz runs. As a test, it replays its
# seeds, which are the files that the lit tests built, and the inputs in faults/NAME, which once
# broke it.
set(targets bind code_object cubin host input kpack loading packing prune ptx record source text)
list(TRANSFORM targets APPEND _fuzzer.cpp OUTPUT_VARIABLE sources)
kernlink_program(
  fuzzer
  SOURCES main.cpp ${sources}
  LINK kernlink_baseline kernlink_bind kernlink_prune kernlink_reduce kernlink_report -fsanitize=fuzzer)
if(NOT KERNLINK_SANITIZE)
  # Only clang-tidy needs it here.
  set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(seeds ${PROJECT_BINARY_DIR}/seeds)
add_test(NAME fuzz-seeds COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz_seeds.py ${KERNLINK_SEED_SOURCE} ${seeds})
set_tests_properties(fuzz-seeds PROPERTIES FIXTURES_SETUP seeds)

foreach(name IN LISTS targets)
  file(GLOB faults CONFIGURE_DEPENDS LIST_DIRECTORIES true faults/${name})
  # With no seeds there is no folder, which fails the test. Leaks are looked for once, at the end.
  add_test(NAME fuzz-${name} COMMAND fuzzer --target=${name} -runs=0 -timeout=20 -detect_leaks=0
                                     ${seeds}/${name} ${faults})
  set_tests_properties(fuzz-${name} PROPERTIES FIXTURES_REQUIRED seeds
                                               ENVIRONMENT ASAN_OPTIONS=allow_user_poisoning=0:handle_sigill=1)
endforeach()
