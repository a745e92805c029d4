#include "launcher/compile/clang/pass.h"

#include "launcher/compile/clang/leading_text.h"
#include "support/error.h"
#include "support/input_file.h"

namespace kernlink::launcher {
namespace {

/// Clang shows the precompiled start of a file as included from the file's own first line.
void removeSelfInclusions(std::string &diagnostics, const std::string &source) {
  const std::string line = format("In file included from {0}:1:\n", source);
  for (size_t at = 0; (at = diagnostics.find(line, at)) != std::string::npos;) {
    llvm::StringRef following = llvm::StringRef(diagnostics).substr(at + line.size());
    following.consume_front("In file included from ");
    while (following.starts_with("\033["))
      following = following.split('m').second;
    if (following.starts_with(source + ":"))
      diagnostics.erase(at, line.size());
    if (diagnostics.compare(at, line.size(), line) == 0)
      at += line.size();
  }
}

} // namespace

Pass::Pass(Job job, manifest::Request request, process::Scratch &scratch, HeaderCache *cache)
    : job(std::move(job)), request(std::move(request)), scratch(scratch), cache(cache) {}

std::optional<process::Command> Pass::next(process::Outcome *previous) {
  if (!previous)
    return begin();
  if (stage == Stage::Precompiling && !previous->wasKilled)
    return afterPrecompiling(*previous);
  answer = llvm::expectedToStdOptional(manifest::load<manifest::Manifest>(answerPath));
  if (stage != Stage::CompilingFromHeader)
    return std::nullopt;
  if (headerLetDown(*previous))
    return compile();
  removeSelfInclusions(previous->err, job.words.back());
  return std::nullopt;
}

process::Command Pass::begin() {
  if (!cache || job.readsPreprocessed() || !HeaderCache::suits(job.words))
    return compile();
  const std::string source = readFileOrNothing(job.words.back());
  leading = leadingText(source);
  key = HeaderCache::keyFor(job.words, leading);

  if (const std::optional<CachedHeader> header = cache->find(key))
    return compileFrom(*header);
  return precompile();
}

process::Command Pass::precompile() {
  headerPath = cache->newPath(key);
  unfinishedHeader.setFile(headerPath);
  rulePath = scratch.newPath(".d");
  precompileTime = std::chrono::system_clock::now();
  Words words = job.withAction("-emit-pch", headerPath);
  words.insert(words.begin() + 2, "-fno-temp-file");
  replaceValue(words, "-dependency-file", rulePath);
  manifest::Request asked;
  asked.leadingText = leading;
  return withPlugin(std::move(words), Stage::Precompiling, asked);
}

process::Command Pass::afterPrecompiling(const process::Outcome &outcome) {
  CachedHeader header;
  const bool isKnown = !llvm::errorToBool(
      manifest::load<manifest::HeaderInputs>(answerPath).moveInto(header.inputs));
  if (header.inputs.isReusable) {
    header.path = headerPath;
    header.dependencies = readFileOrNothing(rulePath);
  }
  const bool isComplete = isKnown && (outcome.status == 0 || !header.inputs.isReusable);
  if (isComplete && cache->store(key, header, precompileTime) && header.inputs.isReusable) {
    unfinishedHeader.releaseFile();
    return compileFrom(header);
  }
  process::removeOutput(headerPath);
  return compile();
}

process::Command Pass::compileFrom(const CachedHeader &header) {
  if (header.path.empty())
    return compile();
  headerPath = header.path;
  headerDependencies = header.dependencies;
  Words words = job.words;
  words.insert(words.begin() + 2,
               {"-include-pch", header.path, format("-preamble-bytes={0},1", leading.size())});
  manifest::Request asked = request;
  asked.usesHeader = true;
  asked.spellings = header.inputs.spellings;
  return withPlugin(std::move(words), Stage::CompilingFromHeader, asked);
}

process::Command Pass::compile() {
  headerDependencies.clear();
  return withPlugin(job.words, Stage::Compiling, request);
}

process::Command Pass::withPlugin(Words words, Stage next, const manifest::Request &asked) {
  stage = next;
  answerPath = scratch.newPath(".answer");
  const std::string requestPath = scratch.newPath(".request");
  // If it cannot be written there will be no answer, which the caller notices.
  llvm::consumeError(manifest::save(requestPath, asked));
  words.insert(words.end() - 1,
               {"-plugin-arg-kernlink", requestPath, "-plugin-arg-kernlink", answerPath});
  return scratch.command(std::move(words));
}

/// An error in the user's code is reported as it is, as that is the common case while editing.
bool Pass::headerLetDown(const process::Outcome &outcome) const {
  if (answer && answer->needsFullParse)
    return true;
  const llvm::StringRef output = outcome.err;
  const bool isBroken =
      outcome.status != 0 && (output.contains("Stack dump:") || output.contains(headerPath) ||
                              output.contains("precompiled") || output.contains("PCH"));
  if (isBroken)
    cache->forget(key);
  return isBroken;
}

Job observerOf(const Job &job, process::Scratch &scratch) {
  Words words = job.withAction("-emit-llvm-only", "/dev/null");
  for (const char *flag : {"-fcuda-include-gpubinary", "-fembed-offload-object=",
                           "-mlink-builtin-bitcode", "-debug-info-kind="})
    removeWithValue(words, flag);
  replaceValue(words, "-dependency-file", scratch.newPath(".d"));
  words.insert(words.begin() + 2, {"-w", "-disable-llvm-passes"});
  // Without an image, a CUDA host pass would register nothing.
  if (!job.isDevice())
    words.insert(words.begin() + 2, {"-fcuda-include-gpubinary", "/dev/null"});
  return {std::move(words)};
}

} // namespace kernlink::launcher
