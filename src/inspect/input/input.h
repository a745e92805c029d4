// Paths -> the files to read: through folders, packages, images, static archives and dependencies.
#pragma once

#include "inspect/input/file_system.h"
#include "model/file_path.h"

#include <functional>
#include <vector>

namespace kernlink::input {

struct Member {
  std::string name; ///< Empty unless it is in a static archive.
  ByteView bytes;
};

/// Files that the loader would find each other among: an environment, a container image, a package,
/// or all the other inputs on the disk.
struct Site {
  enum Kind : uint8_t { Files, Package, Environment, Image };

  Kind kind = Files;
  std::shared_ptr<const FileSystem> files = disk();
  std::string shown = {};                ///< Of its top.
  std::vector<std::string> folders = {}; ///< All that is in them is its own.
  std::vector<std::string> records = {}; ///< The folders in which pip, conda and dpkg list files.
  bool isWhole = true;                   ///< Not if --exclude left something out.
};

struct Path {
  std::string shown;           ///< "dist/a.whl(a/_ops.so)"
  std::string relative;        ///< "a/_ops.so"
  bool isNamed = false;        ///< By the user, not found in a folder or package.
  std::string onDisk = {};     ///< The file itself, or the outermost package.
  std::string linkTarget = {}; ///< The name of the file that it is a link to, if it is one.
  std::string image = {};      ///< The container image that it is in, as shown.
  std::string platform = {};   ///< That image's, if it has others beside it.
  model::Package package = {}; ///< The innermost package file that it is in.
  const Site *site = nullptr;  ///< Valid until the visitor leaves it.

  /// Where it lies, for those who look for the files beside it.
  std::shared_ptr<const FileSystem> files = {};
  std::string inFiles = {};
  /// Other packages among the inputs, which may be meant to be installed over its own.
  std::vector<std::shared_ptr<const FileSystem>> companions = {};
};

/// When a file is visited. One that needs files from other packages waits until all are unpacked.
enum class Turn : uint8_t { Now, WithCompanions, AsCompanion };

class Visitor {
public:
  virtual ~Visitor() = default;

  /// Whether a file in a package that starts so is worth extracting.
  virtual bool wants(ByteView start) const = 0;
  /// Whether one with that path is, however it starts.
  virtual bool wantsNamed(llvm::StringRef /*path*/) const { return false; }
  virtual Turn turnOf(ByteView /*bytes*/) const { return Turn::Now; }
  /// Runs the tasks, which unpack that many bytes of the path, side by side.
  virtual void runAll(const Path &path, uint64_t bytes,
                      llvm::ArrayRef<std::function<void()>> tasks) = 0;
  /// The files that follow, as far as they name it, are in this image, which has others beside it.
  virtual void enterPlatform(const Path & /*image*/) {}
  /// The bytes are valid during the call only.
  virtual void visit(const Path &path, llvm::ArrayRef<Member> members) = 0;
  /// All files of the site have been visited.
  virtual void leave(const Site & /*site*/) {}
  /// The path cannot be read. If it was just visited, what was read of it is wrong.
  virtual void reject(const Path &path, std::string cause) = 0;
};

struct WalkOptions {
  bool withNeeded = false;
  std::vector<std::string> excluded = {};
};

/// Visits each file once, in an order that depends on the paths alone.
void walk(llvm::ArrayRef<std::string> paths, const WalkOptions &options, Visitor &visitor);

/// The same for one file in memory, which must outlive the call.
void walk(const Path &path, ByteView bytes, Visitor &visitor);

} // namespace kernlink::input
