// Why a part of a file could not be read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernlink::model {

enum class Cause : uint8_t {
  // A binary.
  NotABinary,
  DamagedElf,
  OtherElfFlavour,
  NoSectionHeaders,
  NestedArchive,
  DamagedKpack,
  HostIr,
  DamagedWindowsFile,
  OtherWindowsFlavour,
  MacOs,
  // Its host side.
  OtherProcessor,
  DamagedHostCode,
  UnknownOffloadRow,
  UnresolvedCalls,
  UnregisteredModules,
  UnfollowedLaunch,
  IntricateHostCode,
  UnreadLinkRecord,
  // A module's set of images.
  ImagesInKpack,
  DamagedKpackReference,
  ImagesOutsideFile,
  DeviceCodeOutsideObject,
  OverlappingImages,
  UnknownPacking,
  DamagedFatBinary,
  DamagedBundle,
  DamagedCompressedBundle,
  DamagedOffloadSection,
  UnknownBundleTarget,
  TooManyFalseStarts,
  // One image.
  DeviceIr,
  SpirV,
  UnknownImage,
  PastLimit,
  NoMemory,
  ShortData,
  DamagedZstd,
  DamagedLz4,
  DamagedZlib,
  DamagedCubin,
  DamagedPtx,
  DamagedCodeObject,
  UnjudgedBodies,
};

struct CauseInfo {
  Cause cause;
  /// What baselines know it by. Users have stored these, so one never changes.
  std::string_view key;
  /// What people are told, or the words before its details. Empty if the reader words it all.
  std::string_view text = {};
};

const CauseInfo &infoOf(Cause cause);

struct Unread {
  explicit Unread(Cause cause) : cause(cause), text(infoOf(cause).text) {}
  Unread(Cause cause, std::string text) : cause(cause), text(std::move(text)) {}

  Cause cause;
  std::string text;
};

} // namespace kernlink::model
