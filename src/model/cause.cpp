#include "model/cause.h"

#include <algorithm>
#include <array>

namespace kernlink::model {
namespace {

constexpr auto kCauses = std::to_array<CauseInfo>({
    {Cause::NotABinary, "not-a-binary-archive-package-or-device-image",
     "not a binary, archive, package or device image"},
    {Cause::DamagedElf, "damaged-ELF-file", "damaged ELF file"},
    {Cause::OtherElfFlavour, "only-little-endian-ELF-files-are-read",
     "only 64-bit little-endian ELF files are read"},
    {Cause::NoSectionHeaders, "it-has-no-section-headers", "it has no section headers"},
    {Cause::NestedArchive,
     "an-archive-inside-a-static-archive-is-not-read-and-linkers-pass-it-over-too",
     "an archive inside a static archive is not read, and linkers pass it over too"},
    {Cause::DamagedKpack, "damaged-kpack-archive", "damaged kpack archive"},
    {Cause::HostIr, "it-is-link-time-IR-check-the-linked-file",
     "it is link-time IR; check the linked file"},
    {Cause::DamagedWindowsFile, "damaged-Windows-file", "damaged Windows file"},
    {Cause::OtherWindowsFlavour, "Windows-binaries-are-not-read",
     "Windows binaries are read only for x86-64"},
    {Cause::MacOs, "macOS-binaries-are-not-read", "macOS binaries are not read"},
    {Cause::OtherProcessor, "host-code-is-read-only-for-and",
     "host code is read only for x86-64 and AArch64"},
    {Cause::DamagedHostCode, "damaged-host-code", "damaged host code"},
    {Cause::UnknownOffloadRow, "the-row-at-is-in-an-unknown-form"},
    {Cause::UnresolvedCalls, "could-not-resolve-registration-calls-to-the-runtime"},
    {Cause::UnregisteredModules, "no-constructor-was-seen-to-register-modules"},
    {Cause::UnfollowedLaunch, "unfollowed-launch"},
    {Cause::IntricateHostCode, "intricate-host-code"},
    {Cause::UnreadLinkRecord, "unread-link-record"},
    {Cause::ImagesInKpack, "its-device-code-is-kept-outside-the-file-in-AMD-kpack-archives",
     "its device code is kept outside the file, in AMD kpack archives"},
    {Cause::DamagedKpackReference, "damaged-kpack-reference", "damaged kpack reference"},
    {Cause::ImagesOutsideFile, "a-module's-images-are-not-in-the-file",
     "a module's images are not in the file"},
    {Cause::DeviceCodeOutsideObject, "its-device-code-is-not-in-the-file",
     "its device code is not in the file"},
    {Cause::OverlappingImages, "a-module's-pointer-leads-into-the-middle-of-another's-images",
     "a module's pointer leads into the middle of another's images"},
    {Cause::UnknownPacking, "not-a-fat-binary-cubin-PTX-offload-bundle-or-AMD-code-object",
     "not a fat binary, cubin, PTX, offload bundle or AMD code object"},
    {Cause::DamagedFatBinary, "damaged-fat-binary", "damaged fat binary"},
    {Cause::DamagedBundle, "damaged-offload-bundle", "damaged offload bundle"},
    {Cause::DamagedCompressedBundle, "damaged-compressed-bundle", "damaged compressed bundle"},
    {Cause::DamagedOffloadSection, "damaged-offload-section", "damaged offload section"},
    {Cause::UnknownBundleTarget, "the-entry"},
    {Cause::DeviceIr, "link-time-IR-has-no-final-kernels-until-the-device-link",
     "link-time IR has no final kernels until the device link"},
    {Cause::SpirV, "SPIR-V-is-compiled-when-it-is-loaded-and-kernlink-does-not-read-it",
     "SPIR-V is compiled when it is loaded, and kernlink does not read it"},
    {Cause::UnknownImage, "the-image-is-in-no-format-that-kernlink-knows",
     "the image is in no format that kernlink knows"},
    {Cause::PastLimit, "it-claims"},
    {Cause::NoMemory, "no-memory-for"},
    {Cause::ShortData, "it-decompresses-to-bytes-not-the-that-it-claims"},
    {Cause::DamagedZstd, "damaged-zstd-data", "damaged zstd data"},
    {Cause::DamagedLz4, "damaged-data", "damaged LZ4 data"},
    {Cause::DamagedZlib, "damaged-zlib-data", "damaged zlib data"},
    {Cause::DamagedCubin, "damaged-cubin", "damaged cubin"},
    {Cause::DamagedPtx, "damaged-PTX", "damaged PTX"},
    {Cause::DamagedCodeObject, "unreadable-code-object", "unreadable code object"},
    {Cause::TooManyFalseStarts, "too-many-false-starts",
     "so much of its data looks like the start of images that the search gave up"},
    {Cause::UnjudgedBodies, "unjudged-bodies",
     "its kernels may be placeholders, in code that kernlink cannot judge"},
});

} // namespace

const CauseInfo &infoOf(Cause cause) {
  return *std::ranges::find(kCauses, cause, &CauseInfo::cause);
}

} // namespace kernlink::model
