// The two manifests come from different tools. This takes away the differences that are theirs,
// so that only those of the program are left to compare.
#pragma once

#include "launcher/manifest/manifest.h"
#include "launcher/nvcc/preprocessed_text.h"

#include <set>

namespace kernlink::nvcc {

/// How the name starts of each member that nvcc has moved out of a base or another member.
inline constexpr llvm::StringRef kLoweredPrefix = "__";

bool isBase(const manifest::Member &member);

/// Whether nvcc's front end gave this name to something that has none.
bool isMadeUpName(llvm::StringRef name);

/// The layouts of the lambdas that an entity holds by value, in order.
std::vector<uint64_t> closuresIn(const manifest::Entity &entity,
                                 const std::vector<manifest::Layout> &layouts);
manifest::Site siteOf(const manifest::Place &introducer, uint64_t bodyLine);
/// For an entity that has its sites.
std::string identityOf(const manifest::Entity &entity);

/// Gives the device's entities their sites and identities. nvcc knows a lambda by its number in
/// its function, so one name may stand for different lambdas on the two sides.
void identifyLambdas(const manifest::Manifest &host, manifest::Manifest &device,
                     const PreprocessedText &deviceText);

/// Removes the members that hold no data, which the sides list differently.
void dropEmptyMembers(manifest::Manifest &side);
bool holdsData(const manifest::Layout &layout, const std::vector<manifest::Layout> &layouts);

/// Whether a parameter is, or points to, a number of another size or kind on each side.
bool takeDifferentNumbers(const manifest::Entity &onHost, const manifest::Manifest &host,
                          const manifest::Entity &onDevice, const manifest::Manifest &device);

struct Alignment {
  /// The layouts that stand in the same place on the host and on the device.
  std::set<std::pair<uint64_t, uint64_t>> pairs;
  /// The device's `long long` typedefs that stand where the host has 128 bits.
  std::set<std::string> tooNarrow;
};

/// Makes both sides name and group members alike.
Alignment alignMembers(manifest::Manifest &host, manifest::Manifest &device);

} // namespace kernlink::nvcc
