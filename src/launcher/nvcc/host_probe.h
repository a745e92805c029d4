// A copy of the host's C++ (*.cudafe1.cpp), changed so that its object tells what the host
// compiler makes of it. The real object is compiled from the unchanged text.
#pragma once

#include "launcher/nvcc/stub.h"
#include "support/arguments.h"

#include <set>

namespace kernlink::nvcc {

/// Every kernel that the host defines or instantiates calls this.
inline constexpr llvm::StringRef kKernelMark = "__kernlink_kernel";
/// With a number N: a function whose return type stands in for lambda N.
inline constexpr llvm::StringRef kLambdaPrefix = "__kernlink_lambda_";
/// With a number N: the address of what registration N names, or null if the host has no kernel
/// of that signature.
inline constexpr llvm::StringRef kEntryPrefix = "__kernlink_entry_";
/// With a number N: the address of ProbeExtras::named[N].
inline constexpr llvm::StringRef kNamedPrefix = "__kernlink_named_";
/// Function templates that give back an argument of cudaMemcpy and its kin, or of an allocator.
inline constexpr llvm::StringRef kCopiedMark = "__kernlink_copied";
inline constexpr llvm::StringRef kAllocatedMark = "__kernlink_allocated";

/// What the two sides can be compared without.
struct ProbeExtras {
  bool marksCopies = true;
  /// Symbols of other files, whose declarations the probe is to describe.
  std::vector<std::string> named = {};
};

/// On the host, a lambda for the device becomes a struct with a member for each capture.
struct HostLambda {
  std::string file;
  /// It begins here or later.
  uint64_t earliestLine = 0;
  uint64_t bodyLine = 0;
  /// A name is empty where we cannot tell it.
  std::vector<std::string> captures = {};
};

struct HostProbe {
  std::string source;
  std::vector<HostLambda> lambdas;
  /// The device's name in each registration.
  std::vector<std::string> registered;
  /// The function templates that are instantiated explicitly, and so perhaps for other files.
  std::set<std::string> instantiatedByName;
  ProbeExtras extras;
};

llvm::Expected<HostProbe> makeHostProbe(llvm::StringRef hostText, const Stub &stub,
                                        const ProbeExtras &extras);

/// The command that compiles the probe, from the one that compiles `hostFile`.
Words hostProbeCommand(Words compile, llvm::StringRef hostFile, bool isClang,
                       const std::string &source, const std::string &object);

} // namespace kernlink::nvcc
