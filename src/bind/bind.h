// `kernlink bind`: device images -> a header and a source that launch their kernels.
#pragma once

#include "bind/options.h"
#include "bind/read/module.h"
#include "bind/triton/cache.h"

namespace kernlink::bind {

struct Generated {
  std::string header;
  std::string source;
  std::vector<std::string> notes;
};

/// Reads `options.headers` from disk, and nothing else; `inputs` stand for `options.images`.
llvm::Expected<Generated> generate(llvm::ArrayRef<Input> inputs, const Options &options);

llvm::Expected<Generated> generateForTriton(std::vector<triton::Compiled> compiles,
                                            const Options &options);

/// The whole command. Prints its errors and returns the exit code.
int run(const Options &options);

} // namespace kernlink::bind
