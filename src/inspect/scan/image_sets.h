// Finds the image sets of device images in one section of a host file.
#pragma once

#include "formats/elf.h"
#include "packing/image_set.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kernlink::scan {

/// The image set at the start of `bytes`. A compressed bundle comes without its entries, which
/// `packing::split` gives once a thread is ready to hold them.
llvm::Expected<packing::ImageSet> splitHeaders(ByteView bytes);

/// Whether the section is worth searching.
bool mayHoldImageSets(const elf::Section &section);

/// Visits each image set by its offset in the section. Where only image sets belong, anything
/// else is damage, and is visited as an error.
void findImageSets(const elf::Section &section,
                   llvm::function_ref<void(uint64_t, llvm::Expected<packing::ImageSet>)> visit);

} // namespace kernlink::scan
