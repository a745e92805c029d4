// What NVIDIA allows by the kind of card.
#pragma once

#include "inspect/gpus/compatibility.h"

namespace kernlink::gpus {

enum class Brand : uint8_t { Unknown, DataCentre, Workstation, GeForce };

/// By its product's name, or by its target if only one kind has that.
Brand brandOf(const Machine &machine);

/// Whether the machine meets the value of an NVIDIA_REQUIRE_ variable. What we were not told of it
/// does.
bool meets(const Machine &machine, llvm::StringRef requirement);

} // namespace kernlink::gpus
