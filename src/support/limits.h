// What an input may ask of us. docs/limits.md gives the largest real case beside each.
#pragma once

#include <cstdint>

namespace kernlink {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;

/// One device image, or one compressed bundle, after decompression.
inline constexpr uint64_t kMaxImageBytes = 2048 * kMiB;
/// All files of one package, after decompression.
inline constexpr uint64_t kMaxPackageBytes = 32768 * kMiB;
/// Files, folders and links of one package or container image.
inline constexpr uint64_t kMaxPackageEntries = 2'000'000;
/// Threads that unpack one zip file, and so the damaged members that are passed over.
inline constexpr uint64_t kMaxZipReaders = 64;
inline constexpr uint64_t kMaxPathBytes = 4096;
inline constexpr uint64_t kMaxFolderDepth = 256;
inline constexpr uint64_t kMaxImageLayers = 200;
/// How many times its packed size each may grow to, once it is past kSmallBytes.
inline constexpr uint64_t kMaxImageExpansion = 1000;
inline constexpr uint64_t kMaxPackageExpansion = 200;
inline constexpr uint64_t kSmallBytes = 64 * kMiB;
/// Targets of one module.
inline constexpr uint64_t kMaxImagesPerModule = 512;
/// Packages and archives inside each other.
inline constexpr unsigned kMaxArchiveDepth = 6;
inline constexpr uint64_t kMaxNameBytes = kMiB;
/// A name that is longer, nests deeper or would print longer than these is shown mangled.
inline constexpr uint64_t kMaxDemangleInputBytes = 65536;
inline constexpr unsigned kMaxNameDepth = 256;
inline constexpr uint64_t kMaxDemangledBytes = 4 * kMiB;
/// The RECORD of a wheel that `prune` rewrites.
inline constexpr uint64_t kMaxRecordBytes = 512 * kMiB;
/// Of a linked file that `prune` rewrites.
inline constexpr uint64_t kMaxPrunedSegments = 1000;
inline constexpr uint64_t kMaxSegmentAlignment = 1024 * kMiB;
/// Each takes a program header. Further freed pages stay, and are reported as padding.
inline constexpr uint64_t kMaxPrunedHoles = 16;
/// A larger function that is given a kernel's handle is not looked into.
inline constexpr uint64_t kMaxForwarderBytes = 1024;
/// The link records of one file after decompression, and a type or a name of a member in them.
inline constexpr uint64_t kMaxLinkRecordBytes = 64 * kMiB;
inline constexpr unsigned kMaxLinkRecordDepth = 128;
inline constexpr uint64_t kMaxLinkRecordMembers = 8192;
inline constexpr uint64_t kMaxLinkRecordWordBytes = 128;

/// A container image's manifests: the size of one, their number, and indexes of indexes.
inline constexpr uint64_t kMaxManifestBytes = 16 * kMiB;

inline constexpr unsigned kMaxManifests = 1024;
inline constexpr unsigned kMaxIndexDepth = 8;
inline constexpr int kMaxJsonDepth = 64;
/// Parts of paths that are looked up in one package.
inline constexpr uint64_t kMaxLookupSteps = 64 * kMaxPackageEntries;
/// Places in one section that look like the start of images and are not. Each can cost a walk over
/// the rest.
inline constexpr unsigned kMaxFalseStarts = 1000;
inline constexpr uint64_t kMaxKpackSearchPaths = 64;
inline constexpr uint64_t kMaxOffloadStrings = 64;
/// Libraries that one file needs, and the length of such a name or search path.
inline constexpr uint64_t kMaxNeededLibraries = 4096;
inline constexpr uint64_t kMaxDynamicStringBytes = 65536;
/// Host instructions that are interpreted: in all constructors of a file, in one search of its
/// branches, and for each byte of a function that launches.
inline constexpr uint64_t kMaxConstructorSteps = 40'000'000;
inline constexpr uint64_t kMaxSearchedInstructions = 200'000;
inline constexpr uint64_t kMaxStepsPerFunctionByte = 256;
/// Addresses through which one file calls the runtime to register or launch.
inline constexpr uint64_t kMaxWaysToRuntime = 256;
/// Launches with no kernel that are given a name. The others are still errors.
inline constexpr uint64_t kMaxNamedNullLaunches = 100;
/// Device functions that call each other. A body that goes deeper is "unknown".
inline constexpr unsigned kMaxDeviceCallDepth = 64;

constexpr bool expandsTooFar(uint64_t packedBytes, uint64_t unpackedBytes, uint64_t times) {
  return unpackedBytes > kSmallBytes && unpackedBytes / times > packedBytes;
}

} // namespace kernlink
