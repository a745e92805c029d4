// What the files of one site need of each other and of the driver. docs/environments.md has the
// model.
#pragma once

#include "inspect/input/input.h"
#include "model/binary.h"

namespace kernlink::loading {

model::FilePath filePathOf(const input::Path &path);

/// Gives each of `files` that lies in the site its package and its needs. Adds those of `paths`
/// that use a GPU library or need such a file, and any that keeps one of these from loading.
void addNeeds(const input::Site &site, llvm::ArrayRef<input::Path> paths,
              std::vector<model::File> &files);

} // namespace kernlink::loading
