// The search starts from a slice, and C-Vise polishes that. Around its runs we drop what it is slow
// at or cannot reach: whole declarations; conditionals, whose directives only go away together; and
// headers, which are kept from it so that they stay precompiled.
#include "reduce/search.h"

#include "reduce/headers.h"
#include "reduce/prune.h"
#include "reduce/starts.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fcntl.h>
#include <unistd.h>

namespace kernlink::reduce {
namespace {

using llvm::StringRef;
using process::Clock;
using Lines = std::vector<std::string>;

// C-Vise's passes, as NAME:ARGUMENT. Those that parse C++ cannot read CUDA, and those that rename
// would make the result harder to recognize.
constexpr StringRef kPasses =
    "balanced:curly-inside balanced:parens-inside clex:rm-toks-1 "
    "clex:rm-toks-2 balanced:parens-only balanced:curly-only clex:rm-toks-3";

std::string passGroup() {
  llvm::json::Array list;
  for (const StringRef pass : llvm::split(kPasses, ' '))
    list.push_back(
        llvm::json::Object{{"pass", pass.split(':').first}, {"arg", pass.split(':').second}});
  return format("{0}", llvm::json::Value(llvm::json::Object{{"first", std::move(list)},
                                                            {"main", llvm::json::Array()},
                                                            {"last", llvm::json::Array()}}));
}

Lines linesOf(StringRef text) {
  Lines lines;
  for (const StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty())
      lines.push_back(line.trim().str() + "\n");
  return lines;
}

std::string without(const Lines &lines, llvm::function_ref<bool(size_t)> isDropped) {
  std::string text;
  for (const auto [index, line] : llvm::enumerate(lines))
    if (!isDropped(index))
      text += line;
  return text;
}

/// The ways of simplifying the conditional that opens at `begin`. Merging never nests them.
std::vector<std::string> simplifications(const Lines &lines, size_t begin) {
  size_t end = begin;
  std::optional<size_t> otherwise;
  for (; end + 1 < lines.size() && !lines[end].starts_with("#endif"); ++end)
    if (lines[end].starts_with("#else"))
      otherwise = end;
  const size_t middle = otherwise.value_or(end);
  return {without(lines, [&](size_t i) { return i >= begin && i <= end; }),
          without(lines, [&](size_t i) { return i == begin || (i >= middle && i <= end); }),
          without(lines, [&](size_t i) { return i == end || (i >= begin && i <= middle); })};
}

class Search {
public:
  Search(Subject &subject, SearchLimits limits, process::Supervisor &supervisor,
         const std::function<llvm::Error(const std::string &)> &onProgress)
      : subject(subject), probe(subject.probe), body(subject.body), limits(limits),
        supervisor(supervisor), onProgress(onProgress) {}

  llvm::Expected<bool> run() {
    if (subject.isWrittenAlone && isSmall())
      return true;
    if (!llvm::sys::findProgramByName("cvise"))
      return fail("to go further, reduce needs C-Vise, and there is no cvise on the PATH");
    if (!subject.isWrittenAlone)
      KL_CHECK(startFromSlice());
    // A round that gains little is not worth another.
    for (size_t before = SIZE_MAX; !mustStop() && body.size() < before - (before / 4);) {
      before = body.size();
      KL_CHECK(pruneBody());
      KL_CHECK(dropConditionals());
    }
    // Before the slow part as well, so that a search that is cut short leaves a readable file.
    KL_CHECK(dropHeaders());
    KL_CHECK(polish());
    for (size_t before = SIZE_MAX; !mustStop() && body.size() < before - (before / 4);) {
      before = body.size();
      KL_CHECK(runCvise());
      KL_CHECK(pruneBody());
      KL_CHECK(dropConditionals());
    }
    KL_CHECK(dropHeaders());
    KL_CHECK(polish());
    return !isCutShort();
  }

private:
  bool isCutShort() {
    return supervisor.interruption() || (limits.deadline && Clock::now() >= *limits.deadline);
  }

  bool isSmall() const {
    return static_cast<size_t>(llvm::count(probe.prelude + body, '\n')) <= kSmallLines;
  }

  bool mustStop() {
    return isCutShort() || (limits.polishUntil && Clock::now() >= *limits.polishUntil && isSmall());
  }

  /// Adopts the first slice that passes, with the fewest headers that it passes with.
  llvm::Error startFromSlice() {
    const bool isHip = launcher::Job{probe.host}.language() == "hip";
    for (const Start &start : startsFor(subject)) {
      // The original's headers are already parsed, so the first test is with those.
      KL_TRY(const bool isGood,
             start.hasStandIn ? attemptStandIn(start.body) : attempt(probe.prelude, start.body));
      if (!isGood)
        continue;
      for (const std::string &prelude : preludesFor(body, probe.prelude, isHip)) {
        KL_TRY(const bool isAdopted, attempt(prelude, body));
        if (isAdopted)
          break;
      }
      return polish();
    }
    return llvm::Error::success();
  }

  /// The stand-in is the program's only kernel, so from here on the probe aims at that.
  llvm::Expected<bool> attemptStandIn(const std::string &newBody) {
    if (isCutShort())
      return false;
    KL_TRY(const Observation seen, probe.observe(probe.prelude + newBody, supervisor));
    const auto found = llvm::find_if(seen.mismatches, [&](const compare::Mismatch &mismatch) {
      return mismatch.host.isKernel && mismatch.culprit == subject.mismatch.culprit;
    });
    if (found == seen.mismatches.end())
      return false;
    probe.aimAt(*found, seen);
    subject.hasStandIn = true;
    return adopt(probe.prelude, newBody);
  }

  /// Adopts the program if it passes the probe.
  llvm::Expected<bool> attempt(const std::string &newPrelude, const std::string &newBody) {
    if (isCutShort() || (newPrelude == probe.prelude && newBody == body))
      return false;
    KL_TRY(const auto found, probe.test(newPrelude + newBody, supervisor));
    if (!found)
      return false;
    return adopt(newPrelude, newBody);
  }

  llvm::Expected<bool> adopt(const std::string &newPrelude, const std::string &newBody) {
    probe.prelude = newPrelude;
    body = newBody;
    KL_CHECK(onProgress(probe.prelude + body));
    return true;
  }

  llvm::Error pruneBody() {
    const auto test = [&](const std::string &smaller) { return attempt(probe.prelude, smaller); };
    return prune(body, test, [&] { return mustStop(); });
  }

  llvm::Error adoptBest() {
    KL_TRY(const std::string best, readFile(probe.bestPath()));
    if (best == body)
      return llvm::Error::success();
    body = best;
    return onProgress(probe.prelude + body);
  }

  llvm::Error runCvise() {
    const std::string script = probe.folder + "/test.sh";
    const std::string group = probe.folder + "/passes.json";
    const Words test = {process::besideExecutable("kernlink"),
                        "reduce",
                        "-o",
                        "-",
                        "--probe",
                        probe.folder,
                        "--",
                        "candidate"};
    KL_CHECK(probe.save());
    KL_CHECK(writeFiles({{script, "#!/bin/sh\nexec " + shellLine(test) + "\n"},
                         {group, passGroup()},
                         {probe.folder + "/candidate", body},
                         {probe.bestPath(), body}}));
    KL_CHECK(
        llvm::errorCodeToError(llvm::sys::fs::setPermissions(script, llvm::sys::fs::owner_all)));
    // C-Vise makes a socket in its temporary folder, and a socket's path must be short.
    const int folder = open(probe.folder.c_str(), O_PATH | O_CLOEXEC);
    const llvm::scope_exit closeFolder([&] { close(folder); });
    KL_TRY(const pid_t cvise,
           supervisor.start(
               {{"cvise", "--tidy", "--skip-key-off", "--shaddap", "--n",
                 std::to_string(limits.jobs), "--pass-group-file", group, script, "candidate"},
                {format("TMPDIR=/proc/{0}/fd/{1}", getpid(), folder)},
                probe.folder}));
    for (;;) {
      const auto ended = supervisor.wait(Clock::now() + std::chrono::milliseconds(500));
      KL_CHECK(adoptBest());
      if (ended && ended->second.status != 0)
        return fail(
            "C-Vise failed: {0}",
            StringRef('\n' + ended->second.out + ended->second.err).rtrim().rsplit('\n').second);
      if (ended)
        return llvm::Error::success();
      if (mustStop()) {
        supervisor.stop(cvise);
        return adoptBest();
      }
    }
  }

  llvm::Error dropConditionals() {
    Lines lines = linesOf(body);
    for (size_t index = lines.size(); index-- > 0 && !mustStop();) {
      if (!lines[index].starts_with("#if"))
        continue;
      for (const std::string &simpler : simplifications(lines, index)) {
        KL_TRY(const bool isAdopted, attempt(probe.prelude, simpler));
        if (isAdopted)
          break;
      }
      lines = linesOf(body);
    }
    return llvm::Error::success();
  }

  /// All of them if possible, then ever smaller runs of lines.
  llvm::Error dropHeaders() {
    for (size_t run = linesOf(probe.prelude).size(); run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
      for (size_t begin = 0; begin < linesOf(probe.prelude).size() && !mustStop();) {
        const auto isDropped = [&](size_t i) { return i >= begin && i < begin + run; };
        KL_TRY(const bool isAdopted, attempt(without(linesOf(probe.prelude), isDropped), body));
        begin += isAdopted ? 0 : run;
      }
    }
    return llvm::Error::success();
  }

  /// Makes the result read like source again.
  llvm::Error polish() {
    std::string text = llvm::join(linesOf(body), "");
    for (const char *name : {"global", "device", "host", "constant", "managed"}) {
      llvm::SmallVector<StringRef> pieces;
      StringRef(text).split(pieces, format("__attribute__(({0}))", name));
      text = llvm::join(pieces, format("__{0}__", name));
    }
    KL_CHECK(attempt(probe.prelude, text).takeError());

    // The compiler's own clang-format, or else that on the PATH, if there is one.
    const std::string file = probe.folder + "/candidate";
    KL_CHECK(writeFiles({{file, llvm::join(linesOf(body), "")}}));
    std::string formatter =
        (llvm::sys::path::parent_path(probe.host.front()) + "/clang-format").str();
    if (!llvm::sys::fs::exists(formatter))
      formatter = "clang-format";
    KL_TRY(const process::Outcome formatted,
           supervisor.run({{formatter, "--style={BasedOnStyle: LLVM, ColumnLimit: 120}", file}}));
    return formatted.status == 0 ? attempt(probe.prelude, formatted.out).takeError()
                                 : llvm::Error::success();
  }

  Subject &subject;
  Probe &probe;
  std::string &body;
  SearchLimits limits;
  process::Supervisor &supervisor;
  const std::function<llvm::Error(const std::string &)> &onProgress;
};

} // namespace

llvm::Expected<bool> shrink(Subject &subject, SearchLimits limits, process::Supervisor &supervisor,
                            const std::function<llvm::Error(const std::string &)> &onProgress) {
  return Search(subject, limits, supervisor, onProgress).run();
}

} // namespace kernlink::reduce
